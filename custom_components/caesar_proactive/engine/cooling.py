"""One trigger's running cooldowns, and the report of what they held back."""

from dataclasses import replace
from datetime import datetime

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..sources.base import Trigger
from ..util.loop import Timer
from ..util.store import Table
from .admission import Cooldown, remaining


class Cooling:
    """Ends each cooldown on time. Only its timer looks at all of them."""

    def __init__(
        self, hass: HomeAssistant, audit: Audit, running: Table[Cooldown]
    ) -> None:
        self.running = running
        self._audit = audit
        self._trigger: Trigger | None = None
        self._timer = Timer(hass, self.review)

    @callback
    def use(self, trigger: Trigger | None) -> None:
        """Take a new reading of the trigger."""
        self._trigger = trigger
        self._timer.cancel()
        self.review(dt_util.utcnow())

    @callback
    def touch(self, key: str, now: datetime) -> None:
        """Look at one cooldown, which may be over, or have begun to hold back."""
        if self._trigger and key in self.running:
            end = self._end_if_over(self._trigger, key, now, early=False)
            if end and (not self._timer.due or end < self._timer.due):
                self._timer.set(end)

    @callback
    def review(self, now: datetime, *, early: bool = False) -> None:
        """Report what those that are over held back, and set the timer for the next."""
        if not (trigger := self._trigger):
            return
        ends = [
            self._end_if_over(trigger, k, now, early=early) for k in list(self.running)
        ]
        self._timer.set(min(filter(None, ends), default=None))

    def _end_if_over(
        self, trigger: Trigger, key: str, now: datetime, *, early: bool
    ) -> datetime | None:
        """Report and end a cooldown if it is over; else return when it will be."""
        held = self.running[key]
        left = remaining(self.running, key, trigger, now.timestamp())
        if held.count and (early or not left):
            self._audit.write(
                "trigger.suppressed",
                Trace(trigger.id),
                reason="cooldown",
                count=held.count,
                first_event_at=dt_util.utc_from_timestamp(held.first),
                last_event_at=dt_util.utc_from_timestamp(held.last),
            )
            self.running[key] = replace(held, count=0)
        if not left:
            del self.running[key]
            return None
        return dt_util.utc_from_timestamp(held.since + trigger.cooldown_seconds + 0.001)
