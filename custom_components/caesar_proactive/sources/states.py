"""Feed one trigger the changes of the entities that it watches."""

from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    EventStateChangedData,
    HomeAssistant,
    State,
)
from homeassistant.util import dt as dt_util

from ..text import is_glob, matches, plain
from ..triggers.model import HaEvent, Occurrence
from .base import Inlet
from .router import Router


class StateWatcher:
    """One trigger's view of the state machine."""

    def __init__(self, hass: HomeAssistant, inlet: Inlet, spec: HaEvent) -> None:
        self._hass = hass
        self._inlet = inlet
        self._spec = spec

    def start(self, router: Router) -> CALLBACK_TYPE:
        """Watch until the returned function is called."""
        ids = self._spec.entity_id
        return router.add(self, () if any(map(is_glob, ids)) else ids)

    def selects(self, state: State) -> bool:
        """Whether the trigger watches this entity."""
        return matches(state.entity_id, self._spec.entity_id or ("*",))

    def changed(self, event: Event[EventStateChangedData]) -> None:
        """Fire if the change matches."""
        old, new = event.data["old_state"], event.data["new_state"]
        spec, now = self._spec, dt_util.utcnow()
        if not (old and new and spec.in_window(now)):
            return
        if not spec.to or new.state.casefold() in spec.to:
            cause = {
                "source_kind": spec.kind,
                "entity_id": new.entity_id,
                "from": old.state,
                "to": new.state,
            }
            self._inlet.submit(Occurrence(now, cause, plain(event.data), event.context))
