"""Fire triggers at the times of their cron expressions."""

from datetime import datetime

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_track_point_in_time
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..triggers.model import Occurrence, Schedule
from .base import Inlet


class Schedules:
    """Keeps one timer for each armed schedule."""

    def __init__(self, hass: HomeAssistant, audit: Audit) -> None:
        self._hass = hass
        self._audit = audit

    @callback
    def attach(self, inlet: Inlet, spec: Schedule) -> CALLBACK_TYPE | None:
        """Wait for the next fire, and the next."""
        if not inlet.armed:
            return None
        cancel: CALLBACK_TYPE

        def wait(after: datetime) -> CALLBACK_TYPE:
            due = spec.cron.next_after(after, spec.timezone)
            self._audit.write(
                "trigger.scheduled",
                Trace(inlet.trigger.id),
                cron=spec.cron.text,
                timezone=spec.timezone.key,
                next_fire_at=due,
            )
            job = HassJob(fire, cancel_on_shutdown=True)
            return async_track_point_in_time(self._hass, job, due)

        @callback
        def fire(due: datetime) -> None:
            nonlocal cancel
            # After a jump of the clock, the times in between are not made up for.
            now = max(due, dt_util.utcnow())
            cancel = wait(now)
            cause = {"source_kind": spec.kind, "scheduled_for": due.isoformat()}
            inlet.submit(Occurrence(now, cause))

        cancel = wait(dt_util.utcnow())
        return lambda: cancel()
