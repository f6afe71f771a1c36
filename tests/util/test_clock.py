"""Cron against a reference that watches the clock minute by minute."""

from bisect import bisect_right
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from itertools import combinations_with_replacement, pairwise
from random import Random
from zoneinfo import ZoneInfo

import pytest

from custom_components.caesar_proactive.util.clock import Cron

MINUTE, DAY = timedelta(minutes=1), timedelta(days=1)
YEAR = datetime(2026, 1, 1, tzinfo=UTC)
ZONES = [
    "America/Los_Angeles",
    "Europe/Berlin",
    "Australia/Lord_Howe",  # by half an hour
    "Pacific/Chatham",  # at 02:45
    "Antarctica/Troll",  # by two hours
    "America/Santiago",  # this and the rest at midnight
    "America/Havana",
    "Africa/Cairo",
    "Asia/Beirut",
]
# Minute, hour, day, month, weekday.
BOUNDS = [(0, 59), (0, 23), (1, 31), (1, 12), (0, 7)]


def values(field, low, high):
    found = set()
    for part in field.split(","):
        span, _, step = part.partition("/")
        first, _, last = (f"{low}-{high}" if span == "*" else span).partition("-")
        # `1/2` is an extension: up to the end, which for weekdays is Saturday.
        last = last or (max(int(first), 6 if high == 7 else high) if step else first)
        found.update(range(int(first), int(last) + 1, int(step or 1)))
    return found


@dataclass
class Reference:
    """Standard cron, sharing no code with the product."""

    text: str

    def __post_init__(self):
        fields = self.text.split()
        self.sets = [values(f, *b) for f, b in zip(fields, BOUNDS, strict=True)]
        self.sets[4] = {weekday % 7 for weekday in self.sets[4]}
        starred = [field[0] == "*" for field in fields]
        self.real_time = starred[0] or starred[1]
        self.join = all if starred[2] or starred[4] else any

    def matches(self, wall):
        minutes, hours, days, months, weekdays = self.sets
        return (
            wall.minute in minutes
            and wall.hour in hours
            and wall.month in months
            and self.join((wall.day in days, wall.isoweekday() % 7 in weekdays))
        )

    def fires(self, ticks):
        if self.real_time:
            return [at for at, wall, _ in ticks if self.matches(wall)]
        return [at for at, _, new in ticks if any(map(self.matches, new))]


def watch(zone, start, days):
    """Return each minute, its wall time, and the wall times that it first reaches."""
    ticks, latest = [], start.astimezone(zone).replace(tzinfo=None)
    for count in range(1, days * 1440):
        at, new = start + count * MINUTE, []
        wall = at.astimezone(zone).replace(tzinfo=None)
        while latest < wall:
            new.append(latest := latest + MINUTE)
        ticks.append((at, wall, new))
    return ticks


def compare(text, zone, ticks, random):
    cron, expected = Cron.parse(text), Reference(text).fires(ticks)
    start, end = ticks[0][0] - MINUTE, ticks[-1][0]
    fires, at = [], start
    while (at := cron.next_after(at, zone)) <= end:
        fires.append(at)
    assert fires == expected, text

    # A restart asks at any moment, the second pass of a repeated hour included.
    expected.append(at)
    odd = [at for at, _, new in ticks if len(new) != 1] or [start]
    for moment in random.choices(odd, k=4):
        after = moment + timedelta(seconds=random.uniform(0, 5400))
        due = expected[bisect_right(expected, after)]
        assert cron.next_after(after, zone) == due, (text, after)


def random_field(random, low, high):
    first, last = sorted(random.choices([low, high, *range(low, high + 1)], k=2))
    step = random.randint(2, high)
    return random.choice(
        [
            "*",
            f"*/{step}",
            f"{first}",
            f"{first},{last}",
            f"{first}-{last}",
            f"{first}-{last}/{step}",
            f"{last}/{step}",
        ]
    )


@pytest.mark.parametrize("name", ZONES)
def test_each_clock_change_doubles_and_loses_no_fire(name):
    zone, random = ZoneInfo(name), Random(name)
    days = [(YEAR + count * DAY).astimezone(zone) for count in range(366)]
    changes = [a for a, b in pairwise(days) if a.utcoffset() != b.utcoffset()]
    assert len(changes) == 2

    for change in changes:
        ticks = watch(zone, change.astimezone(UTC) - DAY, 3)
        odd = [w for _, wall, new in ticks if len(new) != 1 for w in new or [wall]]
        for wall in (odd[0], odd[-1], *random.choices(odd, k=2)):
            minute, hour = wall.minute, wall.hour
            for text in (
                f"{minute} {hour} * * *",
                f"{minute} {hour} * * {wall.isoweekday()}",
                f"{minute} {hour} {wall.day} {wall.month} *",
                f"0,{minute} {hour},{(hour + 1) % 24} * * *",
                f"*/{random.randint(7, 30)} {hour} * * *",
                f"{minute} {random_field(random, 0, 23)} * * *",
            ):
                compare(text, zone, ticks, random)
        compare("*/30 * * * *", zone, ticks, random)


@pytest.mark.parametrize("name", ["Australia/Lord_Howe", "America/Santiago"])
def test_a_whole_year_has_standard_crons_fires(name):
    zone, random = ZoneInfo(name), Random(name)
    ticks = watch(zone, YEAR, 365)
    # Other minutes can match none of these schedules.
    ticks = [t for t in ticks if t[1].minute == 15 or len(t[2]) != 1]

    for text in ("15 0 * * *", "15 2 * * *", "15 1,23 * * 6,7"):
        compare(text, zone, ticks, random)
    for _ in range(20):
        day, weekday = random_field(random, 1, 31), random_field(random, 0, 7)
        month = random.choice(["1,4,9,10", "3-5", "*/3", "12/2", "10-10"])
        hour = random.choice([0, 1, 2, 23])
        compare(f"15 {hour} {day} {month} {weekday}", zone, ticks, random)


def test_every_form_of_a_field_has_its_standard_meaning():
    random = Random(1)
    ticks = watch(UTC, YEAR, 2)
    for _ in range(40):
        compare(f"{random_field(random, 0, 59)} 9 * * *", UTC, ticks, random)
        compare(f"5 {random_field(random, 0, 23)} * * *", UTC, ticks, random)


def test_every_range_of_weekdays_has_its_standard_meaning():
    random = Random(1)
    ticks = watch(UTC, YEAR, 9)[59::60]
    for first, last in combinations_with_replacement(range(8), 2):
        for field in (f"{first}-{last}", f"{first}-{last}/2", f"{first}/{last + 1}"):
            compare(f"0 9 * * {field}", UTC, ticks, random)


@pytest.mark.parametrize(
    ("text", "after", "fires"),
    [
        ("30 1 * * *", "11-01T00:00", ["11-01T08:30", "11-02T09:30"]),
        ("30 2 * * *", "03-08T00:00", ["03-08T10:00", "03-09T09:30"]),
        ("0 7 * * *", "03-08T00:00", ["03-08T14:00"]),
        ("0 7 * * *", "11-01T00:00", ["11-01T15:00"]),
        ("0 5-5 * * *", "02-01T00:00", ["02-01T13:00", "02-02T13:00"]),
        ("0 23/2 * * *", "02-01T00:00", ["02-01T07:00", "02-02T07:00"]),
        ("0 0 * * 7/2", "02-01T00:00", ["02-01T08:00", "02-08T08:00"]),
        ("0 0 * * 0/3", "02-01T00:00", ["02-01T08:00", "02-04T08:00"]),
        ("0 0 * * 1/2", "02-06T09:00", ["02-09T08:00", "02-11T08:00"]),
        ("0 0 * * sun-0", "02-01T00:00", ["02-01T08:00", "02-08T08:00"]),
        ("0 0 * * SAT-Sun", "02-01T09:00", ["02-07T08:00", "02-08T08:00"]),
        ("0 0 1 dec/2 *", "01-01T00:00", ["12-01T08:00"]),
        ("0 0 L * *", "02-01T09:00", ["02-28T08:00", "03-31T07:00"]),
        ("0 0 * * mon#2", "02-01T09:00", ["02-09T08:00", "03-09T07:00"]),
    ],
)
def test_known_times_in_los_angeles(text, after, fires):
    at = datetime.fromisoformat(f"2026-{after}Z")
    for fire in fires:
        at = Cron.parse(text).next_after(at, ZoneInfo("America/Los_Angeles"))
        assert at == datetime.fromisoformat(f"2026-{fire}Z")


@pytest.mark.parametrize(
    ("text", "fault"),
    [
        ("0 7 * *", "five fields"),
        ("0 0 7 * * *", "five fields"),
        ("0 0 7 * * * 2027", "five fields"),
        ("R 7 * * *", "minute"),
        ("60 7 * * *", "out of range"),
        ("*/0 7 * * *", "out of range"),
        ("0 7 * * 8", "out of range"),
        ("0 7 30 2 *", "never fire"),
    ],
)
def test_what_is_not_a_standard_schedule_is_refused(text, fault):
    with pytest.raises(ValueError, match=fault):
        Cron.parse(text)
