"""What a reader calls the things that a trigger names."""

from collections.abc import Mapping, Sequence
import re
from typing import Any, Self

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.translation import async_get_translations

from ..util.actions import action_on, translated
from ..util.text import is_glob
from ..util.words import either, knows, language, say

_WHOLE_DOMAIN = re.compile(r"(?<![\w.*])[a-z_]+\.\*(?![\w*])")


class Naming:
    """Home Assistant's own words for entities, classes and states."""

    def __init__(self, hass: HomeAssistant, words: Mapping[str, str]) -> None:
        self._hass = hass
        self._states = hass.states
        self._words = words

    @classmethod
    async def of_reader(cls, hass: HomeAssistant) -> Self:
        """Return them in the language that is spoken now."""
        return cls(
            hass, await async_get_translations(hass, language(), "entity_component")
        )

    def name(self, entity_id: str) -> str:
        """Return the name of an entity, or what a glob stands for."""
        if state := self._states.get(entity_id):
            return state.name
        domain, _, rest = entity_id.partition(".")
        if rest == "*" and (kind := self._word(domain, "_", "name")):
            return say("any_of_kind", kind=kind)
        return say("any_like", pattern=entity_id) if is_glob(entity_id) else entity_id

    def in_prose(self, text: str) -> str:
        """Return a prompt with words in place of such globs as `person.*`."""
        return _WHOLE_DOMAIN.sub(lambda found: self.name(found[0]), text)

    def quantity(self, entity_id: str) -> str:
        """Return what an entity's number is of. A zone's is its people."""
        name = self.name(entity_id)
        return say("people_in", zone=name) if entity_id.startswith("zone.") else name

    def entity_or_text(self, text: str) -> str:
        """Return an entity's name if the text is its id, and otherwise the text."""
        state = self._states.get(text)
        return state.name if state else text

    def call(self, action: str, target: Mapping[str, Any]) -> str:
        """Return an action and its target. Its data, which may hold a code, is left."""
        return action_on(self._hass, action, self.targets(target))

    def targets(self, target: Mapping[str, Any]) -> list[str]:
        """Return the names of the entities, devices, areas and labels in a target."""
        return [
            self._target(key, str(one))
            for key, ids in target.items()
            for one in (ids if isinstance(ids, list | tuple) else [ids])
        ]

    def block(self, category: str, kind: str) -> str:
        """Return what an integration calls one of its `triggers` or `conditions`."""
        return translated(self._hass, category, kind) or kind.replace("_", " ")

    def option(self, category: str, kind: str, key: str) -> str:
        """Return the label of an option of such a trigger or condition."""
        label = translated(self._hass, category, kind, f"fields.{key}.name")
        return label or key.replace("_", " ")

    def selection(
        self, ids: Sequence[str], classes: Sequence[str], labels: Sequence[str]
    ) -> str:
        """Return the subject of a sentence about some entities."""
        kinds = either(self._kind(one) for one in classes)
        named = [one for one in ids if not (classes and one.endswith(".*"))]
        who = either(map(self.name, named))
        if kinds:
            who = (
                say("of_kind", who=who, kind=kinds)
                if who
                else say("any_sensor", kind=kinds)
            )
        who = who or say("anything")
        return say("with_label", who=who, label=either(labels)) if labels else who

    def state(self, entity_id: str, value: str, device_class: str | None = None) -> str:
        """Return a state as Home Assistant shows it."""
        if knows(key := f"state_{value}"):
            return say(key)
        domain = entity_id.partition(".")[0]
        kinds = (device_class or self._attribute(entity_id, ATTR_DEVICE_CLASS), "_")
        found = (self._word(domain, kind, f"state.{value}") for kind in kinds)
        return next(filter(None, found), value)

    def number(self, entity_id: str, value: float) -> str:
        """Return a number with the entity's unit."""
        unit = self._attribute(entity_id, ATTR_UNIT_OF_MEASUREMENT)
        return f"{f'{value:.12g}'.replace('.', say('decimal_mark'))} {unit}".strip()

    def _target(self, key: str, value: str) -> str:
        hass = self._hass
        if key == "device_id":
            device = dr.async_get(hass).async_get(value)
            return (device and (device.name_by_user or device.name)) or value
        finders = {
            "entity_id": hass.states.get,
            "area_id": ar.async_get(hass).async_get_area,
            "floor_id": fr.async_get(hass).async_get_floor,
            "label_id": lr.async_get(hass).async_get_label,
        }
        if key not in finders:
            return f"{key} {value}"
        return getattr(finders[key](value), "name", value)

    def _kind(self, device_class: str) -> str:
        domains = ("binary_sensor", "sensor", "cover", "event")
        found = (self._word(domain, device_class, "name") for domain in domains)
        return next(filter(None, found), device_class)

    def _attribute(self, entity_id: str, name: str) -> str:
        state = self._states.get(entity_id)
        return str((state and state.attributes.get(name)) or "")

    def _word(self, domain: str, kind: str, key: str) -> str | None:
        return self._words.get(f"component.{domain}.entity_component.{kind}.{key}")
