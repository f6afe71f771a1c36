"""Actions, by the names that Home Assistant's own editors give them."""

from collections.abc import Sequence

from homeassistant.core import HomeAssistant
from homeassistant.helpers.service import async_get_cached_service_description
from homeassistant.helpers.translation import async_get_cached_translations

from .text import truncate
from .words import home_language, language, say, some

# To turn one of these on is to run it, so each is as good as an action of its own.
RUNNABLE = ("script", "scene", "automation")


def translated(
    hass: HomeAssistant, category: str, full_name: str, key: str = "name"
) -> str | None:
    """Return a word about one of an integration's services, triggers or conditions."""
    domain, _, name = full_name.partition(".")
    for tongue in (language(), home_language()):
        words = async_get_cached_translations(hass, tongue, category, domain)
        if word := words.get(f"component.{domain}.{category}.{name}.{key}"):
            return word
    return None


def action_name(hass: HomeAssistant, action: str) -> str:
    """Return “Close valve” for `valve.close_valve`, or the id if it has no name."""
    domain, _, service = action.partition(".")
    if domain == "script" and (script := hass.states.get(action)):
        return say("ui_quoted", text=truncate(script.name, 80))
    described = async_get_cached_service_description(hass, domain, service) or {}
    name = translated(hass, "services", action) or described.get("name")
    return say("ui_quoted", text=name) if name else action


def action_on(hass: HomeAssistant, action: str, names: Sequence[str]) -> str:
    """Return such words as: “Close valve” on Mains."""
    name = action_name(hass, action)
    return say("call_on", call=name, names=some(names)) if names else name
