"""Fire a trigger at the times of a cron expression."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta, tzinfo
import re
from typing import Any, ClassVar

from homeassistant.core import CALLBACK_TYPE, HomeAssistant
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..config import fields
from ..config.naming import Naming
from ..util.clock import Cron
from ..util.loop import Timer
from ..util.words import every, say, span
from .base import Inlet, Occurrence, ReplayHistory, Source

# A stored next run that is further ahead than this was planned by a wrong clock.
_MAX_BEHIND = timedelta(days=1)


def _even_step(field: str, whole: int) -> int | None:
    """Return the step of `*/n`, if the last one of each hour or day is as long."""
    found = re.fullmatch(r"\*(?:/(\d+))?", field)
    step = int(found[1] or 1) if found else 0
    return step if step and not whole % step else None


def _describe_times(minute: str, hour: str) -> str | None:
    """Put the times of day into words, if they follow a common pattern."""
    if hour.replace(",", "").isdecimal() and minute.isdecimal():
        each = (f"{int(one):02}:{int(minute):02}" for one in hour.split(","))
        return say("cron_at", time=every(each))
    if hour == "*" and (step := _even_step(minute, 60)):
        return say("cron_every", span=span(60 * step))
    if minute == "0" and (step := _even_step(hour, 24)):
        return say("cron_every", span=span(3600 * step))
    if minute.isdecimal() and (hours := re.fullmatch(r"(\d+)-(\d+)", hour)):
        start, end = (f"{int(one):02}:{int(minute):02}" for one in hours.groups())
        return say("cron_hourly", start=start, end=end)
    return None


@dataclass(frozen=True)
class Schedule(Source):
    """Fires at the times of a cron expression."""

    kind = "schedule"
    keys: ClassVar = {
        "cron": fields.parsed(Cron.parse),
        "timezone": fields.zone,
        "catch_up_seconds": fields.whole(0, fields.WEEK),
    }
    needs = ("cron",)
    can_replay = True
    is_periodic = True

    cron: Cron
    timezone: tzinfo = UTC
    catch_up_seconds: int = 900

    @property
    def memory_key(self) -> str:
        """The next run holds for these times only."""
        return f"{self.cron.text} {self.timezone}"

    @property
    def lacks_zone(self) -> bool:
        """Whether no zone was given."""
        return self.timezone is UTC

    def summary(self) -> dict[str, Any]:
        """Return when it fires."""
        return {"cron": self.cron.text, "timezone": str(self.timezone)}

    def describe(self, naming: Naming) -> str:
        """Put the common schedules into words."""
        minute, hour, day, month, weekday = self.cron.text.split()
        times = _describe_times(minute, hour)
        if times and month == weekday == "*" and day.isdecimal():
            return say("cron_monthly", day=day, times=times)
        has_dates = day != "*" or month != "*"
        has_nth_weekday = "l" in weekday or "#" in weekday
        if not times or has_dates or has_nth_weekday:
            return say("cron_other", text=self.cron.text)
        days = self.cron.weekdays
        if len(days) == 7:
            return say("cron_daily", times=times)
        if days == [0, 1, 2, 3, 4]:
            return say("cron_workdays", times=times)
        return say(
            "cron_weekly", days=every(say(f"day_{n}") for n in days), times=times
        )

    def sample(
        self, hass: HomeAssistant, given: Mapping[str, Any]
    ) -> Occurrence | None:
        """Fire now, unless there is a body, which no schedule has."""
        if "body" in given:
            return None
        return Occurrence(dt_util.utcnow(), {"source_kind": self.kind})

    async def attach(self, inlet: Inlet) -> CALLBACK_TYPE | None:
        """Make up for a fire that was just missed, then wait for each next one."""
        if not inlet.armed:
            return None

        def wait(after: datetime) -> None:
            due = self.cron.next_after(after, self.timezone)
            inlet.plan(due)
            inlet.audit.write(
                "trigger.scheduled", Trace(inlet.id), **self.summary(), next_fire_at=due
            )
            timer.set(due)

        def fire(due: datetime) -> None:
            # After a jump of the clock, the times in between are not made up for.
            now = max(due, dt_util.utcnow())
            wait(now)
            cause = {"source_kind": self.kind, "scheduled_for": due.isoformat()}
            inlet.submit(Occurrence(now, cause))

        timer = Timer(inlet.hass, fire)
        now = dt_util.utcnow()
        awaited = inlet.next_run or now
        if missed := self._missed(inlet.next_run, now):
            fire(missed)
        elif now < awaited <= self.cron.next_after(now + _MAX_BEHIND, self.timezone):
            # The clock may be behind, and what comes before this has had its run.
            wait(awaited - timedelta(seconds=1))
        else:
            if awaited < now:
                inlet.skip("missed")
            wait(now)
        return timer.cancel

    def _missed(self, awaited: datetime | None, now: datetime) -> datetime | None:
        """Return a fire that fell due while nobody waited, if it is recent enough."""
        if awaited is None or awaited > now:
            return None
        since = max(
            awaited - timedelta(seconds=1),
            now - timedelta(seconds=self.catch_up_seconds),
        )
        due = self.cron.next_after(since, self.timezone)
        return due if due <= now else None

    def replay(
        self, watched: Collection[str], past: ReplayHistory
    ) -> Iterator[Occurrence]:
        """Yield each fire."""
        changes = iter(past.changes)
        due = past.start
        state = next(changes, None)
        while (due := self.cron.next_after(due, self.timezone)) <= past.end:
            while state and state.last_updated <= due:
                past.apply(state)
                state = next(changes, None)
            yield Occurrence(due, {"source_kind": self.kind})
