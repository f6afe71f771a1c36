"""Resolve any spelling of a target to the entities that it would reach."""

from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
import fnmatch
from typing import Any

from homeassistant.const import ENTITY_MATCH_ALL
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import (
    config_validation as cv,
    device_registry as dr,
    entity_registry as er,
)
from homeassistant.helpers.target import (
    TargetSelection,
    async_extract_referenced_entity_ids,
)

from ..const import DOMAIN
from ..errors import Refusal
from ..util.text import is_glob
from .model import Pins

TARGET_KEYS = ("entity_id", "device_id", "area_id", "floor_id", "label_id")
_COLLECTIONS = (list, tuple, set, frozenset)


@dataclass(slots=True)
class Reached:
    """Entities, with every group replaced by its members."""

    named: set[str] = field(default_factory=set)
    """Those that were asked for by id, whether or not they exist."""
    leaves: set[str] = field(default_factory=set)
    groups: set[str] = field(default_factory=set)


def members(state: State) -> Iterable[str]:
    """Return a group's members. A scene lists entities too, but is no group."""
    attributes = state.attributes
    found = attributes.get("group_entities") or attributes.get("entity_id")
    if not found or state.domain == "scene" or not isinstance(found, _COLLECTIONS):
        return ()
    return [str(one).lower() for one in found if one != state.entity_id]


def resolve(hass: HomeAssistant, *targets: Mapping[str, Any]) -> Reached:
    """Return what the target keys of these mappings reach together."""
    ids = {
        key: [one for target in targets for one in _ids(target.get(key))]
        for key in TARGET_KEYS
    }
    registry = er.async_get(hass)
    named = {one.lower() for one in ids.pop("entity_id")}
    indirect = _indirect(hass, ids)
    if ENTITY_MATCH_ALL in named:
        named.remove(ENTITY_MATCH_ALL)
        indirect.update(hass.states.async_entity_ids())
    named = {er.async_resolve_entity_id(registry, one) or one for one in named}
    return _expand(hass, Reached(named), named | indirect)


def mentioned(hass: HomeAssistant, data: Mapping[str, Any]) -> Reached:
    """Return the entities that service data names, under any key and at any depth."""
    return _expand(hass, Reached(), set(_mentions(hass, data, "")))


def pinned(hass: HomeAssistant, target: Pins) -> set[str]:
    """Return the entities that a target in the policy allows."""
    patterns = target.get("entity_id", ())
    others = {key: list(ids) for key, ids in target.items() if key != "entity_id"}
    found = _expand(hass, Reached(), _indirect(hass, others).union(patterns)).leaves
    # A glob that happens to match a group must not allow members outside it.
    for glob in filter(is_glob, patterns):
        domain = glob.partition(".")[0]
        known = hass.states.async_entity_ids(None if is_glob(domain) else domain)
        found.update(fnmatch.filter(known, glob))
    return found


def groups_of(hass: HomeAssistant, entity_ids: Collection[str]) -> tuple[str, ...]:
    """Return the groups that hold any of these entities, at any depth."""
    domains = {"group", *(one.partition(".")[0] for one in entity_ids)}
    groups = {
        state.entity_id: inside
        for state in hass.states.async_all(domains)
        if (inside := members(state))
    }
    found: set[str] = set()
    level = set(entity_ids)
    while level:
        unseen = groups.keys() - found
        level = {group for group in unseen if not level.isdisjoint(groups[group])}
        found |= level
    return tuple(sorted(found))


def _ids(value: Any) -> list[str]:
    values = cv.ensure_list(value)
    if not all(isinstance(one, str) for one in values):
        raise Refusal("target", "A target holds ids, as text.")
    parts = (part.strip() for one in values for part in one.split(","))
    return [part for part in parts if part and part.lower() != "none"]


def _indirect(hass: HomeAssistant, ids: Mapping[str, list[str]]) -> set[str]:
    """Return the entities of these devices, areas, floors and labels."""
    if not any(ids.values()):
        return set()
    selection = TargetSelection(dict(ids))
    return async_extract_referenced_entity_ids(hass, selection).indirectly_referenced


def _expand(hass: HomeAssistant, reached: Reached, waiting: set[str]) -> Reached:
    """Add entities to `reached`, and the members of those that are groups."""
    while waiting:
        if not (state := hass.states.get(waiting.pop())):
            continue
        if inside := members(state):
            reached.groups.add(state.entity_id)
            waiting.update(one for one in inside if one not in reached.groups)
        else:
            reached.leaves.add(state.entity_id)
    return reached


def _mentions(hass: HomeAssistant, value: Any, key: str) -> Iterator[str]:
    if isinstance(value, Mapping):
        for inner, item in value.items():
            yield from _mentions(hass, inner, "")
            yield from _mentions(hass, item, inner)
    elif isinstance(value, list):
        for item in value:
            yield from _mentions(hass, item, key)
    elif isinstance(value, str):
        for one in _ids(value):
            yield from _stands_for(hass, one, key)


def _stands_for(hass: HomeAssistant, one: str, key: str) -> Iterator[str]:
    """Yield the entities that a text under this key of the data could mean."""
    if key in TARGET_KEYS and key != "entity_id":
        yield from _indirect(hass, {key: [one]})
    elif dr.async_get(hass).async_get(one):
        yield from _indirect(hass, {"device_id": [one]})
    elif entry := hass.config_entries.async_get_entry(one):
        if entry.domain == DOMAIN:
            raise Refusal("always_denied", "No policy can allow this.")
        owned = er.async_entries_for_config_entry(er.async_get(hass), one)
        yield from (entity.entity_id for entity in owned)
    elif one.lower() == ENTITY_MATCH_ALL and "entit" in key:
        raise Refusal("target", "Name the entities in data; all is not taken.")
    else:
        found = er.async_resolve_entity_id(er.async_get(hass), one.lower())
        yield found or one.lower()
