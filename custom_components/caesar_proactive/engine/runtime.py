"""One trigger id at work: whether it is armed, and its source attached."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
import logging
from typing import Any

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit
from ..audit.own_contexts import OwnContexts
from ..incidents.tracker import Incidents
from ..sources.base import Occurrence, Skipped, Trigger
from ..util import issues
from ..util.loop import Timer, async_changed
from ..util.store import RETRY_SECONDS, ConfirmedStore
from .intake import BUSY_SECONDS, Intake
from .jobs import Job, JobStatus, JobStore

_LOGGER = logging.getLogger(__name__)


def _moment(epoch: float | None) -> datetime | None:
    return dt_util.utc_from_timestamp(epoch) if epoch else None


class TriggerRuntime:
    """Lives as long as anything is stored for its id, through bad edits too."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
        audit: Audit,
        own: OwnContexts,
        jobs: JobStore,
        intake: Intake,
        incidents: Incidents,
        wake: Callable[[TriggerRuntime], None],
        trigger_id: str,
    ) -> None:
        self.hass, self.audit, self.own, self.id = hass, audit, own, trigger_id
        self.trigger: Trigger | None = None
        """As the file has it now. None while it is broken or absent."""
        self.fault: str | None = None
        """Why its source cannot listen, if it cannot."""
        self.settings = store.table("setting", trigger_id)
        self.watches = store.table("watch", trigger_id)
        self._memory = store.table("memory", trigger_id)
        self.intake, intake.wake = intake, partial(wake, self)
        self._jobs, self._incidents = jobs, incidents
        self._paused = False
        self._attached: object = None
        self._detach: CALLBACK_TYPE | None = None
        self._snooze = Timer(hass, lambda _: hass.async_create_task(self.snooze(None)))

    @property
    def holds(self) -> list[str]:
        """Every reason why it is not armed."""
        reasons = {
            "absent": not self.trigger,
            "disabled": self.trigger and not self.trigger.enabled,
            "off": not self.settings.get("switched_on", True),
            "paused": self._paused,
            "snoozed": self.snoozed_until,
        }
        return [name for name, holds in reasons.items() if holds]

    @property
    def status(self) -> str:
        """`armed`, or the first reason why not."""
        return next(iter(self.holds), "armed")

    @property
    def armed(self) -> bool:
        """Whether the trigger may fire now."""
        return not self.holds

    @property
    def snoozed_until(self) -> datetime | None:
        """When its snooze ends."""
        until = _moment(self.settings.get("snoozed_until"))
        return until if until and until > dt_util.utcnow() else None

    @property
    def next_run(self) -> datetime | None:
        """When its source fires next."""
        return _moment(self._memory.get("next_fire"))

    @property
    def last_skip(self) -> dict[str, Any] | None:
        """Why and when it last turned something away."""
        return self._memory.get("last_skip")

    async def update(self, trigger: Trigger | None, *, paused: bool) -> None:
        """Take a new reading of the trigger, touching only what it changes."""
        await self.intake.conditions.use(trigger)
        self.trigger, self._paused = trigger, paused
        since = self.settings.get("absent_since") or dt_util.utcnow().timestamp()
        self.settings["absent_since"] = 0 if trigger else since
        self._snooze.set(self.snoozed_until)
        self.intake.use(trigger)
        self._incidents.follow(self.id, hushed=bool({*self.holds} - {"absent"}))
        if self._attached != (wanted := (trigger and trigger.source, self.holds[:1])):
            _LOGGER.debug("%s is %s", self.id, self.status)
            self._let_go()
            self._attached = wanted
            if trigger:
                await self._attach(trigger, wanted)
        self.intake.wake()
        async_changed(self.hass, self.id)

    async def replan(self) -> None:
        """Set every timer anew: they count seconds, and miss a step of the clock."""
        self._let_go()
        self._snooze.set()
        await self.update(self.trigger, paused=self._paused)

    async def switch(self, *, on: bool) -> None:
        """Switch it on or off, for good."""
        self.settings["switched_on"] = on
        await self.update(self.trigger, paused=self._paused)

    async def snooze(self, until: datetime | None) -> None:
        """Disarm it until a time, or end its snooze."""
        self.settings["snoozed_until"] = until and until.timestamp()
        await self.update(self.trigger, paused=self._paused)

    @callback
    def snooze_entity(
        self, entity_id: str, until: datetime | None, by: str | None
    ) -> None:
        """Ignore one entity until a time, and keep its incident quiet."""
        snoozes, end = self.intake.snoozes, until.timestamp() if until else 0
        snoozes[entity_id] = end
        for key in [
            k for k, at in snoozes.items() if at < dt_util.utcnow().timestamp()
        ]:
            del snoozes[key]
        for incident in self._incidents.news(self.id, entity_id):
            if incident.told and incident.entities == [entity_id]:
                self._incidents.snooze(incident, end, by)

    @callback
    def remove(self) -> None:
        """End what is open of a trigger that is meant to be gone."""
        self._drop_jobs("removed")
        self._recall("")
        self._incidents.drop(self.id)

    @callback
    def doubt(self) -> None:
        """Allow that what it remembers is from a backup, and has happened since."""
        self._memory["next_fire"] = None
        for entity_id, watch in self.watches.items():
            watch.restored = True
            self.watches.save(entity_id)

    @callback
    def close(self, *, forget: bool = False) -> None:
        """Let go of every listener and timer, and report what cooldowns held back."""
        self._let_go()
        self.intake.close(forget=forget)
        self._snooze.set()
        self.trigger = None
        if forget:
            self._incidents.drop(self.id)
            for table in (self.settings, self.watches, self._memory):
                table.clear()

    @callback
    def plan(self, next_run: datetime) -> None:
        """Note when the source fires next."""
        self._memory["next_fire"] = next_run.timestamp()
        async_changed(self.hass, self.id)

    @callback
    def report(self, fault: str | None) -> None:
        """Note why the source cannot listen, or that it can."""
        if fault != self.fault:
            self.fault, subject = fault, f"trigger {self.id}"
            issues.async_clear(self.hass, "not_listening", subject)
            if fault:
                issues.async_report(self.hass, "not_listening", subject, detail=fault)
            async_changed(self.hass, None)

    @callback
    def skip(
        self, reason: str, retry_after: float | None = None, *, kind: str = ""
    ) -> Skipped:
        """Turn something away, visibly. A cooldown reports its count when it ends."""
        _LOGGER.debug("%s does not run: %s", self.id, reason)
        self._memory["last_skip"] = {"reason": reason, "at": dt_util.utcnow()}
        async_changed(self.hass, None)
        # Outside its window, a motion sensor would fill the logbook all day.
        if reason not in ("cooldown", "time_window"):
            self.audit.write_repeating(kind or "trigger.skipped", self.id, reason)
        return Skipped(reason, retry_after)

    @callback
    def submit(self, occurrence: Occurrence) -> Job | Skipped:
        """Queue a run at once."""
        admission = self._admit(occurrence)
        self.intake.wake()
        return admission

    async def submit_stored(self, occurrence: Occurrence) -> str | Skipped:
        """Queue a run once it is on disk, or take its admission back."""
        jobs, trigger = self._jobs, self.trigger
        if isinstance(job := self._admit(occurrence), Skipped):
            # A repeat must not be told "seen" while the first may yet be refused.
            early = job.reason == "duplicate" and jobs.find(self.id, JobStatus.STORING)
            if not early or await jobs.commit():
                return job
            return self.skip("not_stored", RETRY_SECONDS)
        if not job.occurrence.others:
            job.status = JobStatus.STORING
        stored = await jobs.commit()
        if job.status is JobStatus.STORING:
            job.status = JobStatus.WAITING
        if stored:
            size = occurrence.cause["body_bytes"]
            self.audit.write("webhook.received", job.trace, body_bytes=size)
        elif trigger:
            self.intake.take_back(trigger, job, occurrence)
        self.intake.wake()
        return (
            job.trace.decision_id if stored else self.skip("not_stored", RETRY_SECONDS)
        )

    async def _attach(self, trigger: Trigger, wanted: object) -> None:
        if self.armed:
            self._recall(trigger.source.memory_key)
        else:
            self._drop_jobs("paused")
            # What happens from now on must never fire later. Reminders only pause.
            pauses = self.holds == ["snoozed"] and trigger.source.reminds
            for entity_id, watch in list(self.watches.items()):
                if not (pauses and watch.fired_at):
                    del self.watches[entity_id]
            if not pauses:
                self._recall("")
        detach = await trigger.source.attach(self)
        if self._attached is wanted:
            self._detach = detach
        elif detach:
            detach()

    def _let_go(self) -> None:
        if self._detach:
            self._detach()
        self._attached = self._detach = None

    def _recall(self, about: str) -> None:
        """Forget what the source learnt, unless that was under the same settings."""
        if about != self._memory.get("about", ""):
            self._memory["about"], self._memory["next_fire"] = about, None
            self.watches.clear()

    def _drop_jobs(self, reason: str) -> None:
        for job in self._jobs.find(self.id, JobStatus.WAITING):
            self._jobs.end(job, job.abandoned(reason))

    def _admit(self, occurrence: Occurrence) -> Job | Skipped:
        if not self.trigger:
            return self.skip("not_loaded", BUSY_SECONDS)
        if isinstance(job := self.intake.admit(self.trigger, occurrence), Skipped):
            return self.skip(job.reason, job.retry_after)
        return job
