"""Wire the parts, start them, keep them in step with the files, and stop them."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import Context, HassJob, HomeAssistant, callback
from homeassistant.helpers.entity_registry import EVENT_ENTITY_REGISTRY_UPDATED
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util

from . import backup
from .agent.runner import Runner
from .audit.bus import Audit
from .audit.history import History
from .audit.own_contexts import OwnContexts
from .audit.pictures import PICTURES
from .brains import async_store_names, models_of
from .config.default_files import async_write_once
from .const import (
    CONF_FOLDER,
    CONF_MAX_CONCURRENT_RUNS,
    CONF_ONE_TAP_APPROVALS,
    DEFAULT_OPTIONS,
    DOMAIN,
)
from .delivery.outbox import Outbox
from .delivery.recipients import Recipients
from .editor.desk import Editor
from .editor.drafting import Drafter
from .engine import repairs
from .engine.budget import Budget
from .engine.folder import Folder
from .engine.home_check import HomeCheck
from .engine.intake import Intake
from .engine.jobs import JobStore
from .engine.manager import TriggerManager
from .engine.runtime import TriggerRuntime
from .engine.scheduler import Scheduler
from .engine.stored import engine_store
from .errors import invalid
from .incidents.approvals import Approvals
from .incidents.buttons import Buttons
from .incidents.news import News
from .incidents.receipts import Receipts
from .incidents.tracker import Incidents
from .sources.schema import quiet_hours
from .sources.webhook import ROUTES
from .tools.base import ToolContext
from .tools.gate import Gate
from .tools.home import Home
from .util import issues
from .util.loop import async_changed
from .util.words import set_home_language

POLL_INTERVAL = timedelta(seconds=5)
BRIDGE_INTERVAL = timedelta(minutes=10)
_STEP_SECONDS = 10

type CaesarConfigEntry = ConfigEntry[Hub]


@callback
def async_get_hub(hass: HomeAssistant) -> Hub:
    """Return the loaded entry's hub."""
    entries: list[CaesarConfigEntry] = hass.config_entries.async_loaded_entries(DOMAIN)
    if not entries or entries[0].runtime_data.stopped:
        raise invalid("not_loaded")
    return entries[0].runtime_data


class Hub:
    """Everything that one config entry runs. Only Home Assistant's doors know it."""

    def __init__(self, hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
        self.config = config = {**DEFAULT_OPTIONS, **entry.data, **entry.options}
        self.stopped = False
        set_home_language(hass.config.language)
        self._hass, self._entry = hass, entry
        self._reloading = asyncio.Lock()
        self._skew = self._clock_skew()
        self._models = models_of(hass, entry)
        self._store = store = engine_store(hass)
        self._own = own = OwnContexts()
        self.folder = Folder(hass.config.config_dir, config[CONF_FOLDER])
        self.audit = audit = Audit(hass, entry.entry_id)
        self.history = history = History(hass)
        self.pictures = hass.data[PICTURES]
        self.recipients = recipients = Recipients(hass, config)
        self.outbox = outbox = Outbox(
            hass, entry, recipients, audit, history, self._quiet
        )
        self.reports = outbox.reports
        self.budget = budget = Budget(hass, config, store.table("tally"))
        self.triggers = TriggerManager(hass, entry.entry_id, store, self._runtime)
        self.home = home = Home(hass)
        find, renamed = self.triggers.find, store.table("renamed")
        self.names = HomeCheck(hass, renamed, recipients)
        context = ToolContext(hass, config, home, history, own)
        self.gate = gate = Gate(context, audit, renamed)

        self.incidents = incidents = Incidents(
            hass, store, audit, outbox, recipients, find
        )
        self.news = news = News(hass, config, home, gate, outbox, history, incidents)
        receipts = Receipts(gate, outbox, news, find)
        self.approvals = approvals = Approvals(
            hass, home, gate, audit, history, incidents, news, receipts, find
        )
        one_tap = bool(config.get(CONF_ONE_TAP_APPROVALS))
        self.buttons = Buttons(hass, incidents, approvals, one_tap=one_tap)

        self.jobs = jobs = JobStore(hass, store, audit, history, home, receipts)
        self.runner = Runner(
            hass, self._models, home, history, gate, approvals, receipts
        )
        slots = config[CONF_MAX_CONCURRENT_RUNS]
        self.scheduler = Scheduler(hass, entry, slots, jobs, budget, news, self.runner)
        drafter = Drafter(hass, home, self._models, budget)
        self.editor = Editor(
            hass,
            self.folder,
            home,
            gate,
            self.names,
            recipients,
            drafter,
            self.async_reload,
        )

    def _runtime(self, trigger_id: str) -> TriggerRuntime:
        shared = (self._hass, self._store, self.audit, self._own, self.jobs)
        intake = Intake(*shared, self.budget, self.news, self.pictures, trigger_id)
        return TriggerRuntime(
            *shared, intake, self.incidents, self.scheduler.wake, trigger_id
        )

    def _quiet(self, trigger_id: str) -> datetime | None:
        trigger = self.triggers.find(trigger_id)
        hours = (
            trigger.quiet_hours if trigger else quiet_hours(self.folder.triggers.top)
        )
        return hours.end(dt_util.utcnow()) if hours else None

    async def async_start(self) -> None:
        """Take up what was stored, read the files and arm their triggers."""
        hass, on_unload = self._hass, self._entry.async_on_unload
        for part in (
            self._store,
            self.history,
            self.outbox,
            self.incidents,
            self.pictures,
        ):
            await part.load()
        self.jobs.resume()
        self.triggers.resume()
        stored = list(self.triggers.runtimes.values())
        owed = self.jobs.find()
        if restored := await backup.async_is_restored(hass):
            for runtime in stored:
                runtime.doubt()
        await async_write_once(
            hass, self.config[CONF_FOLDER], self._store.table("home")
        )
        await self.async_reload()
        self.approvals.resume(restored=restored)
        on_unload(self._own.listen(hass))
        on_unload(self.buttons.listen())
        on_unload(self.outbox.confirmations.listen())
        on_unload(
            hass.bus.async_listen(EVENT_ENTITY_REGISTRY_UPDATED, self.gate.follow)
        )
        for job in owed:
            runtime = self.triggers.runtimes[job.trace.trigger_id]
            self.scheduler.recover(runtime, job, restored=restored)
        if restored:
            await self.jobs.close()
            if await self._store.commit():
                await backup.async_post_backup(hass)
        self._every(POLL_INTERVAL, self._poll)
        # Until Home Assistant has started, a run would see half a home.
        on_unload(async_at_started(hass, self._started))
        # Home Assistant does not unload entries when it stops.
        on_unload(hass.async_add_shutdown_job(HassJob(self.async_stop)))

    async def async_stop(self) -> None:
        """Disarm, cut the runs off, and store what is still owed."""
        self.stopped, self._hass.data[ROUTES].audit = True, None
        # A trigger on Home Assistant's shutdown is a job beside this one.
        await asyncio.sleep(0)
        async with self._reloading:
            self.triggers.close()
        parts = (self.scheduler, self.jobs, self.incidents, self.outbox, self.history)
        for part in (*parts, self._store):
            await part.close()
        self.audit.close()

    async def async_reload(self) -> None:
        """Read the files, and touch only the triggers that changed."""
        folder, routes = self.folder, self._hass.data[ROUTES]
        async with self._reloading:
            await self._hass.async_add_executor_job(folder.read)
            await folder.check(self._hass)
            if self.stopped:
                return
            self.gate.use(folder.policy)
            loaded = folder.triggers.triggers
            names = {trigger.id: trigger.name for trigger in loaded.values()}
            self.audit.names |= names
            await self.triggers.sync(loaded, is_sound=folder.is_sound)
            known = () if folder.is_sound else self.triggers.runtimes
            routes.serve(names, {*known, *folder.triggers.ids} - loaded.keys())
            routes.audit = self.audit
            repairs.async_report_files(self._hass, folder)
            await self._review()

    def refuse_brain(self, context: Context | None) -> None:
        """Keep the model from our own controls, even through an allowed script."""
        if context and self._own.has_acted(context):
            raise invalid("called_by_brain")

    def _every(self, interval: timedelta, action: Callable[[datetime], Any]) -> None:
        stop = async_track_time_interval(
            self._hass, action, interval, cancel_on_shutdown=True
        )
        self._entry.async_on_unload(stop)

    async def _poll(self, _now: datetime) -> None:
        if await self._hass.async_add_executor_job(self.folder.changed):
            await self.async_reload()
            return
        async with self._reloading:
            if not self.stopped:
                await self._review()
                await self.history.prune()
                owed = {job.trace.decision_id for job in self.jobs.find()}
                await self.pictures.prune(
                    lambda run: run in owed or self.history.get(run)
                )

    async def _review(self) -> None:
        """See to what changes with time, or with the home."""
        set_home_language(self._hass.config.language)
        runtimes = self.triggers.runtimes.values()
        before, self._skew = self._skew, self._clock_skew()
        if abs(step := self._skew - before) > _STEP_SECONDS:
            self.incidents.shift(step)
            for runtime in list(runtimes):
                await runtime.replan()
        for trigger_id in self._store.owners("job"):
            self.scheduler.drop_stale(self.triggers.runtimes[trigger_id])
        self.triggers.forget_absent(is_sound=self.folder.is_sound)
        if self.reports.has_losses and self.folder.is_sound:
            self.reports.forget_unused(self._addresses_in_use())
        self.outbox.review()
        self.budget.review(self.triggers.loaded.values())
        repairs.async_report_zones(self._hass, self.folder)
        repairs.async_report_sight(self._hass, self.folder, self._models[0].brain)
        failing = {f"trigger {one.id}": one.intake.failing or "" for one in runtimes}
        failing = {subject: why for subject, why in failing.items() if why}
        issues.async_sync(self._hass, "failing_when", failing)
        async_changed(self._hass)
        await self.names.run(self.folder)

    def _addresses_in_use(self) -> list[str]:
        names = {*self.recipients.default}
        for trigger in self.triggers.loaded.values():
            names.update(trigger.recipients)
            names.update(one for step in trigger.escalate for one in step.recipients)
        return self.recipients.possible(names)

    def _clock_skew(self) -> float:
        return dt_util.utcnow().timestamp() - self._hass.loop.time()

    @callback
    def _started(self, hass: HomeAssistant) -> None:
        # In this order, so that what an incident owes replaces what was waiting.
        self.incidents.resume()
        self.outbox.resume()
        self.scheduler.open()
        self._entry.async_create_task(hass, self._poll(dt_util.utcnow()))
        check = partial(repairs.async_report_bridge, hass, self._models)
        self._entry.async_create_background_task(hass, check(), "bridge")
        self._every(BRIDGE_INTERVAL, check)
        store_names = partial(async_store_names, self._models)
        self._entry.async_create_background_task(hass, store_names(), "model names")
        self._every(BRIDGE_INTERVAL, store_names)
