"""Fire a trigger on the changes of the entities that it selects, and time its waits."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from datetime import datetime, timedelta
from functools import partial
import logging
import math
from typing import Any, Self

from homeassistant.const import ATTR_DEVICE_CLASS
from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    EventStateChangedData,
    HomeAssistant,
    State,
    callback,
)
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    label_registry as lr,
)
from homeassistant.helpers.start import async_at_started
from homeassistant.util import dt as dt_util

from ..config.fields import Mistake
from ..config.names import Kind, Name
from ..config.naming import Naming
from ..const import AI_TASK, DOMAIN
from ..errors import invalid
from ..policy.expressions import Expression
from ..util.loop import Timer
from ..util.text import did_you_mean, is_glob, matches
from ..util.words import either, every, say, span
from .base import Inlet, Occurrence, Past
from .matching import Match, Matcher, Replay, Watch
from .router import async_get_router

_LOGGER = logging.getLogger(__name__)

_MAX_REMOVED = 1000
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
    can_replay = watches_entities = True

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

    def has_recovered(self, hass: HomeAssistant, state: State) -> bool:
        """Whether it has a real value that does not match, or is watched no longer."""
        return self.is_real(state.state) and not (
            self.holds(state.state) and self.selects(hass, state)
        )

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
        entity_id, value, now = now_is.entity_id, str(value), dt_util.utcnow()
        before = next(iter(self.from_), _OTHER.get(value) or self.value(now_is))
        watch = Watch(value, before if before != value else None)
        is_event = {"event_type": value} if now_is.domain == "event" else {}
        state = State(entity_id, value, {**now_is.attributes, **is_event})
        held = {"held_seconds": self.for_seconds} if self.for_seconds else {}
        seen = Matcher(self, {entity_id: watch}).occurrence(state, now, **held)
        if not (self.is_real(value) and self.holds(value)):
            raise invalid("no_match", state=value)
        return replace(seen, since=now - timedelta(seconds=self.for_seconds))

    def _listen(self, inlet: Inlet) -> CALLBACK_TYPE:
        return StateWatcher(inlet, self).start()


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


class StateWatcher:
    """One trigger's view of the state machine."""

    def __init__(self, inlet: Inlet, spec: StateChange) -> None:
        self._hass = inlet.hass
        self._inlet = inlet
        self._spec = spec
        self._watches = inlet.watches
        self._matcher = Matcher(spec, self._watches)
        self._timers: dict[str, Timer] = {}
        self._started = False
        self._removed = 0

    def start(self) -> CALLBACK_TYPE:
        """Catch up with the present; watch until the returned function is called."""
        for state in self._spec.watched(self._hass):
            self._observe(state, None)
        stops = [
            async_get_router(self._hass).add(self, self._spec.named_ids),
            # Until then, an entity that has recovered may not have said so yet.
            async_at_started(self._hass, self._start_timers),
        ]

        def stop() -> None:
            for cancel in (*stops, *(timer.set for timer in self._timers.values())):
                cancel()

        return stop

    def selects(self, state: State) -> bool:
        """Whether the trigger watches this entity."""
        return self._spec.selects(self._hass, state)

    def changed(self, event: Event[EventStateChangedData]) -> None:
        """Take a change of state, an entity's arrival or its removal."""
        old, new = event.data["old_state"], event.data["new_state"]
        if not new:
            self._forget_removed()
            return
        watch = self._watches.get(new.entity_id)
        # A label or class can bring an entity in, or back, without a change of state.
        if old and (
            not watch
            or (
                old.state not in (watch.value, watch.stamp)
                and self._spec.is_real(old.state)
            )
        ):
            self._matcher.meet(old)
        if not self._observe(new, event) and _LOGGER.isEnabledFor(logging.DEBUG):
            _LOGGER.debug(
                "%s does not run: %s is now %s, which %s",
                *(self._inlet.id, new.entity_id, new.state, self._why_not(new)),
            )

    def _observe(self, state: State, event: Event[Any] | None) -> bool:
        inlet, entity_id = self._inlet, state.entity_id
        now, gist = dt_util.utcnow(), self._gist(entity_id)
        own = bool(event and inlet.own.asked_for(inlet.id, event))
        if fires := self._matcher.observe(state, now, wait=not own):
            seen = self._matcher.occurrence(state, now)
            inlet.submit(replace(seen, context=event and event.context, is_own=own))
        watch = self._watches[entity_id]
        if self._spec.is_real(state.state) and (watch.fired_at or not watch.since):
            watch.restored = False
        if gist != self._gist(entity_id):
            self._watches.save(entity_id)
        self._plan(entity_id, now)
        return fires

    def _why_not(self, state: State) -> str:
        spec, now = self._spec, dt_util.utcnow()
        reasons = {
            "is no real value": not spec.is_real(state.state),
            "does not match": spec.wants_value and not spec.holds(spec.value(state)),
            "must last for a while": self._matcher.due(state.entity_id, now),
        }
        return next((why for why in reasons if reasons[why]), "begins no new match")

    def _gist(self, entity_id: str) -> object:
        """Return what a restart must know; not each reading on one side of a line."""
        if not (watch := self._watches.get(entity_id)):
            return None
        if watch.value is None or self._spec.from_ or not self._spec.wants_value:
            return watch.value, watch.stamp, watch.restored
        times = (watch.since, watch.stamp, watch.apart_since)
        return self._spec.holds(watch.value), times, watch.restored

    @callback
    def _start_timers(self, _hass: HomeAssistant) -> None:
        self._started = True
        for entity_id in self._watches:
            self._plan(entity_id, dt_util.utcnow())

    def _plan(self, entity_id: str, now: datetime) -> None:
        if due := self._matcher.due(entity_id, now) if self._started else None:
            timer = Timer(self._hass, partial(self._ring, entity_id))
            self._timers.setdefault(entity_id, timer).set(due)
        elif entity_id in self._timers:
            self._timers.pop(entity_id).set()

    def _ring(self, entity_id: str, due: datetime) -> None:
        state, now = self._hass.states.get(entity_id), max(due, dt_util.utcnow())
        # A wait ends only on a real state; its next one plans it anew.
        if not (state and self.selects(state) and self._spec.is_real(state.state)):
            return
        if occurrence := self._matcher.ripen(state, now):
            self._inlet.submit(occurrence)
            self._watches[entity_id].restored = False
        self._watches.save(entity_id)
        self._plan(entity_id, now)

    def _forget_removed(self) -> None:
        """Drop removed entities, though only in heaps: a reload brings them back."""
        self._removed = (self._removed + 1) % _MAX_REMOVED
        if not self._removed:
            for gone in self._watches.keys() - self._hass.states.async_entity_ids():
                del self._watches[gone]
