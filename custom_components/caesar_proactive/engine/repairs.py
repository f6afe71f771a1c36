"""Turn what is wrong with the set-up into Repairs."""

from functools import lru_cache

from homeassistant.core import CoreState, HomeAssistant, callback

from .. import issues
from ..brains.base import Brain
from ..errors import EndpointError
from ..text import did_you_mean, is_glob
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


@callback
def async_report_names(hass: HomeAssistant, folder: Folder) -> None:
    """Warn of a name that nothing has: what holds it would quietly never apply."""
    if hass.state is not CoreState.running:
        return
    missing = {}
    for rule in folder.policy.rules:
        entity_ids = rule.when.entity_ids if rule.when else ()
        for name in (*rule.actions, *entity_ids):
            if detail := _unknown(hass, name):
                missing[rule.name] = detail
    for name in folder.policy.hidden_entities:
        if detail := _unknown(hass, name):
            missing["hidden_entities"] = detail
    issues.async_sync(hass, "unknown_in_policy", missing)


def _unknown(hass: HomeAssistant, name: str) -> str | None:
    domain, dot, rest = name.partition(".")
    if (
        not dot
        or is_glob(name)
        or hass.states.get(name)
        or hass.services.has_service(domain, rest)
    ):
        return None
    services = hass.services.async_services_for_domain(domain)
    known = [
        *hass.states.async_entity_ids(domain),
        *(f"{domain}.{s}" for s in services),
    ]
    hint = _nearest(name, tuple(known or hass.states.async_entity_ids()))
    return f"Nothing is called {name}.{hint}"


# The check repeats with every poll, and comparing names is slow.
_nearest = lru_cache(maxsize=64)(did_you_mean)


async def async_report_bridge(hass: HomeAssistant, brain: Brain) -> None:
    """Warn of a brain that can act without the gate. One that is down says nothing."""
    try:
        alone = await brain.acts_alone()
    except EndpointError:
        return
    issues.async_sync(hass, "brain_has_bridge", {"": ""} if alone else {})
