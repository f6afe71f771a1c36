"""Turn what is wrong with the set-up into Repairs."""

from collections.abc import Iterable, Sequence
from datetime import UTC, datetime

from homeassistant.core import HomeAssistant, callback

from ..brains.fallback import Model
from ..brains.reply import NOTIFY
from ..errors import EndpointError
from ..policy.evaluate import may_stop_alert
from ..sources.base import ALARM_PRIORITY
from ..util import issues
from ..util.clock import keeps_home_time
from ..util.text import matches
from ..util.words import say, some
from .folder import Folder


@callback
def async_report_files(hass: HomeAssistant, folder: Folder) -> None:
    """Make the Repairs about the files match the last reading of them."""
    broken = folder.reading.broken
    problems = folder.reading.problems
    issues.async_sync(hass, "invalid_triggers_file", _if_any(str(broken or "")))
    issues.async_sync(
        hass, "invalid_trigger", {p.subject or p.file: str(p) for p in problems}
    )
    issues.async_sync(
        hass, "invalid_policy", {p.file: str(p) for p in folder.policy_problems}
    )
    issues.async_sync(hass, "unread_file", dict.fromkeys(folder.unread, ""))
    issues.async_sync(hass, "rule_stops_alerts", _rules_that_stop_alarms(folder))
    issues.async_sync(
        hass, "alarm_cannot_notify", _if_any(some(_unable_to_notify(folder)))
    )
    issues.async_sync(hass, "legacy_name", _if_any(" ".join(folder.reading.renames)))


@callback
def async_report_zones(hass: HomeAssistant, folder: Folder) -> None:
    """Warn of times that mean UTC, in a home that is not on it."""
    armed = [one for one in folder.triggers.triggers.values() if one.enabled]
    on_utc = [one.id for one in armed if one.source.lacks_zone]
    text = ""
    if on_utc and not keeps_home_time(UTC):
        text = say("on_utc", names=some(on_utc), zone=hass.config.time_zone)
    issues.async_sync(hass, "runs_on_utc", _if_any(text))


@callback
def async_report_models(
    hass: HomeAssistant, folder: Folder, models: Sequence[Model]
) -> None:
    """Warn of prompts that no model reads, and of pictures that it cannot take."""
    asking = [t for t in folder.triggers.triggers.values() if t.prompt and t.enabled]
    # Without a prompt, these keys still serve a reply.
    needing = (
        one
        for one in folder.triggers.triggers.values()
        if one.enabled and (one.prompt or one.model or one.allowed_services)
    )
    unread = [] if models else [one.name for one in needing]
    issues.async_sync(hass, "no_model", _if_any(some(unread)))
    blind = [
        one.name
        for one in asking
        if one.cameras and models and not models[0].brain.sees(one.model)
    ]
    issues.async_sync(hass, "cannot_see", _if_any(some(blind)))


async def async_report_bridge(
    hass: HomeAssistant, models: Iterable[Model], _now: datetime | None = None
) -> None:
    """Warn of a brain that can act without the gate. One that is down says nothing."""
    try:
        alone = any([await model.brain.has_own_ha_access() for model in models])
    except EndpointError:
        return
    issues.async_sync(hass, "brain_has_bridge", {"": ""} if alone else {})


def _rules_that_stop_alarms(folder: Folder) -> dict[str, str]:
    """Return the rules that could stop a critical alert, with whose it is."""
    loud = [
        (one, (one.alert and one.alert.priority) or ALARM_PRIORITY)
        for one in folder.triggers.triggers.values()
        if one.enabled and one.critical and (one.alert or one.has_default_alert)
    ]
    found = {
        rule.name: some(
            [t.name for t, level in loud if may_stop_alert(rule, t.id, level)]
        )
        for rule in folder.policy.rules
        if rule.stops_critical_alerts is None
    }
    return {name: whose for name, whose in found.items() if whose}


def _unable_to_notify(folder: Folder) -> list[str]:
    """Return those that rely on an alert from code, and may not notify."""
    if folder.policy.broken or matches(NOTIFY, folder.policy.granted()):
        return []
    triggers = folder.triggers.triggers.values()
    return [
        one.name
        for one in triggers
        if one.enabled
        and not one.alert
        and (one.critical if one.prompt else one.has_default_alert)
    ]


def _if_any(detail: str) -> dict[str, str]:
    return {"": detail} if detail else {}
