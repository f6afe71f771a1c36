"""A trigger as loaded, and one occurrence of it."""

from dataclasses import dataclass, field, fields
from datetime import datetime
from typing import Any, ClassVar
from zoneinfo import ZoneInfo

from homeassistant.const import EVENT_STATE_CHANGED
from homeassistant.core import Context

from ..clock import Cron, Window
from ..expressions.facts import UNREAL

UTC = ZoneInfo("UTC")


@dataclass(frozen=True, slots=True)
class Schedule:
    """Fires at the times of a cron expression."""

    kind: ClassVar = "schedule"
    cron: Cron
    timezone: ZoneInfo = UTC


@dataclass(frozen=True, slots=True)
class HaEvent:
    """Fires on a bus event, or on a change of state."""

    kind: ClassVar = "ha_event"
    event_type: str = str(EVENT_STATE_CHANGED)
    entity_id: tuple[str, ...] = ()
    to: tuple[str, ...] = ()
    time_window: Window | None = None
    timezone: ZoneInfo = UTC

    def in_window(self, moment: datetime) -> bool:
        """Whether the trigger may fire at this moment."""
        window = self.time_window
        return not window or window.holds(moment.astimezone(self.timezone))

    def is_over(self, state: str) -> bool:
        """Whether an entity that fired has gone back to a value that does not match."""
        return bool(self.to) and state not in UNREAL and state.casefold() not in self.to

    def summary(self) -> dict[str, Any]:
        """Return the match fields that are set, under their names in the file."""
        return {
            item.name.rstrip("_"): value
            for item in fields(self)
            if (value := getattr(self, item.name)) != item.default
        } | {"event_type": self.event_type}


@dataclass(frozen=True, slots=True)
class Webhook:
    """Fires on an authenticated POST."""

    kind: ClassVar = "webhook"
    bearer_token: str | None = field(default=None, repr=False)


type Source = Schedule | HaEvent | Webhook


@dataclass(frozen=True, slots=True)
class Trigger:
    """One entry of triggers.yaml."""

    id: str
    prompt: str
    source: Source
    name: str
    enabled: bool = True
    model: str | None = None
    max_runtime_seconds: int = 300
    cooldown_seconds: int = 0
    allowed_services: tuple[str, ...] = ()
    instructions: str | None = field(default=None, compare=False)
    line: int = field(default=0, compare=False)


@dataclass(frozen=True, slots=True)
class Occurrence:
    """Something that a source saw."""

    at: datetime
    cause: dict[str, Any]
    """A few facts for the audit: `source_kind`, and the entity, event type or size."""
    data: Any = None
    """The event's data or the webhook's body, as JSON. Untrusted."""
    context: Context | None = None
