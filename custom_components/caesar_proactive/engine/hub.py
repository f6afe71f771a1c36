"""Build the parts, start them, keep them in step with the files, and stop them."""

import asyncio
from collections.abc import Callable, Coroutine
from datetime import datetime, timedelta
from typing import Any

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import Context, HassJob, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.start import async_at_started

from .. import issues
from ..agent.runner import Runner
from ..audit.bus import Audit
from ..audit.footprints import Footprints
from ..audit.history import History
from ..brains import models_of
from ..const import CONF_FOLDER, CONF_MAX_CONCURRENT_RUNS, DEFAULT_OPTIONS, DOMAIN
from ..delivery.outbox import Outbox
from ..gate import Gate
from ..incidents.approvals import Approvals
from ..sources.base import Source
from ..sources.ha_event import HaEvents
from ..sources.schedule import Schedules
from ..sources.webhook import ROUTES, Webhooks
from ..text import did_you_mean
from ..tools.base import Kit
from ..tools.home import Home
from . import devices, repairs
from .budget import Budget
from .dispatcher import Dispatcher
from .endings import Endings
from .folder import Folder
from .lane import Lane
from .lanes import Lanes
from .shared import Shared
from .starter import write_starters
from .state import State

POLL_INTERVAL = timedelta(seconds=5)
BRIDGE_INTERVAL = timedelta(minutes=10)

type CaesarConfigEntry = ConfigEntry[Hub]


@callback
def async_get_hub(hass: HomeAssistant) -> Hub:
    """Return the loaded entry's hub."""
    entries: list[CaesarConfigEntry] = hass.config_entries.async_loaded_entries(DOMAIN)
    if not entries or entries[0].runtime_data.stopped:
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="not_loaded"
        )
    return entries[0].runtime_data


class Hub:
    """Everything that one config entry runs."""

    def __init__(self, hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
        config = {**DEFAULT_OPTIONS, **entry.data, **entry.options}
        audit, state = Audit(hass, entry.entry_id), State(hass)
        outbox = Outbox(hass, entry, audit)
        self.stopped = False
        self.folder = Folder(hass.config.config_dir, config[CONF_FOLDER])
        self.gate = gate = Gate(
            Kit(hass, config, Home(hass), outbox, History(hass), Footprints()), audit
        )
        self.approvals = Approvals(gate, audit, lambda name: self.lanes.find(name))
        self.webhooks = Webhooks(audit)
        self._hass = hass
        self._entry = entry
        self._reloading = asyncio.Lock()
        self._models = models_of(hass, config)
        sources: dict[str, Source] = {
            "schedule": Schedules(hass, audit),
            "ha_event": HaEvents(hass, audit),
            "webhook": self.webhooks,
        }
        self.shared = Shared(
            hass,
            audit,
            state,
            Budget(hass, config, state),
            sources,
            Dispatcher(hass, entry, config[CONF_MAX_CONCURRENT_RUNS]),
            gate,
            Runner(entry, self._models, gate, self.approvals, audit),
            Endings(gate, audit, state),
        )
        self.lanes: Lanes = Lanes(self.shared)

    async def async_start(self) -> None:
        """Take up what was stored, read the files and arm their triggers."""
        hass, kit, on_unload = self._hass, self.gate.kit, self._entry.async_on_unload
        for part in (self.shared.state, kit.history, self.approvals, kit.outbox):
            await part.load()
        self.shared.endings.forget_ended()
        await self._write_starters()
        await self.async_reload()
        self._every(POLL_INTERVAL, self._poll)
        # Until Home Assistant has started, a run would see half a home.
        on_unload(async_at_started(hass, self._started))
        # Home Assistant does not unload entries when it stops.
        on_unload(hass.async_add_shutdown_job(HassJob(self.async_stop)))

    async def async_stop(self) -> None:
        """Disarm, cut the runs off, and store what is still owed."""
        shared, kit = self.shared, self.gate.kit
        self.stopped = True
        self.lanes.close()
        await shared.dispatcher.close()
        await shared.endings.drain()
        for part in (self.approvals, kit.outbox, kit.history, shared.state.vault):
            await part.close()
        shared.audit.close()

    async def async_reload(self) -> None:
        """Read the files, and touch only the triggers that changed."""
        folder = self.folder
        async with self._reloading:
            await self._hass.async_add_executor_job(folder.read)
            if self.stopped:
                return
            self.gate.use(folder.policy)
            self.lanes.sync(folder.triggers.triggers, folder.known_ids)
            devices.async_sync(
                self._hass,
                self._entry.entry_id,
                folder.triggers.triggers,
                folder.known_ids,
            )
            self._register_webhooks()
            repairs.async_report_files(self._hass, folder)
            self._review()

    def lane(self, trigger_id: str) -> Lane:
        """Return a trigger's lane, or raise the error that an action shows."""
        if not (lane := self.lanes.get(trigger_id.lower())):
            raise ServiceValidationError(
                translation_domain=DOMAIN,
                translation_key="unknown_trigger",
                translation_placeholders={
                    "trigger_id": trigger_id,
                    "hint": did_you_mean(trigger_id, self.lanes),
                },
            )
        return lane

    def refuse_brain(self, context: Context | None) -> None:
        """Keep the brain from our own controls, even through an allowed script."""
        if context and self.gate.kit.footprints.whose(context):
            raise ServiceValidationError(
                translation_domain=DOMAIN, translation_key="called_by_brain"
            )

    def _register_webhooks(self) -> None:
        """Include each trigger that failed to load, since it may be a webhook."""
        ids = self.shared.state.records.keys() | self.folder.triggers.ids
        names = {trigger_id: trigger_id for trigger_id in ids - self.lanes.keys()}
        for trigger in self.lanes.triggers():
            if trigger.source.kind == "webhook":
                names[trigger.id] = trigger.name
        self._hass.data[ROUTES].serve(names)

    async def _write_starters(self) -> None:
        """Write them once only: a policy that the user deleted must not come back."""
        hass, state = self._hass, self.shared.state
        if (name := self.gate.kit.config[CONF_FOLDER]) in state.folders:
            return
        try:
            await hass.async_add_executor_job(
                write_starters, self.folder.path, hass.config.time_zone
            )
        except OSError as err:
            issues.async_report(
                hass, "folder_unwritable", detail=f"{self.folder.path}: {err.strerror}"
            )
        else:
            state.folders.append(name)
            state.vault.touch()

    def _every(
        self,
        interval: timedelta,
        action: Callable[[datetime], Coroutine[Any, Any, None]],
    ) -> None:
        self._entry.async_on_unload(
            async_track_time_interval(
                self._hass, action, interval, cancel_on_shutdown=True
            )
        )

    async def _poll(self, _now: datetime) -> None:
        if await self._hass.async_add_executor_job(self.folder.changed):
            await self.async_reload()
        elif not self.stopped:
            self._review()
            await self.gate.kit.history.prune()

    def _review(self) -> None:
        """See to what changes with time, or with the home."""
        for lane in self.lanes.values():
            lane.intake.queue.drop_stale()
        self.shared.budget.report(self.lanes.triggers())
        repairs.async_report_names(self._hass, self.folder)

    @callback
    def _started(self, hass: HomeAssistant) -> None:
        self.approvals.resume()
        for lane in self.lanes.values():
            lane.intake.alerts.withdraw_recovered()
        self.shared.dispatcher.open()
        self._review()
        self._entry.async_create_background_task(hass, self._check_bridge(), "bridge")
        self._every(BRIDGE_INTERVAL, self._check_bridge)

    async def _check_bridge(self, _now: datetime | None = None) -> None:
        await repairs.async_report_bridge(self._hass, [m.brain for m in self._models])
