"""Fire triggers on Home Assistant's bus events."""

from typing import Any

from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..text import plain
from ..triggers.model import HaEvent, Occurrence
from .base import Inlet
from .router import Router
from .states import StateWatcher


class HaEvents:
    """Keeps the listeners of the armed event triggers."""

    def __init__(self, hass: HomeAssistant, audit: Audit) -> None:
        self._hass = hass
        self._audit = audit
        self._router = Router(hass)
        self._attached = 0

    @callback
    def attach(self, inlet: Inlet, spec: HaEvent) -> CALLBACK_TYPE | None:
        """Listen for a trigger's event."""
        if not inlet.armed:
            return None
        if not self._attached:
            self._audit.write("ha.subscription.opened", Trace())
        self._attached += 1
        self._audit.write(
            "trigger.subscribed",
            Trace(inlet.trigger.id),
            source_kind=spec.kind,
            **spec.summary(),
        )
        if spec.watches_states:
            stop = StateWatcher(self._hass, inlet, spec).start(self._router)
        else:
            stop = self._listen(inlet, spec)

        @callback
        def detach() -> None:
            stop()
            self._attached -= 1
            if not self._attached:
                self._audit.write("ha.subscription.closed", Trace())

        return detach

    def _listen(self, inlet: Inlet, spec: HaEvent) -> CALLBACK_TYPE:
        cause = {"source_kind": spec.kind, "event_type": spec.event_type}

        @callback
        def heard(event: Event[Any]) -> None:
            if spec.in_window(now := dt_util.utcnow()):
                inlet.submit(Occurrence(now, cause, plain(event.data), event.context))

        return self._hass.bus.async_listen(spec.event_type, heard)
