"""What stands behind the name of a notify action or entity."""

from dataclasses import dataclass, field
from typing import Any

from homeassistant.const import ATTR_ENTITY_ID, STATE_UNAVAILABLE, Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers.entity import entity_sources

GROUP = "group"
PERSISTENT = "persistent_notification"


@dataclass(frozen=True, slots=True)
class Target:
    """A notify action or entity."""

    name: str
    integration: str | None
    is_entity: bool = False
    defaults: dict[str, Any] = field(default_factory=dict)
    """What its group gives it with each message, such as a number to text."""


def notifiers(hass: HomeAssistant) -> list[str]:
    """Return every notify action and entity."""
    actions = hass.services.async_services_for_domain(Platform.NOTIFY)
    names = {f"notify.{name}" for name in actions if name != "send_message"}
    return sorted(names.union(hass.states.async_entity_ids(Platform.NOTIFY)))


def find(hass: HomeAssistant, address: str) -> Target | None:
    """Return the action, or else the entity, if it is there.

    `notify.family/sms/2` is `notify.sms` as the third member of that group.
    """
    name, *place = address.split("/")
    if place:
        member = dict(_listed(hass, name)).get(address)
        target = member and find(hass, f"notify.{member['action']}")
        if not (member and target):
            return None
        return Target(target.name, target.integration, defaults=member["data"])
    if name == f"notify.{PERSISTENT}":
        return Target(name, PERSISTENT)
    if hass.services.has_service(*name.split(".", 1)):
        service = _service(hass, name)
        module = type(service).__module__.split(".")
        return Target(name, module[-2] if module[-1] == Platform.NOTIFY else None)
    state = hass.states.get(name)
    if not state or state.state == STATE_UNAVAILABLE:
        return None
    source = entity_sources(hass).get(name)
    return Target(name, source["domain"] if source else None, is_entity=True)


def members(hass: HomeAssistant, group: Target) -> list[str]:
    """Return the addresses of a group's members."""
    if not group.is_entity:
        return [address for address, _ in _listed(hass, group.name)]
    state = hass.states.get(group.name)
    return list(state.attributes[ATTR_ENTITY_ID]) if state else []


def bare(address: str) -> str:
    """Return the action or entity that an address leads to."""
    name, *place = address.split("/")
    return f"notify.{place[0]}" if place else name


def _service(hass: HomeAssistant, name: str) -> Any:
    """Return the object of a notify platform that handles an action."""
    actions = hass.services.async_services_internal().get(Platform.NOTIFY, {})
    action = actions.get(name.partition(".")[2])
    return action and getattr(action.job.target, "__self__", None)


def _listed(hass: HomeAssistant, group: str) -> list[tuple[str, dict[str, Any]]]:
    found = []
    for index, member in enumerate(getattr(_service(hass, group), "entities", ())):
        if member.get("data"):
            found.append((f"{group}/{member['action']}/{index}", member))
        else:
            found.append((f"notify.{member['action']}", member))
    return found
