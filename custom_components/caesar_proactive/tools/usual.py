"""Work out what is usual for a sensor, from the same hours of earlier days or weeks."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
import math
from statistics import fmean, median

from homeassistant.components.recorder import statistics
from homeassistant.components.recorder.statistics import StatisticsRow
from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

_HOUR = timedelta(hours=1)
_DAY = timedelta(days=1)
_WEEK = timedelta(weeks=1)
_LONGEST = timedelta(days=35)
# A span with more of its hours missing would look low for a meter.
_LEAST_COVER = 0.9
_LEAST_SPANS = 2
_MARGIN = 0.1


@dataclass(frozen=True, slots=True, kw_only=True)
class Usual:
    """A span's figure, beside those of the spans before it."""

    is_total: bool
    """Whether the figure is what a meter has added, and not a mean."""
    present: float
    earlier: Sequence[float]

    @property
    def value(self) -> float:
        """The usual figure."""
        return median(self.earlier)

    @property
    def verdict(self) -> str:
        """How the present one compares."""
        low = min(self.earlier)
        high = max(self.earlier)
        if low - abs(low) * _MARGIN <= self.present <= high + abs(high) * _MARGIN:
            return "That is usual."
        way = "high" if self.present > high else "low"
        if not (self.is_total and self.value > 0):
            return f"That is unusually {way}."
        return f"That is unusually {way}: {self.present / self.value:.0%} of the usual."


def usual(
    hass: HomeAssistant, entity_id: str, start: datetime, end: datetime
) -> Usual | None:
    """Compare a span's whole hours, if enough is known. It runs in the recorder."""
    start = dt_util.as_local(start)
    end = dt_util.as_local(_whole_hour(end))
    span = end - start
    if not _HOUR <= span <= _LONGEST:
        return None
    # The same hours of the day, and of the week, so that a part day compares.
    step = _DAY if span <= _DAY else _WEEK * math.ceil((span - _DAY) / _WEEK)
    count = 7 if step == _DAY else 4
    rows = statistics.statistics_during_period(
        hass, start - count * step, end, {entity_id}, "hour", None, {"mean", "change"}
    ).get(entity_id, [])
    is_total = any(row.get("change") is not None for row in rows)
    # Any sum would forget which of two like hours is meant when the clocks go back.
    present = _figure(rows, start, end, is_total=is_total)
    earlier = (
        _figure(rows, start - n * step, end - n * step, is_total=is_total)
        for n in range(1, count + 1)
    )
    known = [figure for figure in earlier if figure is not None]
    if present is None or len(known) < _LEAST_SPANS:
        return None
    return Usual(is_total=is_total, present=present, earlier=known)


def _whole_hour(moment: datetime) -> datetime:
    return dt_util.as_utc(moment).replace(minute=0, second=0, microsecond=0)


def _figure(
    rows: Sequence[StatisticsRow], start: datetime, end: datetime, *, is_total: bool
) -> float | None:
    inside = (r for r in rows if start.timestamp() <= r["start"] < end.timestamp())
    figures = [row.get("change") if is_total else row.get("mean") for row in inside]
    values = [figure for figure in figures if figure is not None]
    if not values or len(values) < (end - start) // _HOUR * _LEAST_COVER:
        return None
    return sum(values) if is_total else fmean(values)
