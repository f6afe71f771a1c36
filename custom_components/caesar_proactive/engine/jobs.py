"""Keep each accepted occurrence until it has exactly one ending, come what may.

The ending goes into the history first, then on the bus, and only then is the job
forgotten. So a job that is found after a crash has ended if the history has it.
"""

import asyncio
from dataclasses import dataclass, field, replace
from enum import Enum, auto
from typing import Self

from homeassistant.core import HomeAssistant, callback

from ..agent.result import RunResult
from ..audit.bus import Audit, Trace
from ..audit.history import History
from ..audit.record import RUNNING
from ..incidents.receipts import Receipts
from ..sources.base import Occurrence
from ..tools.home import Home
from ..util.store import ConfirmedStore


class JobStatus(Enum):
    """Where a job stands. After a restart, every stored job waits."""

    STORING = auto()
    """Its sender may still be refused."""
    WAITING = auto()
    RUNNING = auto()
    ENDING = auto()


@dataclass(eq=False, slots=True)
class Job:
    """One run that is owed."""

    trace: Trace
    occurrence: Occurrence
    cooldown_key: str = ""
    fired: bool = False
    alerted: bool = False
    """Whether its alert is seen to, or needless since the model has spoken."""
    counted: bool = False
    """Whether its alert was one of a storm."""
    gathers_until: float | None = None
    """While it has this time, further matches join it, and it does not run."""
    caused: bool = False
    """Whether it has begun to notify, ask or act, so that it must not run again."""
    acts: list[str] = field(default_factory=list)
    """The service calls that it has begun, in words."""
    status: JobStatus = JobStatus.WAITING

    @classmethod
    def new(cls, trigger_id: str, occurrence: Occurrence, cooldown_key: str) -> Self:
        """Return the job of an occurrence."""
        return cls(
            Trace.of_run(trigger_id, occurrence.context), occurrence, cooldown_key
        )

    def abandoned(self, reason: str) -> RunResult:
        """Return the ending of a job that will not run, or not again."""
        how = ("error", "interrupted") if self.fired else ("skipped", reason)
        return RunResult(self.trace, self.occurrence, *how)


class JobStore:
    """Every job. A body has a row of its own, so that it is written only once."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
        audit: Audit,
        history: History,
        home: Home,
        receipts: Receipts,
    ) -> None:
        self.commit = store.commit
        self._hass = hass
        self._store = store
        self._bodies = store.table("body")
        self._members = store.table("member")
        self._audit = audit
        self._history = history
        self._home = home
        self._receipts = receipts
        self._awaited: dict[Job, asyncio.Future[RunResult | None]] = {}
        self._endings: set[asyncio.Task[None]] = set()

    @callback
    def resume(self) -> None:
        """Take up the stored jobs, less those whose endings were stored too."""
        for job in self.find():
            key = job.trace.decision_id
            others = (one for at, one in self._members.items() if at.startswith(key))
            job.occurrence = replace(
                job.occurrence, data=self._bodies.get(key), others=tuple(others)
            )
            if (run := self._history.get(key)) and run.outcome != RUNNING:
                self.remove(job)

    def find(self, trigger_id: str = "", status: JobStatus | None = None) -> list[Job]:
        """Return one trigger's jobs or everyone's, oldest first."""
        return [
            job
            for owner in ([trigger_id] if trigger_id else self._store.owners("job"))
            for job in self._store.table("job", owner).values()
            if status in (None, job.status)
        ]

    @callback
    def add(self, job: Job) -> None:
        """Keep a job."""
        key = job.trace.decision_id
        self._store.table("job", job.trace.trigger_id)[key] = job
        self._bodies[key] = job.occurrence.data

    @callback
    def join(self, job: Job, member: Occurrence) -> None:
        """Add a match to a job's group."""
        seen = job.occurrence = replace(
            job.occurrence, others=(*job.occurrence.others, member)
        )
        self._members[f"{job.trace.decision_id} {len(seen.others)}"] = member

    @callback
    def save(self, job: Job) -> None:
        """Have a job's changes stored."""
        self._store.table("job", job.trace.trigger_id).save(job.trace.decision_id)

    @callback
    def remove(self, job: Job) -> None:
        """Forget a job."""
        key = job.trace.decision_id
        del self._store.table("job", job.trace.trigger_id)[key]
        if key in self._bodies:
            del self._bodies[key]
        for number, _ in enumerate(job.occurrence.others, 1):
            del self._members[f"{key} {number}"]

    async def intend(self, job: Job, act: str | None) -> bool:
        """Note an effect before it happens; an action only once that is on disk."""
        job.caused = True
        job.acts += [act] if act else []
        self.save(job)
        if not act or await self.commit():
            return True
        job.acts.pop()
        self.save(job)
        return False

    @callback
    def end(self, job: Job, result: RunResult) -> asyncio.Task[None]:
        """Write a job's ending, in a task that no cancelled run takes with it."""
        job.status = JobStatus.ENDING
        task = self._hass.async_create_task(self._write(job, result), eager_start=False)
        self._endings.add(task)
        task.add_done_callback(self._endings.discard)
        return task

    async def record(self, result: RunResult) -> RunResult:
        """Put an ending into the history, on disk if the disk allows."""
        await self._history.commit(run := result.write(self._history, self._home))
        return replace(result, status=run.status)

    async def wait(self, job: Job) -> RunResult | None:
        """Return a job's ending, or None if a restart comes first."""
        self._awaited[job] = self._hass.loop.create_future()
        return await asyncio.shield(self._awaited[job])

    async def close(self) -> None:
        """Wait until every ending is written."""
        await asyncio.gather(*self._endings)
        while self._awaited:
            self._awaited.popitem()[1].set_result(None)

    async def _write(self, job: Job, result: RunResult) -> None:
        try:
            if job.acts and not result.talk:
                await self._receipts.send_interruption(job.trace, job.acts)
            if job.alerted:
                # Once the job has ended, only its incident knows of an alert.
                await self._store.flush()
            result = await self.record(result)
            self._audit.write(result.kind, job.trace, **result.payload())
        finally:
            self.remove(job)
            if future := self._awaited.pop(job, None):
                future.set_result(result)
