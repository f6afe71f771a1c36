"""Let a language model look after the home, within the user's policy."""

from functools import partial
import shutil

from homeassistant.config_entries import ConfigEntryState
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.helpers.typing import ConfigType

from . import panel
from .audit.bus import Audit
from .audit.pictures import PICTURES, Pictures
from .const import DOMAIN
from .engine.buttons import ButtonView
from .engine.stored import engine_store
from .hub import CaesarConfigEntry, Hub, async_get_hub
from .runs.result import RunResult
from .services import async_setup_services
from .sources.webhook import ROUTES, Routes
from .util import issues, store

PLATFORMS = (Platform.BINARY_SENSOR, Platform.BUTTON, Platform.SENSOR, Platform.SWITCH)
CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register what outlives the entry: actions and routes."""
    async_setup_services(hass)
    hass.data[ROUTES] = Routes(hass)
    hass.http.register_view(hass.data[ROUTES])
    hass.data[PICTURES] = Pictures(hass)
    hass.http.register_view(hass.data[PICTURES])
    hass.http.register_view(ButtonView(lambda: async_get_hub(hass).buttons))
    await panel.async_setup(hass, partial(async_get_hub, hass))
    return True


async def async_setup_entry(hass: HomeAssistant, entry: CaesarConfigEntry) -> bool:
    """Arm the triggers, whether or not the brain and ntfy are up."""
    entry.runtime_data = Hub(hass, entry)
    try:
        await entry.runtime_data.async_start()
        await hass.config_entries.async_forward_entry_setups(entry, PLATFORMS)
        await panel.async_show(hass)
    except BaseException:
        # Home Assistant never unloads an entry whose set-up failed or was cancelled.
        started = [platform.domain for platform in async_get_platforms(hass, DOMAIN)]
        await hass.config_entries.async_unload_platforms(entry, started)
        await _async_stop(hass, entry)
        raise
    return True


async def async_unload_entry(hass: HomeAssistant, entry: CaesarConfigEntry) -> bool:
    """Disarm everything."""
    if not await hass.config_entries.async_unload_platforms(entry, PLATFORMS):
        return False
    await _async_stop(hass, entry)
    return True


async def _async_stop(hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
    """Stop the hub, however far it has started, and withdraw what it shows."""
    await entry.runtime_data.async_stop()
    issues.async_clear_all(hass)
    hass.async_create_task(_async_release(hass, entry))


async def _async_release(hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
    """Withdraw the webhooks and panel, unless a reload holds the lock to its end."""
    async with entry.setup_lock:
        if entry.state is not ConfigEntryState.LOADED:
            hass.data[ROUTES].serve({}, ())
            panel.async_hide(hass)


async def async_remove_entry(hass: HomeAssistant, entry: CaesarConfigEntry) -> None:
    """End the runs that still wait, and delete the stores. The user's files stay."""
    state = engine_store(hass)
    audit = Audit(hass, entry.entry_id)
    await state.load()
    for trigger_id in state.owners("job"):
        for run in state.table("job", trigger_id).values():
            result = RunResult.abandoned(run, "removed")
            audit.write(result.kind, run.trace, **result.payload())
    if pictures := hass.data.get(PICTURES):
        pictures.runs.clear()
    remove = partial(shutil.rmtree, store.folder(hass), ignore_errors=True)
    await hass.async_add_executor_job(remove)
