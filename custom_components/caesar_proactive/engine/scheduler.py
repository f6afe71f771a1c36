"""Share the model fairly: each trigger with work takes its turn, one run at a time."""

import asyncio
from functools import partial

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit
from ..audit.own_contexts import OwnContexts
from ..const import CONF_DAILY_TOKEN_LIMIT
from ..incidents import alerts
from ..incidents.news import News
from ..runs.fixed import FixedDriver
from ..runs.model import ModelDriver
from ..runs.result import RunResult
from ..runs.run import Run, RunStatus
from ..runs.store import RunStore
from ..sources.base import Occurrence, Trigger
from ..sources.roster import Roster
from ..util.clock import now
from ..util.loop import Timer
from ..util.store import ConfirmedStore
from .admission import remaining, start_cooldown
from .budget import Budget

MAX_WAIT_SECONDS = 3600


class Scheduler:
    """Takes waiting runs to their endings."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        *,
        slots: int,
        store: ConfirmedStore,
        audit: Audit,
        own: OwnContexts,
        roster: Roster,
        runs: RunStore,
        budget: Budget,
        news: News,
        model: ModelDriver,
        fixed: FixedDriver,
    ) -> None:
        self._hass = hass
        self._entry = entry
        self._slots = slots
        self._store = store
        self._audit = audit
        self._own = own
        self._roster = roster
        self._runs = runs
        self._budget = budget
        self._news = news
        self._model = model
        self._fixed = fixed
        self._is_open = False
        self._ready: dict[str, None] = {}
        self._running: dict[str, asyncio.Task[None]] = {}
        self._gathering: dict[str, Timer] = {}
        """For each trigger whose next run is a group, when that has gathered."""

    @callback
    def open(self) -> None:
        """Let runs start."""
        self._is_open = True
        self._fill()

    async def close(self) -> None:
        """Start nothing more, and cut off what runs."""
        self._is_open = False
        for task in (tasks := list(self._running.values())):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)
        while self._gathering:
            self._gathering.popitem()[1].cancel()

    @callback
    def wake(self, trigger_id: str, _now: object = None) -> None:
        """Put a trigger in line, unless it is there or running."""
        if timer := self._gathering.pop(trigger_id, None):
            timer.cancel()
        if trigger_id in self._running or not (run := self._first(trigger_id)):
            return
        trigger = self._roster.triggers[trigger_id]
        if run.gathers_until and run.gathers_until > now() + trigger.group_seconds:
            # An edit, or a step of the clock, has left it too far ahead.
            run.gathers_until = now() + trigger.group_seconds
            self._news.admit(trigger, run.trace, run.occurrence, run.gathers_until)
            self._runs.save(run)
        if run.gathers_until and run.gathers_until > now():
            timer = Timer(self._hass, partial(self.wake, trigger_id))
            timer.set(dt_util.utc_from_timestamp(run.gathers_until + 0.001))
            self._gathering[trigger_id] = timer
        else:
            self._ready[trigger_id] = None
            self._fill()

    @callback
    def recover(self, run: Run, *, restored: bool) -> None:
        """Take up a stored run. One that may have caused something never runs again."""
        trigger = self._roster.triggers.get(run.trigger_id)
        if trigger and not (run.reported or run.caused):
            starts_at = run.gathers_until or now()
            run.reported = self._news.admit(
                trigger, run.trace, run.occurrence, starts_at
            )
            self._runs.save(run)
        if run.caused or restored:
            self._give_up(run, "restored")

    @callback
    def drop_stale(self, trigger_id: str) -> None:
        """End the runs that have waited too long to be news."""
        for run in self._runs.find(trigger_id, RunStatus.WAITING):
            if run.acts_at:
                continue
            if now() - run.occurrence.at.timestamp() < MAX_WAIT_SECONDS:
                return
            self._give_up(run, "stale")

    async def rehearse(self, trigger: Trigger, seen: Occurrence) -> RunResult:
        """Ask the real model, and send and change nothing. It counts for the home."""
        run = Run.new(trigger.id, seen)
        run.dry_run = True
        await self._fixed.rehearse(run, trigger)
        if not self._asks_model(trigger):
            return await self._runs.record(RunResult.without_model(run))
        self._budget.spend(None, runs=1)
        self._own.add(run.trace.context, trigger.id)
        result = await self._model.drive(run, trigger)
        self._budget.spend(None, tokens=run.exchange.tokens)
        return await self._runs.record(result)

    def _first(self, trigger_id: str) -> Run | None:
        """Return the run whose turn is next, if it waits and its trigger has loaded."""
        if trigger_id not in self._roster.triggers:
            return None
        runs = (run for run in self._runs.find(trigger_id) if not run.acts_at)
        first = next((run for run in runs if run.status is not RunStatus.ENDING), None)
        return first if first and first.status is RunStatus.WAITING else None

    def _is_ordinary(self, trigger_id: str) -> bool:
        """Whether it must wait for a free slot, as a critical trigger need not."""
        trigger = self._roster.triggers.get(trigger_id)
        return not trigger or (self._asks_model(trigger) and not trigger.critical)

    def _asks_model(self, trigger: Trigger) -> bool:
        return bool(trigger.prompt) and self._model.has_model

    def _fill(self) -> None:
        free = self._slots - sum(map(self._is_ordinary, self._running))
        for trigger_id in sorted(self._ready, key=self._is_ordinary):
            is_ordinary = self._is_ordinary(trigger_id)
            if not self._is_open or (free <= 0 and is_ordinary):
                return
            if is_ordinary:
                free -= 1
            del self._ready[trigger_id]
            # Not eager: the source that woke us gets its answer before the run begins.
            self._running[trigger_id] = self._entry.async_create_background_task(
                self._hass, self._work(trigger_id), "run", eager_start=False
            )

    async def _work(self, trigger_id: str) -> None:
        try:
            self.drop_stale(trigger_id)
            run = self._first(trigger_id)
            if not run or (run.gathers_until or 0) > now():
                return
            trigger = self._roster.triggers[trigger_id]
            if not self._asks_model(trigger):
                self.begin(trigger, run)
                reason = "no_model" if trigger.prompt else None
                self._runs.end(RunResult.without_model(run, reason), is_unheard=True)
            elif seconds := self._cooling_seconds(trigger, run):
                self._runs.end(RunResult.abandoned(run, "cooldown"))
                self._news.after_cooldown(trigger, run.trace, run.occurrence, seconds)
            elif self._budget.out_of_tokens(trigger):
                self._give_up(run, CONF_DAILY_TOKEN_LIMIT)
            else:
                await self._run(trigger, run)
        finally:
            del self._running[trigger_id]
            if self._is_open:
                self.wake(trigger_id)
                self._fill()

    def _cooling_seconds(self, trigger: Trigger, run: Run) -> float:
        """Return for how long a run that spoke makes a waiting one needless."""
        seen = run.occurrence
        if trigger.cooldown_after != "notify" or run.fired or seen.by_hand:
            return 0
        if alerts.goes_first(trigger, seen):
            # The running cooldown is then this run's own.
            return 0
        cooldowns = self._store.table("cooldown", trigger.id)
        return remaining(cooldowns, run.cooldown_key, trigger, now())

    @callback
    def begin(self, trigger: Trigger, run: Run) -> None:
        """Note that a run starts, unless it has before."""
        # A run by hand may start while the trigger is off.
        if run.occurrence.by_hand:
            run.excused = tuple(self._roster.holds.get(trigger.id, ()))
        if not run.fired:
            run.fired = True
            self._runs.save(run)
            cause = run.occurrence.cause
            asks = self._asks_model(trigger) and not run.refusal
            prompt = trigger.prompt if asks else ""
            self._audit.write("trigger.fired", run.trace, prompt=prompt, **cause)
        self._own.add(run.trace.context, trigger.id)

    async def _run(self, trigger: Trigger, run: Run) -> None:
        self.begin(trigger, run)
        run.status = RunStatus.RUNNING
        try:
            result = await self._model.drive(run, trigger)
        except asyncio.CancelledError:
            if run.caused:
                self._runs.end(RunResult.abandoned(run, "interrupted"))
            raise
        self._budget.spend(trigger, tokens=run.exchange.tokens)
        if result.failed and not run.acts:
            self._allow_repeat(run)
        if trigger.cooldown_after == "notify" and (result.failed or run.caused):
            cooldowns = self._store.table("cooldown", trigger.id)
            start_cooldown(cooldowns, run.cooldown_key, trigger, now())
        await asyncio.shield(self._runs.end(result))

    def _give_up(self, run: Run, reason: str) -> None:
        """End a run without the model's word, so that its alert is due."""
        if not run.caused:
            self._allow_repeat(run)
        self._runs.end(RunResult.abandoned(run, reason), is_unheard=True)

    def _allow_repeat(self, run: Run) -> None:
        """Let a webhook's delivery be sent again."""
        deliveries = self._store.table("delivery", run.trigger_id)
        if (key := run.occurrence.delivery_id) and key in deliveries:
            del deliveries[key]
