"""One trigger id at work: whether it is armed or cooling, and what it admits."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
import logging
from typing import Any

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..audit.own_contexts import OwnContexts
from ..incidents.alerts import Alerts
from ..policy.facts import Facts
from ..sources.base import MANUAL, Occurrence, Skipped, Trigger
from ..util.loop import Timer, async_changed
from ..util.store import RETRY_SECONDS, ConfirmedStore
from .admission import Passed, remaining, screen, start_cooldown
from .budget import Budget
from .jobs import Job, JobStatus, JobStore

_LOGGER = logging.getLogger(__name__)

DELIVERY_SECONDS = 24 * 3600
MAX_WAITING = 100
_BUSY_SECONDS = 60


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
        budget: Budget,
        alerts: Alerts,
        wake: Callable[[TriggerRuntime], None],
        trigger_id: str,
    ) -> None:
        self.hass, self.audit, self.own, self.id = hass, audit, own, trigger_id
        self.trigger: Trigger | None = None
        """As the file has it now. None while it is broken or absent."""
        self.settings = store.table("setting", trigger_id)
        self.watches = store.table("watch", trigger_id)
        self._memory = store.table("memory", trigger_id)
        self._cooldowns = store.table("cooldown", trigger_id)
        self._deliveries = store.table("delivery", trigger_id)
        self._jobs, self._budget, self._alerts, self._wake = jobs, budget, alerts, wake
        self.failing: str | None = None
        """Why its `when` keeps failing, if it does."""
        self._failures: dict[str, float] = {}
        self._paused = False
        self._attached: object = None
        self._detach: CALLBACK_TYPE | None = None
        self._cooling = Timer(hass, self._end_cooldowns)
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
        if (trigger and trigger.when) != (self.trigger and self.trigger.when):
            self.failing, self._failures = None, {}
        self.trigger, self._paused = trigger, paused
        since = self.settings.get("absent_since") or dt_util.utcnow().timestamp()
        self.settings["absent_since"] = 0 if trigger else since
        self._snooze.set(self.snoozed_until)
        self._end_cooldowns(dt_util.utcnow())
        if self._attached != (wanted := (trigger and trigger.source, self.armed)):
            _LOGGER.debug("%s is %s", self.id, self.status)
            self._let_go()
            self._attached = wanted
            if trigger:
                await self._attach(trigger, wanted)
        self._wake(self)
        async_changed(self.hass, self.id)

    async def replan(self) -> None:
        """Set every timer anew: they count seconds, and miss a step of the clock."""
        self._let_go()
        self._snooze.set()
        self._cooling.set()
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
    def drop(self, reason: str) -> None:
        """End every waiting job. What happens from now on must never fire later."""
        for job in self._jobs.find(self.id, JobStatus.WAITING):
            self._jobs.end(job, job.abandoned(reason))
        self._recall("")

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
        self._end_cooldowns(dt_util.utcnow(), early=True)
        self._snooze.set()
        self.trigger = None
        if forget:
            stored = (self.settings, self.watches, self._memory, self._cooldowns)
            for table in (*stored, self._deliveries):
                table.clear()

    @callback
    def plan(self, next_run: datetime) -> None:
        """Note when the source fires next."""
        self._memory["next_fire"] = next_run.timestamp()
        async_changed(self.hass, self.id)

    @callback
    def skip(
        self, reason: str, retry_after: float | None = None, *, kind: str = ""
    ) -> Skipped:
        """Turn something away, visibly. A cooldown reports its count when it ends."""
        _LOGGER.debug("%s does not run: %s", self.id, reason)
        self._memory["last_skip"] = {"reason": reason, "at": dt_util.utcnow()}
        async_changed(self.hass, None)
        if reason != "cooldown":
            self.audit.write_repeating(kind or "trigger.skipped", self.id, reason)
        return Skipped(reason, retry_after)

    @callback
    def submit(self, occurrence: Occurrence) -> Job | Skipped:
        """Queue a run at once."""
        admission = self._admit(occurrence)
        self._wake(self)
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
        job.status = JobStatus.STORING
        if stored := await jobs.commit():
            job.status, size = JobStatus.WAITING, occurrence.cause["body_bytes"]
            self.audit.write("webhook.received", job.trace, body_bytes=size)
        elif trigger:
            self._take_back(trigger, job)
        self._wake(self)
        return (
            job.trace.decision_id if stored else self.skip("not_stored", RETRY_SECONDS)
        )

    def is_cooling(self, trigger: Trigger, job: Job) -> bool:
        """Whether a run that spoke has made this waiting job needless."""
        now = dt_util.utcnow().timestamp()
        # With an alert sent first, the running cooldown is this job's own.
        return (
            trigger.cooldown_after == "notify"
            and not (trigger.alerts_first or job.fired or job.occurrence.by_hand)
            and remaining(self._cooldowns, job.cooldown_key, trigger, now) > 0
        )

    @callback
    def cool(self, trigger: Trigger, job: Job) -> None:
        """Start a job's cooldown."""
        now = dt_util.utcnow().timestamp()
        start_cooldown(self._cooldowns, job.cooldown_key, trigger, now)

    async def _attach(self, trigger: Trigger, wanted: object) -> None:
        if self.armed:
            self._recall(trigger.source.memory_key)
        else:
            self.drop("paused")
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

    def _admit(self, occurrence: Occurrence) -> Job | Skipped:
        if not (trigger := self.trigger):
            return self.skip("not_loaded", _BUSY_SECONDS)
        if isinstance(passed := self._screen(trigger, occurrence), Skipped):
            return self.skip(passed.reason, passed.retry_after)
        if passed.warning:
            cause = occurrence.cause | {"warning": passed.warning}
            occurrence = replace(occurrence, cause=cause)
        job = Job.new(self.id, occurrence, passed.cooldown_key)
        self.own.add(job.trace.context, self.id)
        if (refusal := self._refusal(trigger)) and occurrence.by_hand:
            return self.skip(refusal.reason)
        sent = self._alerts.offer(trigger, job, failed=bool(refusal), runs=not refusal)
        if not occurrence.by_hand and (
            sent or (trigger.cooldown_after == "fire" and not refusal)
        ):
            self.cool(trigger, job)
        if refusal:
            return self.skip(refusal.reason, refusal.retry_after)
        _LOGGER.debug("%s runs as %s", self.id, job.trace.decision_id)
        if occurrence.delivery_id:
            self._deliveries[occurrence.delivery_id] = occurrence.at.timestamp()
        self._jobs.add(job)
        self._budget.spend(trigger, runs=1)
        return job

    def _screen(self, trigger: Trigger, occurrence: Occurrence) -> Passed | Skipped:
        seen, oldest = self._deliveries, occurrence.at.timestamp() - DELIVERY_SECONDS
        while seen and seen[first := next(iter(seen))] <= oldest:
            del seen[first]
        if occurrence.by_hand:
            return Passed(MANUAL)
        if occurrence.is_own or occurrence.delivery_id in seen:
            return Skipped("own_change" if occurrence.is_own else "duplicate")
        self._end_cooldowns(occurrence.at)
        facts = Facts.live(self.hass, self.id)
        passed = screen(trigger, self._cooldowns, self._failures, occurrence, facts)
        if isinstance(passed, Skipped) and passed.detail:
            self.failing = passed.detail
        elif isinstance(passed, Skipped) or not passed.warning:
            self.failing = None
        self._end_cooldowns(occurrence.at)
        return passed

    def _refusal(self, trigger: Trigger) -> Skipped | None:
        jobs = self._jobs.find(self.id)
        if limit := self._budget.refusal(trigger):
            return limit
        if trigger.source.is_periodic and jobs:
            return Skipped("still_running")
        started = (JobStatus.RUNNING, JobStatus.ENDING)
        if sum(job.status not in started for job in jobs) >= MAX_WAITING:
            return Skipped("queue_full", _BUSY_SECONDS)
        return None

    def _take_back(self, trigger: Trigger, job: Job) -> None:
        """Leave nothing that would turn the sender's next try away."""
        self._jobs.remove(job)
        if job.occurrence.delivery_id:
            del self._deliveries[job.occurrence.delivery_id]
        if cooldown := self._cooldowns.get(job.cooldown_key):
            self._cooldowns[job.cooldown_key] = replace(cooldown, since=0)
        self._budget.spend(trigger, runs=-1)
        self._alerts.offer(trigger, job, failed=True, runs=False)

    def _end_cooldowns(self, now: datetime, *, early: bool = False) -> None:
        """Report what those that are over held back, and set the timer for the next."""
        trigger, cooldowns, ends = self.trigger, self._cooldowns, []
        for key, held in list(cooldowns.items()) if trigger else ():
            assert trigger
            left = remaining(cooldowns, key, trigger, now.timestamp())
            if held.count and (early or not left):
                self.audit.write(
                    "trigger.suppressed",
                    Trace(self.id),
                    reason="cooldown",
                    count=held.count,
                    first_event_at=_moment(held.first),
                    last_event_at=_moment(held.last),
                )
                cooldowns[key] = replace(held, count=0)
            elif held.count:
                ends.append(held.since + trigger.cooldown_seconds + 0.001)
            if not left:
                del cooldowns[key]
        self._cooling.set(_moment(min(ends, default=None)))
