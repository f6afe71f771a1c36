"""One trigger at work: its source, its cooldowns and its queue."""

from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from datetime import datetime

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.event import async_track_point_in_time
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..run.job import Job
from ..run.runner import Runner
from ..sources.base import Source
from ..triggers.admission import (
    Accepted,
    Admission,
    Cooldown,
    Cooldowns,
    Skipped,
    Suppressed,
    cooldown_key,
)
from ..triggers.model import Occurrence, Schedule, Trigger, Webhook
from .dispatcher import Dispatcher

MAX_WAITING = 100
_BUSY_SECONDS = 60


@dataclass(frozen=True, slots=True)
class Shared:
    """What all lanes use."""

    hass: HomeAssistant
    audit: Audit
    sources: Mapping[str, Source]
    dispatcher: Dispatcher
    runner: Runner


class Lane:
    """Takes a trigger's occurrences from its source to the runner."""

    def __init__(self, shared: Shared, trigger: Trigger) -> None:
        self.trigger = trigger
        self._shared = shared
        self._cooldowns = Cooldowns()
        self._waiting: deque[Job] = deque()
        self._running: Job | None = None
        self._cancel_report: CALLBACK_TYPE | None = None
        self._detach = shared.sources[trigger.source.kind].attach(self, trigger.source)

    @property
    def armed(self) -> bool:
        """Whether the trigger may fire now."""
        return self.trigger.enabled

    @property
    def has_work(self) -> bool:
        """Whether a job waits."""
        return bool(self._waiting)

    @callback
    def update(self, trigger: Trigger) -> None:
        """Take a new reading of the trigger, touching only what it changes."""
        old, self.trigger = self.trigger, trigger
        if (old.source, old.enabled) != (trigger.source, trigger.enabled):
            if self._detach:
                self._detach()
            source = self._shared.sources[trigger.source.kind]
            self._detach = source.attach(self, trigger.source)
        if old.cooldown_seconds != trigger.cooldown_seconds:
            self._plan_report()
        if not self.armed:
            self._drop_waiting("paused")

    @callback
    def close(self, reason: str) -> None:
        """Stop for good."""
        if self._detach:
            self._detach()
        if self._cancel_report:
            self._cancel_report()
        self._report(list(self._cooldowns.running.values()))
        self._drop_waiting(reason)

    @callback
    def submit(self, occurrence: Occurrence) -> Admission:
        """Queue a run, or say why not."""
        trigger, now = self.trigger, occurrence.at.timestamp()
        self._report(self._cooldowns.expire(trigger, now))
        key = cooldown_key(occurrence)
        if remaining := self._cooldowns.remaining(key, trigger, now):
            if self._cooldowns.suppress(key, now):
                self._plan_report()
            return Suppressed(remaining)
        if isinstance(trigger.source, Schedule) and (self._running or self._waiting):
            return self._skip("still_running")
        if len(self._waiting) == MAX_WAITING:
            return self._skip("queue_full", _BUSY_SECONDS)
        self._cooldowns.start(key, trigger, now)
        self._waiting.append(job := Job.new(trigger.id, occurrence))
        if isinstance(trigger.source, Webhook):
            size = occurrence.cause["body_bytes"]
            self._shared.audit.write("webhook.received", job.trace, body_bytes=size)
        self._shared.dispatcher.wake(self)
        return Accepted(job.decision_id)

    async def run_next(self) -> None:
        """Take the first job to its ending."""
        if not self._waiting:
            return
        self._running = self._waiting.popleft()
        try:
            await self._shared.runner.run(self.trigger, self._running)
        finally:
            self._running = None

    def _skip(self, reason: str, retry_after: float | None = None) -> Skipped:
        self._shared.audit.write_repeating("trigger.skipped", self.trigger.id, reason)
        return Skipped(reason, retry_after)

    def _drop_waiting(self, reason: str) -> None:
        while self._waiting:
            trace = self._waiting.popleft().trace
            self._shared.audit.write("trigger.skipped", trace, reason=reason)

    def _plan_report(self) -> None:
        if self._cancel_report:
            self._cancel_report()
        due = self._cooldowns.next_report(self.trigger)
        self._cancel_report = (
            None
            if due is None
            else async_track_point_in_time(
                self._shared.hass, self._cooled, dt_util.utc_from_timestamp(due + 0.001)
            )
        )

    @callback
    def _cooled(self, due: datetime) -> None:
        self._report(self._cooldowns.expire(self.trigger, due.timestamp()))
        self._plan_report()

    def _report(self, cooldowns: list[Cooldown]) -> None:
        for cooldown in cooldowns:
            if cooldown.count:
                self._shared.audit.write(
                    "trigger.suppressed",
                    Trace(self.trigger.id),
                    reason="cooldown",
                    count=cooldown.count,
                    first_event_at=dt_util.utc_from_timestamp(cooldown.first),
                    last_event_at=dt_util.utc_from_timestamp(cooldown.last),
                )
