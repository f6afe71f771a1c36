"""Let a language model look after the home, within the user's policy."""

from functools import partial
import shutil

from homeassistant.config_entries import ConfigEntryState
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from . import issues, panel, storage
from .agent.result import abandoned
from .audit.bus import Audit
from .const import DOMAIN
from .engine.hub import CaesarConfigEntry, Hub, async_get_hub
from .engine.state import State
from .one_tap import OneTapView
from .services import async_setup_services
from .sources.webhook import ROUTES, Routes

PLATFORMS = (Platform.BINARY_SENSOR, Platform.BUTTON, Platform.SENSOR, Platform.SWITCH)
CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register what outlives the entry: actions and routes."""
    async_setup_services(hass)
    hass.data[ROUTES] = Routes(hass, lambda: async_get_hub(hass).webhooks)
    hass.http.register_view(hass.data[ROUTES])
    hass.http.register_view(OneTapView())
    await panel.async_setup(hass)
    return True


async def async_setup_entry(hass: HomeAssistant, entry: CaesarConfigEntry) -> bool:
    """Arm the triggers, whether or not the brain and ntfy are up."""
    entry.runtime_data = hub = Hub(hass, entry)
    await hub.async_start()
    await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
    await panel.async_show(hass)
    return True


async def async_unload_entry(hass: HomeAssistant, entry: CaesarConfigEntry) -> bool:
    """Disarm everything."""
    if not await hass.config_entries.async_unload_platforms(entry, PLATFORMS):
        return False
    await entry.runtime_data.async_stop()
    issues.async_clear_all(hass)
    hass.async_create_task(_async_release(hass, entry))
    return True


async def _async_release(hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
    """Withdraw the webhooks and panel, unless a reload holds the lock to its end."""
    async with entry.setup_lock:
        if entry.state is not ConfigEntryState.LOADED:
            hass.data[ROUTES].serve({})
            panel.async_hide(hass)


async def async_remove_entry(hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
    """End the jobs that still wait, and delete the stores. The user's files stay."""
    state, audit = State(hass), Audit(hass, entry.entry_id)
    await state.load()
    for record in state.records.values():
        for job in record.jobs:
            ending = abandoned(job, "removed")
            audit.write(ending.kind, job.trace, **ending.payload())
    remove = partial(shutil.rmtree, storage.folder(hass), ignore_errors=True)
    await hass.async_add_executor_job(remove)
