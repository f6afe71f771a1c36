"""Which changes of state fire a trigger, and when its waits end."""

from dataclasses import dataclass
from datetime import UTC, datetime
from typing import Any

from homeassistant.core import Context, State

from ..text import plain
from .model import HaEvent, Occurrence

# These have no value until they are first used, and that first use is a change.
_UNKNOWN_UNTIL_USED = ("event.", "button.", "input_button.", "scene.", "tag.")


@dataclass(slots=True)
class Watch:
    """What a trigger remembers of one entity. Times are epochs."""

    value: str | None = None
    """The last real value."""
    before: str | None = None
    """The real value before the match began."""
    since: float | None = None
    """When the match began, if it still holds."""
    fired_at: float | None = None


class Matcher:
    """Applies one trigger's match fields to the entities that it watches."""

    def __init__(self, spec: HaEvent, watches: dict[str, Watch]) -> None:
        self._spec = spec
        self._watches = watches

    def meet(self, state: State) -> None:
        """Start to watch an entity. Only with `for_seconds` can it match already."""
        spec, real = self._spec, self._spec.is_real(state.state)
        watch = self._watches[state.entity_id] = Watch(state.state if real else None)
        waits = spec.for_seconds and spec.wants_value and not spec.from_
        if waits and real and spec.holds(state.state):
            watch.since = state.last_changed_timestamp

    def observe(self, state: State, now: datetime, *, wait: bool = True) -> bool:
        """Take an entity's state, and return whether it fires now."""
        spec, new = self._spec, state.state
        if not (watch := self._watches.get(state.entity_id)):
            self.meet(state)
            return False
        if new == watch.value or not spec.is_real(new):
            return False
        old, watch.value = watch.value, new
        # With no values named, each change ends the last match and begins another.
        if not (spec.wants_value or spec.from_) or not spec.holds(new):
            watch.since = watch.fired_at = None
        if not self._begins(state.entity_id, old, new):
            return False
        if spec.for_seconds and wait:
            if watch.since is None:
                watch.before, watch.since = old, now.timestamp()
            return False
        watch.before = old
        if (fires := spec.in_window(now)) and wait:
            watch.since = watch.fired_at = now.timestamp()
        return fires

    def _begins(self, entity_id: str, old: str | None, new: str) -> bool:
        spec = self._spec
        if old is None:
            first = spec.wants_value or entity_id.startswith(_UNKNOWN_UNTIL_USED)
            return first and not spec.from_ and spec.holds(new)
        if spec.from_ and not spec.comes_from(old):
            return False
        if spec.has_threshold and spec.holds(old):
            return False
        return not spec.wants_value or spec.holds(new)

    def due(self, entity_id: str, now: datetime) -> datetime | None:
        """Return when an entity fires if nothing changes: `now` at the earliest."""
        spec, watch = self._spec, self._watches[entity_id]
        window = spec.time_window
        if watch.since is None:
            return None
        if watch.fired_at is None:
            due = _moment(watch.since + spec.for_seconds)
        elif spec.repeat_seconds:
            due = _moment(watch.fired_at + spec.repeat_seconds)
        elif spec.for_seconds and window:
            due = window.next_start(_moment(watch.fired_at), spec.zone)
        else:
            return None
        due = max(due, now)
        while window and not spec.in_window(due):
            due = window.next_start(due, spec.zone)
        return due

    def ripen(self, state: State, now: datetime) -> Occurrence | None:
        """Return the occurrence of a wait that is over, if it is."""
        if self.due(state.entity_id, now) != now:
            return None
        watch = self._watches[state.entity_id]
        held = round(now.timestamp() - (watch.since or 0))
        watch.fired_at = now.timestamp()
        return self.occurrence(state, now, held_seconds=held)

    def occurrence(
        self, state: State, now: datetime, context: Context | None = None, **more: Any
    ) -> Occurrence:
        """Describe the match that an entity is in, by its real values."""
        entity_id, watch = state.entity_id, self._watches[state.entity_id]
        cause = {
            "source_kind": self._spec.kind,
            "entity_id": entity_id,
            "from": watch.before,
            "to": watch.value,
            **more,
        }
        data = {
            "entity_id": entity_id,
            "old_state": {"state": watch.before},
            "new_state": {
                "state": watch.value,
                "attributes": plain(state.attributes, 1024),
            },
        }
        return Occurrence(now, cause, data, context)


def _moment(epoch: float) -> datetime:
    return datetime.fromtimestamp(epoch, UTC)
