"""The sidebar panel, for admins."""

from collections.abc import Callable
from pathlib import Path

from homeassistant.components import frontend, panel_custom, websocket_api
from homeassistant.components.http.server import StaticPathConfig
from homeassistant.core import HomeAssistant, callback
from homeassistant.loader import async_get_loaded_integration

from ..const import DOMAIN, PANEL_PATH, TITLE
from .api import Served, commands


def _files_url(hass: HomeAssistant) -> str:
    # The version keeps a browser from mixing the modules of two releases.
    return f"/{DOMAIN}_static/{async_get_loaded_integration(hass, DOMAIN).version}"


async def async_setup(hass: HomeAssistant, get_hub: Callable[[], Served]) -> None:
    """Serve the panel's files and its API."""
    files = str(Path(__file__).with_name("www"))
    await hass.http.async_register_static_paths(
        [StaticPathConfig(_files_url(hass), files, cache_headers=False)]
    )
    for command in commands(get_hub):
        websocket_api.async_register_command(hass, command)


async def async_show(hass: HomeAssistant) -> None:
    """Put it in the sidebar. It stays through a reload, for whoever has it open."""
    if PANEL_PATH not in hass.data.get(frontend.DATA_PANELS, {}):
        await panel_custom.async_register_panel(
            hass,
            PANEL_PATH,
            "caesar-proactive-panel",
            sidebar_title=TITLE,
            sidebar_icon="mdi:brain",
            module_url=f"{_files_url(hass)}/panel.js",
            require_admin=True,
        )


@callback
def async_hide(hass: HomeAssistant) -> None:
    """Take it out of the sidebar."""
    frontend.async_remove_panel(hass, PANEL_PATH, warn_if_unknown=False)
