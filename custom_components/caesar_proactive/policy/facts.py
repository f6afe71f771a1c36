"""What an expression can see of the home. Anything unknown is an error, never False."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from datetime import datetime
from functools import lru_cache
from typing import Any, Self

from homeassistant.const import STATE_UNAVAILABLE, STATE_UNKNOWN
from homeassistant.core import HomeAssistant, State
from homeassistant.util import dt as dt_util

from ..util.clock import Window
from ..util.people import is_home, is_location_unknown, is_tracked
from ..util.words import say

WEEKDAYS = ("mon", "tue", "wed", "thu", "fri", "sat", "sun")
NO_VALUE_STATES = (STATE_UNAVAILABLE, STATE_UNKNOWN)


class ExpressionError(Exception):
    """An expression has no value now.

    Our own messages quote no state and no body. The message of a Home Assistant
    condition may, so it is never shown to the model.
    """


@lru_cache(maxsize=256)
def window(start: str, end: str) -> Window:
    """Return the span of `time.between`, or raise `ValueError`."""
    return Window.parse(f"{start}-{end}")


@dataclass(frozen=True, slots=True)
class Facts:
    """A moment in the home, live or replayed."""

    now: datetime
    trigger_id: str | None
    get: Callable[[str], State | None]
    people: Callable[[], Iterable[State]]

    @classmethod
    def live(cls, hass: HomeAssistant, trigger_id: str | None) -> Self:
        """Return the home as it is."""
        return cls(
            now=dt_util.utcnow(),
            trigger_id=trigger_id,
            get=hass.states.get,
            people=lambda: hass.states.async_all("person"),
        )

    def supposing(self, changed: Mapping[str, State]) -> Self:
        """Return the home as it would be with some entities in other states."""

        def get(entity_id: str) -> State | None:
            return changed.get(entity_id) or self.get(entity_id)

        def people() -> Iterable[State]:
            return (get(one.entity_id) or one for one in self.people())

        return replace(self, get=get, people=people)

    def names(self) -> dict[str, Any]:
        """Return the names that every expression may use."""
        local = dt_util.as_local(self.now)
        return {
            "time": {
                "between": lambda start, end: window(start, end).holds(local),
                "hour": local.hour,
                "weekday": WEEKDAYS[local.weekday()],
            },
            "presence": _Presence(self.people),
            "trigger": {"id": self.trigger_id},
            "states": lambda entity_id: self._known_state(entity_id).state,
            "is_state": self._is_state,
            "state_attr": self._state_attr,
        }

    def _known_state(self, entity_id: str) -> State:
        state = self.get(entity_id.lower())
        if state is None or state.state in NO_VALUE_STATES:
            raise ExpressionError(say("value_unavailable"))
        return state

    def _is_state(self, entity_id: str, wanted: Any) -> bool:
        values = wanted if isinstance(wanted, list | tuple) else [wanted]
        state = self._known_state(entity_id).state
        return any(same_state(state, str(value)) for value in values)

    def _state_attr(self, entity_id: str, name: str) -> Any:
        attributes = self._known_state(entity_id).attributes
        if name not in attributes:
            raise ExpressionError(say("value_attribute_missing"))
        return attributes[name]


def same_state(one: str, other: str) -> bool:
    """Whether two states mean the same: `On` is `on`, and `22` is `22.0`."""
    if one.casefold() == other.casefold():
        return True
    try:
        return float(one) == float(other)
    except ValueError:
        return False


class _Presence:
    def __init__(self, people: Callable[[], Iterable[State]]) -> None:
        self._people = people

    def __getitem__(self, key: str) -> bool:
        people = list(filter(is_tracked, self._people()))
        is_somebody_home = any(map(is_home, people))
        if not is_somebody_home and (
            not people or any(map(is_location_unknown, people))
        ):
            raise ExpressionError(say("presence_unknown"))
        return {"home": is_somebody_home, "away": not is_somebody_home}[key]
