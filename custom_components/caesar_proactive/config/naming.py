"""What a reader calls the things that a trigger names."""

from collections.abc import Mapping, Sequence
from typing import Self

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import HomeAssistant
from homeassistant.helpers.translation import async_get_translations

from ..util.text import is_glob
from ..util.words import either, knows, language, say


class Naming:
    """Home Assistant's own words for entities, classes and states."""

    def __init__(self, hass: HomeAssistant, words: Mapping[str, str]) -> None:
        self._states, self._words = hass.states, words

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

    def _kind(self, device_class: str) -> str:
        domains = ("binary_sensor", "sensor", "cover", "event")
        found = (self._word(domain, device_class, "name") for domain in domains)
        return next(filter(None, found), device_class)

    def _attribute(self, entity_id: str, name: str) -> str:
        state = self._states.get(entity_id)
        return str((state and state.attributes.get(name)) or "")

    def _word(self, domain: str, kind: str, key: str) -> str | None:
        return self._words.get(f"component.{domain}.entity_component.{kind}.{key}")
