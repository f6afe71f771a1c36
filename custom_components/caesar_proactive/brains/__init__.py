"""The models that can be asked: messages in, text and usage out."""

from collections.abc import Callable, Iterable, Mapping
from datetime import datetime
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import CONF_MODEL
from homeassistant.core import HomeAssistant

from ..config.saved_server import SavedServer
from ..const import CONF_BRAIN, CONF_CONTEXT_TOKENS, CONF_FALLBACK_BRAIN, NO_BRAIN
from ..errors import EndpointError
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


def create_brain(hass: HomeAssistant, settings: Mapping[str, Any]) -> Brain:
    """Return the brain that these settings describe."""
    return BRAINS[settings[CONF_BRAIN]](hass, settings)


def has_model(data: Mapping[str, Any]) -> bool:
    """Whether an entry with this data has a model."""
    return bool(data[CONF_BRAIN] != NO_BRAIN)


def create_models(hass: HomeAssistant, entry: ConfigEntry) -> list[Model]:
    """Return an entry's model and its fallback, as far as it has them."""
    if not has_model(entry.data):
        return []
    roles = (CONF_BRAIN, CONF_FALLBACK_BRAIN)
    servers = [SavedServer(hass, entry, role) for role in roles]
    return [
        Model(
            brain=create_brain(hass, saved.settings),
            saved=saved,
            context_tokens=entry.options.get(CONF_CONTEXT_TOKENS),
        )
        for saved in servers
        if saved.settings
    ]


async def async_store_names(
    models: Iterable[Model], _now: datetime | None = None
) -> None:
    """Where no model is named and the server has only one, store that name."""
    for model in models:
        settings = model.saved.settings
        if CONF_MODEL in settings:
            continue
        try:
            name = await model.brain.choose_model()
        except EndpointError:
            continue
        # The user may have chosen another server during the wait.
        if name and model.saved.settings == settings:
            model.saved.store(CONF_MODEL, name)
