"""Give each job exactly one ending, whenever Home Assistant may die.

The ending goes into the history first, then on the bus, and only then is the job
forgotten. So a job that is found after a crash has ended if the history has it.
"""

import asyncio

from homeassistant.core import callback

from ..agent.receipts import send_interruption
from ..agent.result import Ending, abandoned
from ..audit.bus import Audit
from ..gate import Gate
from ..triggers.job import Job
from .state import Record, State


class Endings:
    """Writes endings."""

    def __init__(self, gate: Gate, audit: Audit, state: State) -> None:
        self.running: set[Job] = set()
        self._gate = gate
        self._audit = audit
        self._state = state
        self._awaited: dict[Job, asyncio.Future[Ending | None]] = {}
        self._writing: dict[Job, asyncio.Task[None]] = {}

    def is_taken(self, job: Job) -> bool:
        """Whether a job's ending is on its way: it runs, or has just ended."""
        return job in self.running or job in self._writing

    @callback
    def forget_ended(self) -> None:
        """Drop the stored jobs whose endings were stored too."""
        ended = {run.decision_id for run in self._gate.kit.history.newest()}
        for record in self._state.records.values():
            record.jobs[:] = [
                job for job in record.jobs if job.decision_id not in ended
            ]

    @callback
    def end(self, record: Record, ending: Ending) -> asyncio.Task[None]:
        """Write a job's ending, in a task that no cancelled run takes with it."""
        task = self._writing[ending.job] = self._gate.kit.hass.async_create_task(
            self._write(record, ending), eager_start=False
        )
        return task

    @callback
    def abandon(self, record: Record, job: Job, reason: str) -> None:
        """End a job that will not run, or not again."""
        self.end(record, abandoned(job, reason))

    async def wait(self, job: Job) -> Ending | None:
        """Return a job's ending, or None if a restart comes first."""
        self._awaited[job] = asyncio.get_running_loop().create_future()
        return await asyncio.shield(self._awaited[job])

    async def drain(self) -> None:
        """Wait until every ending is written."""
        await asyncio.gather(*self._writing.values())
        while self._awaited:
            self._awaited.popitem()[1].set_result(None)

    async def _write(self, record: Record, ending: Ending) -> None:
        job = ending.job
        try:
            if job.acts and not ending.talk:
                await send_interruption(self._gate, job)
            # Once the job has ended, only the outbox knows of an alert on its way.
            await self._gate.kit.outbox.flush()
            await self._gate.kit.history.add(ending.summary(), ending.details())
            self._audit.write(ending.kind, job.trace, **ending.payload())
        finally:
            del self._writing[job]
            record.jobs.remove(job)
            self._state.vault.touch()
            if future := self._awaited.pop(job, None):
                future.set_result(ending)
