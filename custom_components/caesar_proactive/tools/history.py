"""Read how entities changed, from the recorder."""

from calendar import monthrange
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime, timedelta
from functools import partial
from typing import Literal, NamedTuple

from sqlalchemy.exc import SQLAlchemyError
import voluptuous as vol

from homeassistant.components.recorder import history, statistics
from homeassistant.components.recorder.statistics import StatisticsRow
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers.recorder import get_instance
from homeassistant.util import dt as dt_util

from ..errors import ToolError
from ..util.clock import local
from . import inputs
from .base import Caller, Input, Tool, ToolContext
from .home import Home
from .inputs import number
from .usual import Usual, usual

_MAX_ENTITIES = 10
_MAX_ROWS = 5000
_MAX_HOURS = 366 * 24


type Period = Literal["hour", "day", "month"]
type Show = Callable[[str], str]

_LISTED_UP_TO = 20
_LATEST = 5
_COMMONEST = 6
_LABELS = {"hour": "%a %H:%M", "day": "%a %Y-%m-%d", "month": "%Y-%m"}
_LENGTHS: dict[Period, Callable[[datetime], timedelta]] = {
    "hour": lambda _start: timedelta(hours=1),
    "day": lambda _start: timedelta(days=1),
    "month": lambda start: timedelta(days=monthrange(start.year, start.month)[1]),
}


class Change(NamedTuple):
    """A state, and when it began."""

    at: datetime
    state: str


@dataclass(frozen=True, slots=True)
class ReplayHistory:
    """What the recorder holds of one entity in a span."""

    start: datetime
    end: datetime
    changes: list[Change]
    is_cut: bool
    period: Period
    statistics: list[StatisticsRow]
    usual: Usual | None
    known_since: datetime
    """Where the figures begin. A period that began earlier is there only in part."""


def describe(
    home: Home, state: State, past: ReplayHistory, *, lists_changes: bool
) -> Iterator[str]:
    """Yield the lines for one entity."""
    show = partial(home.value, state.entity_id, attributes=state.attributes)
    changes = past.changes
    first = changes[0]
    yield f"{home.title(state.entity_id, state.attributes)} since {local(past.start)}:"
    if past.usual:
        yield _comparison(past.usual, show)
    elif past.statistics:
        yield "Too little is known of earlier times to say what is usual."
    if past.statistics:
        yield f"Statistics by {past.period}:"
        yield from (_figures(row, past, show) for row in past.statistics)
        if not lists_changes:
            return
    if past.is_cut:
        yield f"Too many changes, so the rest is cut to those since {local(first.at)}."
    elif first.at > past.start:
        yield f"No states are kept from before {local(first.at)}."
    if len(changes) > _LISTED_UP_TO:
        yield f"{len(changes) - 1} changes, starting from {show(first.state)}"
        yield from _summary(past, show)
        yield "Latest:"
        changes = changes[-_LATEST:]
    yield from (f"{local(change.at)} {show(change.state)}" for change in changes)


def _comparison(found: Usual, show: Show) -> str:
    present = show(_rounded(found.present))
    usually = show(_rounded(found.value))
    low = show(_rounded(min(found.earlier)))
    high = show(_rounded(max(found.earlier)))
    return (
        f"{'In all' if found.is_total else 'Mean'}: {present}. Usual for the same "
        f"hours, by {len(found.earlier)} earlier spans: {usually} ({low} to {high}). "
        f"{found.verdict}"
    )


def _figures(row: StatisticsRow, past: ReplayHistory, show: Show) -> str:
    start = dt_util.as_local(dt_util.utc_from_timestamp(row["start"]))
    figures = (
        f"{name} {show(_rounded(value))}"
        for name in ("min", "mean", "max", "change")
        if (value := number(row.get(name))) is not None
    )
    line = f"{start:{_LABELS[past.period]}} {', '.join(figures)}"
    if start + _LENGTHS[past.period](start) > past.end:
        return f"{line} (only so far: this {past.period} is not over)"
    if row is past.statistics[0] and start < past.known_since:
        return f"{line} (only a part of this {past.period})"
    return line


def _summary(past: ReplayHistory, show: Show) -> Iterator[str]:
    """Sum numbers up by their range, and other states by how long each held."""
    ends = [*(change.at for change in past.changes[1:]), past.end]
    numbers: list[tuple[float, Change, float]] = []
    held: defaultdict[str, float] = defaultdict(float)
    for change, end in zip(past.changes, ends, strict=True):
        seconds = max((end - change.at).total_seconds(), 0)
        if (value := number(change.state)) is None:
            held[change.state] += seconds
        else:
            numbers.append((value, change, seconds))
    if total := sum(seconds for _, _, seconds in numbers):
        mean = sum(value * seconds for value, _, seconds in numbers) / total
        _, low, _ = min(numbers)
        _, high, _ = max(numbers)
        yield (
            f"min {show(low.state)} at {local(low.at)}, mean {show(_rounded(mean))}, "
            f"max {show(high.state)} at {local(high.at)}"
        )
    times = Counter(change.state for change in past.changes)
    longest = sorted(held, key=held.__getitem__, reverse=True)
    for name in longest[:_COMMONEST]:
        hours, minutes = divmod(round(held[name] / 60), 60)
        yield f"{show(name)}: {times[name]} times, {hours} h {minutes} min in all"
    if len(longest) > _COMMONEST:
        yield f"and {len(longest) - _COMMONEST} other states"


def _rounded(value: float) -> str:
    return f"{round(value, 2 if abs(value) >= 1 else 4):.12g}"


def _entities(context: ToolContext, given: Input) -> list[State]:
    states = context.home.require(given["entity_id"])
    if len(states) > _MAX_ENTITIES:
        raise ToolError(f"{len(states)} entities match. Name at most {_MAX_ENTITIES}.")
    return states


def _period(span: timedelta) -> Period:
    if span <= timedelta(days=1):
        return "hour"
    return "day" if span <= timedelta(days=35) else "month"


def _read_changes(
    hass: HomeAssistant, state: State, start: datetime, end: datetime
) -> tuple[list[Change], bool]:
    """Return an entity's newest changes, and whether older ones were left out."""
    entity_id = state.entity_id
    since = start
    # The recorder's limit keeps the oldest rows, so narrow the span to get the newest.
    while True:
        rows = history.state_changes_during_period(
            hass, since, end, entity_id, no_attributes=True, limit=_MAX_ROWS
        ).get(entity_id, [])
        if len(rows) < _MAX_ROWS:
            break
        since = end - (end - since) / 4
    changes: list[Change] = []
    # The current state may not be committed yet. A restart repeats a state.
    for row in [*rows, state]:
        if not changes or row.state != changes[-1].state:
            changes.append(Change(max(row.last_changed, since), row.state))
    return changes, since > start


def _read(
    hass: HomeAssistant,
    state: State,
    start: datetime,
    end: datetime,
    asked_period: Period | None,
) -> ReplayHistory:
    """Query the database. Runs in the recorder's executor."""
    entity_id = state.entity_id
    changes, is_cut = _read_changes(hass, state, start, end)
    period = asked_period or _period(end - start)
    rows = []
    if asked_period or changes[0].at > start:
        rows = statistics.statistics_during_period(
            hass,
            start,
            end,
            {entity_id},
            period,
            units=None,
            types={"min", "mean", "max", "change"},
        ).get(entity_id, [])
    has_statistics = rows or "state_class" in state.attributes
    past = ReplayHistory(
        start=start,
        end=end,
        changes=changes,
        is_cut=is_cut,
        period=period,
        statistics=rows,
        usual=usual(hass, entity_id, start, end) if has_statistics else None,
        known_since=_first_hour(hass, entity_id, rows[0]) if rows else changes[0].at,
    )
    if asked_period and not past.statistics:
        past.statistics.extend(_by_period(past, is_meter=_is_meter(state)))
    return past


def _is_meter(state: State) -> bool:
    if str(state.attributes.get("state_class")).startswith("total"):
        return True
    return state.attributes.get("device_class") in ("energy", "gas", "water")


def _first_hour(hass: HomeAssistant, entity_id: str, first: StatisticsRow) -> datetime:
    """Return the first hour of a period that has statistics."""
    start = dt_util.utc_from_timestamp(first["start"])
    end = dt_util.utc_from_timestamp(first["end"])
    hours = statistics.statistics_during_period(
        hass, start, end, {entity_id}, "hour", None, {"mean", "sum"}
    ).get(entity_id)
    return dt_util.utc_from_timestamp(hours[0]["start"]) if hours else start


def _by_period(past: ReplayHistory, *, is_meter: bool) -> Iterator[StatisticsRow]:
    """Work the figures out from states, for an entity that has no statistics."""
    found: defaultdict[datetime, list[float]] = defaultdict(list)
    last = None
    for change in past.changes:
        if (value := number(change.state)) is None:
            continue
        start = dt_util.as_local(change.at).replace(minute=0, second=0, microsecond=0)
        if past.period == "day":
            start = start.replace(hour=0)
        found[start].append(_added(last, value) if is_meter else value)
        last = value
    for start, values in found.items():
        row = StatisticsRow(start=start.timestamp())
        if is_meter:
            row["change"] = sum(values)
        else:
            row["min"] = min(values)
            row["max"] = max(values)
        yield row


def _added(last: float | None, value: float) -> float:
    """Return what a meter has counted since its last reading."""
    if last is None:
        return 0.0
    was_reset = last != 0 and value < last * 0.9
    return value if was_reset else value - last


async def _run(context: ToolContext, _caller: Caller, given: Input) -> str:
    recorder = get_instance(context.hass)
    end = dt_util.utcnow()
    start = end - timedelta(hours=given["hours"])
    if (period := given.get("period")) == "day":
        start = dt_util.start_of_local_day(dt_util.as_local(start))
    lines = []
    for state in _entities(context, given):
        if recorder.entity_filter and not recorder.entity_filter(state.entity_id):
            lines.append(f"{context.home.line(state)} now; its history is not recorded")
            continue
        try:
            past = await recorder.async_add_executor_job(
                _read, context.hass, state, start, end, period
            )
        except (SQLAlchemyError, RuntimeError) as err:
            raise ToolError("The recorder's database cannot be read now.") from err
        lines += describe(context.home, state, past, lists_changes=not period)
    return "\n".join(lines) or "No entity matches."


HISTORY = Tool(
    name="history",
    usage='{"entity_id", "hours", "period": "hour" or "day"}: past states',
    schema=vol.Schema(
        {
            vol.Required("entity_id"): inputs.NAMES,
            vol.Optional("period"): vol.All(inputs.NAME, vol.In(["hour", "day"])),
            vol.Required("hours", default=24): vol.All(
                inputs.NUMBER, vol.Range(0, _MAX_HOURS, min_included=False)
            ),
        }
    ),
    run=_run,
    available=lambda context: "recorder" in context.hass.config.components,
    reads=_entities,
)
