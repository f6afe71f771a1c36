"""Find a state by the word that Home Assistant shows for it."""

from collections.abc import Iterable

from homeassistant.const import (
    ATTR_DEVICE_CLASS,
    STATE_HOME,
    STATE_NOT_HOME,
    STATE_OFF,
    STATE_ON,
)
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers.translation import async_translate_state

_USUAL = (STATE_ON, STATE_OFF, STATE_HOME, STATE_NOT_HOME)


def state_meant(
    hass: HomeAssistant, state: State, word: str, likely: Iterable[str] = ()
) -> str:
    """Return `on` for "Wet" and `not_home` for "Away", or else the word itself."""
    kind = state.attributes.get(ATTR_DEVICE_CLASS)
    for value in (*likely, *_USUAL):
        shown = async_translate_state(hass, value, state.domain, None, None, kind)
        if shown.casefold() == word.casefold():
            return value
    return word
