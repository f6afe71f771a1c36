"""Start the owner's calls when they are due. Only then does a run get in line."""

import asyncio
from functools import partial

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..brains.reply import Call
from ..incidents.facts import Incident
from ..incidents.results import Results
from ..runs.fixed import FixedDriver
from ..runs.read_back import ReadBack
from ..runs.result import RunResult
from ..runs.run import AGAIN, Run, RunStatus
from ..runs.store import RunStore
from ..sources.base import BUTTON, Occurrence, Trigger
from ..sources.roster import Roster
from ..util.clock import now
from ..util.loop import Timer
from .mending import Mending
from .scheduler import MAX_WAIT_SECONDS, Scheduler


class Acting:
    """Stands before the scheduler, so that no action waits for a model's turn."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        *,
        roster: Roster,
        runs: RunStore,
        results: Results,
        fixed: FixedDriver,
        read_back: ReadBack,
        mending: Mending,
        scheduler: Scheduler,
    ) -> None:
        self._hass = hass
        self._entry = entry
        self._roster = roster
        self._runs = runs
        self._results = results
        self._fixed = fixed
        self._read_back = read_back
        self._mending = mending
        self._scheduler = scheduler
        self._is_open = False
        self._tasks: dict[Run, asyncio.Task[None]] = {}
        self._delayed: dict[Run, Timer] = {}
        """The runs whose actions wait for the end of a cooldown."""

    @callback
    def open(self) -> None:
        """Let actions start, now that the home has its devices."""
        self._is_open = True
        for trigger_id in {run.trigger_id for run in self._runs.find()}:
            self.wake(trigger_id)

    async def close(self) -> None:
        """Start nothing more. What is still owed is stored with its run."""
        self._is_open = False
        tasks = list(self._tasks.values())
        for task in tasks:
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        while self._delayed:
            self._delayed.popitem()[1].cancel()

    @callback
    def wake(self, trigger_id: str, _now: object = None) -> None:
        """Start the actions that a trigger's runs owe, and put the others in line."""
        trigger = self._roster.triggers.get(trigger_id)
        if trigger and self._is_open:
            for run in self._runs.find(trigger_id, RunStatus.WAITING):
                self._start(trigger, run)
        self._scheduler.wake(trigger_id)

    @callback
    def review(self) -> None:
        """Read the devices back, and make up for the calls that have failed."""
        self._read_back.review()
        for incident, call in self._read_back.take_returned():
            trigger = self._roster.triggers.get(incident.trigger_id)
            if not trigger or self._fixed.is_among(call, trigger.actions):
                self._make_up(incident, [call], "device_back")
        for incident, calls in self._mending.take_due():
            self._make_up(incident, calls, "mended")

    @callback
    def recover(self, run: Run, *, restored: bool) -> None:
        """Take up a stored run. A call that it had begun is never made again."""
        if run.status is not RunStatus.WAITING:
            return
        self._fixed.recover(run)
        if restored:
            self._fixed.abandon(run, "restored")
        self._scheduler.recover(run, restored=restored)

    @callback
    def drop(self, trigger_id: str, reason: str) -> None:
        """End a trigger's waiting runs, and tell of the actions that were due."""
        for run in self._runs.find(trigger_id, RunStatus.WAITING):
            if timer := self._delayed.pop(run, None):
                timer.cancel()
            else:
                self._fixed.abandon(run, "trigger_stopped")
            self._runs.end(RunResult.abandoned(run, reason))

    def _make_up(self, incident: Incident, calls: list[Call], why: str) -> None:
        if not self._roster.is_silenced(incident.trigger_id):
            occurrence = Occurrence(dt_util.utcnow(), {"source_kind": why})
            run = Run.new(incident.trigger_id, occurrence)
            self._results.join(incident, run.id)
            self._runs.add_calls(run, calls, AGAIN, now())
            self.wake(run.trigger_id)

    def _start(self, trigger: Trigger, run: Run) -> None:
        if not run.acts_at:
            return
        if timer := self._delayed.pop(run, None):
            timer.cancel()
        if run.acts_at > now() and run.refusal == "cooldown":
            self._delayed[run] = Timer(self._hass, partial(self.wake, trigger.id))
            self._delayed[run].set(dt_util.utc_from_timestamp(run.acts_at + 0.001))
            return
        run.status = RunStatus.RUNNING
        # Not eager: the alert and the source's own answer come first.
        self._tasks[run] = self._entry.async_create_background_task(
            self._hass, self._act(trigger, run), "actions", eager_start=False
        )

    async def _act(self, trigger: Trigger, run: Run) -> None:
        incident = self._results.place(run.id)
        is_lasting = incident and incident.entities
        try:
            if run.refusal == "cooldown" and not (is_lasting or trigger.critical):
                self._runs.end(RunResult.abandoned(run, "cooldown"))
                return
            self._scheduler.begin(trigger, run)
            if incident and run.refusal not in (BUTTON, AGAIN):
                self._mending.note(incident, trigger)
            if now() - (run.acts_at or 0) > MAX_WAIT_SECONDS and not is_lasting:
                self._fixed.abandon(run, "stale")
            await self._fixed.drive(run, trigger)
        finally:
            del self._tasks[run]
        run.acts_at = None
        run.status = RunStatus.WAITING
        self._runs.save(run)
        if run.refusal:
            is_unheard = run.refusal not in ("cooldown", BUTTON, AGAIN)
            reason = None if run.refusal in (BUTTON, AGAIN) else run.refusal
            self._runs.end(RunResult.without_model(run, reason), is_unheard=is_unheard)
        self._scheduler.wake(trigger.id)
