"""Feed one trigger the changes of the entities that it watches, and time its waits."""

from datetime import datetime
from functools import partial

from homeassistant.core import (
    CALLBACK_TYPE,
    Context,
    Event,
    EventStateChangedData,
    HassJob,
    HomeAssistant,
    State,
    callback,
)
from homeassistant.helpers.event import async_track_point_in_utc_time
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util

from ..triggers import selection
from ..triggers.matching import Matcher
from ..triggers.model import HaEvent
from .base import Inlet
from .router import Router

_MAX_REMOVED = 1000


class StateWatcher:
    """One trigger's view of the state machine."""

    def __init__(self, hass: HomeAssistant, inlet: Inlet, spec: HaEvent) -> None:
        match = (spec.to, spec.from_, spec.above, spec.below, bool(spec.for_seconds))
        inlet.memory.keep_if(
            repr((spec.entity_id, spec.device_class, spec.label, match))
        )
        self._hass = hass
        self._inlet = inlet
        self._spec = spec
        self._watches = inlet.memory.watches
        self._matcher = Matcher(spec, self._watches)
        self._timers: dict[str, tuple[datetime, CALLBACK_TYPE]] = {}
        self._started = False
        self._removed = 0

    def start(self, router: Router) -> CALLBACK_TYPE:
        """Catch up with the present; watch until the returned function is called."""
        for state in selection.selected(self._hass, self._spec):
            self._observe(state, None)
        stops = [
            router.add(self, selection.named_ids(self._spec)),
            # Until then, an entity that has recovered may not have said so yet.
            async_at_started(self._hass, self._start_timers),
        ]

        @callback
        def stop() -> None:
            for cancel in (*stops, *(timer for _, timer in self._timers.values())):
                cancel()

        return stop

    def selects(self, state: State) -> bool:
        """Whether the trigger watches this entity."""
        return selection.selects(self._hass, self._spec, state)

    def changed(self, event: Event[EventStateChangedData]) -> None:
        """Take a change of state, an entity's arrival or its removal."""
        old, new = event.data["old_state"], event.data["new_state"]
        if not new:
            self._forget_removed()
            return
        watch = self._watches.get(new.entity_id)
        # A label or class can bring an entity in, or back, without a change of state.
        if old and (
            not watch or (watch.value != old.state and self._spec.is_real(old.state))
        ):
            self._matcher.meet(old)
        self._observe(new, event.context)

    def _observe(self, state: State, context: Context | None) -> None:
        now, gist = dt_util.utcnow(), self._gist(state.entity_id)
        own = bool(context and self._inlet.caused(context))
        if self._matcher.observe(state, now, wait=not own):
            self._inlet.submit(self._matcher.occurrence(state, now, context))
        if gist != self._gist(state.entity_id):
            self._inlet.remember()
        self._plan(state.entity_id, now)

    def _gist(self, entity_id: str) -> object:
        """Return what a restart must know; not each reading on one side of a line."""
        if not (watch := self._watches.get(entity_id)):
            return None
        if watch.value is None or self._spec.from_ or not self._spec.wants_value:
            return (watch.value,)
        return self._spec.holds(watch.value), watch.since

    @callback
    def _start_timers(self, _hass: HomeAssistant) -> None:
        self._started = True
        for entity_id in self._watches:
            self._plan(entity_id, dt_util.utcnow())

    def _plan(self, entity_id: str, now: datetime) -> None:
        due = self._matcher.due(entity_id, now) if self._started else None
        planned, cancel = self._timers.get(entity_id, (None, None))
        if due == planned:
            return
        if cancel:
            cancel()
            del self._timers[entity_id]
        if due:
            job = HassJob(partial(self._ring, entity_id), cancel_on_shutdown=True)
            timer = async_track_point_in_utc_time(self._hass, job, due)
            self._timers[entity_id] = (due, timer)

    @callback
    def _ring(self, entity_id: str, due: datetime) -> None:
        del self._timers[entity_id]
        state, now = self._hass.states.get(entity_id), max(due, dt_util.utcnow())
        if not state or not self.selects(state):
            return
        if occurrence := self._matcher.ripen(state, now):
            self._inlet.submit(occurrence)
            self._inlet.remember()
        self._plan(entity_id, now)

    def _forget_removed(self) -> None:
        """Drop removed entities, though only in heaps: a reload brings them back."""
        self._removed += 1
        if self._removed == _MAX_REMOVED:
            self._removed = 0
            for entity_id in (
                self._watches.keys() - self._hass.states.async_entity_ids()
            ):
                del self._watches[entity_id]
