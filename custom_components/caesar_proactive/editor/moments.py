"""A few moments at which a trigger fires or stays quiet, found by trying them on it."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from datetime import datetime, time, timedelta
from itertools import filterfalse, islice, product

from jinja2 import nodes

from homeassistant.const import STATE_HOME, STATE_NOT_HOME
from homeassistant.core import HomeAssistant, State
from homeassistant.util import dt as dt_util

from ..config.naming import Naming
from ..engine.admission import passes_cleanly
from ..engine.home_check import entity_of
from ..policy.facts import Facts
from ..sources.base import Occurrence, Trigger
from ..sources.matching import Match
from ..sources.schedule import Schedule
from ..tools.inputs import number
from ..util.words import every, say, span

_MAX_WORLDS = 32
_MAX_NAMED = 3
_MAX_QUIET = 2
_FIRES_TRIED = 14
_HOURS_TRIED = (12, 2, 19, 8, 23, 5, 10, 15, 17, 21)
_PEOPLE = "person.*"
_UNTRIED = ("event", "body", "state_attr")

type World = Mapping[str, str]
"""The state of each entity that `when` reads."""


@dataclass(frozen=True, kw_only=True)
class _Moment:
    at: datetime
    world: World
    value: str | None = None
    """What the watched entity becomes."""
    seconds: int = 0
    """How long it stays so."""


class Moments:
    """Makes up moments, and asks the trigger's own tests about each."""

    def __init__(self, hass: HomeAssistant, trigger: Trigger, naming: Naming) -> None:
        self._hass = hass
        self._trigger = trigger
        self._naming = naming
        self._source = source = trigger.source
        self._match = source if isinstance(source, Match) else None
        self._watched = next(iter(trigger.source.watched(hass)), None)
        self._people = hass.states.async_entity_ids("person")
        self._options = self._world_options()

    def lines(self) -> dict[str, str]:
        """Return a moment that fires and up to two that do not. It blocks."""
        when = self._trigger.when
        if self._trigger.conditions or (when and not when.paths.isdisjoint(_UNTRIED)):
            return {}
        if not (fires := next(filter(self._fires, self._candidates()), None)):
            return {}
        quiet: list[_Moment] = []
        for near in self._neighbours(fires):
            quiet += islice(filterfalse(self._fires, near), 1)
        lines = {
            "fires": self._words(fires),
            "stays_quiet": "\n".join(map(self._words, quiet[:_MAX_QUIET])),
        }
        return {key: line for key, line in lines.items() if line}

    def _candidates(self) -> Iterator[_Moment]:
        """Yield the moments that may fire, the plainest first."""
        combinations = islice(product(*self._options.values()), _MAX_WORLDS)
        worlds = [dict(zip(self._options, one, strict=True)) for one in combinations]
        value = None
        seconds = 0
        if match := self._match:
            value = next(filter(match.holds, self._values(match)), None)
            seconds = match.for_seconds
            if value is None or match.from_seconds:
                return
        for at, world in product(self._times(), worlds):
            yield _Moment(at=at, world=world, value=value, seconds=seconds)

    def _neighbours(self, moment: _Moment) -> list[list[_Moment]]:
        """Return, for each thing that may matter, the moments that differ in it."""
        days = [moment.at + timedelta(days=n) for n in range(1, 7)]
        hours = [moment.at.replace(hour=hour, minute=0) for hour in _HOURS_TRIED]
        found = [[replace(moment, at=at) for at in times] for times in (days, hours)]
        found += [
            [replace(moment, world={**moment.world, key: one}) for one in options]
            for key, options in self._options.items()
        ]
        if isinstance(self._source, Schedule):
            # That it is quiet at another hour says the least.
            found.append(found.pop(1))
        if match := self._match:
            found.append([replace(moment, seconds=moment.seconds // 2)])
            found.append([replace(moment, value=one) for one in self._values(match)])
        return found

    def _fires(self, moment: _Moment) -> bool:
        """Whether a run would start."""
        source = self._source
        if isinstance(source, Schedule):
            just_before = moment.at - timedelta(seconds=1)
            if source.cron.next_after(just_before, source.timezone) != moment.at:
                return False
        elif match := self._match:
            lasts = match.for_seconds <= max(moment.seconds, 1)
            holds = moment.value is not None and match.holds(moment.value)
            if not (holds and lasts and match.in_window(moment.at)):
                return False
        states = self._states(moment)
        people = [state for state in states.values() if state.domain == "person"]
        facts = Facts(moment.at, self._trigger.id, states.get, lambda: people)
        return passes_cleanly(self._trigger, Occurrence(moment.at, {}), facts)

    def _words(self, moment: _Moment) -> str:
        """Return a moment as a sentence."""
        day = say(f"day_{moment.at.weekday()}")
        if isinstance(self._source, Schedule):
            day = say("moment_date", day=day, date=moment.at.date().isoformat())
        text = say("moment_at", day=day, time=f"{moment.at:%H:%M}")
        if self._watched and moment.value is not None:
            entity_id = self._watched.entity_id
            who = self._naming.name(entity_id)
            value = self._value(entity_id, moment.value)
            text = say("moment_change", text=text, who=who, value=value)
        if moment.seconds > 1:
            text = say("moment_for", text=text, span=span(moment.seconds))
        if moment.world:
            text = say("moment_while", text=text, tests=every(self._facts(moment)))
        return text

    def _facts(self, moment: _Moment) -> Iterator[str]:
        for key, value in moment.world.items():
            if key == _PEOPLE:
                yield say("test_home" if value == STATE_HOME else "test_away")
            else:
                who = self._naming.name(key)
                yield say("test_is", who=who, value=self._value(key, value))

    def _value(self, entity_id: str, value: str) -> str:
        if (amount := number(value)) is not None:
            return self._naming.number(entity_id, amount)
        return self._naming.state(entity_id, value)

    def _states(self, moment: _Moment) -> dict[str, State]:
        values = dict(moment.world)
        if place := values.pop(_PEOPLE, None):
            values = dict.fromkeys(self._people, place) | values
        if self._watched and moment.value is not None:
            values[self._watched.entity_id] = moment.value
        when = self._trigger.when
        present = filter(
            None, map(self._hass.states.get, when.entity_ids if when else ())
        )
        states = {state.entity_id: state for state in present}
        return states | {key: State(key, value) for key, value in values.items()}

    def _times(self) -> list[datetime]:
        source = self._source
        now = dt_util.utcnow()
        if isinstance(source, Schedule):
            times = [source.cron.next_after(now, source.timezone)]
            while len(times) < _FIRES_TRIED:
                times.append(source.cron.next_after(times[-1], source.timezone))
            return [one.astimezone(source.timezone) for one in times]
        if not self._match:
            return []
        today = dt_util.as_local(now)
        if self._match.time_window:
            today = now.astimezone(self._match.timezone)
        monday = today.date() - timedelta(days=today.weekday())
        return [
            datetime.combine(monday + timedelta(days=n), time(hour), today.tzinfo)
            for n, hour in product(range(7), _HOURS_TRIED)
        ]

    def _values(self, match: Match) -> Sequence[str]:
        if not self._watched:
            return ()
        if match.has_threshold:
            return _around(
                [one for one in (match.above, match.below) if one is not None]
            )
        return [*match.to, *_possible(self._watched)]

    def _world_options(self) -> dict[str, Sequence[str]]:
        if not (when := self._trigger.when):
            return {}
        options: dict[str, Sequence[str]] = {}
        if "presence" in when.paths:
            options[_PEOPLE] = (STATE_HOME, STATE_NOT_HOME)
        named = when.entity_ids - {self._watched.entity_id if self._watched else None}
        for state in filter(None, map(self._hass.states.get, sorted(named))):
            options[state.entity_id] = _possible(state) or _around(_limits(when.tree))
        return dict(islice(options.items(), _MAX_NAMED))


def _possible(state: State) -> Sequence[str]:
    return entity_of(state, (STATE_HOME, STATE_NOT_HOME)).states or ()


def _limits(tree: nodes.Node) -> list[float]:
    sides = (one.expr for one in tree.find_all(nodes.Operand))
    constants = (one for one in sides if isinstance(one, nodes.Const | nodes.Neg))
    found = (number(one.as_const()) for one in constants if _is_literal(one))
    return [one for one in found if one is not None]


def _is_literal(node: nodes.Const | nodes.Neg) -> bool:
    inner = node.node if isinstance(node, nodes.Neg) else node
    return isinstance(inner, nodes.Const) and isinstance(inner.value, int | float)


def _around(limits: Sequence[float]) -> list[str]:
    """Return a plain number a little above and below each limit."""
    found = []
    for limit in limits:
        size = abs(limit)
        step = 0.01 if 0 < size < 1 else 0.1 if 0 < size < 3 else 1
        found += [f"{round(limit + sign * step, 2):g}" for sign in (1, -1)]
    return found
