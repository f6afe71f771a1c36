"""Share the model fairly: each trigger with work takes its turn, one run at a time."""

import asyncio
from functools import partial

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..agent.result import RunResult
from ..agent.runner import Runner
from ..const import CONF_DAILY_TOKEN_LIMIT
from ..delivery.base import Notification
from ..delivery.outbox import Delivery
from ..incidents.news import News
from ..sources.base import Occurrence, Trigger
from ..tools.base import RunContext
from .budget import Budget
from .jobs import Job, JobStatus, JobStore
from .runtime import TriggerRuntime

MAX_WAIT_SECONDS = 3600


class Scheduler:
    """Takes waiting jobs to their endings."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        slots: int,
        jobs: JobStore,
        budget: Budget,
        news: News,
        runner: Runner,
    ) -> None:
        self._hass, self._entry, self._slots = hass, entry, slots
        self._jobs, self._budget, self._news = jobs, budget, news
        self._runner = runner
        self._open = False
        self._ready: dict[TriggerRuntime, None] = {}
        self._running: dict[TriggerRuntime, asyncio.Task[None]] = {}

    @callback
    def open(self) -> None:
        """Let runs start."""
        self._open = True
        self._fill()

    async def close(self) -> None:
        """Start nothing more, and cut off what runs."""
        self._open = False
        for task in (tasks := list(self._running.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    @callback
    def wake(self, runtime: TriggerRuntime) -> None:
        """Put a trigger in line, unless it is there or running."""
        if runtime not in self._running and self._next(runtime):
            self._ready[runtime] = None
            self._fill()

    @callback
    def recover(self, runtime: TriggerRuntime, job: Job, *, restored: bool) -> None:
        """Take up a stored job. One that may have caused something never runs again."""
        if job.status is not JobStatus.WAITING:
            return
        if job.caused or restored:
            self._give_up(runtime, job, "restored")
        elif runtime.trigger and not job.gathers_until:
            self._news.offer(runtime.trigger, job)
            self._jobs.save(job)

    @callback
    def drop_stale(self, runtime: TriggerRuntime) -> None:
        """End the jobs that have waited too long to be news."""
        now = dt_util.utcnow()
        for job in self._jobs.find(runtime.id, JobStatus.WAITING):
            if (now - job.occurrence.at).total_seconds() < MAX_WAIT_SECONDS:
                return
            self._give_up(runtime, job, "stale")

    async def rehearse(self, runtime: TriggerRuntime, seen: Occurrence) -> RunResult:
        """Ask the real model, and send and change nothing. It counts for the home."""
        trigger, job = runtime.trigger, Job.new(runtime.id, seen, "")
        assert trigger
        self._budget.spend(None, runs=1)
        runtime.own.add(job.trace.context, runtime.id)
        run = RunContext(trigger, job.trace, dry_run=True)
        result = await self._runner.run(run, seen)
        self._budget.spend(None, tokens=result.tokens)
        return await self._jobs.record(result)

    def _next(self, runtime: TriggerRuntime) -> Job | None:
        jobs = self._jobs.find(runtime.id) if runtime.trigger else ()
        first = next((job for job in jobs if job.status is not JobStatus.ENDING), None)
        is_ready = (
            first and first.status is JobStatus.WAITING and not first.gathers_until
        )
        return first if is_ready else None

    def _fill(self) -> None:
        free = self._slots - sum(map(_is_ordinary, self._running))
        for runtime in sorted(self._ready, key=_is_ordinary):
            if not self._open or (free <= 0 and _is_ordinary(runtime)):
                return
            free -= _is_ordinary(runtime)
            del self._ready[runtime]
            # Not eager: the source that woke us gets its answer before the run begins.
            self._running[runtime] = self._entry.async_create_background_task(
                self._hass, self._work(runtime), "run", eager_start=False
            )

    async def _work(self, runtime: TriggerRuntime) -> None:
        try:
            self.drop_stale(runtime)
            if not ((job := self._next(runtime)) and (trigger := runtime.trigger)):
                return
            if seconds := runtime.intake.cooling(trigger, job):
                self._news.remind(trigger, job, seconds)
                self._jobs.end(job, job.abandoned("cooldown"))
            elif self._budget.out_of_tokens(trigger):
                self._give_up(runtime, job, CONF_DAILY_TOKEN_LIMIT)
            else:
                await self._run(runtime, trigger, job)
        finally:
            del self._running[runtime]
            self.wake(runtime)
            self._fill()

    async def _run(self, runtime: TriggerRuntime, trigger: Trigger, job: Job) -> None:
        # A run by hand may start while the trigger is off. A snooze only hushes it.
        excused = {*runtime.holds, "snoozed"}
        run = RunContext(
            trigger,
            job.trace,
            job.occurrence.entity_ids,
            may_repeat="restored" in job.occurrence.cause,
            present=lambda: runtime.trigger if excused >= {*runtime.holds} else None,
            intend=partial(self._jobs.intend, job),
            tell=partial(self._tell, trigger, job),
        )
        if not job.fired:
            job.fired, cause = True, job.occurrence.cause
            self._jobs.save(job)
            runtime.audit.write(
                "trigger.fired", job.trace, prompt=trigger.prompt, **cause
            )
        runtime.own.add(job.trace.context, runtime.id)
        job.status = JobStatus.RUNNING
        try:
            result = await self._runner.run(run, job.occurrence)
        except asyncio.CancelledError:
            if job.caused:
                self._news.offer(trigger, job, failed=True)
                self._jobs.end(job, job.abandoned("interrupted"))
            raise
        self._budget.spend(trigger, tokens=result.tokens)
        if result.is_unheard:
            self._news.offer(trigger, job, failed=True)
        if result.failed and not job.acts:
            runtime.intake.allow_repeat(job.occurrence)
        if trigger.cooldown_after == "notify" and (result.failed or job.caused):
            runtime.intake.cool(trigger, job)
        await asyncio.shield(self._jobs.end(job, result))

    async def _tell(
        self, trigger: Trigger, job: Job, words: Notification, number: int
    ) -> Delivery:
        job.alerted = True
        self._jobs.save(job)
        return await self._news.pass_on(trigger, job, words, number)

    def _give_up(self, runtime: TriggerRuntime, job: Job, reason: str) -> None:
        """End a job without the model's word, so that its alert is due."""
        if runtime.trigger:
            self._news.offer(runtime.trigger, job, failed=True)
        if not job.caused:
            runtime.intake.allow_repeat(job.occurrence)
        self._jobs.end(job, job.abandoned(reason))


def _is_ordinary(runtime: TriggerRuntime) -> bool:
    """Whether it must wait for a free slot, as a critical trigger need not."""
    return not (runtime.trigger and runtime.trigger.critical)
