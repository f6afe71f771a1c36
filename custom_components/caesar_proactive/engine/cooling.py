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
    """Ends each cooldown on time."""

    def __init__(
        self, hass: HomeAssistant, audit: Audit, running: Table[Cooldown]
    ) -> None:
        self.running = running
        self.trigger: Trigger | None = None
        self.timer = Timer(hass, self.review)
        self._audit = audit

    @callback
    def review(self, now: datetime, *, early: bool = False) -> None:
        """Report what those that are over held back, and set the timer for the next."""
        trigger, running, ends = self.trigger, self.running, []
        for key, held in list(running.items()) if trigger else ():
            assert trigger
            left = remaining(running, key, trigger, now.timestamp())
            if held.count and (early or not left):
                self._audit.write(
                    "trigger.suppressed",
                    Trace(trigger.id),
                    reason="cooldown",
                    count=held.count,
                    first_event_at=dt_util.utc_from_timestamp(held.first),
                    last_event_at=dt_util.utc_from_timestamp(held.last),
                )
                running[key] = replace(held, count=0)
            elif held.count:
                ends.append(held.since + trigger.cooldown_seconds + 0.001)
            if not left:
                del running[key]
        self.timer.set(dt_util.utc_from_timestamp(min(ends)) if ends else None)
