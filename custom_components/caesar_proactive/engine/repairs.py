"""Turn what is wrong with the set-up into Repairs."""

from homeassistant.core import HomeAssistant, callback

from .. import issues
from ..brains.base import Brain
from ..errors import EndpointError
from .folder import Folder


@callback
def async_report_files(hass: HomeAssistant, folder: Folder) -> None:
    """Make the Repairs about the files match the last reading of them."""
    broken = folder.file_problem
    bad = [] if broken else folder.triggers.problems
    issues.async_sync(
        hass, "invalid_triggers_file", {"": str(broken)} if broken else {}
    )
    issues.async_sync(hass, "invalid_trigger", {str(p.subject): str(p) for p in bad})
    issues.async_sync(
        hass, "invalid_policy", {p.file: str(p) for p in folder.policy_problems}
    )
    renames = " ".join(folder.renames)
    issues.async_sync(hass, "legacy_name", {"": renames} if renames else {})


async def async_report_bridge(hass: HomeAssistant, brain: Brain) -> None:
    """Warn of a brain that can act without the gate. One that is down says nothing."""
    try:
        alone = await brain.acts_alone()
    except EndpointError:
        return
    issues.async_sync(hass, "brain_has_bridge", {"": ""} if alone else {})
