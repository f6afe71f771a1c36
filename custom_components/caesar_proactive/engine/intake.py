"""Admit one trigger's occurrences: when, cooldown, alert, limits, queue."""

from collections.abc import Callable
from dataclasses import replace

from homeassistant.core import callback

from ..expressions.facts import Facts
from ..incidents.alerts import Alerts
from ..storage import RETRY_SECONDS, SOON
from ..triggers.admission import Accepted, Admission, Skipped, Suppressed, screen
from ..triggers.job import Job
from ..triggers.model import MANUAL, Occurrence, Schedule, Trigger
from .budget import seconds_to_midnight
from .cooling import Cooling
from .queue import MAX_WAITING, Queue
from .shared import Shared
from .state import Record

DELIVERY_SECONDS = 24 * 3600
_BUSY_SECONDS = 60


class Intake:
    """Turns occurrences into jobs, or says why not."""

    def __init__(
        self, shared: Shared, record: Record, trigger: Callable[[], Trigger]
    ) -> None:
        self.alerts = Alerts(
            shared.gate, trigger, record.alerts, shared.state.vault.touch
        )
        self.queue = Queue(shared, record, self.alerts, trigger)
        self.cooling = Cooling(shared, record.cooldowns, trigger)
        self._shared = shared
        self._record = record
        self._trigger = trigger

    @callback
    def submit(self, occurrence: Occurrence) -> Admission:
        """Queue a run at once."""
        if not isinstance(job := self._admit(occurrence), Job):
            return job
        self._shared.dispatcher.wake(self.queue)
        return Accepted(job.decision_id)

    @callback
    def submit_by_hand(self, occurrence: Occurrence) -> Job | Skipped:
        """Queue a run by hand, which neither heeds nor starts a cooldown."""
        trigger = self._trigger()
        if refusal := self._refusal(trigger):
            return self._skip(*refusal)
        job = Job.new(trigger.id, occurrence, MANUAL)
        if trigger.alert and trigger.alert.send == "first":
            self.alerts.send(job)
        self._enqueue(trigger, job)
        self._shared.dispatcher.wake(self.queue)
        return job

    async def submit_stored(self, occurrence: Occurrence) -> Admission:
        """Queue a run once it is on disk, or take its admission back."""
        shared, unstored = self._shared, self.queue.unstored
        if not isinstance(job := self._admit(occurrence), Job):
            # A repeat must not be told "seen" while the first may yet be refused.
            if (
                job == Skipped("duplicate")
                and unstored
                and not await shared.state.vault.commit()
            ):
                return self._skip("not_stored", RETRY_SECONDS)
            return job
        unstored.add(job)
        stored = await shared.state.vault.commit()
        unstored.remove(job)
        if stored:
            size = occurrence.cause["body_bytes"]
            shared.audit.write("webhook.received", job.trace, body_bytes=size)
        else:
            self._take_back(job)
        shared.dispatcher.wake(self.queue)
        return (
            Accepted(job.decision_id)
            if stored
            else self._skip("not_stored", RETRY_SECONDS)
        )

    def _admit(self, occurrence: Occurrence) -> Job | Suppressed | Skipped:
        shared, record, trigger = self._shared, self._record, self._trigger()
        context, now = occurrence.context, occurrence.at.timestamp()
        if context and shared.gate.kit.footprints.whose(context) == trigger.id:
            return self._skip("own_change")
        if (
            now - record.deliveries.get(occurrence.delivery_id or "", 0)
            < DELIVERY_SECONDS
        ):
            return self._skip("duplicate")
        self.cooling.expire(occurrence.at)
        facts = Facts.live(shared.hass, trigger.id)
        match passed := screen(trigger, record.cooldowns, occurrence, facts):
            case Skipped(reason):
                return self._skip(reason)
            case Suppressed(first=first):
                shared.audit.note_skip(trigger.id, "cooldown")
                if first:
                    self.cooling.plan()
                return passed
        if passed.warning:
            cause = occurrence.cause | {"warning": passed.warning}
            occurrence = replace(occurrence, cause=cause)
        job = Job.new(trigger.id, occurrence, passed.cooldown_key)
        refusal = self._refusal(trigger)
        alerts = trigger.alert and (trigger.alert.send == "first" or refusal)
        sent = bool(alerts) and self.alerts.send(job, has_run=not refusal)
        if sent or (trigger.cooldown_after == "fire" and not refusal):
            record.cooldowns.start(job.cooldown_key, trigger, now)
            shared.state.vault.touch()
        if refusal:
            return self._skip(*refusal)
        self._enqueue(trigger, job)
        return job

    def _refusal(self, trigger: Trigger) -> tuple[str, float | None] | None:
        if limit := self._shared.budget.refusal(trigger):
            return limit, seconds_to_midnight()
        if isinstance(trigger.source, Schedule) and self.queue.busy:
            return "still_running", None
        if len(self.queue.waiting) >= MAX_WAITING:
            return "queue_full", _BUSY_SECONDS
        return None

    def _enqueue(self, trigger: Trigger, job: Job) -> None:
        deliveries, now = self._record.deliveries, job.occurrence.at.timestamp()
        if delivery_id := job.occurrence.delivery_id:
            while (
                deliveries and now - next(iter(deliveries.values())) >= DELIVERY_SECONDS
            ):
                del deliveries[next(iter(deliveries))]
            deliveries[delivery_id] = now
        self._record.jobs.append(job)
        self._shared.budget.spend(trigger, runs=1)
        self._shared.state.vault.touch(SOON)

    def _take_back(self, job: Job) -> None:
        """Leave nothing that would turn the sender's next try away."""
        record, trigger = self._record, self._trigger()
        record.jobs.remove(job)
        record.deliveries.pop(job.occurrence.delivery_id or "", None)
        if cooldown := record.cooldowns.get(job.cooldown_key):
            cooldown.since = 0
        self._shared.budget.spend(trigger, runs=-1)
        if trigger.alert and trigger.alert.send == "on_failure":
            self.alerts.send(job, has_run=False)

    def _skip(self, reason: str, retry_after: float | None = None) -> Skipped:
        self._shared.audit.write_repeating(
            "trigger.skipped", self._trigger().id, reason
        )
        return Skipped(reason, retry_after)
