"""Wall-clock rules that stay right across clock changes: cron and time windows."""

import calendar
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta, tzinfo
from enum import Enum
import heapq
import re
from typing import Self

from croniter import CroniterBadDateError, CroniterError, croniter

from homeassistant.util import dt as dt_util

from .words import say

_MINUTE = timedelta(minutes=1)
_MONTHS = "jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec"
_WEEKDAYS = "sun|mon|tue|wed|thu|fri|sat"
_FIELD = re.compile(rf"(?:[0-9*,/#l-]|{_MONTHS}|{_WEEKDAYS})+")
# croniter reads a range of one value, such as 5-5, as every value.
_SINGLE_RANGE = re.compile(r"\b0*(\w+)-0*\1\b(?:/\d+)?")
# It reads 7 as 0 first, so a step from the last Sunday would span the week.
_STEP_FROM_7 = re.compile(r"(?<![^,])7/\d+")
_SPANS = {
    "minute": "0-59",
    "hour": "0-23",
    "day": "1-31 or L",
    "month": "1-12 or jan-dec",
    "weekday": "0-7 or mon-sun",
}
_NICKNAMES = {
    "@hourly": "0 * * * *",
    **dict.fromkeys(("@daily", "@midnight"), "0 0 * * *"),
    "@weekly": "0 0 * * 0",
    "@monthly": "0 0 1 * *",
    **dict.fromkeys(("@yearly", "@annually"), "0 0 1 1 *"),
}
_CLOCK = r"([01]?[0-9]|2[0-4]):([0-5][0-9])"
# 29 February on a given weekday can be 40 years away.
_MAX_YEARS = 41


def now() -> float:
    """Return the present as an epoch."""
    return dt_util.utcnow().timestamp()


def local(moment: datetime) -> str:
    """Return a time in the home's zone, with its date unless that is today."""
    moment = dt_util.as_local(moment)
    today = moment.date() == dt_util.now().date()
    return f"{moment:%H:%M}" if today else f"{moment:%a %Y-%m-%d %H:%M}"


@dataclass(frozen=True, slots=True)
class Cron:
    """Five fields with standard cron's meaning."""

    text: str

    @classmethod
    def parse(cls, text: str) -> Self:
        """Return a schedule that fires at least once, or raise `ValueError`."""
        text = text.lower()
        if text.startswith("@") and text not in _NICKNAMES:
            raise ValueError(say("cron_names", names=", ".join(_NICKNAMES)))
        fields = _NICKNAMES.get(text, text).replace("?", "*").split()
        if len(fields) != 5:
            raise ValueError(say("cron_five"))
        minute, hour, day, month, weekday = fields
        month = _abbreviated(month, calendar.Month)
        # The last Friday of a month is 5L elsewhere, and L5 to croniter.
        weekday = re.sub(r"\b(\d)l\b", r"l\1", _abbreviated(weekday, calendar.Day))
        fields = [minute, hour, day, month, weekday]
        for (name, span), field in zip(_SPANS.items(), fields, strict=True):
            if not _FIELD.fullmatch(field):
                raise ValueError(say("cron_field", name=name, span=span))
        cron = cls(" ".join(fields))
        try:
            first = next(cron._wall_times(datetime(2000, 1, 1)), None)  # noqa: DTZ001
        except CroniterError:
            raise ValueError(say("cron_range")) from None
        if first is None:
            raise ValueError(say("cron_never"))
        return cron

    @property
    def weekdays(self) -> list[int]:
        """The days that its last field names; Monday is 0."""
        days = croniter.expand(f"* * * * {self.text.split()[4]}")[0][4]
        return list(range(7)) if "*" in days else sorted((int(n) - 1) % 7 for n in days)

    def next_after(self, after: datetime, zone: tzinfo) -> datetime:
        """Return the first fire after a moment, in UTC."""
        minute, hour, *_ = self.text.split()
        follows_real_time = minute.startswith("*") or hour.startswith("*")
        to_utc = _instants if follows_real_time else _first_instant
        # When the clock is about to go back, earlier wall times still lie ahead.
        offsets = {
            (after + timedelta(days=days)).astimezone(zone).utcoffset() or timedelta()
            for days in (0, 1)
        }
        start = after.astimezone(UTC).replace(tzinfo=None)

        def first_from(wall_start: datetime) -> datetime:
            return next(
                instant
                for wall in self._wall_times(wall_start)
                for instant in to_utc(wall, zone)
                if instant > after
            )

        return min(first_from(start + offset) for offset in offsets)

    def _wall_times(self, after: datetime) -> Iterator[datetime]:
        minute, hour, day, month, weekday = _SINGLE_RANGE.sub(r"\1", self.text).split()
        month = _as_numbers(month, _MONTHS, first=1)
        weekday = _STEP_FROM_7.sub("7", _as_numbers(weekday, _WEEKDAYS, first=0))
        # Standard cron: both day fields must match if either starts with *, else one.
        both = day.startswith("*") or weekday.startswith("*")
        days = [(day, weekday)] if both else [(day, "*"), ("*", weekday)]
        return heapq.merge(
            *(_expand(f"{minute} {hour} {d} {month} {w}", after) for d, w in days)
        )


def _abbreviated(field: str, names: Iterable[Enum]) -> str:
    """Write `mo` and `monday` as `mon`, where only one name begins so."""

    def short(word: re.Match[str]) -> str:
        found = [one.name for one in names if one.name.lower().startswith(word[0])]
        return found[0][:3].lower() if len(found) == 1 else word[0]

    return re.sub("[a-z]{2,}", short, field)


def _as_numbers(field: str, names: str, first: int) -> str:
    """Write names as numbers, so that a range of one value like `mon-1` collapses."""
    for number, name in enumerate(names.split("|"), first):
        field = field.replace(name, str(number))
    return _SINGLE_RANGE.sub(r"\1", field)


def _expand(expression: str, after: datetime) -> Iterator[datetime]:
    times = croniter(
        expression, after, day_or=False, max_years_between_matches=_MAX_YEARS
    )
    try:
        while True:
            yield times.get_next(datetime)
    except CroniterBadDateError:
        return


def _instants(wall: datetime, zone: tzinfo) -> list[datetime]:
    """Return each moment at which clocks show this time: none, one or two."""
    moments = (wall.replace(tzinfo=zone, fold=fold).astimezone(UTC) for fold in (0, 1))
    return [at for at in moments if at.astimezone(zone).replace(tzinfo=None) == wall]


def _first_instant(wall: datetime, zone: tzinfo) -> list[datetime]:
    """Return the first pass of a repeated time, or the end of a skipped one's gap."""
    while not (moments := _instants(wall, zone)):
        wall += _MINUTE
    return moments[:1]


@dataclass(frozen=True, slots=True)
class Window:
    """A daily span of wall time, start included, that may cross midnight."""

    start: time
    end: time

    @classmethod
    def parse(cls, text: str) -> Self:
        """Read `HH:MM-HH:MM`, or raise `ValueError`."""
        found = re.fullmatch(rf"{_CLOCK}\s*[-\u2013]\s*{_CLOCK}", text)
        if not found:
            raise ValueError(say("window_shape"))
        hour, minute, end_hour, end_minute = map(int, found.groups())
        window = cls(time(hour % 24, minute), time(end_hour % 24, end_minute))
        if window.start == window.end:
            raise ValueError(say("window_empty"))
        return window

    def holds(self, local: datetime) -> bool:
        """Whether a local time lies inside."""
        now = local.time()
        if self.start < self.end:
            return self.start <= now < self.end
        return now >= self.start or now < self.end

    def next_start(self, after: datetime, zone: tzinfo) -> datetime:
        """Return when it next opens, in UTC."""
        daily = Cron(f"{self.start.minute} {self.start.hour} * * *")
        return daily.next_after(after, zone)

    def __str__(self) -> str:
        return f"{self.start:%H:%M}-{self.end:%H:%M}"


@dataclass(frozen=True, slots=True)
class Daily:
    """A time of day. Without the name of a zone, it is in the home's."""

    time: str
    zone: str | None = None

    @staticmethod
    def parse_time(text: str) -> str:
        """Return `HH:MM`, or raise `ValueError`."""
        if not (found := re.fullmatch(f"{_CLOCK}(?::00)?", text)):
            raise ValueError(say("time_shape"))
        return f"{int(found[1]) % 24:02}:{found[2]}"

    def next_after(self, epoch: float) -> float:
        """Return when it next comes."""
        hour, minute = map(int, self.time.split(":"))
        zone = dt_util.get_time_zone(self.zone) if self.zone else None
        due = Cron(f"{minute} {hour} * * *").next_after(
            dt_util.utc_from_timestamp(epoch), zone or dt_util.get_default_time_zone()
        )
        return due.timestamp()


@dataclass(frozen=True, slots=True)
class QuietHours:
    """When news that is not critical waits. Without a zone, it is the home's."""

    window: Window
    zone: tzinfo | None

    def end(self, now: datetime) -> datetime | None:
        """Return when the quiet hours end, or None if they are not on now."""
        zone = self.zone or dt_util.get_default_time_zone()
        window = self.window
        if not window.holds(now.astimezone(zone)):
            return None
        return Window(window.end, window.start).next_start(now, zone)


def keeps_home_time(zone: tzinfo) -> bool:
    """Whether a zone's clocks agree with the home's, in winter and in summer."""
    today = dt_util.now()
    days = (today.replace(month=month, day=1) for month in (1, 7))
    return all(day.utcoffset() == day.astimezone(zone).utcoffset() for day in days)
