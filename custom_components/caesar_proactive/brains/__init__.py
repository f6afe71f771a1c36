"""The models that can be asked: messages in, text and usage out."""

from collections.abc import Callable, Mapping
from typing import Any

from homeassistant.core import HomeAssistant

from ..const import CONF_BRAIN, CONF_CONTEXT_TOKENS, CONF_FALLBACK_BRAIN
from .ai_task import AiTask
from .base import Brain
from .caesar import Caesar
from .fallback import Model
from .openai import OpenAi

BRAINS: dict[str, Callable[[HomeAssistant, Mapping[str, Any]], Brain]] = {
    "caesar": Caesar,
    "openai": OpenAi,
    "ai_task": AiTask,
}


def models_of(hass: HomeAssistant, config: Mapping[str, Any]) -> list[Model]:
    """Return an entry's model, and its fallback if it has one."""
    return [
        Model(BRAINS[one[CONF_BRAIN]](hass, one), config.get(CONF_CONTEXT_TOKENS))
        for one in filter(None, (config, config.get(CONF_FALLBACK_BRAIN)))
    ]
