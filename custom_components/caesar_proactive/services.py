"""The actions, for admins and automations."""

from homeassistant.core import (
    HomeAssistant,
    ServiceCall,
    ServiceResponse,
    SupportsResponse,
    callback,
)
from homeassistant.helpers.service import async_register_admin_service

from .const import DOMAIN
from .engine.hub import async_get_hub


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register every action."""
    async_register_admin_service(
        hass, DOMAIN, "reload", _reload, supports_response=SupportsResponse.OPTIONAL
    )


async def _reload(call: ServiceCall) -> ServiceResponse:
    hub = async_get_hub(call.hass)
    await hub.async_reload()
    return {
        "armed": [lane.trigger.id for lane in hub.lanes.values() if lane.armed],
        "errors": [str(problem) for problem in hub.folder.problems],
    }
