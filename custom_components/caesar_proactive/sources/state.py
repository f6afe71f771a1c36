"""Fire a trigger on the changes of the entities that it selects."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
import math
from typing import Any, Self

from homeassistant.const import ATTR_DEVICE_CLASS
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, State
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    label_registry as lr,
)
from homeassistant.util import dt as dt_util

from ..config.fields import Mistake
from ..config.names import Kind, Name
from ..config.naming import Naming
from ..const import AI_TASK, DOMAIN
from ..errors import invalid
from ..policy.expressions import Expression
from ..util.states import state_meant
from ..util.text import did_you_mean, is_glob, matches
from ..util.words import either, every, say, span
from .base import Inlet, Occurrence, ReplayHistory
from .matching import Match, Matcher, Watch
from .replay import Replay
from .watcher import StateWatcher

_OPPOSITE = {"on": "off", "off": "on"}
_EVENT_KEYS = {
    "event": ("entity_id", "old_state", "new_state"),
    "event.old_state": ("state",),
    "event.new_state": ("state", "attributes"),
}


@dataclass(frozen=True)
class StateChange(Match):
    """Fires when an entity that it selects takes a value that matches."""

    needs = ("event_type", "entity_id", "device_class", "label")
    can_replay = True
    watches_entities = True
    has_states = True

    entity_id: tuple[str, ...] = ()
    device_class: tuple[str, ...] = ()
    label: tuple[str, ...] = ()

    @classmethod
    def build(cls, values: dict[str, Any]) -> Self:
        """Refuse an empty range, and `from_seconds` without values to match."""
        if values.get("above", -math.inf) >= values.get("below", math.inf):
            raise Mistake(say("empty_range"), ["above"])
        has_values = values.keys() & {"to", "from", "above", "below"}
        if values.get("from_seconds") and not has_values:
            raise Mistake(say("from_seconds_alone"), ["from_seconds"])
        arguments = dict(values)
        if "from" in arguments:
            arguments["from_"] = arguments.pop("from")
        return cls(**arguments)

    @property
    def memory_key(self) -> str:
        """What it selects and matches. This text is stored, so it must not change."""
        match = (self.to, self.from_, self.above, self.below, bool(self.for_seconds))
        key = repr((self.entity_id, self.device_class, self.label, match))
        return f"{key}from_seconds" if self.from_seconds else key

    @property
    def reads_attributes(self) -> bool:
        """Whether it may watch an event entity, whose type is an attribute."""
        return bool(self.to or self.from_) and matches("event", self._domains)

    @property
    def _domains(self) -> set[str]:
        """The domains that it may watch, as names or globs."""
        return {pattern.partition(".")[0] for pattern in self.entity_id or ("*",)}

    @property
    def _named_ids(self) -> tuple[str, ...]:
        """Its entity ids, or none if any of them is a glob."""
        return () if any(map(is_glob, self.entity_id)) else self.entity_id

    def names(self) -> Iterator[tuple[list[str | int], Name]]:
        """Yield what it selects by, and the states that it waits for."""
        selected = (self.entity_id, self.device_class)
        keys: dict[str, tuple[Kind, tuple[str, ...]]] = {
            "entity_id": ("entity", self.entity_id),
            "device_class": ("device_class", self.device_class),
            "label": ("label", self.label),
            "to": ("state", self.to),
            "from": ("state", self.from_),
        }
        for key, (kind, values) in keys.items():
            for index, value in enumerate(values):
                yield [key, index], Name(kind, value, *selected)
        if self.entity_id and self.device_class:
            yield ["device_class"], Name("selection", "", *selected)
        if self.has_threshold:
            key = "below" if self.above is None else "above"
            yield [key], Name("number", say("a_number"), *selected)

    def following(self, new_ids: Mapping[str, str]) -> Self:
        """Replace each id that it spells out. A glob goes on meaning names."""
        ids = tuple(new_ids.get(one, one) for one in self.entity_id)
        return replace(self, entity_id=ids)

    def bind(self, expression: Expression) -> Iterator[Name]:
        """Check the keys of `event`, and its states against the watched entities."""
        for name in expression.names:
            if name.kind == "exact_state" and not name.among:
                yield name._replace(among=self.entity_id, classes=self.device_class)
            else:
                yield name
        for path in sorted(expression.paths):
            if warning := _unknown_key_warning(path):
                yield Name("doubt", warning)

    def watched(self, hass: HomeAssistant) -> list[State]:
        """Return the entities that it selects now."""
        domains = self._domains
        if ids := self._named_ids:
            states = list(filter(None, map(hass.states.get, dict.fromkeys(ids))))
        elif any(map(is_glob, domains)):
            states = hass.states.async_all()
        else:
            states = hass.states.async_all(domains)
        found = (state for state in states if self.selects(hass, state))
        return sorted(found, key=lambda state: not self.holds(state.state))

    def selects(self, hass: HomeAssistant, state: State) -> bool:
        """Whether it watches this entity. It never watches our own."""
        # Asking an AI Task brain changes its state, so each run would start the next.
        if state.domain == AI_TASK:
            return False
        if self.entity_id and not matches(state.entity_id, self.entity_id):
            return False
        if (
            self.device_class
            and state.attributes.get(ATTR_DEVICE_CLASS) not in self.device_class
        ):
            return False
        if not (entry := er.async_get(hass).async_get(state.entity_id)):
            return not self.label
        if entry.platform == DOMAIN:
            return False
        if not self.label:
            return True
        wanted = {_label_id(hass, label) for label in self.label}
        return not wanted.isdisjoint(_labels(hass, entry))

    def blind(self, watches: Mapping[str, Any]) -> dict[str, float]:
        """Return since when each entity has had no real value, for an alarm only."""
        if not self.is_alarm:
            return {}
        return {key: one.blind_since for key, one in watches.items() if one.blind_since}

    def replay(
        self, watched: Collection[str], past: ReplayHistory
    ) -> Iterator[Occurrence]:
        """Yield each match, and each wait that ran out."""
        return Replay(self, past).occurrences(watched)

    def describe(self, naming: Naming) -> str:
        """Name what it watches, and what that must do."""
        first = self.entity_id[0] if self.entity_id else "binary_sensor.*"
        device_class = self.device_class[0] if self.device_class else None
        state_name = partial(naming.state, first, device_class=device_class)
        what = []
        if self.from_:
            what.append(say("what_from", states=either(map(state_name, self.from_))))
        if self.to:
            what.append(say("what_to", states=either(map(state_name, self.to))))
        for key, limit in (("above", self.above), ("below", self.below)):
            if limit is not None:
                what.append(say(f"what_{key}", value=naming.number(first, limit)))
        who = naming.selection(self.entity_id, self.device_class, self.label)
        text = say("when_state", who=who, what=every(what) or say("what_changes"))
        for key in ("for", "from", "repeat"):
            if seconds := getattr(self, f"{key}_seconds"):
                text = say(f"when_{key}", text=text, span=span(seconds))
        return self._windowed(text)

    def sample(
        self, hass: HomeAssistant, given: Mapping[str, Any]
    ) -> Occurrence | None:
        """Pretend that a watched entity takes a state, and ask the real matcher."""
        typed = given.get("state", given.get("body"))
        if not isinstance(typed, str | int | float):
            return None
        wanted = given.get("entity_id")
        states = (one for one in self.watched(hass) if wanted in (None, one.entity_id))
        current = next(states, None)
        if not current:
            raise invalid("not_watched")
        value = state_meant(hass, current, str(typed), (*self.to, *self.from_))
        now = dt_util.utcnow()
        if self.from_:
            before = self.from_[0]
        else:
            before = _OPPOSITE.get(value) or self.value(current)
        watch = Watch(value, before=before if before != value else None)
        matcher = Matcher(self, {current.entity_id: watch})
        held = {"held_seconds": self.for_seconds} if self.for_seconds else {}
        seen = matcher.occurrence(_with_value(current, value), now, **held)
        if not (self.is_real(value) and self.holds(value)):
            raise invalid("no_match", state=str(given.get("state", value)))
        return replace(seen, since=now - timedelta(seconds=self.for_seconds))

    def _listen(self, inlet: Inlet) -> CALLBACK_TYPE:
        return StateWatcher(inlet, self, self._named_ids).start()


def _unknown_key_warning(path: str) -> str | None:
    """Return a warning if an expression reads a key that `event` does not have."""
    parent, _, key = path.replace("body", "event", 1).rpartition(".")
    known = _EVENT_KEYS.get(parent)
    if known is None or key in known:
        return None
    hint = did_you_mean(key, known) or " " + say("it_has_keys", keys=", ".join(known))
    return say("no_such_key", parent=parent, key=key[:24], hint=hint)


def _with_value(state: State, value: str) -> State:
    """Return the state that an entity would have with another value."""
    attributes = dict(state.attributes)
    # The zones that a person is in now say nothing of where they would be.
    attributes.pop("in_zones", None)
    if state.domain == "event":
        attributes["event_type"] = value
    return State(state.entity_id, value, attributes)


def _label_id(hass: HomeAssistant, label: str) -> str | None:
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
