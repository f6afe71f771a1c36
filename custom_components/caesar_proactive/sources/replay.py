"""Play a stretch of history to the matcher, as the live watcher would have."""

from collections.abc import Collection, Iterator
from dataclasses import replace
from datetime import datetime, timedelta
import heapq

from homeassistant.core import State

from .base import Occurrence, ReplayHistory
from .matching import RETEST_SECONDS, Match, Matcher, Watch

# Stands in the heap of timers where an entity's id would.
_RETEST = ""


class Replay:
    """Drives the matcher as the live watcher does, with a heap for its timers."""

    def __init__(self, spec: Match, past: ReplayHistory) -> None:
        self._past = past
        self._spec = spec
        self._watches: dict[str, Watch] = {}
        self._matcher = Matcher(spec, self._watches)
        self._planned: dict[str, datetime] = {}
        self._timers: list[tuple[datetime, str]] = []
        """A heap of when to look at which entity."""
        self._deferred: dict[str, None] = {}
        self._is_retest_planned = False

    def occurrences(self, watched: Collection[str]) -> Iterator[Occurrence]:
        """Yield what would have fired."""
        for state in self._past.changes:
            entity_id = state.entity_id
            now = state.last_updated
            yield from self._run_timers_until(now)
            self._past.apply(state)
            if not state.state or entity_id not in watched:
                yield from self._retest(now)
                continue
            times_before = self._wait_times(entity_id)
            # The recorder has purged what came before, so this may have been a change.
            is_first = entity_id not in self._watches and now > self._past.start
            if self._matcher.observe(state, now):
                yield self._matcher.occurrence(state, now)
            elif is_first and self._may_have_fired(state):
                yield replace(self._matcher.occurrence(state, now), is_uncertain=True)
            # Finding a window's next opening is too slow to repeat for each reading.
            has_moved = times_before != self._wait_times(entity_id)
            if has_moved or entity_id not in self._planned:
                self._plan(entity_id, now)
            yield from self._retest(now)
        yield from self._run_timers_until(self._past.end)

    def _offer(self, entity_id: str, occurrence: Occurrence) -> Iterator[Occurrence]:
        yield occurrence
        watch = self._watches[entity_id]
        watch.is_deferred = self._spec.defers(entity_id, self._past.skipped)
        if watch.is_deferred:
            self._deferred[entity_id] = None
            self._plan_retest(occurrence.at)

    def _plan_retest(self, now: datetime) -> None:
        if not self._is_retest_planned:
            self._is_retest_planned = True
            minute = now.replace(second=0, microsecond=0)
            due = minute + timedelta(seconds=RETEST_SECONDS)
            heapq.heappush(self._timers, (due, _RETEST))

    def _retest(self, now: datetime) -> Iterator[Occurrence]:
        """Offer again each match that the trigger's tests have turned away."""
        for entity_id in list(self._deferred):
            watch = self._watches[entity_id]
            state = self._real_state(entity_id)
            if watch.is_deferred and state and self._spec.in_window(now):
                seen = self._matcher.held_occurrence(state, now)
                yield from self._offer(entity_id, replace(seen, is_retest=True))
                if not watch.is_deferred:
                    watch.fired_at = now.timestamp()
                    self._plan(entity_id, now)
            if watch.is_deferred:
                self._plan_retest(now)
            else:
                del self._deferred[entity_id]

    def _may_have_fired(self, state: State) -> bool:
        watch = self._watches[state.entity_id]
        if not watch.value or watch.since is not None:
            return False
        return self._spec.holds(watch.value)

    def _real_state(self, entity_id: str) -> State | None:
        state = self._past.get(entity_id)
        return state if state and self._spec.is_real(state.state) else None

    def _wait_times(self, entity_id: str) -> object:
        watch = self._watches.get(entity_id)
        return watch and (watch.since, watch.fired_at)

    def _plan(self, entity_id: str, now: datetime) -> None:
        if due := self._matcher.due(entity_id, now):
            self._planned[entity_id] = due
            heapq.heappush(self._timers, (due, entity_id))
        else:
            self._planned.pop(entity_id, None)

    def _run_timers_until(self, now: datetime) -> Iterator[Occurrence]:
        while self._timers and self._timers[0][0] <= now:
            due, entity_id = heapq.heappop(self._timers)
            if entity_id == _RETEST:
                self._is_retest_planned = False
                yield from self._retest(due)
                continue
            if self._planned.get(entity_id) != due:
                continue
            del self._planned[entity_id]
            if state := self._real_state(entity_id):
                if occurrence := self._matcher.end_wait(state, due):
                    yield from self._offer(entity_id, occurrence)
                self._plan(entity_id, due)
