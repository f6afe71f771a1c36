"""Fire a trigger once, at a date and time."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from datetime import datetime, timedelta, tzinfo
from typing import Any, ClassVar

from homeassistant.core import CALLBACK_TYPE, HomeAssistant
from homeassistant.util import dt as dt_util

from ..config import fields
from ..config.fields import Mistake
from ..config.naming import Naming
from ..util.loop import Timer
from ..util.words import say
from .base import MAX_WAIT_DAYS, Inlet, Occurrence, ReplayHistory, Source

_LATE = timedelta(minutes=1)


def date_and_time(text: str) -> datetime:
    """Parse a date with a time of day, or raise `ValueError`."""
    try:
        found = dt_util.parse_datetime(text)
    except ValueError:
        found = None
    # A date alone would be read as its midnight.
    if not (found and ":" in text and 1970 < found.year < 9999):
        raise ValueError(say("moment_shape"))
    return found


@dataclass(frozen=True)
class Moment(Source):
    """Fires at its time, or as soon after it as it can."""

    kind = "moment"
    keys: ClassVar = {"at": fields.parsed(date_and_time), "timezone": fields.zone}
    needs = ("at",)
    can_replay = True
    is_one_moment = True

    at: datetime
    timezone: tzinfo | None = None
    """Without one, the home's."""

    @property
    def due(self) -> datetime:
        """When it fires, in its zone."""
        zone = self.timezone or dt_util.get_default_time_zone()
        if self.at.tzinfo:
            return self.at.astimezone(zone)
        return self.at.replace(tzinfo=zone)

    @property
    def memory_key(self) -> str:
        """The time without the zone, so that a change of zone does not fire again."""
        return self.at.isoformat()

    async def check(self, hass: HomeAssistant) -> None:
        """Refuse a time that is too far ahead."""
        if self.due - dt_util.utcnow() > timedelta(days=MAX_WAIT_DAYS):
            raise Mistake(say("moment_too_far", limit=MAX_WAIT_DAYS), ["at"])

    def summary(self) -> dict[str, Any]:
        """Return when it fires."""
        return {"at": f"{self.due:%Y-%m-%d %H:%M}", "timezone": str(self.due.tzinfo)}

    def describe(self, naming: Naming) -> str:
        """Name the day and the time."""
        due = self.due
        weekday = say(f"day_{due.weekday()}")
        day = f"{weekday}, {due:%Y-%m-%d}"
        return say("when_moment", day=day, time=f"{due:%H:%M}")

    def sample(
        self, hass: HomeAssistant, given: Mapping[str, Any]
    ) -> Occurrence | None:
        """Fire now, unless there is a body, which it never has."""
        if "body" in given:
            return None
        return Occurrence(dt_util.utcnow(), {"source_kind": self.kind})

    async def attach(self, inlet: Inlet) -> CALLBACK_TYPE | None:
        """Wait for its time. The runtime knows whether it has fired."""
        if not inlet.armed:
            return None

        def fire(due: datetime) -> None:
            now = dt_util.utcnow()
            cause: dict[str, Any] = {"source_kind": self.kind}
            if now - due > _LATE:
                cause["missed_at"] = due.timestamp()
            inlet.submit(Occurrence(now, cause))

        timer = Timer(inlet.hass, fire)
        timer.set(dt_util.as_utc(self.due))
        inlet.plan(self.due)
        return timer.cancel

    def replay(
        self, watched: Collection[str], past: ReplayHistory
    ) -> Iterator[Occurrence]:
        """Yield its fire, if that lies in the stretch."""
        due = dt_util.as_utc(self.due)
        for state in past.changes:
            if state.last_updated <= due:
                past.apply(state)
        if past.start < due <= past.end:
            yield Occurrence(due, {"source_kind": self.kind})
