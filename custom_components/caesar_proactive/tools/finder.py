"""Find entities, as if the hidden ones did not exist."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from typing import Any

from homeassistant.const import ATTR_MODE, STATE_UNAVAILABLE
from homeassistant.core import HomeAssistant, State, split_entity_id
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
)

from ..const import DOMAIN
from ..errors import ToolError
from ..policy.targets import members
from ..util.text import did_you_mean, is_glob, matches, quote

_TEXT_DOMAINS = ("input_text", "text")
_TEXT_IDS = tuple(f"{domain}." for domain in _TEXT_DOMAINS)


def is_password(attributes: Mapping[str, Any]) -> bool:
    """Whether these are the attributes of a text that is shown as dots."""
    return attributes.get(ATTR_MODE) == "password"


class Finder:
    """The entities that the brain may know of."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._hidden: tuple[str, ...] = ()

    def hide(self, patterns: tuple[str, ...]) -> None:
        """Behave as if these entities did not exist."""
        self._hidden = patterns

    def is_hidden(self, entity_id: str) -> bool:
        """Whether the policy hides an entity, or it holds a password."""
        entity_id = entity_id.lower()
        if self._hidden and matches(entity_id, self._hidden):
            return True
        if not entity_id.startswith(_TEXT_IDS):
            return False
        if state := self._hass.states.get(entity_id):
            return is_password(state.attributes)
        entry = self._entry(entity_id)
        return bool(entry and is_password(entry.capabilities or {}))

    def _passwords(self) -> list[State]:
        texts = self._hass.states.async_all(_TEXT_DOMAINS)
        return [state for state in texts if is_password(state.attributes)]

    def _entry(self, entity_id: str) -> er.RegistryEntry | None:
        return er.async_get(self._hass).async_get(entity_id)

    def is_ours(self, entity_id: str) -> bool:
        """Whether an entity is one of this integration's own controls."""
        entry = self._entry(entity_id)
        return bool(entry and entry.platform == DOMAIN)

    def get(self, entity_id: str) -> State | None:
        """Return one entity."""
        return None if self.is_hidden(entity_id) else self._hass.states.get(entity_id)

    def all(self, domain: str | None = None) -> list[State]:
        """Return every entity, or those of one domain."""
        states = self._hass.states.async_all(domain)
        return [state for state in states if not self.is_hidden(state.entity_id)]

    def has_domain(self, domain: str) -> bool:
        """Whether the home has any entity of this kind."""
        entity_ids = self._hass.states.async_entity_ids(domain)
        return not all(map(self.is_hidden, entity_ids))

    def has_service(self, name: str) -> bool:
        """Whether a service exists."""
        domain, _, service = name.partition(".")
        return self._hass.services.has_service(domain, service)

    def scope(
        self, steps: Sequence[tuple[Collection[str], Callable[[State], bool]]]
    ) -> str:
        """Return the scope of a call: `all` the entities of a domain, `some` or `one`.

        Each step is some entities, and a test of whether its service acts on one.
        """
        for entity_ids, serves in steps:
            for domain in {split_entity_id(entity_id)[0] for entity_id in entity_ids}:
                if self._reaches_all(domain, set(entity_ids), serves):
                    return "all"
        return "some" if sum(len(entity_ids) for entity_ids, _ in steps) > 1 else "one"

    def _reaches_all(
        self, domain: str, reached: set[str], serves: Callable[[State], bool]
    ) -> bool:
        """Whether a domain has several entities, and a call misses none in reach."""
        states = self._hass.states.async_all(domain)
        for state in states:
            if state.entity_id in reached or state.state == STATE_UNAVAILABLE:
                continue
            if self._counts_for_scope(state) and serves(state):
                return False
        return sum(map(self._counts_for_scope, states)) > 1

    def _counts_for_scope(self, state: State) -> bool:
        entity_id = state.entity_id
        return not (
            members(state) or self.is_hidden(entity_id) or self.is_ours(entity_id)
        )

    def find(self, pattern: str) -> list[State]:
        """Return the entities that an id or a glob names, in order."""
        if not is_glob(pattern):
            return [state] if (state := self.get(pattern)) else []
        domain = pattern.partition(".")[0]
        states = self.all(None if is_glob(domain) else domain)
        found = (state for state in states if matches(state.entity_id, [pattern]))
        return sorted(found, key=lambda state: state.entity_id)

    def require(self, patterns: Iterable[str]) -> list[State]:
        """Like `find`, but an unknown id is an error that offers the nearest."""
        found: dict[str, State] = {}
        for pattern in patterns:
            states = self.find(pattern)
            if not states and not is_glob(pattern):
                raise self.unknown(pattern)
            found |= {state.entity_id: state for state in states}
        return list(found.values())

    def of_domain(self, domain: str, patterns: Iterable[str] | None) -> list[State]:
        """Return the named entities of one domain, or with no names all of them."""
        states = self.require(patterns or [f"{domain}.*"])
        if found := [state for state in states if state.domain == domain]:
            return found
        known = ", ".join(state.entity_id for state in self.find(f"{domain}.*")[:10])
        raise ToolError(f"That is no {domain} entity. Use one of: {known}")

    def unknown(self, entity_id: str) -> ToolError:
        """Return the error for an entity that the brain cannot see."""
        states = self.all(entity_id.partition(".")[0]) or self.all()
        hint = did_you_mean(entity_id, (state.entity_id for state in states), 3)
        return ToolError(f"There is no entity {quote(entity_id)}.{hint}")

    def area(self, entity_id: str) -> ar.AreaEntry | None:
        """Return an entity's own area, or else its device's."""
        entry = self._entry(entity_id)
        area_id = entry and er.async_get_effective_area_id(self._hass, entry)
        return ar.async_get(self._hass).async_get_area(area_id) if area_id else None

    def device_name(self, entity_id: str) -> str | None:
        """Return the name of an entity's device."""
        entry = self._entry(entity_id)
        if not entry or not entry.device_id:
            return None
        device = dr.async_get(self._hass).async_get(entry.device_id)
        return (device.name_by_user or device.name) if device else None

    def areas_called(self, name: str) -> set[str]:
        """Return the ids of the areas with this id, name or alias."""
        areas = ar.async_get(self._hass).async_list_areas()
        found = {
            area.id
            for area in areas
            if _folded(name) in map(_folded, (area.id, area.name, *area.aliases))
        }
        if found:
            return found
        hint = did_you_mean(name, (area.id for area in areas), 3)
        raise ToolError(f"There is no area {quote(name)}.{hint}")


def _folded(name: str) -> str:
    return "".join(name.casefold().replace("_", " ").split())
