"""Fire triggers at the times of their cron expressions."""

from datetime import datetime, timedelta

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.helpers.event import async_track_point_in_time
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..signals import async_changed
from ..triggers.model import Occurrence, Schedule
from .base import Inlet


class Schedules:
    """Keeps one timer for each armed schedule."""

    def __init__(self, hass: HomeAssistant, audit: Audit) -> None:
        self._hass = hass
        self._audit = audit

    @callback
    def attach(self, inlet: Inlet, spec: Schedule) -> CALLBACK_TYPE | None:
        """Make up for a fire that was just missed, then wait for each next one."""
        if not inlet.armed:
            return None
        cancel: CALLBACK_TYPE

        def wait(after: datetime) -> CALLBACK_TYPE:
            due = spec.cron.next_after(after, spec.zone)
            if inlet.memory.next_fire != due.timestamp():
                inlet.memory.next_fire = due.timestamp()
                inlet.remember()
                async_changed(self._hass, inlet.trigger.id)
            self._audit.write(
                "trigger.scheduled",
                Trace(inlet.trigger.id),
                **spec.summary(),
                next_fire_at=due,
            )
            job = HassJob(fire, cancel_on_shutdown=True)
            return async_track_point_in_time(self._hass, job, due)

        @callback
        def fire(due: datetime) -> None:
            nonlocal cancel
            # After a jump of the clock, the times in between are not made up for.
            now = max(dt_util.as_utc(due), dt_util.utcnow())
            cancel = wait(now)
            cause = {"source_kind": spec.kind, "scheduled_for": due.isoformat()}
            inlet.submit(Occurrence(now, cause))

        inlet.memory.keep_if(f"{spec.cron.text} {spec.zone}")
        now = dt_util.utcnow()
        if missed := _missed(spec, inlet.memory.next_fire, now):
            fire(missed)
        else:
            cancel = wait(now)
        return lambda: cancel()


def _missed(spec: Schedule, awaited: float | None, now: datetime) -> datetime | None:
    """Return a fire that fell due while nobody waited, if it is recent enough."""
    if awaited is None or awaited > now.timestamp():
        return None
    since = max(
        dt_util.utc_from_timestamp(awaited - 1),
        now - timedelta(seconds=spec.catch_up_seconds),
    )
    return due if (due := spec.cron.next_after(since, spec.zone)) <= now else None
