"""Turn what is wrong with the set-up into Repairs."""

from collections.abc import Iterable, Iterator
from datetime import datetime
from functools import lru_cache
from itertools import islice

from homeassistant.core import CoreState, HomeAssistant, callback
from homeassistant.helpers import label_registry as lr
from homeassistant.util import dt as dt_util

from ..brains.fallback import Model
from ..errors import EndpointError
from ..policy.model import Policy
from ..sources.base import Trigger
from ..sources.state import label_id
from ..util import issues
from ..util.text import did_you_mean, is_glob
from .folder import Folder


@callback
def async_report_files(hass: HomeAssistant, folder: Folder) -> None:
    """Make the Repairs about the files match the last reading of them."""
    broken = folder.file_problem
    bad = [] if broken else folder.trigger_problems
    issues.async_sync(hass, "invalid_triggers_file", _one(str(broken or "")))
    issues.async_sync(hass, "invalid_trigger", {str(p.subject): str(p) for p in bad})
    issues.async_sync(
        hass, "invalid_policy", {p.file: str(p) for p in folder.policy_problems}
    )
    issues.async_sync(hass, "legacy_name", _one(" ".join(folder.renames)))


@callback
def async_report_names(hass: HomeAssistant, folder: Folder) -> None:
    """Warn of what loads, but does not fit this home: it would fail in silence."""
    if hass.state is not CoreState.running:
        return
    armed = [one for one in folder.triggers.triggers.values() if one.enabled]
    # Only as many as are shown, because finding the nearest name is slow.
    missing = islice(_missing_in_triggers(hass, armed), issues.MAX_PER_KIND)
    issues.async_sync(hass, "missing_entity", dict(missing))
    unknown = islice(_missing_in_policy(hass, folder.policy), issues.MAX_PER_KIND)
    issues.async_sync(hass, "unknown_in_policy", dict(unknown))
    on_utc = [] if _home_is_on_utc() else [t.id for t in armed if t.source.lacks_zone]
    named = ", ".join(on_utc[:10]) + (" and more" if on_utc[10:] else "")
    fix = f"Add timezone: {hass.config.time_zone} at the top of the file."
    issues.async_sync(
        hass, "runs_on_utc", _one(named and f"This affects {named}. {fix}")
    )


async def async_report_bridge(
    hass: HomeAssistant, models: Iterable[Model], _now: datetime | None = None
) -> None:
    """Warn of a brain that can act without the gate. One that is down says nothing."""
    try:
        alone = any([await model.brain.acts_alone() for model in models])
    except EndpointError:
        return
    issues.async_sync(hass, "brain_has_bridge", {"": ""} if alone else {})


def _one(detail: str) -> dict[str, str]:
    return {"": detail} if detail else {}


def _home_is_on_utc() -> bool:
    zone, year = dt_util.get_default_time_zone(), dt_util.now().year
    return not any(
        datetime(year, month, 1, tzinfo=zone).utcoffset() for month in (1, 7)
    )


def _missing_in_triggers(
    hass: HomeAssistant, triggers: Iterable[Trigger]
) -> Iterator[tuple[str, str]]:
    for trigger in triggers:
        named = trigger.source.names()
        read = sorted({name for one in trigger.expressions for name in one.entity_ids})
        names, labels = [*named.get("entity_id", ()), *read], named.get("label", ())
        details = _unknown(hass, names)
        for label in labels:
            if not label_id(hass, label):
                known = (one.name for one in lr.async_get(hass).async_list_labels())
                details.append(
                    f"There is no label {label}.{did_you_mean(label, known)}"
                )
        if details:
            yield f"trigger {trigger.id}", " ".join(details)


def _missing_in_policy(
    hass: HomeAssistant, policy: Policy
) -> Iterator[tuple[str, str]]:
    places = {"hidden_entities": policy.hidden_entities} | {
        rule.name: (*rule.actions, *(rule.when.entity_ids if rule.when else ()))
        for rule in policy.rules
    }
    for place, names in places.items():
        if details := _unknown(hass, names):
            yield place, " ".join(details)


def _unknown(hass: HomeAssistant, names: Iterable[str]) -> list[str]:
    """Return a sentence for each of the first few names that nothing has."""
    missing = (
        name
        for name in dict.fromkeys(names)
        if "." in name
        and not (hass.states.get(name) or is_glob(name))
        and not hass.services.has_service(*name.split(".", 1))
    )
    return [
        f"Nothing is called {name}.{_nearest(name, _names_like(hass, name))}"
        for name in islice(missing, 3)
    ]


def _names_like(hass: HomeAssistant, name: str) -> tuple[str, ...]:
    domain = name.partition(".")[0]
    services = [
        f"{domain}.{s}" for s in hass.services.async_services_for_domain(domain)
    ]
    known = hass.states.async_entity_ids(domain) + services
    return tuple(known or hass.states.async_entity_ids())


# The check repeats with every poll.
_nearest = lru_cache(maxsize=256)(did_you_mean)
