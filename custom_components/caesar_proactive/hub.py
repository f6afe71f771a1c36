"""Start the parts, keep them in step with the files, and stop them."""

import asyncio
from collections.abc import Callable
from datetime import datetime, timedelta
from functools import partial
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import (
    Context,
    CoreState,
    Event,
    HassJob,
    HomeAssistant,
    callback,
)
from homeassistant.helpers.entity_registry import (
    EVENT_ENTITY_REGISTRY_UPDATED,
    EventEntityRegistryUpdatedData,
)
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util

from . import backup
from .brains import async_store_names
from .config.default_files import async_write_once
from .const import CONF_FOLDER, CONF_HEARTBEAT_URL, DOMAIN
from .editor.drafts.drafter import Drafter
from .editor.editor import Editor
from .editor.one_offs import OneOffs
from .engine import heartbeat, repairs
from .engine.stored import async_take_over_approvals
from .errors import invalid
from .parts import Parts
from .sources.schema import quiet_hours
from .sources.webhook import ROUTES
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


class Hub(Parts):
    """Everything that one config entry runs. Only Home Assistant's doors know it."""

    def __init__(self, hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
        super().__init__(hass, entry)
        self.stopped = False
        self._reloading = asyncio.Lock()
        self._skew = self._clock_skew()
        self.editor = Editor(
            hass,
            self.folder,
            self.home,
            self.gate,
            self.names,
            self.recipients,
            Drafter(hass, self.home, self.recipients, self._models, self.budget),
            self.triggers,
            self.async_reload,
            has_model=self.model.has_model,
        )
        self._one_offs = OneOffs(
            audit=self.audit,
            folder=self.folder,
            gate=self.gate,
            recipients=self.recipients,
            outbox=self.outbox,
            register=self.incidents.register,
            runs=self.runs,
            triggers=self.triggers,
            editor=self.editor,
        )

    async def async_start(self) -> None:
        """Take up what was stored, read the files and arm their triggers."""
        hass = self._hass
        on_unload = self._entry.async_on_unload
        for part in (self._store, self.history, self.outbox, self.pictures):
            await part.load()
        await async_take_over_approvals(hass, self._store)
        self.incidents.load()
        self.runs.resume()
        self.triggers.resume()
        owed = self.runs.find()
        calls = [step["key"] for run in owed for step in run.fixed]
        awaited = {*(run.id for run in owed), *calls, *self._read_back.checks}
        self._follower.keep_runs(awaited)
        is_backup = await backup.async_is_restored(hass)
        # After either, what the store remembers may have happened since.
        restored = is_backup or self._store.was_damaged
        if restored:
            for runtime in self.triggers.runtimes.values():
                runtime.mark_restored()
        await async_write_once(
            hass, self.config[CONF_FOLDER], self._store.table("home")
        )
        on_unload(self.incidents.listen())
        await self.async_reload()
        self.questions.resume(restored=restored)
        self.talks.resume()
        on_unload(self._own.listen(hass))
        on_unload(self.buttons.listen())
        on_unload(self.outbox.confirmations.listen())
        for follow in (self.gate.follow, self.triggers.follow_rename, self._follow):
            on_unload(hass.bus.async_listen(EVENT_ENTITY_REGISTRY_UPDATED, follow))
        for run in owed:
            self._acting.recover(run, restored=restored)
        if is_backup:
            await self.runs.close()
            if await self._store.commit():
                await backup.async_post_backup(hass)
        self._every(POLL_INTERVAL, self._poll)
        # Until Home Assistant has started, a run would see half a home.
        on_unload(async_at_started(hass, self._started))
        # Home Assistant does not unload entries when it stops.
        on_unload(hass.async_add_shutdown_job(HassJob(self.async_stop)))

    async def async_stop(self) -> None:
        """Disarm, cut the runs off, and store what is still owed."""
        self.stopped = True
        self._hass.data[ROUTES].audit = None
        # A trigger on Home Assistant's shutdown is a job beside this one.
        await asyncio.sleep(0)
        async with self._reloading:
            self.triggers.close()
        await self._acting.close()
        await self.talks.close()
        parts = (self.scheduler, self.runs, self.incidents, self.outbox, self.history)
        for part in (*parts, self._store):
            await part.close()
        self.audit.close()

    async def async_reload(self) -> None:
        """Read the files, and touch only the triggers that changed."""
        folder = self.folder
        routes = self._hass.data[ROUTES]
        async with self._reloading:
            await self._hass.async_add_executor_job(folder.read)
            folder.one_offs = self.triggers.one_offs
            await folder.check(self._hass)
            await self.recipients.review()
            if self.stopped:
                return
            self.gate.use(folder.policy)
            loaded = self._targets.follow(folder.triggers.triggers)
            names = {trigger.id: trigger.name for trigger in loaded.values()}
            self.audit.names |= names
            self.audit.one_offs -= loaded.keys()
            self.audit.one_offs |= {key for key, one in loaded.items() if one.once}
            hours = self.outbox.hours
            hours.of_home = quiet_hours(folder.triggers.top)
            hours.of_triggers = {key: one.quiet_hours for key, one in loaded.items()}
            hours.of_people = folder.triggers.people
            await self.triggers.sync(
                loaded, folder.triggers.ids, is_sound=folder.is_sound
            )
            known = () if folder.is_sound else self.triggers.runtimes
            routes.serve(names, {*known, *folder.triggers.ids} - loaded.keys())
            routes.audit = self.audit
            repairs.async_report_files(self._hass, folder)
            await self._review()

    def refuse_brain(self, context: Context | None) -> None:
        """Keep the model from our own controls, even through an allowed script."""
        if context and self._own.is_from_model(context):
            raise invalid("called_by_brain")

    @callback
    def _follow(self, event: Event[EventEntityRegistryUpdatedData]) -> None:
        entity_id = event.data["entity_id"]
        if old := str(event.data.get("old_entity_id") or ""):
            self._targets.rename(old, entity_id)
            self._read_back.rename(old, entity_id)
        self._targets.release(entity_id)

    def _every(self, interval: timedelta, action: Callable[[datetime], Any]) -> None:
        stop = async_track_time_interval(
            self._hass, action, interval, cancel_on_shutdown=True
        )
        self._entry.async_on_unload(stop)

    async def _poll(self, _now: datetime) -> None:
        is_edited = await self._hass.async_add_executor_job(self.folder.changed)
        if is_edited or self._targets.has_changed:
            await self.async_reload()
            return
        async with self._reloading:
            if not self.stopped:
                await self._review()
                await self.history.prune()
                owed = {run.id for run in self.runs.find()}
                await self.pictures.prune(
                    lambda run: run in owed or self.history.get(run)
                )
        if not self.stopped:
            await self._one_offs.review()

    async def _review(self) -> None:
        """See to what changes with time, or with the home."""
        set_home_language(self._hass.config.language)
        runtimes = self.triggers.runtimes.values()
        before = self._skew
        self._skew = self._clock_skew()
        if abs(step := self._skew - before) > _STEP_SECONDS:
            self.incidents.shift(step)
            for runtime in list(runtimes):
                await runtime.replan()
        for trigger_id in self._store.owners("job"):
            self.scheduler.drop_stale(trigger_id)
        self.triggers.forget_absent(is_sound=self.folder.is_sound)
        if self.folder.is_sound and self._hass.state is CoreState.running:
            self.outbox.forget_unused(self._addresses_in_use)
        await self.recipients.review()
        self.folder.one_offs = self.triggers.one_offs
        self.outbox.review()
        if self._hass.state is CoreState.running:
            self._acting.review()
        self.budget.review(self.triggers.loaded.values())
        repairs.async_report_zones(self._hass, self.folder)
        repairs.async_report_models(self._hass, self.folder, self._models)
        failing = {f"trigger {one.id}": one.intake.failing or "" for one in runtimes}
        failing = {subject: why for subject, why in failing.items() if why}
        issues.async_sync(self._hass, "failing_when", failing)
        async_changed(self._hass)
        await self.names.run(self.folder)
        if self._hass.state is CoreState.running:
            self.watchdog.review()

    def _addresses_in_use(self) -> list[str]:
        names: set[str] = set()
        for trigger in self.triggers.loaded.values():
            names.update(trigger.recipients or self.recipients.default)
            names.update(one for step in trigger.escalate for one in step.recipients)
        return self.recipients.possible(names)

    async def _beat(self, beat: heartbeat.Heartbeat, _now: datetime) -> None:
        """Show life while a trigger is armed, and messages reach at least somebody."""
        is_armed = any(runtime.armed for runtime in self.triggers.runtimes.values())
        names = {*map(self.recipients.name, self._addresses_in_use())}
        is_cut_off = self.reports.has_unheard or names <= self.reports.problems.keys()
        if is_armed and not is_cut_off:
            await beat.beat()

    def _clock_skew(self) -> float:
        return dt_util.utcnow().timestamp() - self._hass.loop.time()

    @callback
    def _started(self, hass: HomeAssistant) -> None:
        # In this order, so that what an incident owes replaces what was waiting.
        self.incidents.resume()
        self.outbox.resume()
        self._entry.async_on_unload(self._read_back.listen())
        self._acting.open()
        self.scheduler.open()
        self._entry.async_create_task(hass, self._poll(dt_util.utcnow()))
        check = partial(repairs.async_report_bridge, hass, self._models)
        self._entry.async_create_background_task(hass, check(), "bridge")
        self._every(BRIDGE_INTERVAL, check)
        store_names = partial(async_store_names, self._models)
        self._entry.async_create_background_task(hass, store_names(), "model names")
        self._every(BRIDGE_INTERVAL, store_names)
        if url := self.config.get(CONF_HEARTBEAT_URL):
            beat = partial(self._beat, heartbeat.Heartbeat(hass, url))
            self._entry.async_create_background_task(
                hass, beat(dt_util.utcnow()), "beat"
            )
            self._every(heartbeat.INTERVAL, beat)
