"""What a sentence can be about, and the tests that code can make of each."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import islice
import json
from typing import Any, override

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, STATE_HOME, STATE_UNAVAILABLE
from homeassistant.core import State

from ...config.naming import Naming
from ...engine.home_check import entity_of
from ...tools.inputs import number
from ...util.journal import Json

OFFLINE = "offline"
CHANGED = "changed"

_MAX_NAME = 60
_MAX_STATES = 10
_MAX_FIELDS = 30
_MAX_IN_EXPRESSION = 40
_PASSING = ("opening", "closing", "locking", "unlocking", "arming", "disarming")
_PEOPLE = ("person", "device_tracker")
_DOMAINS_WITH_KIND = ("light", "lock", "person")
_KIND_NAMES = {"moisture": "leak sensor", "motion": "motion sensor", "smoke": "smoke"}

_literal = partial(json.dumps, ensure_ascii=False)


@dataclass(frozen=True, kw_only=True)
class Test:
    """Something that code can test."""

    expression: str
    """Empty if there is none, or it would be too long."""
    entity_ids: Sequence[str] = ()
    selection: Json = field(default_factory=dict)
    """The keys that watch it. A key of a body has none."""
    match: Json = field(default_factory=dict)
    """The keys that match when it comes true."""
    opposite: Json = field(default_factory=dict)
    """Those that match when it stops being true."""
    match_is_enough: bool = True
    is_exact: bool = True
    """If not, it also holds where the sentence does not."""


@dataclass(frozen=True, kw_only=True)
class Device:
    """An entity, or all of one kind."""

    name: str
    entity_ids: Sequence[str] = ()
    selection: Json = field(default_factory=dict)
    states: Mapping[str, Sequence[str]] = field(default_factory=dict)
    """The values that each word stands for. A word "not x" stands for all others."""
    unit: str | None = None
    """Of a number; empty if it has none."""
    keywords: str = ""
    is_entity: bool = False

    @property
    def line(self) -> str:
        """It, as the model is shown it."""
        if self.unit is not None:
            return f"{self.name}: {self.unit or 'a number'}"
        return f"{self.name}: {', '.join(self.states) or CHANGED}"

    @property
    def words(self) -> list[str] | None:
        """What the model may say that it is; None for anything."""
        return [*self.states, OFFLINE, CHANGED]

    def is_in(self, word: str) -> Test | None:
        """Return the test that it is in a state, if it has that state."""
        if word == CHANGED:
            return Test(
                expression="", entity_ids=self.entity_ids, selection=self.selection
            )
        if word == OFFLINE:
            # An expression cannot read an entity that is unavailable.
            return self._test("", "to", "from", [STATE_UNAVAILABLE])
        if word == "away" and "home" in self.states:
            expression = f"not is_state(ID, {_literal(STATE_HOME)})"
            return self._test(expression, "from", "to", [STATE_HOME])
        if not (values := self.states.get(word)):
            return None
        wanted = _literal(values[0] if len(values) == 1 else values)
        return self._test(f"is_state(ID, {wanted})", "to", "from", values)

    def is_past(self, limit: float, *, is_above: bool) -> Test:
        """Return the test that it is above or below a number."""
        if is_above:
            return self._test(f"states(ID) | float > {limit}", "above", "below", limit)
        return self._test(f"states(ID) | float < {limit}", "below", "above", limit)

    def _test(self, expression: str, key: str, opposite: str, value: Any) -> Test:
        each = [expression.replace("ID", _literal(one), 1) for one in self.entity_ids]
        is_usable = expression and len(each) <= _MAX_IN_EXPRESSION
        return Test(
            expression=" or ".join(each) if is_usable else "",
            entity_ids=self.entity_ids,
            selection=self.selection,
            match={key: value},
            opposite={opposite: value},
        )


@dataclass(frozen=True, kw_only=True)
class Household(Device):
    """Who is at home, of all the people together."""

    @property
    @override
    def words(self) -> list[str]:
        return list(self.states)

    @override
    def is_in(self, word: str) -> Test | None:
        arrives = {"to": [STATE_HOME]}
        leaves = {"from": [STATE_HOME]}
        each = (f'is_state({_literal(one)}, "home")' for one in self.entity_ids)
        tests = {
            "nobody home": ("presence.away", leaves, arrives),
            "somebody home": ("presence.home", arrives, leaves),
            "everybody home": (" and ".join(each), arrives, leaves),
        }
        if word not in tests:
            return None
        expression, match, opposite = tests[word]
        return Test(
            expression=expression,
            entity_ids=self.entity_ids,
            selection=self.selection,
            match=match,
            opposite=opposite,
            match_is_enough=False,
        )


@dataclass(frozen=True, kw_only=True)
class Field(Device):
    """A key of a webhook's body, of which one sample is known."""

    key: str
    sample: Any

    @property
    @override
    def line(self) -> str:
        if self.unit is not None:
            return super().line
        return f"{self.name}: {self._shown}, or another value"

    @property
    @override
    def words(self) -> None:
        return None

    @override
    def is_in(self, word: str) -> Test | None:
        sample = _literal(self.sample)
        if word.casefold() == self._shown.casefold():
            return Test(expression=f"{self.key} == {sample}")
        if word in (CHANGED, OFFLINE) and self.unit is not None:
            return None
        # How the sender spells any other value is not known, so all others pass.
        is_exact = isinstance(self.sample, bool)
        return Test(expression=f"{self.key} != {sample}", is_exact=is_exact)

    @override
    def is_past(self, limit: float, *, is_above: bool) -> Test:
        sign = ">" if is_above else "<"
        return Test(expression=f"{self.key} | float {sign} {limit}")

    @property
    def _shown(self) -> str:
        return self.sample if isinstance(self.sample, str) else _literal(self.sample)


def of_home(
    states: Sequence[tuple[State, str]], places: tuple[str, ...], naming: Naming
) -> list[Device]:
    """Return a device for each kind, and for each entity with its area's name."""
    entities: dict[str, Device] = {}
    kinds: defaultdict[tuple[str, str | None], list[Device]] = defaultdict(list)
    for state, area in states:
        device = _of_entity(state, area, places, naming)
        if device.name in entities:
            device = replace(device, name=f"{device.name} ({area or state.entity_id})")
        if device.name in entities:
            device = replace(device, name=state.entity_id)
        entities[device.name] = device
        kind = entity_of(state, places).device_class
        if state.domain in _DOMAINS_WITH_KIND:
            kinds[state.domain, None].append(device)
        elif kind and (state.domain == "binary_sensor" or kind == "battery"):
            kinds[state.domain, kind].append(device)
    groups = [_of_kind(*key, own) for key, own in kinds.items() if len(own) > 1]
    if people := kinds.get(("person", None)):
        household = Household(
            name="Household",
            entity_ids=[one.entity_ids[0] for one in people],
            selection={"entity_id": ["person.*"]},
            states=dict.fromkeys(
                ("nobody home", "somebody home", "everybody home"), ()
            ),
        )
        groups.append(household)
    return [*entities.values(), *(one for one in groups if one.name not in entities)]


def of_body(body: Any) -> list[Device]:
    """Return a device for each key of a sample that holds a short value."""
    return list(islice(_fields(body, ()), _MAX_FIELDS))


def _of_entity(
    state: State, area: str, places: tuple[str, ...], naming: Naming
) -> Device:
    known = entity_of(state, places)
    unit = None
    if not known.states and (known.is_number or number(state.state) is not None):
        unit = str(state.attributes.get(ATTR_UNIT_OF_MEASUREMENT) or "")
    states = _in_words(state, known.states or (), naming)
    kind = f"{state.domain.removeprefix('binary_')} {known.device_class or ''}"
    return Device(
        name=" ".join(state.name.split())[:_MAX_NAME],
        entity_ids=[state.entity_id],
        selection={"entity_id": [state.entity_id]},
        states=states,
        unit=unit,
        keywords=f"{state.object_id} {area} {kind}",
        is_entity=True,
    )


def _in_words(
    state: State, values: Sequence[str], naming: Naming
) -> dict[str, Sequence[str]]:
    values = [one for one in values if one not in _PASSING]
    words: dict[str, Sequence[str]] = {}
    if armed := [one for one in values if one.startswith("armed_")]:
        words["armed"] = armed
    if state.domain in _PEOPLE:
        words = {"home": [STATE_HOME], "away": ()}
        values = [one for one in values if one not in (STATE_HOME, "not_home")]
    for value in values[:_MAX_STATES]:
        words[naming.state(state.entity_id, value).lower()[:_MAX_NAME]] = [value]
    if state.domain == "media_player":
        words["on"] = ["on", "idle", "playing", "paused", "buffering"]
    return words


def _of_kind(domain: str, kind: str | None, members: Sequence[Device]) -> Device:
    selection = {"entity_id": [f"{domain}.*"]}
    name = domain
    if kind:
        selection["device_class"] = [kind]
        name = _KIND_NAMES.get(kind, kind.replace("_", " "))
    if (domain, kind) == ("binary_sensor", "battery"):
        name = "battery warning"
    return replace(
        members[0],
        name=f"Any {name}",
        entity_ids=[one.entity_ids[0] for one in members],
        selection=selection,
        keywords=kind or "",
        is_entity=False,
    )


def _fields(value: Any, path: tuple[str, ...]) -> Iterator[Field]:
    if isinstance(value, dict):
        for key, item in value.items():
            yield from _fields(item, (*path, key))
    elif path and not isinstance(value, list) and len(str(value)) <= _MAX_NAME:
        steps = (
            f"[{_literal(one)}]" if not one.isidentifier() else f".{one}"
            for one in path
        )
        is_number = not isinstance(value, bool) and number(value) is not None
        yield Field(
            name=" ".join(("Webhook", *path))[:_MAX_NAME],
            key="body" + "".join(steps),
            sample=value,
            unit="" if is_number else None,
        )
