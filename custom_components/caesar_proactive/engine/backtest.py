"""Run a trigger over the recorder's history, and say what could not be replayed."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
import heapq
from itertools import filterfalse
from operator import attrgetter
from typing import Any

from sqlalchemy.exc import SQLAlchemyError

from homeassistant.components.recorder import history
from homeassistant.core import HomeAssistant, State
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.recorder import get_instance
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..incidents import alerts
from ..policy.facts import Facts
from ..sources.base import Occurrence, ReplayHistory, Skipped, Trigger
from ..util.text import is_glob
from ..util.words import say, some
from .admission import Cooldown, Passed, passes_cleanly, screen, start_cooldown
from .intake import MAX_GROUP

# Rows read at once. 500 already set off full garbage collections, which stall the loop.
_ROWS = 200
_MIN_PAGE = 50
MAX_MATCHES = 100_000


@dataclass(slots=True)
class Outcome:
    """What a trigger would have done."""

    fires: list[datetime] = field(default_factory=list)
    suppressed: int = 0
    skips: Counter[str] = field(default_factory=Counter)
    unknown: list[datetime] = field(default_factory=list)
    """Matches that cannot be judged, since history that they need is gone."""
    warnings: Counter[str] = field(default_factory=Counter)
    stopped_at: datetime | None = None
    """Where the replay gave up, after `MAX_MATCHES`."""
    runs: Counter[date] = field(default_factory=Counter)

    def count_warning(self, warning: str | None) -> None:
        """Note why a match's test could not be evaluated, if it could not."""
        if warning:
            self.warnings[warning] += 1

    def count_run(self, trigger: Trigger, at: datetime) -> bool:
        """Note a run, and return whether the day's limit allows it."""
        day = dt_util.as_local(at).date()
        if self.runs[day] >= trigger.max_runs_per_day:
            self.skips["max_runs_per_day"] += 1
            return False
        self.runs[day] += 1
        self.fires.append(at)
        return True


@dataclass(slots=True)
class _Group:
    """The matches that share the latest run."""

    until: datetime | None = None
    size: int = 1

    def takes(self, at: datetime) -> bool:
        """Add a match, if there is still time and room."""
        self.size += 1
        return bool(self.until and at < self.until and self.size <= MAX_GROUP)


async def backtest(
    hass: HomeAssistant, trigger: Trigger, days: float
) -> dict[str, Any]:
    """Return what the trigger would have done in the last days."""
    recorder = get_instance(hass)
    end = dt_util.utcnow()
    paths = {path for one in trigger.expressions for path in one.paths}
    watched = _watched(hass, trigger)
    names = (name for one in trigger.expressions for name in one.names)
    read = {name.value for name in names if name.kind == "entity"}
    if "presence" in paths:
        read.update(hass.states.async_entity_ids("person"))
    needed = watched | read
    read = set(filter(hass.states.get, read))
    called = {s.entity_id: s.name for s in filter(None, map(hass.states.get, needed))}
    recorded = set(filter(recorder.entity_filter, needed))
    tests_attributes = not paths.isdisjoint(("state_attr", "event", "body", "presence"))
    attributes = tests_attributes or trigger.source.reads_attributes
    reader = _Reader(hass, end - timedelta(days=days), end, attributes=attributes)

    def work() -> dict[str, Any]:
        outcome = replay(trigger, watched, read, reader.past(recorded))
        return {
            "fires": [dt_util.as_local(at).isoformat() for at in outcome.fires],
            "suppressed": outcome.suppressed,
            "skipped": outcome.skips.total(),
            "skips": dict(outcome.skips),
            "unknown": [dt_util.as_local(at).isoformat() for at in outcome.unknown],
            "notes": [
                *_gaps(reader, recorded, needed - recorded, called),
                *_assumptions(trigger, watched),
                *_troubles(outcome),
            ],
        }

    # The last few seconds are not committed yet.
    await recorder.async_block_till_done()
    try:
        return await recorder.async_add_executor_job(work)
    except SQLAlchemyError as err:
        raise HomeAssistantError(
            translation_domain=DOMAIN, translation_key="no_recorder"
        ) from err


def _watched(hass: HomeAssistant, trigger: Trigger) -> set[str]:
    found = {state.entity_id for state in trigger.source.watched(hass)}
    # An entity that is gone may still have a history.
    ids = (name.value for _, name in trigger.source.names() if name.kind == "entity")
    named = filterfalse(is_glob, ids)
    return found.union(filter(hass.states.async_available, named))


def replay(
    trigger: Trigger, watched: Collection[str], read: set[str], past: ReplayHistory
) -> Outcome:
    """Return what a trigger that was armed at the start would have done."""
    outcome = Outcome()
    cooldowns = dict[str, Cooldown]()
    failures: dict[str, float] = {}

    def people() -> list[State]:
        return [state for key, state in past.items() if key.startswith("person.")]

    count = 0
    group = _Group()
    for occurrence in trigger.source.replay(watched, past):
        now = occurrence.at
        facts = Facts(now, trigger.id, past.get, people)
        past.skipped = None
        if occurrence.is_retest and not passes_cleanly(trigger, occurrence, facts):
            past.skipped = "when"
            continue
        if count == MAX_MATCHES:
            outcome.stopped_at = now
            break
        count += 1
        if _is_unknown(trigger, occurrence, facts, read - past.keys()):
            outcome.unknown.append(now)
            continue
        match screen(trigger, cooldowns, failures, occurrence, facts):
            case Skipped("cooldown"):
                outcome.suppressed += 1
            case Skipped(reason):
                outcome.skips[reason] += 1
                past.skipped = reason
            case Passed(key, _) if group.takes(now):
                start_cooldown(cooldowns, key, trigger, now.timestamp())
            case Passed(key, warning):
                if is_allowed := outcome.count_run(trigger, now):
                    group = _Group(now + timedelta(seconds=trigger.group_seconds))
                alert = alerts.wanted(trigger, occurrence)
                # An alert goes out past the limit too, and starts the cooldown.
                if is_allowed or (alert and not alert.is_minor):
                    start_cooldown(cooldowns, key, trigger, now.timestamp())
                outcome.count_warning(warning)
    return outcome


def _is_unknown(
    trigger: Trigger, occurrence: Occurrence, facts: Facts, missing: set[str]
) -> bool:
    """Whether history that is gone could have changed what became of a match."""
    if not ((trigger.when and missing) or occurrence.is_uncertain):
        return False
    # With one person unknown, "nobody is home" is not known either.
    lacks_person = any(entity_id.startswith("person.") for entity_id in missing)
    return lacks_person or isinstance(
        screen(trigger, {}, {}, occurrence, facts), Passed
    )


class _Reader:
    """Reads the database a page at a time. Runs in the recorder's executor."""

    def __init__(
        self, hass: HomeAssistant, start: datetime, end: datetime, *, attributes: bool
    ) -> None:
        self.start = start
        self.first_seen: dict[str, datetime] = {}
        self._hass = hass
        self._end = end
        self._attributes = attributes

    def past(self, entity_ids: Collection[str]) -> ReplayHistory:
        page = max(_ROWS // (len(entity_ids) or 1), _MIN_PAGE)
        changes = heapq.merge(
            *(self._changes(entity_id, page) for entity_id in sorted(entity_ids)),
            key=attrgetter("last_updated_timestamp"),
        )
        return ReplayHistory(self.start, self._end, changes)

    def _changes(self, entity_id: str, page: int) -> Iterator[State]:
        after = self.start
        # What has not changed since is known, even if the recorder has purged it.
        if (state := self._hass.states.get(entity_id)) and state.last_changed <= after:
            self.first_seen[entity_id] = after
            yield State(
                entity_id,
                state.state,
                state.attributes,
                last_changed=state.last_changed,
                last_reported=after,
                last_updated=after,
            )
            return
        while rows := history.state_changes_during_period(
            self._hass,
            after,
            self._end,
            entity_id,
            no_attributes=not self._attributes,
            limit=page,
            include_start_time_state=entity_id not in self.first_seen,
        ).get(entity_id):
            self.first_seen.setdefault(entity_id, rows[0].last_updated)
            yield from rows
            if len(rows) < page:
                return
            after = rows[-1].last_updated


def _gaps(
    reader: _Reader, recorded: set[str], excluded: set[str], called: Mapping[str, str]
) -> Iterator[str]:
    def names(ids: Collection[str]) -> str:
        return some(sorted(called.get(one, one) for one in ids))

    if excluded:
        yield say("backtest_excluded", names=names(excluded))
    if empty := recorded - reader.first_seen.keys():
        yield say("backtest_empty", names=names(empty))
    if late := {key: at for key, at in reader.first_seen.items() if at > reader.start}:
        yield say("backtest_late", names=names(late), time=_minute(max(late.values())))


def _assumptions(trigger: Trigger, watched: set[str]) -> Iterator[str]:
    if trigger.source.watches_entities and not watched:
        yield say("backtest_nothing")
    if trigger.conditions:
        yield say("backtest_conditions")
    if watched and trigger.allowed_services:
        yield say("backtest_own")
    if trigger.cooldown_seconds and trigger.cooldown_after == "notify":
        yield say("backtest_notifies")
    if any(
        "state_attr" in one.paths or "attributes" in one.text
        for one in trigger.expressions
    ):
        yield say("backtest_attributes")


def _troubles(outcome: Outcome) -> Iterator[str]:
    for warning, count in outcome.warnings.items():
        yield say("backtest_warned", count=f"{count:,}", warning=warning)
    if outcome.stopped_at:
        time = _minute(outcome.stopped_at)
        yield say("backtest_stopped", time=time, limit=f"{MAX_MATCHES:,}")


def _minute(moment: datetime) -> str:
    return f"{dt_util.as_local(moment):%Y-%m-%d %H:%M}"
