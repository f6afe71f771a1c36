"""Keep each run until it has exactly one ending, come what may.

The ending goes into the history first, then on the bus, and only then is the run
forgotten. So a run that is found after a crash has ended if the history has it.
"""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from homeassistant.core import HomeAssistant, callback

from ..audit.bus import Audit
from ..audit.history import History
from ..audit.record import RUNNING, Record
from ..brains.reply import Call
from ..delivery.outbox import Delivery
from ..incidents.news import News
from ..incidents.receipts import Receipts
from ..sources.base import Occurrence
from ..sources.roster import Roster
from ..tools.home import Home
from ..util.store import ConfirmedStore, Table
from .result import RunResult
from .run import Run, RunStatus

# A quick run is over before its progress is worth writing.
_PROGRESS_SECONDS = 0.05


class RunStore:
    """Every run. A body has a row of its own, so that it is written only once."""

    def __init__(
        self,
        hass: HomeAssistant,
        store: ConfirmedStore,
        audit: Audit,
        history: History,
        home: Home,
        roster: Roster,
        news: News,
        receipts: Receipts,
    ) -> None:
        self.commit = store.commit
        self.talks = store.table("talk")
        """The runs that answer somebody. They are in no trigger's queue."""
        self._hass = hass
        self._store = store
        self._bodies = store.table("body")
        self._members = store.table("member")
        self._audit = audit
        self._history = history
        self._home = home
        self._roster = roster
        self._news = news
        self._receipts = receipts
        self._awaited: dict[Run, asyncio.Future[RunResult | None]] = {}
        self._endings: set[asyncio.Task[None]] = set()
        self._progress: dict[Run, asyncio.TimerHandle] = {}

    @callback
    def resume(self) -> None:
        """Take up the stored runs, less those whose endings were stored too."""
        for run in [*self.find(), *self.talks.values()]:
            others = (one for at, one in self._members.items() if at.startswith(run.id))
            run.occurrence = replace(
                run.occurrence, data=self._bodies.get(run.id), others=tuple(others)
            )
            if (record := self._history.get(run.id)) and record.outcome != RUNNING:
                self.remove(run)

    def find(self, trigger_id: str = "", status: RunStatus | None = None) -> list[Run]:
        """Return one trigger's runs or everyone's, oldest first."""
        return [
            run
            for owner in ([trigger_id] if trigger_id else self._store.owners("job"))
            for run in self._store.table("job", owner).values()
            if status in (None, run.status)
        ]

    @callback
    def add(self, run: Run) -> None:
        """Keep a run."""
        self._table(run)[run.id] = run
        self._bodies[run.id] = run.occurrence.data

    @callback
    def add_calls(self, run: Run, calls: Sequence[Call], why: str, at: float) -> None:
        """Keep a run that only makes the owner's calls, for an open incident."""
        run.owed = calls
        run.acts_at = at
        run.refusal = why
        run.reported = True
        self.add(run)

    @callback
    def join(self, run: Run, member: Occurrence) -> None:
        """Add a match to a run's group."""
        others = (*run.occurrence.others, member)
        run.occurrence = replace(run.occurrence, others=others)
        self._members[f"{run.id} {len(others)}"] = member

    @callback
    def save(self, run: Run) -> None:
        """Have a run's changes stored."""
        self._table(run).save(run.id)

    @callback
    def move(self, run: Run, trigger_id: str) -> None:
        """Give a waiting run to its trigger's new id."""
        del self._store.table("job", run.trigger_id)[run.id]
        run.trace = replace(run.trace, trigger_id=trigger_id)
        self._store.table("job", trigger_id)[run.id] = run

    @callback
    def remove(self, run: Run) -> None:
        """Forget a run."""
        del self._table(run)[run.id]
        if run.id in self._bodies:
            del self._bodies[run.id]
        for number, _ in enumerate(run.occurrence.others, 1):
            del self._members[f"{run.id} {number}"]

    async def intend(self, run: Run, act: str | None) -> bool:
        """Note an effect before it happens; an action only once that is on disk."""
        run.caused = True
        self.save(run)
        if not act:
            return True
        run.acts.append(act)
        if await self.commit():
            return True
        run.acts.pop()
        self.save(run)
        return False

    @callback
    def note_fixed(self, run: Run) -> None:
        """Have a change to one of the owner's calls stored and shown."""
        if run.status is not RunStatus.ENDING:
            self.save(run)
            self.show_soon(run)
        elif record := self._history.get(run.id):
            self._history.save(record)

    @callback
    def show_soon(self, run: Run) -> None:
        """Have a run's record brought up to date, unless the run is over by then."""
        if run not in self._progress:
            loop = self._hass.loop
            self._progress[run] = loop.call_later(_PROGRESS_SECONDS, self.show, run)

    @callback
    def show(self, run: Run) -> Record:
        """Bring a run's record up to date."""
        if timer := self._progress.pop(run, None):
            timer.cancel()
        return RunResult(run, RUNNING).write(self._history, self._home)

    @callback
    def end(self, result: RunResult, *, is_unheard: bool = False) -> asyncio.Task[None]:
        """End a run, in a task that no cancelled caller takes with it.

        `is_unheard` says so of a run that never came to ask the model.
        """
        run = result.run
        run.status = RunStatus.ENDING
        trigger = None if run.talk else self._roster.triggers.get(run.trigger_id)
        if trigger and (is_unheard or result.failed) and not run.notified:
            self._news.mention_failure(trigger, run.trace, run.occurrence)
        if timer := self._progress.pop(run, None):
            timer.cancel()
        sendings = self._news.conclude(
            run.trace,
            is_unheard=is_unheard or result.is_unheard,
            ran=result.outcome != "skipped",
        )
        # With no model, the alert is the run's message, and so decides its outcome.
        work = self._write(result, [] if result.has_model else sendings)
        task = self._hass.async_create_task(work, eager_start=False)
        self._endings.add(task)
        task.add_done_callback(self._endings.discard)
        return task

    async def record(self, result: RunResult) -> RunResult:
        """Put an ending into the history, on disk if the disk allows."""
        record = result.write(self._history, self._home)
        await self._history.commit(record)
        outcome = (
            record.outcome if result.kind == "trigger.completed" else result.outcome
        )
        return replace(result, outcome=outcome, status=record.status)

    async def wait(self, run: Run) -> RunResult | None:
        """Return a run's ending, or None if a restart comes first."""
        self._awaited[run] = self._hass.loop.create_future()
        return await asyncio.shield(self._awaited[run])

    async def close(self) -> None:
        """Wait until every ending is written."""
        await asyncio.gather(*self._endings)
        while self._progress:
            self._progress.popitem()[1].cancel()
        while self._awaited:
            self._awaited.popitem()[1].set_result(None)

    def _table(self, run: Run) -> Table[Run]:
        return self.talks if run.talk else self._store.table("job", run.trigger_id)

    async def _write(
        self, result: RunResult, sendings: list[asyncio.Task[Delivery]]
    ) -> None:
        run = result.run
        try:
            if sendings:
                await asyncio.wait(sendings)
            if run.acts and result.reason == "interrupted":
                await self._receipts.send_interruption(run.trace, run.acts)
            if run.reported or run.caused or result.failed:
                # Once the run has ended, only its incident knows what it had to say.
                await self._store.flush()
            result = await self.record(result)
            self._audit.write(result.kind, run.trace, **result.payload())
        finally:
            self.remove(run)
            if future := self._awaited.pop(run, None):
                future.set_result(result)
