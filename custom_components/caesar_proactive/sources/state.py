"""Fire a trigger on the changes of the entities that it selects."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import timedelta
from functools import partial
import math
from typing import Any, Self

from homeassistant.const import ATTR_DEVICE_CLASS, STATE_HOME, STATE_NOT_HOME
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, State
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    label_registry as lr,
)
from homeassistant.helpers.translation import async_translate_state
from homeassistant.util import dt as dt_util

from ..config.fields import Mistake
from ..config.names import Kind, Name
from ..config.naming import Naming
from ..const import AI_TASK, DOMAIN
from ..errors import invalid
from ..policy.expressions import Expression
from ..util.text import did_you_mean, is_glob, matches
from ..util.words import either, every, say, span
from .base import Inlet, Occurrence, Past
from .matching import Match, Matcher, Watch
from .replay import Replay
from .watcher import StateWatcher

_OTHER = {"on": "off", "off": "on"}
_EVENT_KEYS = {
    "event": ("entity_id", "old_state", "new_state"),
    "event.old_state": ("state",),
    "event.new_state": ("state", "attributes"),
}


@dataclass(frozen=True)
class StateChange(Match):
    """Fires when an entity that it selects takes a value that matches."""

    needs = ("event_type", "entity_id", "device_class", "label")
    can_replay = watches_entities = has_states = True

    entity_id: tuple[str, ...] = ()
    device_class: tuple[str, ...] = ()
    label: tuple[str, ...] = ()

    @classmethod
    def build(cls, values: dict[str, Any]) -> Self:
        """Refuse a range that is empty."""
        if values.get("above", -math.inf) >= values.get("below", math.inf):
            raise Mistake(
                say("empty_range"),
                ["above"],
            )
        if values.get("from_seconds") and not values.keys() & {
            "to",
            "from",
            "above",
            "below",
        }:
            raise Mistake(say("from_seconds_alone"), ["from_seconds"])
        return cls(**{"from_" if k == "from" else k: v for k, v in values.items()})

    @property
    def memory_key(self) -> str:
        """What it selects and matches. This text is stored, so it must not change."""
        match = (self.to, self.from_, self.above, self.below, bool(self.for_seconds))
        more = "from_seconds" * bool(self.from_seconds)
        return repr((self.entity_id, self.device_class, self.label, match)) + more

    @property
    def reads_attributes(self) -> bool:
        """Whether it may watch an event entity, whose type is an attribute."""
        named = (one.partition(".")[0] for one in self.entity_id or ("*",))
        return bool(self.to or self.from_) and matches("event", named)

    @property
    def named_ids(self) -> tuple[str, ...]:
        """The ids, if it watches nothing else; otherwise none."""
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
        if all(selected):
            yield ["device_class"], Name("selection", "", *selected)
        if self.has_threshold:
            key = "below" if self.above is None else "above"
            yield [key], Name("number", say("a_number"), *selected)

    def bind(self, expression: Expression) -> Iterator[Name]:
        """Check the keys of `event`, and its states against the watched entities."""
        for name in expression.names:
            is_ours = name.kind == "exact_state" and not name.among
            yield (
                Name(*name[:2], self.entity_id, self.device_class) if is_ours else name
            )
        for path in sorted(expression.paths):
            parent, _, key = path.replace("body", "event", 1).rpartition(".")
            if key not in (keys := _EVENT_KEYS.get(parent, (key,))):
                hint = did_you_mean(key, keys) or " " + say(
                    "it_has_keys", keys=", ".join(keys)
                )
                yield Name(
                    "doubt", say("no_such_key", parent=parent, key=key[:24], hint=hint)
                )

    def watched(self, hass: HomeAssistant) -> list[State]:
        """Return the entities that it selects now."""
        domains = {pattern.partition(".")[0] for pattern in self.entity_id or ("*",)}
        if ids := self.named_ids:
            states = list(filter(None, map(hass.states.get, dict.fromkeys(ids))))
        else:
            every = any(map(is_glob, domains))
            states = hass.states.async_all(None if every else domains)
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
        wanted = {label_id(hass, label) for label in self.label}
        return entry.platform != DOMAIN and not (
            wanted and wanted.isdisjoint(_labels(hass, entry))
        )

    def blind(self, watches: Mapping[str, Any]) -> dict[str, float]:
        """Return since when each entity has said nothing. Only an alarm notes that."""
        if not self.is_alarm:
            return {}
        return {key: one.blind_since for key, one in watches.items() if one.blind_since}

    def replay(self, watched: Collection[str], past: Past) -> Iterator[Occurrence]:
        """Yield each match, and each wait that ran out."""
        return Replay(self, past).occurrences(watched)

    def describe(self, naming: Naming) -> str:
        """Name what it watches, and what that must do."""
        first = next(iter(self.entity_id), "binary_sensor.*")
        state = partial(
            naming.state, first, device_class=next(iter(self.device_class), None)
        )
        what = [say("what_from", states=either(map(state, self.from_)))] * bool(
            self.from_
        )
        what += [say("what_to", states=either(map(state, self.to)))] * bool(self.to)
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
        """Have a watched entity take a state, by the matcher that real changes meet."""
        value = given.get("state", given.get("body"))
        if not isinstance(value, str | int | float):
            return None
        wanted = given.get("entity_id")
        states = (one for one in self.watched(hass) if wanted in (None, one.entity_id))
        if not (now_is := next(states, None)):
            raise invalid("not_watched")
        entity_id = now_is.entity_id
        value = self._state_meant(hass, now_is, str(value))
        now = dt_util.utcnow()
        before = next(iter(self.from_), _OTHER.get(value) or self.value(now_is))
        watch = Watch(value, before if before != value else None)
        is_event = {"event_type": value} if now_is.domain == "event" else {}
        # The zones that a person is in now say nothing of where they would be.
        kept = {k: v for k, v in now_is.attributes.items() if k != "in_zones"}
        state = State(entity_id, value, kept | is_event)
        held = {"held_seconds": self.for_seconds} if self.for_seconds else {}
        seen = Matcher(self, {entity_id: watch}).occurrence(state, now, **held)
        if not (self.is_real(value) and self.holds(value)):
            raise invalid("no_match", state=value)
        return replace(seen, since=now - timedelta(seconds=self.for_seconds))

    def _state_meant(self, hass: HomeAssistant, state: State, typed: str) -> str:
        """Return `not_home` for "Away", which is what the screens call it."""
        kind = state.attributes.get(ATTR_DEVICE_CLASS)
        for value in (*self.to, *self.from_, *_OTHER, STATE_HOME, STATE_NOT_HOME):
            shown = async_translate_state(hass, value, state.domain, None, None, kind)
            if typed.casefold() == shown.casefold():
                return value
        return typed

    def _listen(self, inlet: Inlet) -> CALLBACK_TYPE:
        return StateWatcher(inlet, self, self.named_ids).start()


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
