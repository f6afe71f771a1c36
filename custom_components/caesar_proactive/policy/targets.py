"""Resolve any spelling of a target to the entities that it would reach."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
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

from ..errors import Refusal
from ..text import is_glob, matches
from .model import Pins

TARGET_KEYS = ("entity_id", "device_id", "area_id", "floor_id", "label_id")


@dataclass(slots=True)
class Reached:
    """Entities, with every group replaced by its members."""

    named: set[str] = field(default_factory=set)
    """Those that were asked for by id, whether or not they exist."""
    leaves: set[str] = field(default_factory=set)
    groups: set[str] = field(default_factory=set)


def members(state: State) -> Iterable[str]:
    """Return a group's members. A scene lists entities too, but is no group."""
    found = state.attributes.get("group_entities") or state.attributes.get("entity_id")
    if state.domain == "scene" or not isinstance(found, list | tuple | set | frozenset):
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
    found = _indirect(
        hass, {k: list(ids) for k, ids in target.items() if k != "entity_id"}
    )
    found.update(patterns)
    if globs := list(filter(is_glob, patterns)):
        found.update(e for e in hass.states.async_entity_ids() if matches(e, globs))
    # A glob that happens to match a group must not allow members outside it.
    literal_groups = _expand(hass, Reached(), set(patterns)).leaves
    return found | literal_groups


def _ids(value: Any) -> list[str]:
    values = cv.ensure_list(value)
    if not all(isinstance(one, str) for one in values):
        raise Refusal("target", "A target holds ids, as text.")
    parts = (part.strip() for one in values for part in one.split(","))
    return [part for part in parts if part and part.lower() != "none"]


def _indirect(hass: HomeAssistant, ids: Mapping[str, list[str]]) -> set[str]:
    selection = TargetSelection(dict(ids))
    return async_extract_referenced_entity_ids(hass, selection).indirectly_referenced


def _expand(hass: HomeAssistant, reached: Reached, waiting: set[str]) -> Reached:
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
            if key in TARGET_KEYS[1:]:
                yield from _indirect(hass, {key: [one]})
            elif dr.async_get(hass).async_get(one):
                yield from _indirect(hass, {"device_id": [one]})
            elif one.lower() == ENTITY_MATCH_ALL and "entit" in key:
                raise Refusal("target", "Name the entities in data; all is not taken.")
            else:
                found = er.async_resolve_entity_id(er.async_get(hass), one.lower())
                yield found or one.lower()
