"""How the engine tells its entities that something changed."""

from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.dispatcher import async_dispatcher_send
from homeassistant.util.signal_type import SignalType, SignalTypeFormat

from .const import DOMAIN, HUB_ID

SIGNAL_ADDED: SignalType[list[Any]] = SignalType(f"{DOMAIN}_added")
SIGNAL_CHANGED: SignalTypeFormat[()] = SignalTypeFormat(f"{DOMAIN}_changed_{{}}")


@callback
def async_changed(hass: HomeAssistant, owner: str = HUB_ID) -> None:
    """Have the entities of a trigger, or of the hub, written again."""
    async_dispatcher_send(hass, SIGNAL_CHANGED.format(owner))
