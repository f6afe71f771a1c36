"""Build the parts, and keep the armed triggers in step with the files."""

import asyncio
from datetime import datetime, timedelta

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HassJob, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.event import async_track_time_interval
from homeassistant.helpers.start import async_at_started

from .. import issues
from ..audit.bus import Audit
from ..audit.footprints import Footprints
from ..brains import BRAINS
from ..const import (
    CONF_BRAIN,
    CONF_FOLDER,
    CONF_MAX_CONCURRENT_RUNS,
    DEFAULT_OPTIONS,
    DOMAIN,
)
from ..delivery.outbox import Outbox
from ..gate import Gate
from ..run.approvals import Approvals
from ..run.runner import Runner
from ..sources.base import Source
from ..sources.ha_event import HaEvents
from ..sources.schedule import Schedules
from ..sources.webhook import Webhooks
from ..text import did_you_mean
from ..tools.base import Kit
from ..tools.home import Home
from ..triggers.model import Trigger
from . import repairs
from .dispatcher import Dispatcher
from .folder import Folder
from .lane import Lane, Shared
from .starter import write_starters

POLL_INTERVAL = timedelta(seconds=5)
BRIDGE_INTERVAL = timedelta(minutes=10)

type CaesarConfigEntry = ConfigEntry[Hub]


@callback
def async_get_hub(hass: HomeAssistant) -> Hub:
    """Return the loaded entry's hub."""
    entries: list[CaesarConfigEntry] = hass.config_entries.async_loaded_entries(DOMAIN)
    if not entries:
        raise ServiceValidationError(
            translation_domain=DOMAIN, translation_key="not_loaded"
        )
    return entries[0].runtime_data


class Hub:
    """Everything that one config entry runs."""

    def __init__(self, hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
        config = {**DEFAULT_OPTIONS, **entry.data, **entry.options}
        self._hass = hass
        self._entry = entry
        self._reloading = asyncio.Lock()
        self._stopped = False
        self._audit = audit = Audit(hass)
        self._brain = BRAINS[config[CONF_BRAIN]](hass, config)
        self.folder = Folder(hass.config.config_dir, config[CONF_FOLDER])
        outbox = Outbox(hass, entry, audit)
        self.gate = Gate(Kit(hass, config, Home(hass), outbox, Footprints()), audit)
        self.approvals = Approvals(self.gate, audit, self._find)
        self.webhooks = Webhooks(hass, audit)
        self.lanes: dict[str, Lane] = {}
        sources: dict[str, Source] = {
            "schedule": Schedules(hass, audit),
            "ha_event": HaEvents(hass, audit),
            "webhook": self.webhooks,
        }
        self._shared = Shared(
            hass,
            audit,
            sources,
            Dispatcher(hass, entry, config[CONF_MAX_CONCURRENT_RUNS]),
            Runner(entry, self._brain, self.gate, self.approvals, audit),
        )

    async def async_start(self) -> None:
        """Read the files and arm their triggers."""
        hass, on_unload = self._hass, self._entry.async_on_unload
        try:
            await hass.async_add_executor_job(
                write_starters, self.folder.path, hass.config.time_zone
            )
        except OSError as err:
            issues.async_report(hass, "folder_unwritable", detail=str(err.strerror))
        await self.approvals.load()
        await self.async_reload()
        on_unload(
            async_track_time_interval(
                hass, self._poll, POLL_INTERVAL, cancel_on_shutdown=True
            )
        )
        # Until Home Assistant has started, a run would see half a home.
        on_unload(async_at_started(hass, self._started))
        # Home Assistant does not unload entries when it stops.
        on_unload(hass.async_add_shutdown_job(HassJob(self.async_stop)))

    async def async_stop(self) -> None:
        """Disarm, and give every accepted event its ending."""
        self._stopped = True
        while self.lanes:
            self.lanes.popitem()[1].close("stopped")
        await self._shared.dispatcher.close()
        await self.approvals.close()
        self._audit.close()

    async def async_reload(self) -> None:
        """Read the files, and touch only the triggers that changed."""
        async with self._reloading:
            await self._hass.async_add_executor_job(self.folder.read)
            if self._stopped:
                return
            self.gate.use(self.folder.policy)
            triggers = self.folder.triggers.triggers
            for trigger_id in self.lanes.keys() - triggers.keys():
                self.lanes.pop(trigger_id).close("removed")
            for trigger in triggers.values():
                if lane := self.lanes.get(trigger.id):
                    lane.update(trigger)
                else:
                    self.lanes[trigger.id] = Lane(self._shared, trigger)
            repairs.async_report_files(self._hass, self.folder)
            repairs.async_report_names(self._hass, self.folder)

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

    def _find(self, trigger_id: str | None) -> Trigger | None:
        lane = self.lanes.get(trigger_id or "")
        return lane.trigger if lane else None

    async def _poll(self, _now: datetime) -> None:
        if await self._hass.async_add_executor_job(self.folder.changed):
            await self.async_reload()
        else:
            repairs.async_report_names(self._hass, self.folder)

    @callback
    def _started(self, hass: HomeAssistant) -> None:
        self.approvals.resume()
        self._shared.dispatcher.open()
        repairs.async_report_names(hass, self.folder)
        self._check_bridge()
        self._entry.async_on_unload(
            async_track_time_interval(
                hass, self._check_bridge, BRIDGE_INTERVAL, cancel_on_shutdown=True
            )
        )

    @callback
    def _check_bridge(self, _now: datetime | None = None) -> None:
        check = repairs.async_report_bridge(self._hass, self._brain)
        self._entry.async_create_background_task(self._hass, check, "bridge check")
