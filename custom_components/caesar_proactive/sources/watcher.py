"""Watch the entities of one trigger: take their changes, and time their waits."""

from collections.abc import Collection
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial
import logging
from typing import Any

from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    EventStateChangedData,
    HomeAssistant,
    State,
    callback,
)
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util

from ..util.loop import Timer
from .base import Inlet, Occurrence, Skipped
from .matching import RETEST_SECONDS, Match, Matcher, Watch
from .router import async_get_router

_LOGGER = logging.getLogger(__name__)

_MAX_REMOVED = 1000


class StateWatcher:
    """One trigger's view of the state machine."""

    def __init__(self, inlet: Inlet, spec: Match, named_ids: Collection[str]) -> None:
        self._hass = inlet.hass
        self._inlet = inlet
        self._spec = spec
        self._named_ids = named_ids
        self._watches = inlet.watches
        self._matcher = Matcher(spec, self._watches)
        self._timers: dict[str, Timer] = {}
        self._is_started = False
        self._removed = 0
        self._deferred: set[str] = set()
        """The entities that match, and wait for the trigger's tests to pass."""
        self._retest_timer = Timer(self._hass, self._retest)
        self._stop_retesting: CALLBACK_TYPE | None = None

    def start(self) -> CALLBACK_TYPE:
        """Catch up with the present; watch until the returned function is called."""
        for entity_id in self._inlet.reported():
            self._resume_match(entity_id)
        for state in self._spec.watched(self._hass):
            self._observe(state, None)
        for entity_id in self._watches:
            if not self._hass.states.get(entity_id):
                self._note_gone(entity_id)
        stops = [
            async_get_router(self._hass).add(self, self._named_ids),
            # Until then, an entity that has recovered may not have said so yet.
            async_at_started(self._hass, self._start_timers),
        ]

        def stop() -> None:
            for unsubscribe in stops:
                unsubscribe()
            for timer in self._timers.values():
                timer.cancel()
            self._deferred.clear()
            self._update_retest_listeners()

        return stop

    def selects(self, state: State) -> bool:
        """Whether the trigger watches this entity."""
        return self._spec.selects(self._hass, state)

    def changed(self, event: Event[EventStateChangedData]) -> None:
        """Take a change of state, an entity's arrival or its removal."""
        old = event.data["old_state"]
        new = event.data["new_state"]
        if not new:
            self._note_gone(event.data["entity_id"])
            self._forget_removed()
            return
        watch = self._watches.get(new.entity_id)
        # A label or class can bring an entity in, or back, without a change of state.
        if old and (not watch or self._is_unseen(old, watch)):
            self._matcher.start_watching(old)
        fires = self._observe(new, event)
        if not fires and _LOGGER.isEnabledFor(logging.DEBUG):
            _LOGGER.debug(
                "%s does not run: %s is now %s, which %s",
                self._inlet.id,
                new.entity_id,
                new.state,
                self._why_not(new),
            )

    def _is_unseen(self, state: State, watch: Watch) -> bool:
        is_known = state.state in (watch.value, watch.stamp)
        return self._spec.is_real(state.state) and not is_known

    def _resume_match(self, entity_id: str) -> None:
        """Rebuild the lost watch of an entity that has an open incident."""
        watch = self._watches.get(entity_id)
        if watch and watch.fired_at:
            return
        reported_at = self._inlet.reported_at(entity_id)
        state = self._hass.states.get(entity_id)
        value = state.state if state and self._spec.is_real(state.state) else None
        # If it does not match the trigger as edited, its next match is a new one.
        if value is None or self._spec.holds(value):
            watch = Watch(value, since=reported_at, fired_at=reported_at)
            self._watches[entity_id] = watch

    def _observe(self, state: State, event: Event[Any] | None) -> bool:
        inlet = self._inlet
        entity_id = state.entity_id
        now = dt_util.utcnow()
        stored_before = self._worth_storing(entity_id)
        is_own = bool(event and inlet.own.asked_for(inlet.id, event))
        fires = self._matcher.observe(state, now, wait=not is_own)
        watch = self._watches[entity_id]
        # Its first real value, after a rename say, is no news if it was reported.
        if fires and not (watch.before is None and inlet.reported_at(entity_id)):
            seen = self._matcher.occurrence(state, now)
            self._submit(replace(seen, context=event and event.context, is_own=is_own))
        is_waiting = watch.since and not watch.fired_at
        if not is_waiting and self._spec.is_real(state.state):
            watch.restored = False
        if stored_before != self._worth_storing(entity_id):
            self._watches.save(entity_id)
        self._plan(entity_id, now)
        if watch.is_deferred and not fires:
            self._retest_one(entity_id, now)
        return fires

    def _submit(self, seen: Occurrence) -> None:
        assert seen.entity_id
        watch = self._watches[seen.entity_id]
        answer = self._inlet.submit(seen)
        reason = answer.reason if isinstance(answer, Skipped) else None
        is_deferred = self._spec.defers(seen.entity_id, reason)
        watch.is_deferred = is_deferred and watch.since is not None
        if watch.is_deferred:
            self._deferred.add(seen.entity_id)
            self._update_retest_listeners()

    def _update_retest_listeners(self) -> None:
        """Listen to what the tests read, while a match waits for them."""
        if self._deferred and not self._stop_retesting:
            self._stop_retesting = async_track_state_change_event(
                self._hass, self._inlet.tested_entities(), self._retest
            )
        elif self._stop_retesting and not self._deferred:
            self._stop_retesting()
            self._stop_retesting = None
        if not self._deferred:
            self._retest_timer.cancel()
        elif not self._retest_timer.due:
            # They may also read the time, or a template whose entities are not known.
            minute = dt_util.utcnow().replace(second=0, microsecond=0)
            self._retest_timer.set(minute + timedelta(seconds=RETEST_SECONDS))

    @callback
    def _retest(self, _cause: object = None) -> None:
        for entity_id in list(self._deferred):
            self._retest_one(entity_id, dt_util.utcnow())
        self._update_retest_listeners()

    def _retest_one(self, entity_id: str, now: datetime) -> None:
        watch = self._watches.get(entity_id)
        if not (watch and watch.is_deferred):
            self._deferred.discard(entity_id)
            return
        state = self._real_state(entity_id)
        if not (state and self._is_started and self._spec.in_window(now)):
            return
        seen = self._matcher.held_occurrence(state, now)
        if self._inlet.would_pass(seen):
            self._deferred.discard(entity_id)
            watch.fired_at = now.timestamp()
            self._submit(seen)
            self._watches.save(entity_id)
            self._plan(entity_id, now)

    def _why_not(self, state: State) -> str:
        spec = self._spec
        if not spec.is_real(state.state):
            return "is no real value"
        if spec.wants_value and not spec.holds(spec.value(state)):
            return "does not match"
        if self._matcher.due(state.entity_id, dt_util.utcnow()):
            return "must last for a while"
        return "begins no new match"

    def _worth_storing(self, entity_id: str) -> object:
        """Return what must survive a restart: not each reading of a sensor."""
        if not (watch := self._watches.get(entity_id)):
            return None
        flags = (watch.stamp, watch.restored, watch.is_deferred, watch.blind_since)
        if watch.value is None or self._spec.from_ or not self._spec.wants_value:
            return watch.value, flags
        return self._spec.holds(watch.value), watch.since, watch.apart_since, flags

    @callback
    def _start_timers(self, _hass: HomeAssistant) -> None:
        self._is_started = True
        for entity_id, watch in self._watches.items():
            self._plan(entity_id, dt_util.utcnow())
            if watch.is_deferred:
                self._deferred.add(entity_id)
        self._retest()

    def _plan(self, entity_id: str, now: datetime) -> None:
        due = self._matcher.due(entity_id, now) if self._is_started else None
        if due:
            if entity_id not in self._timers:
                on_due = partial(self._wait_ended, entity_id)
                self._timers[entity_id] = Timer(self._hass, on_due)
            self._timers[entity_id].set(due)
        elif entity_id in self._timers:
            self._timers.pop(entity_id).cancel()

    def _real_state(self, entity_id: str) -> State | None:
        """Return an entity's state, if it is a real value and still concerns us."""
        state = self._hass.states.get(entity_id)
        if not (state and self._spec.is_real(state.state)):
            return None
        # An open incident's reminders go on, though a rename has left its entity out.
        is_ours = self.selects(state) or self._inlet.reported_at(entity_id)
        return state if is_ours else None

    def _wait_ended(self, entity_id: str, due: datetime) -> None:
        now = max(due, dt_util.utcnow())
        watch = self._watches.get(entity_id)
        # A wait ends only on a real state; its next one plans it anew.
        if not (watch and (state := self._real_state(entity_id))):
            return
        watch.value = watch.value or state.state
        if watch.fired_at is None and (at := self._inlet.reported_at(entity_id)):
            watch.fired_at = at
        elif occurrence := self._matcher.end_wait(state, now):
            self._submit(occurrence)
            watch.restored = False
        self._watches.save(entity_id)
        self._plan(entity_id, now)

    def _note_gone(self, entity_id: str) -> None:
        watch = self._watches.get(entity_id)
        if watch and self._spec.is_alarm and not watch.blind_since:
            watch.blind_since = dt_util.utcnow().timestamp()
            self._watches.save(entity_id)

    def _forget_removed(self) -> None:
        """Drop removed entities, but only in batches: a reload brings them back."""
        self._removed += 1
        if self._removed < _MAX_REMOVED:
            return
        self._removed = 0
        for gone in self._watches.keys() - self._hass.states.async_entity_ids():
            del self._watches[gone]
