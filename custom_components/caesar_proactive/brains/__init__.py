"""The models that can be asked: messages in, text and usage out."""

from collections.abc import Callable, Mapping
from typing import Any

from homeassistant.core import HomeAssistant

from .ai_task import AiTask
from .base import Brain
from .caesar import Caesar
from .openai import OpenAi

BRAINS: dict[str, Callable[[HomeAssistant, Mapping[str, Any]], Brain]] = {
    "caesar": Caesar,
    "openai": OpenAi,
    "ai_task": AiTask,
}
