"""Tell whether something in Home Assistant was caused by one of our runs."""

from collections import deque
from typing import Any

from homeassistant.const import EVENT_CALL_SERVICE
from homeassistant.core import CALLBACK_TYPE, Context, Event, HomeAssistant, callback

_REMEMBERED = 1000
TRANSITIONAL_STATES = (
    "opening",
    "closing",
    "locking",
    "unlocking",
    "arming",
    "disarming",
)
# States that a service cannot have asked for.
_OPPOSITES = {
    "turn_on": ("off",),
    "turn_off": ("on",),
    "lock": ("unlocked", "unlocking", "open", "jammed"),
    "unlock": ("locked", "locking", "jammed"),
    **dict.fromkeys(("open_cover", "open_valve"), ("closed", "closing")),
    **dict.fromkeys(("close_cover", "close_valve"), ("open", "opening")),
}


class OwnContexts:
    """The contexts of recent runs, and the services called under them."""

    def __init__(self) -> None:
        self._runs: dict[str, str] = {}
        # Kept separately, so that a flood of runs cannot push out one that has acted.
        self._acted: dict[str, str] = {}
        self._by_model: dict[str, str] = {}
        self._calls: deque[Event[Any]] = deque(maxlen=_REMEMBERED)

    @callback
    def listen(self, hass: HomeAssistant) -> CALLBACK_TYPE:
        """Note the calls that runs make, also through scripts and automations."""

        @callback
        def note_call(call: Event[Any]) -> None:
            if self.has_acted(call.context):
                self._calls.append(call)

        return hass.bus.async_listen(EVENT_CALL_SERVICE, note_call)

    def add(self, context: Context, trigger_id: str) -> None:
        """Note a trigger's run."""
        _remember(self._runs, context, trigger_id)

    def add_action(self, context: Context, trigger_id: str, *, by_model: bool) -> None:
        """Note that a run is about to act."""
        _remember(self._acted, context, trigger_id)
        if by_model:
            _remember(self._by_model, context, trigger_id)

    def is_from_model(self, context: Context) -> bool:
        """Whether an action that a model chose is behind this."""
        return context.id in self._by_model or context.parent_id in self._by_model

    def has_acted(self, context: Context) -> bool:
        """Whether a run's action is behind this, itself or through an automation."""
        return context.id in self._acted or context.parent_id in self._acted

    def caused(self, trigger_id: str, event: Event[Any]) -> bool:
        """Whether a run of this trigger is behind an event."""
        for context_id in (event.context.id, event.context.parent_id or ""):
            if trigger_id in (self._runs.get(context_id), self._acted.get(context_id)):
                return True
        return False

    def asked_for(self, trigger_id: str, change: Event[Any]) -> bool:
        """Whether a run of this trigger asked for a change of state.

        For five seconds an entity puts every change down to the last call that it got.
        """
        if not self.caused(trigger_id, change):
            return False
        old = change.data["old_state"]
        new = change.data["new_state"]
        # A call explains only its first change, unless the entity was still moving.
        is_later_change = old and old.context.id == new.context.id
        since = 0
        if is_later_change and old.state not in TRANSITIONAL_STATES:
            since = old.last_changed_timestamp
        ids = (change.context.id, change.context.parent_id)
        calls = [
            call.data
            for call in self._calls
            if call.context.id in ids and call.time_fired_timestamp >= since
        ]
        services = [call["service"] for call in calls if call["domain"] == new.domain]
        if not services:
            return bool(calls)
        return any(new.state not in _OPPOSITES.get(one, ()) for one in services)


def _remember(known: dict[str, str], context: Context, trigger_id: str) -> None:
    known[context.id] = trigger_id
    if len(known) > _REMEMBERED:
        del known[next(iter(known))]
