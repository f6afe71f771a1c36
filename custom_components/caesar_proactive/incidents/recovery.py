"""Notice when the entity that fired a trigger stops matching it."""

from collections.abc import Callable

from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    EventStateChangedData,
    HomeAssistant,
    callback,
)
from homeassistant.helpers.event import async_track_state_change_event

from ..triggers.model import HaEvent, Trigger


def has_recovered(hass: HomeAssistant, trigger: Trigger | None, entity_id: str) -> bool:
    """Whether the entity has a real value that the trigger does not match."""
    state = hass.states.get(entity_id)
    spec = trigger.source if trigger else None
    return bool(state and isinstance(spec, HaEvent) and spec.is_over(state.state))


@callback
def async_on_change(
    hass: HomeAssistant, entity_id: str, action: Callable[[], None]
) -> CALLBACK_TYPE:
    """Call `action` whenever the entity changes."""

    @callback
    def changed(_event: Event[EventStateChangedData]) -> None:
        action()

    return async_track_state_change_event(hass, entity_id, changed)
