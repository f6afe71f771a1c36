"""Turn one trigger's occurrences into jobs, or say why not."""

from collections.abc import Callable
from dataclasses import replace
from datetime import datetime
import logging

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit
from ..audit.own_contexts import OwnContexts
from ..audit.pictures import Pictures
from ..incidents.news import News
from ..policy.facts import Facts
from ..sources.base import MANUAL, Occurrence, Skipped, Trigger
from ..sources.conditions import Conditions
from ..util.loop import Timer
from ..util.store import ConfirmedStore
from .admission import Passed, remaining, screen, start_cooldown
from .budget import Budget
from .cooling import Cooling
from .jobs import Job, JobStatus, JobStore

_LOGGER = logging.getLogger(__name__)

DELIVERY_SECONDS = 24 * 3600
MAX_WAITING = 100
MAX_GROUP = 250
BUSY_SECONDS = 60


def _now() -> float:
    return dt_util.utcnow().timestamp()


class Intake:
    """Duplicates, snoozed entities, `when`, the cooldown, the group and the limits."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
        audit: Audit,
        own: OwnContexts,
        jobs: JobStore,
        budget: Budget,
        news: News,
        pictures: Pictures,
        trigger_id: str,
    ) -> None:
        self.wake: Callable[[], None] = lambda: None
        self.failing: str | None = None
        """Why its `when` keeps failing, if it does."""
        self.conditions = Conditions(hass)
        self.snoozes = store.table("snooze", trigger_id)
        """Until when each entity is snoozed."""
        self._hass, self._own, self._id = hass, own, trigger_id
        self._jobs, self._budget, self._news = jobs, budget, news
        self._pictures = pictures
        self._cooling = Cooling(hass, audit, store.table("cooldown", trigger_id))
        self._deliveries = store.table("delivery", trigger_id)
        self._failures: dict[str, float] = {}
        self._gathering = Timer(hass, self._release)

    @callback
    def use(self, trigger: Trigger | None) -> None:
        """Take a new reading of the trigger, and set the timers anew."""
        before, self._cooling.trigger = self._cooling.trigger, trigger
        tests = [one and (one.when, one.conditions) for one in (trigger, before)]
        if tests[0] != tests[1]:
            self.failing, self._failures = None, {}
        self._cooling.timer.set()
        self._gathering.set()
        self._cooling.review(now := dt_util.utcnow())
        self._release(now)

    @callback
    def close(self, *, forget: bool) -> None:
        """Report what cooldowns held back, and let go of the timers."""
        self._cooling.review(dt_util.utcnow(), early=True)
        self.use(None)
        self.conditions.close()
        for table in (self._cooling.running, self._deliveries, self.snoozes):
            if forget:
                table.clear()

    @callback
    def admit(self, trigger: Trigger, seen: Occurrence) -> Job | Skipped:
        """Return the job that an occurrence starts or joins."""
        if isinstance(passed := self._screen(trigger, seen), Skipped):
            if passed.reason == "cooldown" and trigger.alert and seen.entity_id:
                held = Job.new(self._id, seen, "")
                self._news.remind(trigger, held, passed.retry_after or 0)
            return passed
        if passed.warning:
            seen = replace(seen, cause=seen.cause | {"warning": passed.warning})
        groups = trigger.group_seconds and not seen.by_hand
        job: Job | Skipped | None = self._open_group() if groups else None
        if isinstance(job, Job):
            self._jobs.join(job, seen)
            if trigger.cooldown_after == "fire" or trigger.alerts_first:
                start_cooldown(
                    self._cooling.running, passed.cooldown_key, trigger, _now()
                )
        elif isinstance(job := self._start(trigger, seen, passed), Skipped):
            return job
        if seen.delivery_id:
            self._deliveries[seen.delivery_id] = seen.at.timestamp()
        return job

    @callback
    def take_back(self, trigger: Trigger, job: Job, seen: Occurrence) -> None:
        """Leave nothing that would turn the sender's next try away."""
        self.allow_repeat(seen)
        if cooldown := self._cooling.running.get(job.cooldown_key):
            self._cooling.running[job.cooldown_key] = replace(cooldown, since=0)
        if not job.occurrence.others:
            self._jobs.remove(job)
            self._budget.spend(trigger, runs=-1)
            self._news.offer(trigger, job, failed=True, runs=False)

    @callback
    def allow_repeat(self, seen: Occurrence) -> None:
        """Let a delivery be sent again."""
        if seen.delivery_id and seen.delivery_id in self._deliveries:
            del self._deliveries[seen.delivery_id]

    def test(self, trigger: Trigger, seen: Occurrence) -> Passed | Skipped:
        """Judge by the window, `when` and the conditions, and change nothing."""
        facts = Facts.live(self._hass, self._id)
        return screen(trigger, {}, {}, seen, facts, self.conditions.hold)

    def cooling(self, trigger: Trigger, job: Job) -> float:
        """Return for how long a run that spoke makes a waiting job needless."""
        # With an alert sent first, the running cooldown is this job's own.
        if trigger.cooldown_after != "notify" or (
            trigger.alerts_first or job.fired or job.occurrence.by_hand
        ):
            return 0
        return remaining(self._cooling.running, job.cooldown_key, trigger, _now())

    @callback
    def cool(self, trigger: Trigger, job: Job) -> None:
        """Start a job's cooldown."""
        start_cooldown(self._cooling.running, job.cooldown_key, trigger, _now())

    def _start(
        self, trigger: Trigger, seen: Occurrence, passed: Passed
    ) -> Job | Skipped:
        job = Job.new(self._id, seen, passed.cooldown_key)
        self._own.add(job.trace.context, self._id)
        if (refusal := self._refusal(trigger)) and seen.by_hand:
            return Skipped(refusal.reason)
        if trigger.cameras and not refusal:
            path = self._pictures.take(job.trace.decision_id, trigger.cameras)
            job.occurrence = replace(seen, picture=path)
        if trigger.group_seconds and not (refusal or seen.by_hand):
            job.gathers_until, sent = (
                _now() + trigger.group_seconds,
                trigger.alerts_first,
            )
        else:
            sent = self._news.offer(
                trigger, job, failed=bool(refusal), runs=not refusal
            )
        if not seen.by_hand and (
            sent or (trigger.cooldown_after == "fire" and not refusal)
        ):
            self.cool(trigger, job)
        if refusal:
            return refusal
        _LOGGER.debug("%s runs as %s", self._id, job.trace.decision_id)
        self._jobs.add(job)
        self._budget.spend(trigger, runs=1)
        if job.gathers_until:
            self._release(dt_util.utcnow())
        return job

    def _open_group(self) -> Job | None:
        for job in self._jobs.find(self._id):
            is_open = job.gathers_until and job.status is not JobStatus.ENDING
            if is_open and len(job.occurrence.others) + 1 < MAX_GROUP:
                return job
        return None

    def _release(self, now: datetime) -> None:
        """Let each group go whose time is over."""
        trigger, ends = self._cooling.trigger, []
        for job in self._jobs.find(self._id) if trigger else ():
            if not (trigger and job.gathers_until) or job.status is JobStatus.ENDING:
                continue
            # After an edit, or a step of the clock, it may be too far ahead.
            end = min(job.gathers_until, now.timestamp() + trigger.group_seconds)
            job.gathers_until = end if end > now.timestamp() else None
            if job.gathers_until:
                ends.append(dt_util.utc_from_timestamp(end + 0.001))
            else:
                self._news.offer(trigger, job)
                self._jobs.save(job)
                self.wake()
        self._gathering.set(min(ends, default=None))

    def _screen(self, trigger: Trigger, seen: Occurrence) -> Passed | Skipped:
        known, oldest = self._deliveries, seen.at.timestamp() - DELIVERY_SECONDS
        while known and known[first := next(iter(known))] <= oldest:
            del known[first]
        if seen.by_hand:
            return Passed(MANUAL)
        if seen.is_outside:
            return Skipped("time_window")
        if seen.is_own or seen.delivery_id in known:
            return Skipped("own_change" if seen.is_own else "duplicate")
        if self.snoozes.get(seen.entity_id or "", 0) > seen.at.timestamp():
            return Skipped("snoozed")
        if answered := self._news.is_answered(trigger, seen):
            return Skipped(answered)
        self._cooling.review(seen.at)
        facts = Facts.live(self._hass, self._id)
        passed = screen(
            trigger,
            self._cooling.running,
            self._failures,
            seen,
            facts,
            self.conditions.hold,
        )
        if isinstance(passed, Skipped) and passed.detail:
            self.failing = passed.detail
        elif isinstance(passed, Skipped) or not passed.warning:
            self.failing = None
        self._cooling.review(seen.at)
        return passed

    def _refusal(self, trigger: Trigger) -> Skipped | None:
        jobs = self._jobs.find(self._id)
        if limit := self._budget.refusal(trigger):
            return limit
        if trigger.source.is_periodic and jobs:
            return Skipped("still_running")
        started = (JobStatus.RUNNING, JobStatus.ENDING)
        if sum(job.status not in started for job in jobs) >= MAX_WAITING:
            return Skipped("queue_full", BUSY_SECONDS)
        return None
