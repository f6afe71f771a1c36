"""Which entities a trigger watches."""

from collections.abc import Iterator

from homeassistant.const import ATTR_DEVICE_CLASS
from homeassistant.core import HomeAssistant, State
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    label_registry as lr,
)

from ..const import AI_TASK, DOMAIN
from ..text import is_glob, matches
from .model import HaEvent


def named_ids(spec: HaEvent) -> tuple[str, ...]:
    """Return the ids if the trigger watches nothing else, or else none."""
    return () if any(map(is_glob, spec.entity_id)) else spec.entity_id


def selected(hass: HomeAssistant, spec: HaEvent) -> list[State]:
    """Return the entities that it watches now."""
    domains = {pattern.partition(".")[0] for pattern in spec.entity_id or ("*",)}
    if ids := named_ids(spec):
        states = list(filter(None, map(hass.states.get, dict.fromkeys(ids))))
    else:
        states = hass.states.async_all(None if any(map(is_glob, domains)) else domains)
    return [state for state in states if selects(hass, spec, state)]


def selects(hass: HomeAssistant, spec: HaEvent, state: State) -> bool:
    """Whether it watches this entity. It never watches our own."""
    # Asking an AI Task brain changes its state, so each run would start the next.
    if state.domain == AI_TASK:
        return False
    if spec.entity_id and not matches(state.entity_id, spec.entity_id):
        return False
    if (
        spec.device_class
        and state.attributes.get(ATTR_DEVICE_CLASS) not in spec.device_class
    ):
        return False
    if not (entry := er.async_get(hass).async_get(state.entity_id)):
        return not spec.label
    wanted = {label_id(hass, label) for label in spec.label}
    return entry.platform != DOMAIN and not (
        wanted and wanted.isdisjoint(_labels(hass, entry))
    )


def label_id(hass: HomeAssistant, label: str) -> str | None:
    """Return the id of a label that is given by its id or its name."""
    registry = lr.async_get(hass)
    found = registry.async_get_label(label) or registry.async_get_label_by_name(label)
    return found.label_id if found else None


def _labels(hass: HomeAssistant, entry: er.RegistryEntry) -> Iterator[str]:
    """Yield an entity's labels, its device's and its area's, as a target does."""
    yield from entry.labels
    if entry.device_id and (device := dr.async_get(hass).async_get(entry.device_id)):
        yield from device.labels
    area_id = er.async_get_effective_area_id(hass, entry)
    if area_id and (area := ar.async_get(hass).async_get_area(area_id)):
        yield from area.labels
