"""A trigger as loaded, and one occurrence of it."""

from dataclasses import dataclass, field, fields
from datetime import UTC, datetime, tzinfo
import math
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import Context

from ..clock import Cron, Window
from ..expressions.facts import UNREAL, same_state
from ..expressions.sandbox import Expression
from ..text import plain

MANUAL = "manual"
"""The `source_kind` of a run by hand."""


@dataclass(frozen=True, slots=True)
class Schedule:
    """Fires at the times of a cron expression."""

    kind: ClassVar = "schedule"
    cron: Cron
    timezone: ZoneInfo | None = None
    catch_up_seconds: int = 900

    @property
    def zone(self) -> tzinfo:
        """The zone of the cron expression."""
        return self.timezone or UTC

    def summary(self) -> dict[str, Any]:
        """Return when it fires."""
        return {"cron": self.cron.text, "timezone": str(self.zone)}


@dataclass(frozen=True, slots=True)
class HaEvent:
    """Fires on a bus event, or on a change of state."""

    kind: ClassVar = "ha_event"
    event_type: str = str(EVENT_STATE_CHANGED)
    entity_id: tuple[str, ...] = ()
    device_class: tuple[str, ...] = ()
    label: tuple[str, ...] = ()
    to: tuple[str, ...] = ()
    from_: tuple[str, ...] = ()
    above: float | None = None
    below: float | None = None
    for_seconds: int = 0
    repeat_seconds: int = 0
    time_window: Window | None = None
    timezone: ZoneInfo | None = None

    @property
    def zone(self) -> tzinfo:
        """The zone of the window."""
        return self.timezone or UTC

    @property
    def watches_states(self) -> bool:
        """Whether the state fields apply."""
        return self.event_type == EVENT_STATE_CHANGED

    @property
    def has_threshold(self) -> bool:
        """Whether it fires on crossing a number."""
        return self.above is not None or self.below is not None

    @property
    def wants_value(self) -> bool:
        """Whether it names the values that match, rather than taking any change."""
        return bool(self.to) or self.has_threshold

    def in_window(self, moment: datetime) -> bool:
        """Whether the trigger may fire at this moment."""
        window = self.time_window
        return not window or window.holds(moment.astimezone(self.zone))

    def is_real(self, state: str) -> bool:
        """Whether a state says anything. Others leave the last real value standing."""
        if state in UNREAL:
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

    def is_over(self, state: str) -> bool:
        """Whether an entity that fired has gone back to a value that does not match."""
        return self.is_real(state) and not self.holds(state)

    def summary(self) -> dict[str, Any]:
        """Return the match fields that are set, under their names in the file."""
        return {
            item.name.rstrip("_"): plain(value)
            for item in fields(self)
            if (value := getattr(self, item.name)) != item.default
        } | {"event_type": self.event_type}


def _number(state: str) -> float:
    try:
        return float(state)
    except ValueError:
        return math.nan


@dataclass(frozen=True, slots=True)
class Webhook:
    """Fires on an authenticated POST."""

    kind: ClassVar = "webhook"
    bearer_token: str | None = field(default=None, repr=False)
    hmac_secret: str | None = field(default=None, repr=False)

    def summary(self) -> dict[str, Any]:
        """Return which kinds of credential admit a sender."""
        secrets = {"bearer": self.bearer_token, "hmac": self.hmac_secret}
        return {"auth": [kind for kind, secret in secrets.items() if secret]}


type Source = Schedule | HaEvent | Webhook


@dataclass(frozen=True, slots=True)
class Alert:
    """Fixed text that needs no brain."""

    message: str
    title: str | None = None
    priority: int | None = None
    send: str = "first"
    clear: bool = False


@dataclass(frozen=True, slots=True)
class Trigger:
    """One entry of triggers.yaml."""

    id: str
    prompt: str
    source: Source
    name: str
    max_runs_per_day: int
    enabled: bool = True
    model: str | None = None
    click: str | None = None
    max_runtime_seconds: int = 300
    cooldown_seconds: int = 0
    cooldown_after: str = "fire"
    cooldown_key: Expression | None = None
    when: Expression | None = None
    allowed_services: tuple[str, ...] = ()
    critical: bool = False
    alert: Alert | None = None
    instructions: str | None = field(default=None, compare=False)
    line: int = field(default=0, compare=False)


@dataclass(frozen=True)
class Occurrence:
    """Something that a source saw."""

    at: datetime
    cause: dict[str, Any]
    """A few facts for the audit: `source_kind`, and the entity, event type or size."""
    data: Any = None
    """The event's data or the webhook's body, as JSON. Untrusted."""
    context: Context | None = None
    delivery_id: str | None = None

    @property
    def entity_id(self) -> str | None:
        """The entity whose change this is."""
        return self.cause.get("entity_id")
