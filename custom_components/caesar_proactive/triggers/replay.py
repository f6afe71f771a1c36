"""Put past states through a trigger's matcher and admission, on a clock of its own."""

from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import date, datetime
import heapq

from homeassistant.core import State
from homeassistant.util import dt as dt_util

from ..expressions.facts import Facts
from .admission import Passed, Skipped, Suppressed, screen
from .cooldowns import Cooldowns
from .matching import Matcher, Watch
from .model import HaEvent, Occurrence, Schedule, Trigger

MAX_MATCHES = 100_000


@dataclass(slots=True)
class Outcome:
    """What a trigger would have done."""

    fires: list[datetime] = field(default_factory=list)
    suppressed: int = 0
    skipped: int = 0
    warnings: Counter[str] = field(default_factory=Counter)
    stopped_at: datetime | None = None
    """Where the replay gave up, after `MAX_MATCHES`."""


@dataclass(frozen=True, slots=True)
class Past:
    """A stretch of history."""

    start: datetime
    end: datetime
    changes: Iterable[State]
    """Oldest first. An empty state is the entity's removal."""


class _Home(dict[str, State]):
    """The states at the moment that the replay has reached."""

    def apply(self, state: State) -> None:
        if state.state:
            self[state.entity_id] = state
        else:
            self.pop(state.entity_id, None)

    def people(self) -> list[State]:
        return [state for key, state in self.items() if key.startswith("person.")]


def replay(trigger: Trigger, watched: Collection[str], past: Past) -> Outcome:
    """Return what a trigger that was armed at the start would have done."""
    spec, home = trigger.source, _Home()
    if isinstance(spec, Schedule):
        occurrences = _scheduled(spec, home, past)
    else:
        assert isinstance(spec, HaEvent)
        occurrences = _Watcher(spec, home).occurrences(watched, past)
    outcome, cooldowns = Outcome(), Cooldowns()
    runs: Counter[date] = Counter()
    for count, occurrence in enumerate(occurrences):
        now = occurrence.at
        if count == MAX_MATCHES:
            outcome.stopped_at = now
            break
        facts = Facts(now, trigger.id, home.get, home.people)
        match screen(trigger, cooldowns, occurrence, facts):
            case Skipped():
                outcome.skipped += 1
            case Suppressed():
                outcome.suppressed += 1
            case Passed(key, warning):
                day = dt_util.as_local(now).date()
                if allowed := runs[day] < trigger.max_runs_per_day:
                    runs[day] += 1
                    outcome.fires.append(now)
                else:
                    outcome.skipped += 1
                # An alert goes out past the limit too, and starts the cooldown.
                if allowed or trigger.alert:
                    cooldowns.start(key, trigger, now.timestamp())
                if warning:
                    outcome.warnings[warning] += 1
    return outcome


def _scheduled(spec: Schedule, home: _Home, past: Past) -> Iterator[Occurrence]:
    changes, due = iter(past.changes), past.start
    state = next(changes, None)
    while (due := spec.cron.next_after(due, spec.zone)) <= past.end:
        while state and state.last_updated <= due:
            home.apply(state)
            state = next(changes, None)
        yield Occurrence(due, {"source_kind": spec.kind})


class _Watcher:
    """Drives the matcher as the live watcher does, with a heap for its timers."""

    def __init__(self, spec: HaEvent, home: _Home) -> None:
        self._home = home
        self._watches: dict[str, Watch] = {}
        self._matcher = Matcher(spec, self._watches)
        self._planned: dict[str, datetime] = {}
        self._timers: list[tuple[datetime, str]] = []

    def occurrences(self, watched: Collection[str], past: Past) -> Iterator[Occurrence]:
        for state in past.changes:
            entity_id, now = state.entity_id, state.last_updated
            yield from self._ring_until(now)
            self._home.apply(state)
            if not state.state or entity_id not in watched:
                continue
            wait = self._wait(entity_id)
            if self._matcher.observe(state, now):
                yield self._matcher.occurrence(state, now)
            # Finding a window's next opening is too slow to repeat for each reading.
            if wait != self._wait(entity_id) or entity_id not in self._planned:
                self._plan(entity_id, now)
        yield from self._ring_until(past.end)

    def _wait(self, entity_id: str) -> object:
        watch = self._watches.get(entity_id)
        return watch and (watch.since, watch.fired_at)

    def _plan(self, entity_id: str, now: datetime) -> None:
        if due := self._matcher.due(entity_id, now):
            self._planned[entity_id] = due
            heapq.heappush(self._timers, (due, entity_id))
        else:
            self._planned.pop(entity_id, None)

    def _ring_until(self, now: datetime) -> Iterator[Occurrence]:
        while self._timers and self._timers[0][0] <= now:
            due, entity_id = heapq.heappop(self._timers)
            if self._planned.get(entity_id) != due:
                continue
            del self._planned[entity_id]
            if state := self._home.get(entity_id):
                if occurrence := self._matcher.ripen(state, due):
                    yield occurrence
                self._plan(entity_id, due)
