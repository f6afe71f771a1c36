"""Which changes of state fire a trigger, and when its waits end."""

from dataclasses import dataclass, replace
from datetime import UTC, datetime
import math
from typing import Any, Self

from homeassistant.const import STATE_UNKNOWN
from homeassistant.core import State

from ..policy.facts import NO_VALUE_STATES, same_state
from ..util.text import plain
from .base import Occurrence
from .event import BusEvent

# These have no value until they are first used, and that first use is a change.
_UNKNOWN_UNTIL_USED = ("event.", "button.", "input_button.", "scene.", "tag.")
RETEST_SECONDS = 60


@dataclass(frozen=True)
class Match(BusEvent):
    """The values that a trigger is waiting for."""

    to: tuple[str, ...] = ()
    from_: tuple[str, ...] = ()
    above: float | None = None
    below: float | None = None
    for_seconds: int = 0
    from_seconds: int = 0
    repeat_seconds: int = 0
    is_alarm: bool = False

    def value(self, state: State) -> str:
        """Return what `to` and `from` mean: of an event entity, the event's type."""
        is_event = (
            state.entity_id.startswith("event.") and state.state not in NO_VALUE_STATES
        )
        if is_event and (self.to or self.from_):
            return str(state.attributes.get("event_type") or state.state)
        return state.state

    @property
    def has_threshold(self) -> bool:
        """Whether it fires on crossing a number."""
        return self.above is not None or self.below is not None

    @property
    def wants_value(self) -> bool:
        """Whether it names the values that match, rather than taking any change."""
        return bool(self.to) or self.has_threshold

    def is_real(self, state: str) -> bool:
        """Whether a state counts as a value. If not, the last real value stands."""
        if state in NO_VALUE_STATES:
            return state in self.to or state in self.from_
        return not (self.has_threshold and math.isnan(_number(state)))

    def comes_from(self, state: str) -> bool:
        """Whether `from` names this value."""
        return any(same_state(state, one) for one in self.from_)

    def holds(self, state: str) -> bool:
        """Whether a real value matches."""
        if not self.wants_value:
            return not self.comes_from(state)
        return (
            (not self.to or any(same_state(state, one) for one in self.to))
            and (self.above is None or _number(state) > self.above)
            and (self.below is None or _number(state) < self.below)
        )

    def is_over(self, state: State) -> bool:
        """Whether an entity has a real value that does not match."""
        return self.is_real(state.state) and not self.holds(state.state)

    @property
    def match(self) -> Match | None:
        """The values alone, if a match of them has an end."""
        if not (self.wants_value or self.from_):
            return None
        return Match(to=self.to, from_=self.from_, above=self.above, below=self.below)

    def for_alarm(self) -> Self:
        """Return it as an alarm, for which a match that holds already counts."""
        return replace(self, is_alarm=True)

    def counts_existing_match(self, entity_id: str) -> bool:
        """Whether a match counts although nobody saw it begin."""
        if not self.wants_value or self.from_ or self.from_seconds:
            return False
        if self.for_seconds:
            return True
        return self.is_alarm and self.can_recover(entity_id)

    def defers(self, entity_id: str, reason: str | None) -> bool:
        """Whether a match skipped for this reason is offered again while it holds."""
        if reason == "snoozed":
            return self.is_alarm
        is_lasting = bool(self.for_seconds) or self.counts_existing_match(entity_id)
        return is_lasting and reason in ("when", "condition", "when_failing")

    @property
    def reminds(self) -> bool:
        """Whether it has `repeat_seconds`."""
        return bool(self.repeat_seconds)

    def can_recover(self, entity_id: str) -> bool:
        """Whether a match has an end. One of any change, or a button's, has none."""
        is_moment = entity_id.startswith(_UNKNOWN_UNTIL_USED)
        return bool(self.wants_value or self.from_) and not is_moment


def _number(state: str) -> float:
    try:
        return float(state)
    except ValueError:
        return math.nan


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
    restored: bool = False
    """Whether it is from a backup, so that its next fire may be a repeat."""
    stamp: str | None = None
    """An event entity's own state, which tells two events of one type apart."""
    apart: float = 0
    """For `from_seconds`, the seconds outside the match since a match last lasted."""
    apart_since: float | None = None
    """When it left the match, if it is outside it now."""
    is_deferred: bool = False
    """Whether the match was turned away, and is to be offered again while it holds."""
    blind_since: float | None = None
    """For an alarm, since when the entity has been gone or without a real value."""


class Matcher:
    """Applies one trigger's match fields to the entities that it watches."""

    def __init__(self, spec: Match, watches: dict[str, Watch]) -> None:
        self._spec = spec
        self._watches = watches

    def start_watching(self, state: State) -> None:
        """Start to watch an entity, which may match already."""
        spec = self._spec
        is_real = spec.is_real(state.state)
        value = spec.value(state)
        watch = Watch(value if is_real else None)
        watch.stamp = state.state if value != state.state else None
        self._watches[state.entity_id] = watch
        if is_real and spec.from_seconds:
            self._count_time_apart(watch, value, state.last_changed_timestamp)
        self._note_existing_match(watch, state)
        self._note_blind_since(watch, state)

    def _note_existing_match(self, watch: Watch, state: State) -> None:
        """Date a match that holds already from the entity's last change."""
        spec = self._spec
        is_match = spec.is_real(state.state) and spec.holds(spec.value(state))
        if (
            is_match
            and watch.since is None
            and spec.counts_existing_match(state.entity_id)
        ):
            watch.since = state.last_changed_timestamp

    def _note_blind_since(self, watch: Watch, state: State) -> None:
        """Note since when an alarm's entity has had no real value."""
        spec = self._spec
        is_unused = state.state == STATE_UNKNOWN and state.entity_id.startswith(
            _UNKNOWN_UNTIL_USED
        )
        if spec.is_alarm and not (spec.is_real(state.state) or is_unused):
            watch.blind_since = watch.blind_since or state.last_changed_timestamp
        else:
            watch.blind_since = None

    def observe(self, state: State, now: datetime, *, wait: bool = True) -> bool:
        """Take an entity's state, and return whether it is an occurrence now.

        Without `wait`, a match is reported at once, and starts no timer.
        """
        if not (watch := self._watches.get(state.entity_id)):
            self.start_watching(state)
            return False
        fires = self._apply_change(watch, state, now, wait=wait)
        self._note_blind_since(watch, state)
        if self._spec.is_alarm:
            # It may match outside the window, or from before the trigger was critical.
            self._note_existing_match(watch, state)
            if fires and not wait:
                watch.fired_at = now.timestamp()
        return fires

    def _apply_change(
        self, watch: Watch, state: State, now: datetime, *, wait: bool
    ) -> bool:
        spec = self._spec
        new = spec.value(state)
        if state.state in (watch.value, watch.stamp) or not spec.is_real(new):
            return False
        old = watch.value
        watch.value = new
        watch.stamp = state.state if new != state.state else None
        if spec.from_seconds:
            self._count_time_apart(watch, new, now.timestamp())
        # With no values named, each change ends the last match and begins another.
        takes_any_change = not (spec.wants_value or spec.from_)
        if takes_any_change or not spec.holds(new):
            watch.since = None
            watch.fired_at = None
            watch.is_deferred = False
        if not self._begins_match(state.entity_id, old, new):
            return False
        if spec.for_seconds and wait:
            if watch.since is None:
                watch.before = old
                watch.since = now.timestamp()
            return False
        watch.before = old
        if not self._spend_time_apart(watch):
            return False
        if spec.in_window(now) and wait:
            watch.since = now.timestamp()
            watch.fired_at = watch.since
        return True

    def _count_time_apart(self, watch: Watch, value: str, now: float) -> None:
        """Add up the time outside the match: a washer pauses in its programme."""
        if not self._spec.holds(value):
            watch.apart_since = watch.apart_since or now
        elif watch.apart_since:
            watch.apart = watch.apart + now - watch.apart_since
            watch.apart_since = None

    def _spend_time_apart(self, watch: Watch) -> bool:
        """Return whether `from_seconds` is met, and start the count anew."""
        is_met = watch.apart >= self._spec.from_seconds
        watch.apart = 0
        return is_met

    def _begins_match(self, entity_id: str, old: str | None, new: str) -> bool:
        spec = self._spec
        if old is None:
            first_counts = spec.wants_value or entity_id.startswith(_UNKNOWN_UNTIL_USED)
            return first_counts and not spec.from_ and spec.holds(new)
        if spec.from_ and not spec.comes_from(old):
            return False
        if spec.has_threshold and spec.holds(old):
            return False
        return not spec.wants_value or spec.holds(new)

    def due(self, entity_id: str, now: datetime) -> datetime | None:
        """Return when an entity fires if nothing changes: `now` at the earliest."""
        spec = self._spec
        watch = self._watches[entity_id]
        window = spec.time_window
        if watch.since is None:
            return None
        if watch.fired_at is None:
            due = _from_epoch(watch.since + spec.for_seconds)
        elif spec.repeat_seconds:
            due = _from_epoch(watch.fired_at + spec.repeat_seconds)
        elif spec.for_seconds and window:
            due = window.next_start(_from_epoch(watch.fired_at), spec.timezone)
        else:
            return None
        due = max(due, now)
        while window and not spec.in_window(due):
            due = window.next_start(due, spec.timezone)
        return due

    def end_wait(self, state: State, now: datetime) -> Occurrence | None:
        """Return the occurrence of a wait that is over, if it is."""
        if self.due(state.entity_id, now) != now:
            return None
        watch = self._watches[state.entity_id]
        if watch.fired_at is None and not self._spend_time_apart(watch):
            watch.since = None
            return None
        is_reminder = watch.fired_at is not None and not watch.is_deferred
        watch.fired_at = now.timestamp()
        return replace(self.held_occurrence(state, now), is_reminder=is_reminder)

    def held_occurrence(self, state: State, now: datetime) -> Occurrence:
        """Describe a match that has lasted until now."""
        since = self._watches[state.entity_id].since or 0
        seen = self.occurrence(state, now, held_seconds=round(now.timestamp() - since))
        return replace(seen, since=_from_epoch(since))

    def occurrence(self, state: State, now: datetime, **more: Any) -> Occurrence:
        """Describe the match that an entity is in, by its real values."""
        entity_id = state.entity_id
        watch = self._watches[entity_id]
        cause = {
            "source_kind": self._spec.kind,
            "entity_id": entity_id,
            "from": watch.before,
            "to": watch.value,
            **more,
        }
        if watch.restored:
            cause["restored"] = True
        data = {
            "entity_id": entity_id,
            "old_state": {"state": watch.before},
            "new_state": {
                "state": watch.value,
                "attributes": plain(state.attributes, limit=1024),
            },
        }
        return Occurrence(
            now, cause, data, is_outside_window=not self._spec.in_window(now)
        )


def _from_epoch(epoch: float) -> datetime:
    return datetime.fromtimestamp(epoch, UTC)
