"""One trigger's jobs: in order, one at a time."""

import asyncio
from collections.abc import Callable
from itertools import filterfalse

from homeassistant.core import callback
from homeassistant.util import dt as dt_util

from ..const import CONF_DAILY_TOKEN_LIMIT
from ..incidents.alerts import Alerts
from ..storage import SOON
from ..triggers.job import Job
from ..triggers.model import MANUAL, Trigger
from .shared import Shared
from .state import Record

MAX_WAITING = 100
MAX_WAIT_SECONDS = 3600


class Queue:
    """Takes admitted jobs to their endings."""

    def __init__(
        self,
        shared: Shared,
        record: Record,
        alerts: Alerts,
        trigger: Callable[[], Trigger],
    ) -> None:
        self.unstored: set[Job] = set()
        """Jobs that may not start yet, since their senders may still be refused."""
        self._shared = shared
        self._record = record
        self._alerts = alerts
        self._trigger = trigger

    @property
    def critical(self) -> bool:
        """Whether it need not wait for other triggers."""
        return self._trigger().critical

    @property
    def waiting(self) -> list[Job]:
        """The jobs that have neither started nor ended."""
        return list(filterfalse(self._shared.endings.is_taken, self._record.jobs))

    @property
    def has_work(self) -> bool:
        """Whether a job could start."""
        waiting = self.waiting
        return bool(waiting) and waiting[0] not in self.unstored

    @property
    def busy(self) -> bool:
        """Whether a job runs or waits."""
        return bool(self._record.jobs)

    @callback
    def recover(self) -> None:
        """Take up the stored jobs. One that had caused something does not run again."""
        alert = self._trigger().alert
        for job in self.waiting:
            if job.caused:
                self._give_up(job, "interrupted")
            elif alert and alert.send == "first":
                self._alerts.send(job)
        self._shared.dispatcher.wake(self)

    @callback
    def drop(self, reason: str) -> None:
        """End every waiting job."""
        for job in self.waiting:
            if job not in self.unstored:
                self._shared.endings.abandon(self._record, job, reason)

    @callback
    def drop_stale(self) -> None:
        """End the jobs that have waited too long to be news."""
        now = dt_util.utcnow()
        for job in self.waiting:
            if (now - job.occurrence.at).total_seconds() >= MAX_WAIT_SECONDS:
                self._give_up(job, "stale")

    async def run_next(self) -> None:
        """Take the first job to its ending."""
        self.drop_stale()
        if not self.has_work:
            return
        shared, trigger, job = self._shared, self._trigger(), self.waiting[0]
        if self._is_cooling(trigger, job):
            shared.endings.abandon(self._record, job, "cooldown")
        elif shared.budget.out_of_tokens(trigger):
            self._give_up(job, CONF_DAILY_TOKEN_LIMIT)
        else:
            await self._run(trigger, job)

    async def _run(self, trigger: Trigger, job: Job) -> None:
        shared, record, vault = self._shared, self._record, self._shared.state.vault
        shared.endings.running.add(job)
        vault.touch(SOON)
        try:
            ending = await shared.runner.run(trigger, job, vault)
        except asyncio.CancelledError:
            if job.caused:
                shared.endings.abandon(record, job, "interrupted")
            raise
        finally:
            shared.endings.running.remove(job)
        shared.budget.spend(trigger, tokens=ending.tokens)
        if ending.failed and not ending.notifications:
            self._alerts.send(job)
        if trigger.cooldown_after == "notify" and (ending.failed or job.caused):
            now = dt_util.utcnow().timestamp()
            record.cooldowns.start(job.cooldown_key, trigger, now)
        await asyncio.shield(shared.endings.end(record, ending))

    def _is_cooling(self, trigger: Trigger, job: Job) -> bool:
        # With an alert sent first, the running cooldown is this job's own.
        own = trigger.alert and trigger.alert.send == "first"
        if (
            trigger.cooldown_after != "notify"
            or own
            or job.fired
            or job.cooldown_key == MANUAL
        ):
            return False
        now = dt_util.utcnow().timestamp()
        return self._record.cooldowns.remaining(job.cooldown_key, trigger, now) > 0

    def _give_up(self, job: Job, reason: str) -> None:
        """End a job without the brain's word, so that its alert is due."""
        self._alerts.send(job)
        self._shared.endings.abandon(self._record, job, reason)
