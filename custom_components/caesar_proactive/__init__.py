"""Let a language model look after the home, within the user's policy."""

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.typing import ConfigType

from . import issues
from .const import DOMAIN
from .engine.hub import CaesarConfigEntry, Hub, async_get_hub
from .one_tap import OneTapView
from .services import async_setup_services
from .sources.webhook import HookView

CONFIG_SCHEMA = cv.config_entry_only_config_schema(DOMAIN)


async def async_setup(hass: HomeAssistant, config: ConfigType) -> bool:
    """Register what outlives the entry: actions and routes."""
    async_setup_services(hass)
    hass.http.register_view(HookView(lambda: async_get_hub(hass).webhooks))
    hass.http.register_view(OneTapView())
    return True


async def async_setup_entry(hass: HomeAssistant, entry: CaesarConfigEntry) -> bool:
    """Arm the triggers, whether or not the brain and ntfy are up."""
    entry.runtime_data = hub = Hub(hass, entry)
    await hub.async_start()
    return True


async def async_unload_entry(hass: HomeAssistant, entry: CaesarConfigEntry) -> bool:
    """Disarm everything."""
    await entry.runtime_data.async_stop()
    issues.async_clear_all(hass)
    return True
