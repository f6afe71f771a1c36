"""Check the names in the user's files against a home. Pure, and slow in a large one."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
import fnmatch
from functools import cached_property
import re
from typing import Literal, NamedTuple

from homeassistant.components.binary_sensor.const import BinarySensorDeviceClass
from homeassistant.components.sensor.const import SensorDeviceClass
from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN

from ..util.actions import RUNNABLE
from ..util.text import did_you_mean, is_glob, matches, truncate
from ..util.words import say

type Kind = Literal[
    "entity", "exact_entity", "mention", "service", "exact_service", "state",
    "exact_state", "number", "device_class", "selection", "label", "trigger",
    "area_id", "device_id", "floor_id", "label_id", "recipient", "doubt",
]  # fmt: skip

_REAL_CLASSES = frozenset({*BinarySensorDeviceClass, *SensorDeviceClass})
_PHONE = "notify.mobile_app_"
_CLASS_WORDS = {"leak": "moisture", "water": "moisture", "co": "carbon_monoxide"}
_ON_WORDS = "true 1 yes detected open wet unlocked low problem connected home running"
_OFF_WORDS = "false 0 no clear closed dry locked normal ok disconnected away"
_STATE_WORDS = {
    **dict.fromkeys(_OFF_WORDS.split(), "off"),
    **dict.fromkeys(_ON_WORDS.split(), "on"),
}


class Name(NamedTuple):
    """Something that a file names. An `exact` one is compared letter by letter."""

    kind: Kind
    value: str
    """For a `doubt`, which needs no home, the whole message."""
    among: tuple[str, ...] = ()
    """For a state or a selection, the ids and globs of its entities."""
    classes: tuple[str, ...] = ()
    """Device classes that narrow `among` down."""


class Entity(NamedTuple):
    """What matters of an entity here."""

    device_class: str | None
    states: tuple[str, ...] | None
    """The states that it can have, where that is known."""
    is_number: bool


@dataclass(frozen=True)
class Known:
    """The names that a home has."""

    entities: Mapping[str, Entity]
    services: frozenset[str]
    others: Mapping[str, Collection[str]]
    """By kind: labels, triggers, and the ids of areas and the like."""
    renamed: Mapping[str, str] = field(default_factory=dict)

    def fault(self, name: Name) -> str | None:
        """Return what is wrong with a name, and its nearest fix."""
        match name.kind:
            case "doubt":
                return name.value
            case "entity" | "exact_entity" | "mention":
                return self._entity(name)
            case "service" | "exact_service":
                return self._service(name)
            case "state" | "exact_state" | "number":
                return self._state(name)
            case "device_class" | "selection":
                return self._device_class(name)
        known = self.others[name.kind]
        if name.kind == "recipient":
            return _recipient(name.value, known)
        fold = _folded if name.kind == "label" else str
        if fold(name.value) in map(fold, known):
            return None
        kind = say(f"kind_{name.kind}")
        hint = did_you_mean(name.value, known)
        return say("no_such", kind=kind, value=_shown(name.value), hint=hint)

    @cached_property
    def _domains(self) -> Mapping[str, list[str]]:
        domains = defaultdict(list)
        for entity_id in self.entities:
            domains[entity_id.partition(".")[0]].append(entity_id)
        return dict(domains)

    def _find(self, pattern: str) -> list[str]:
        if not is_glob(pattern):
            return [pattern] if pattern in self.entities else []
        return fnmatch.filter(self._in_domain_of(pattern), pattern)

    def _in_domain_of(self, name: str) -> Collection[str]:
        return self._domains.get(name.partition(".")[0], self.entities)

    def _entity(self, name: Name) -> str | None:
        value = name.value
        if name.kind == "exact_entity" and is_glob(value):
            return say("wildcard_in_literal", value=value)
        for old, new in self.renamed.items():
            if name.kind != "mention" and matches(old, [value]):
                return say("renamed", old=old, new=new)
        if self._find(value):
            return None
        hint = _nearest(value, self._in_domain_of(value))
        # In a prompt, a word with a dot may be a service, a file or an abbreviation.
        looks_like_entity = hint and value.partition(".")[0] in self._domains
        if name.kind == "mention" and (value in self.services or not looks_like_entity):
            return None
        return _not_found(value) + hint

    def _service(self, name: Name) -> str | None:
        value = name.value
        runnable = (one for key in RUNNABLE for one in self._domains.get(key, ()))
        known = [*self.services, *runnable]
        if name.kind == "service":
            exists = bool(fnmatch.filter(known, value))
        else:
            exists = value in known
        if exists:
            return None
        if value in self.entities:
            return say("entity_for_action", value=value, domain=value.partition(".")[0])
        return _not_found(value) + _nearest(value, known)

    def _selected(self, name: Name) -> Iterator[Entity]:
        for pattern in name.among or ("*",):
            for entity in map(self.entities.__getitem__, self._find(pattern)):
                if not name.classes or entity.device_class in name.classes:
                    yield entity

    def _device_class(self, name: Name) -> str | None:
        entities = self.entities.values()
        known = sorted({one.device_class for one in entities if one.device_class})
        if name.kind == "selection":
            # An unknown class or entity is reported by itself.
            if set(name.classes) - set(known) or not any(map(self._find, name.among)):
                return None
            if not any(self._selected(name)):
                return say("no_such_selection")
        elif name.value not in known:
            # A list may provide for a real class that this home does not have yet.
            if name.value in _REAL_CLASSES and set(name.classes) & set(known):
                return None
            hint = did_you_mean(_CLASS_WORDS.get(name.value, name.value), known)
            return say("no_such_class", value=_shown(name.value), hint=hint)
        return None

    def _state(self, name: Name) -> str | None:
        value = name.value
        possible: set[str] = set()
        takes_numbers = False
        for entity in self._selected(name):
            if entity.states is None and not entity.is_number:
                return None
            possible.update(entity.states or ())
            takes_numbers |= entity.is_number
        fold = str if name.kind == "exact_state" else str.casefold
        is_number = name.kind == "number" or re.fullmatch(r"-?[\d.]+", value)
        if not possible and not takes_numbers:
            return None
        if takes_numbers and is_number:
            return None
        if fold(value) in map(fold, (*possible, STATE_UNAVAILABLE, STATE_UNKNOWN)):
            return None
        as_on_or_off = _STATE_WORDS.get(value.lower(), "")
        as_presence = "not_home" if value == "away" else ""
        meant = {as_on_or_off, as_presence}
        hint = did_you_mean(min(meant & possible, default=value), possible)
        can = ", ".join(sorted(possible)[:12]) or say("a_number")
        return say("no_such_state", value=_shown(value), can=can, hint=hint)


def _recipient(value: str, known: Collection[str]) -> str | None:
    name = value.partition("/")[0]
    if name in known:
        return None
    kind = name.partition(".")[0]
    # By their common start alone, anybody's phone would be near.
    start = _PHONE if name.startswith(_PHONE) else f"{kind}."
    namesake = re.compile(rf"{re.escape(name)}_\d+|{_PHONE}\w{{26}}")
    alike = (k for k in known if k.startswith(start) and not namesake.fullmatch(k))
    hint = did_you_mean(name, alike, after=start)
    return say(f"no_recipient_{kind}", name=name) + hint


def _shown(value: str) -> str:
    """Return too little of a value to give away a secret on the wrong line."""
    return truncate(value, 24)


def _folded(label: str) -> str:
    return label.casefold().replace(" ", "")


def _not_found(value: str) -> str:
    return say(
        "nothing_matches" if is_glob(value) else "nothing_is_called", value=value
    )


def _nearest(value: str, known: Iterable[str]) -> str:
    domain, _, rest = value.partition(".")
    if is_glob(value):
        domains = {name.partition(".")[0] for name in known}
        if domain not in domains:
            return did_you_mean(value, (f"{one}.{rest}" for one in domains))
    return did_you_mean(value, known)
