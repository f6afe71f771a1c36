"""What a clause could mean in this home, for a model to pick from."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
import json
import math
import operator
import re
from typing import Any

from rapidfuzz import fuzz

from homeassistant.const import ATTR_UNIT_OF_MEASUREMENT, STATE_HOME
from homeassistant.core import State

from ..agent.comparisons import Limit, converted
from ..config.naming import Naming
from ..engine.home_check import entity_of
from ..tools.inputs import number
from .sentence import Clause

_MAX_ENTITIES = 4
_MAX_STATES = 8
_MAX_FIELDS = 200
_MAX_IN_TEST = 40
_STEP = 0.001
"""Turns "at least" into "above"."""
_FILLER = (
    "the a an any is are has have been gets get goes go my our it its of in on at to "
    "or than there for still der die das den dem ein eine einer ist sind im als oder"
)
_ANY = r"(?i)\b(?:an?|any\w*|one of|some|eine?[rn]?|irgend\w+)\b"
# What people say of a device class or a domain. Of the first, they may mean them all.
_KINDS = {
    "battery": "battery batteries batterie akku",
    "carbon_monoxide": "co carbon monoxide kohlenmonoxid",
    "door": "door doors tür",
    "gas": "gas",
    "moisture": "leak leaks leaking water wet flood leck wasser nass",
    "motion": "motion movement moves bewegung",
    "smoke": "smoke fire rauch",
    "window": "window windows fenster",
}
_SAID = _KINDS | {
    "alarm_control_panel": "alarm armed disarmed alarmanlage scharf",
    "carbon_dioxide": "co2",
    "humidity": "humidity humid damp luftfeuchtigkeit",
    "lock": "lock locked unlocked schloss aufgeschlossen",
    "power": "power draws uses watts leistung",
    "temperature": "temperature warmer colder hotter degrees wärmer kälter grad",
}
_PASSING = ("opening", "closing", "locking", "unlocking", "arming", "disarming")
_OFFLINE = r"(?i)offline|unavailable|unreachable|drops? o|verfügbar|erreichbar"
_AWAY = "leaves home, or is away"

_literal = partial(json.dumps, ensure_ascii=False)


@dataclass(frozen=True, slots=True)
class Statement:
    """Something that code can test."""

    words: str
    test: str
    """As an expression. Empty if that would be too long."""
    selection: dict[str, list[str]] = field(default_factory=dict)
    """The keys that watch it; none for a key of a body."""
    match: dict[str, Any] = field(default_factory=dict)
    opposite: dict[str, Any] = field(default_factory=dict)
    """The keys that match when it stops being so."""


def _words(text: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", text.casefold())) - {*_FILLER.split()}


def _alike(one: str, other: str) -> bool:
    # Plurals, and German compounds.
    is_part = min(len(one), len(other)) > 3 and (one in other or other in one)
    return one == other or is_part or fuzz.ratio(one, other) > 82


class Statements:
    """Searches a home by its words. It blocks."""

    def __init__(
        self,
        states: Sequence[tuple[State, str]],
        places: tuple[str, ...],
        naming: Naming,
    ) -> None:
        """Take each entity with the name of its area."""
        self._naming = naming
        self._states = [state for state, _ in states]
        self._known = {s.entity_id: entity_of(s, places) for s in self._states}
        self._names = {
            s.entity_id: _words(f"{s.name} {s.object_id} {area}") for s, area in states
        }
        self._uses = Counter(word for own in self._names.values() for word in own)

    def about(self, clause: Clause) -> list[Statement]:
        """Return those of the kinds and the entities whose names are nearest."""
        said, limit = _words(clause.text), clause.limit
        near = {
            word: {word} & self._uses.keys()
            or {one for one in self._uses if _alike(word, one)}
            for word in said
        }
        fitting = [state for state in self._states if self._fits(state, limit)]
        scores = {state.entity_id: self._score(state, near) for state in fitting}
        least = max(scores.values(), default=0) * 0.7
        best = [state for state in fitting if scores[state.entity_id] > least]
        best.sort(key=lambda state: -scores[state.entity_id])
        found: list[Statement] = []
        for kind, words in _KINDS.items():
            own = _words(words)
            members = [
                s for s in fitting if self._known[s.entity_id].device_class == kind
            ]
            if len(members) < 2 or not said & own:
                continue
            # "A window" is any window, and "the office window" is not.
            alike = (self._names[state.entity_id] for state in (*members, *best))
            names = {word for name in alike if name & own for word in name}
            is_named = any(near[word] & names for word in said - own - {"sensor"})
            if not is_named:
                best = [state for state in best if state not in members]
            if not is_named or re.search(_ANY, clause.text):
                found += self._of(members, kind, clause)
        return found + [
            one for s in best[:_MAX_ENTITIES] for one in self._of([s], None, clause)
        ]

    def _fits(self, state: State, limit: Limit | None) -> bool:
        known = self._known[state.entity_id]
        if not limit:
            return bool(known.states)
        unit = state.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
        is_number = known.is_number or number(state.state) is not None
        return is_number and converted(limit.value, limit.unit, unit) is not None

    def _score(self, state: State, near: dict[str, set[str]]) -> float:
        known, name = self._known[state.entity_id], self._names[state.entity_id]
        kind = _words(
            f"{_SAID.get(known.device_class or state.domain, '')} {state.domain}"
        )
        states = _words(" ".join(self._values(state)))
        score = 0.0
        for word, like in near.items():
            if hits := like & name:
                uses = max(self._uses[one] for one in hits)
                rarity = math.log(1 + len(self._names) / uses)
                score += max(
                    rarity if word in hits else rarity * 0.8, 2 * (word in kind)
                )
            elif word in kind or any(_alike(word, one) for one in states):
                score += 2
        # Of two that fit as well, the one with less else in its name.
        return score and score - 0.1 * len(name)

    def _of(
        self, states: Sequence[State], kind: str | None, clause: Clause
    ) -> Iterator[Statement]:
        first, ids = states[0], [one.entity_id for one in states]
        who = f"any {_KINDS[kind].split()[0]} sensor" if kind else first.name[:80]
        selection = {"device_class": [kind]} if kind else {"entity_id": ids}

        def of(what: str, test: str, *matches: dict[str, Any]) -> Statement:
            tests = " or ".join(test.replace("ID", _literal(one), 1) for one in ids)
            tests *= len(ids) <= _MAX_IN_TEST
            return Statement(f"{who} {what}", tests, selection, *matches)

        if limit := clause.limit:
            unit = first.attributes.get(ATTR_UNIT_OF_MEASUREMENT)
            sign, value = _bound(limit, converted(limit.value, limit.unit, unit) or 0)
            above, below = {"above": value}, {"below": value}
            sides = (above, below) if sign == ">" else (below, above)
            what = f"is {limit.words} {limit.written} {limit.unit or ''}".strip()
            yield of(what, f"states(ID) | float {sign} {value}", *sides)
            return
        offline = (
            {"is offline": ["unavailable"]} if re.search(_OFFLINE, clause.text) else {}
        )
        for what, values in (self._values(first) | offline).items():
            test = f"is_state(ID, {_literal(values if values[1:] else values[0])})"
            if what == _AWAY:
                yield of(what, f"not {test}", {"from": values}, {"to": values})
            else:
                yield of(what, test, {"to": values}, {"from": values})

    def _values(self, state: State) -> dict[str, list[str]]:
        known = self._known[state.entity_id]
        values = [one for one in known.states or () if one not in _PASSING]
        armed = [one for one in values if one.startswith("armed_")]
        found = {"is armed, in any mode": armed} if armed else {}
        if state.domain in ("person", "device_tracker"):
            found = {"comes home, or is at home": [STATE_HOME], _AWAY: [STATE_HOME]}
            values = [one for one in values if one not in (STATE_HOME, "not_home")]
        for value in values[:_MAX_STATES]:
            found[f"is {self._naming.state(state.entity_id, value).lower()}"] = [value]
        return found


def _bound(limit: Limit, value: float) -> tuple[str, float]:
    is_above = limit.test in (operator.gt, operator.ge)
    if limit.test in (operator.ge, operator.le):
        value += -_STEP if is_above else _STEP
    return ">" if is_above else "<", int(value) if value.is_integer() else round(
        value, 6
    )


def about_body(clause: Clause, body: Any) -> list[Statement]:
    """Return those of a sample's keys. A text that it does not show is not guessed."""
    said, limit = _words(clause.text), clause.limit
    found: list[tuple[int, Statement]] = []

    def fit(text: str) -> int:
        return sum(_alike(one, word) for one in _words(text) for word in said)

    for path, value in islice(_leaves(body, ()), _MAX_FIELDS):
        name, tests = " ".join(path), {}
        keys = (
            f".{one}" if one.isidentifier() else f"[{_literal(one)}]" for one in path
        )
        key, score = "body" + "".join(keys), fit(name)
        if isinstance(value, bool):
            tests = {} if limit else {"true": "== true", "false": "== false"}
        elif limit and number(value) is not None:
            sign, bound = _bound(limit, limit.value)
            tests = {f"{limit.words} {limit.written}": f"| float {sign} {bound}"}
        elif not limit and isinstance(value, str) and len(value) <= 40:
            tests = {f"something other than {value}": f"!= {_literal(value)}"}
            if fit(value):
                tests, score = {value: f"== {_literal(value)}"}, score + 2
        found += [
            (score, Statement(f"{name} is {what}", f"{key} {test}"))
            for what, test in tests.items()
        ]
    best = max((score for score, _ in found), default=0)
    return [one for score, one in found if score == best][:12]


def _leaves(value: Any, path: tuple[str, ...]) -> Iterator[tuple[tuple[str, ...], Any]]:
    for key, item in value.items() if isinstance(value, dict) else ():
        own = (*path, key)
        yield from _leaves(item, own) if isinstance(item, dict) else [(own, item)]
