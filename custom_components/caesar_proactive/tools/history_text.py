"""An entity's past in words: every change, or a summary when there are many."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from typing import Literal, NamedTuple

from homeassistant.components.recorder.statistics import StatisticsRow
from homeassistant.core import State
from homeassistant.util import dt as dt_util

from .home import Home, local
from .inputs import number

type Period = Literal["hour", "day", "month"]
type Show = Callable[[str], str]

_LISTED_UP_TO = 20
_LATEST = 5
_COMMONEST = 6
_LABELS = {"hour": "%a %H:%M", "day": "%a %Y-%m-%d", "month": "%Y-%m"}


class Change(NamedTuple):
    """A state, and when it began."""

    at: datetime
    state: str


@dataclass(frozen=True, slots=True)
class Past:
    """What the recorder holds of one entity in a span."""

    start: datetime
    end: datetime
    changes: list[Change]
    is_cut: bool
    period: Period
    statistics: list[StatisticsRow]


def describe(home: Home, state: State, past: Past) -> Iterator[str]:
    """Yield the lines for one entity."""
    show = partial(home.value, state.entity_id, attributes=state.attributes)
    changes, first = past.changes, past.changes[0]
    yield f"{home.title(state.entity_id, state.attributes)} since {local(past.start)}:"
    if past.statistics:
        yield f"Statistics by {past.period}:"
        yield from (_figures(row, past.period, show) for row in past.statistics)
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


def _figures(row: StatisticsRow, period: Period, show: Show) -> str:
    start = dt_util.as_local(dt_util.utc_from_timestamp(row["start"]))
    figures = (
        f"{name} {show(_rounded(value))}"
        for name in ("min", "mean", "max", "change")
        if (value := number(row.get(name))) is not None
    )
    return f"{start:{_LABELS[period]}} {', '.join(figures)}"


def _summary(past: Past, show: Show) -> Iterator[str]:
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
        low, high = min(numbers)[1], max(numbers)[1]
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
