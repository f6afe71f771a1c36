"""What a sentence asks for, as typed values."""

from dataclasses import dataclass, field
from datetime import date, time
from typing import Literal

from ...policy.facts import WEEKDAYS
from ...util.journal import Json
from .devices import Device, Test


@dataclass(kw_only=True)
class Part:
    """A piece of the sentence, and the numbers that the model read in it."""

    words: str
    numbers: set[float] = field(default_factory=set)
    """Each way in which the sentence may spell them."""
    values: list[tuple[str, set[float]]] = field(default_factory=list)
    """Each value as it is shown, with its own spellings."""
    device: Device | None = None
    is_tested: bool = True
    is_of_schedule: bool = False
    is_note: bool = False
    limits_time: Literal["hours", "days"] | None = None

    def took(self, shown: str, *spellings: float) -> None:
        """Note a value."""
        self.numbers.update(spellings)
        self.values.append((shown, set(spellings)))


@dataclass(kw_only=True)
class Condition:
    """Tests of which one must hold."""

    words: str
    tests: list[Test]
    is_exception: bool = False
    is_change: bool = False
    """Whether it must come true, and not only be true."""
    is_of_people: bool = False
    waits: list[int] = field(default_factory=list)
    """For each test, how long it must hold."""

    @property
    def matches(self) -> list[Json]:
        """For each test, the keys of a trigger that fires when it is as wanted."""
        return [one.opposite if self.is_exception else one.match for one in self.tests]

    @property
    def has_one_wait(self) -> bool:
        """Whether they agree. A wait after the last test alone is meant for all."""
        return len(set(self.waits)) == 1 or not any(self.waits[:-1])

    @property
    def seconds(self) -> int:
        """How long it must hold, at the least."""
        return self.waits[-1] if self.has_one_wait else min(self.waits)


@dataclass(frozen=True)
class Hours:
    """A part of the day."""

    start: time
    end: time
    is_remainder: bool = False
    """Whether it is what is left of the day, once other hours are excepted."""

    @property
    def is_night(self) -> bool:
        """Whether it was asked for, and runs past midnight."""
        return not self.is_remainder and time() < self.end < self.start


@dataclass(kw_only=True)
class Wish:
    """What a sentence asks for."""

    parts: list[Part] = field(default_factory=list)
    mistakes: list[str] = field(default_factory=list)
    """For the model to read."""
    left_out: list[str] = field(default_factory=list)
    conditions: list[Condition] = field(default_factory=list)
    times: list[time] = field(default_factory=list)
    hours: list[Hours] = field(default_factory=list)
    weekdays: list[str] = field(default_factory=lambda: list(WEEKDAYS))
    day_groups: list[list[str]] = field(default_factory=list)
    """The weekdays that each part has named."""
    month_days: list[int] = field(default_factory=list)
    day: date | None = None
    is_once: bool = False
    """Whether its day was counted from today, as "tomorrow" is."""
    every_seconds: int = 0
    cooldown_seconds: int = 0
    urgency: str | None = None
    """The words that make it an alarm."""
    recipients: list[str] = field(default_factory=list)

    @property
    def limits_weekdays(self) -> bool:
        """Whether it leaves out any day of the week."""
        return len(self.weekdays) < len(WEEKDAYS)
