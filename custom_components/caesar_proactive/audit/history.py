"""The records of recent runs, and their whole exchanges, in pages on disk."""

import asyncio
from collections.abc import Iterator
from pathlib import Path

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from .. import migrations
from ..util.journal import Json
from ..util.loop import async_changed
from ..util.store import ConfirmedStore, Format, folder
from .record import RECORD, RUNNING, TAKEN, Record

MAX_RUNS = 1000
MAX_AGE_SECONDS = 30 * 24 * 3600
# The newest page stays in memory, bodies and all.
PAGE_RUNS = 10

# A message has a row of its own, so that a run's progress writes it only once.
_FORMATS = {"run": RECORD, "details": Format(dict), "message": Format(dict)}


class History:
    """The last 1,000 runs, of at most 30 days."""

    def __init__(self, hass: HomeAssistant) -> None:
        self.latest: dict[str, Record] = {}
        """Each trigger's last real run that has ended."""
        self.changes = 0
        self._hass = hass
        self._runs: dict[str, tuple[int, Record]] = {}
        self._pages: dict[int, list[Record]] = {}
        self._open: dict[int, ConfirmedStore] = {}
        self._reopening = asyncio.Lock()
        self._early: dict[str, dict[str, dict[str, str]]] = {}
        """The deliveries of alerts whose runs have not begun."""
        self._closed = False

    async def load(self) -> None:
        """Read the records. What was under way will never be heard of again."""
        path = folder(self._hass) / "history"
        for number in await self._hass.async_add_executor_job(_numbers, path):
            await (store := self._store(number)).load()
            self._pages[number] = list(store.table("run").values())
            self._open = {number: store}
            for run in self._pages[number]:
                self._runs[run.decision_id] = (number, run)
                self._note_latest(run)
                for step in run.steps:
                    if step["status"] == RUNNING:
                        step["status"] = "interrupted"
                if run.dry_run and run.outcome == RUNNING:
                    run.outcome = "error"
                    run.reason = "interrupted"
        await self.prune()

    async def close(self) -> None:
        """Write what is outstanding."""
        async with self._reopening:
            self._closed = True
            for store in list(self._open.values()):
                await store.close()

    def get(self, decision_id: str) -> Record | None:
        """Return a run's record."""
        return self._runs[decision_id][1] if decision_id in self._runs else None

    def newest(self, *, running: bool = False) -> Iterator[Record]:
        """Yield the runs that have ended, or all; the last to begin comes first."""
        oldest = dt_util.utcnow().timestamp() - MAX_AGE_SECONDS
        for _, run in reversed(list(self._runs.values())[-MAX_RUNS:]):
            if run.ended_at > oldest and (running or run.outcome != RUNNING):
                yield run

    async def details(self, decision_id: str) -> Json:
        """Return a run's cause, messages and calls."""
        if decision_id not in self._runs:
            return {}
        number = self._runs[decision_id][0]
        if not (store := self._open.get(number)):
            await (store := self._store(number)).load()
        messages = list(store.table("message", decision_id).values())
        return {**store.table("details").get(decision_id, {}), "messages": messages}

    @callback
    def begin(self, run: Record) -> Record:
        """Keep a new run; return the record that its id has already, if it has one."""
        if known := self.get(run.decision_id):
            return known
        number = next(reversed(self._pages), -1)
        if number not in self._open or len(self._pages[number]) >= PAGE_RUNS:
            number += 1
            self._pages[number] = []
            self._open[number] = self._store(number)
        self._pages[number].append(run)
        self._runs[run.decision_id] = (number, run)
        run.deliveries = self._early.pop(run.decision_id, {})
        return run

    @callback
    def save(self, run: Record, details: Json | None = None) -> None:
        """Have a record's changes stored and shown."""
        if run.decision_id not in self._runs:
            return
        run.update_outcome()
        if store := self._open.get(self._runs[run.decision_id][0]):
            _fill(store, run, details)
        else:
            self._hass.async_create_task(self._amend(run, details))
        self.changes += 1
        is_latest = self._note_latest(run)
        async_changed(self._hass, run.trigger_id if is_latest else None)

    async def commit(self, run: Record) -> None:
        """See that a record is on disk, if the disk allows."""
        async with self._reopening:
            number = self._runs.get(run.decision_id, (-1,))[0]
        if (store := self._open.get(number)) and await store.commit():
            runs = self._pages.get(number, ())
            is_over = len(runs) == PAGE_RUNS or number != next(reversed(self._pages))
            if is_over and store.is_clean and all(r.outcome != RUNNING for r in runs):
                self._open.pop(number, None)
        async_changed(self._hass)
        await self.prune()

    def was_sent(self, decision_id: str, about: str, to: str) -> bool:
        """Whether a recipient has been sent one of a run's notifications."""
        run = self.get(decision_id)
        deliveries = run.deliveries if run else self._early.get(decision_id, {})
        return deliveries.get(about, {}).get(to) in TAKEN

    @callback
    def note_delivery(self, decision_id: str, about: str, to: str, reach: str) -> None:
        """Take how far one of a run's notifications has come."""
        run = self.get(decision_id)
        deliveries = run.deliveries if run else self._early.setdefault(decision_id, {})
        reaches = deliveries.setdefault(about, {})
        before = reaches.get(to, "")
        # Somebody who has got it has got it, whatever becomes of a later ring.
        is_settled = before in TAKEN and reach != "delivered"
        if reach == before or is_settled:
            return
        reaches[to] = reach
        if not reach:
            del reaches[to]
        if run:
            self.save(run)
        elif len(self._early) > MAX_RUNS:
            del self._early[next(iter(self._early))]

    async def prune(self) -> None:
        """Delete the pages that hold only runs past the limits."""
        oldest = dt_util.utcnow().timestamp() - MAX_AGE_SECONDS
        while (first := next(iter(self._pages), None)) is not None and (
            len(self._pages) > MAX_RUNS // PAGE_RUNS + 1
            or all(run.ended_at <= oldest for run in self._pages[first])
        ):
            for run in self._pages.pop(first):
                del self._runs[run.decision_id]
            async with self._reopening:
                store = self._open.pop(first, None) or self._store(first)
                await store.close(remove=True)

    def _note_latest(self, run: Record) -> bool:
        last = self.latest.get(run.trigger_id, run)
        is_own = not (run.dry_run or run.request)
        if not is_own or run.outcome == RUNNING or last.ended_at > run.ended_at:
            return False
        self.latest[run.trigger_id] = run
        return True

    async def _amend(self, run: Record, details: Json | None) -> None:
        async with self._reopening:
            if run.decision_id in self._runs and not self._closed:
                await (store := self._store(self._runs[run.decision_id][0])).load()
                _fill(store, run, details)
                await store.close()

    def _store(self, number: int) -> ConfirmedStore:
        name = f"history/{number}"
        return ConfirmedStore(self._hass, name, _FORMATS, migrations.HISTORY)


def _fill(store: ConfirmedStore, run: Record, details: Json | None) -> None:
    key = run.decision_id
    store.table("run")[key] = run
    if details is not None:
        messages = store.table("message", key)
        details = dict(details)
        messages.clear()
        for index, message in enumerate(details.pop("messages", ())):
            messages[str(index)] = message
        store.table("details")[key] = details


def _numbers(path: Path) -> list[int]:
    return sorted(int(file.name) for file in path.glob("*") if file.name.isdecimal())
