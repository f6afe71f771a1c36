"""A trigger, the contract of its source, and what the source hands over."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from copy import deepcopy
from dataclasses import dataclass, field
from datetime import datetime
import hashlib
from typing import TYPE_CHECKING, Any, ClassVar, Protocol, Self

from homeassistant.core import CALLBACK_TYPE, Context, HomeAssistant, State

from ..audit.bus import Audit
from ..audit.own_contexts import OwnContexts
from ..brains.reply import ACT, Call
from ..config.fields import Validator
from ..config.names import Name
from ..config.naming import Naming
from ..policy.expressions import Expression
from ..util.clock import Daily, QuietHours
from ..util.store import Table

if TYPE_CHECKING:
    from .matching import Match

ALARM_PRIORITY = 5
MAX_ONE_OFFS = 50
MAX_WAIT_DAYS = 90
"""For how long a one-off trigger waits."""
MANUAL = "manual"
"""The `source_kind` of a run that `fire` starts."""
BUTTON = "button"
"""The `source_kind` of a run that an alert's own button starts."""


@dataclass(frozen=True, slots=True)
class Occurrence:
    """Something that a source saw."""

    at: datetime
    cause: dict[str, Any]
    """A few facts for the audit: `source_kind`, and the entity, event type or size."""
    data: Any = None
    """The event's data or the webhook's body, as JSON. Untrusted."""
    context: Context | None = None
    delivery_id: str | None = None
    is_own: bool = False
    """Whether one of the trigger's own runs caused it."""
    is_outside_window: bool = False
    """Whether it falls outside the trigger's `time_window`."""
    is_uncertain: bool = False
    """In a replay, whether what came before it is no longer known."""
    since: datetime | None = None
    """When the match began, if that was earlier."""
    is_retest: bool = False
    """In a replay, whether the trigger's tests have turned this match away before."""
    is_reminder: bool = False
    """Whether this match has fired before."""
    others: tuple[Occurrence, ...] = ()
    """The later matches of its group."""
    picture: str | None = None
    """The path of the first picture that was taken for it."""
    variables: Mapping[str, Any] | None = None
    """What an automation's conditions would be given. It is not stored."""

    @property
    def entity_id(self) -> str | None:
        """The entity whose change this is."""
        return self.cause.get("entity_id")

    @property
    def entity_ids(self) -> list[str]:
        """The entities of its whole group, each once."""
        group = (self, *self.others)
        return list(dict.fromkeys(one.entity_id for one in group if one.entity_id))

    def state(self, key: str) -> State | None:
        """Return its entity's `old_state` or `new_state`, if it has one."""
        if not (self.entity_id and self.data):
            return None
        recorded = self.data.get(key)
        if not recorded or recorded["state"] is None:
            return None
        attributes = self.data["new_state"]["attributes"]
        return State(self.entity_id, recorded["state"], attributes)

    @property
    def by_hand(self) -> bool:
        """Whether somebody asked for the run, in place of the trigger's own event."""
        return self.cause["source_kind"] == MANUAL and "is_event" not in self.cause

    @property
    def is_test(self) -> bool:
        """Whether the run is only a test, to see what the trigger sends."""
        return "test" in self.cause


@dataclass(frozen=True, slots=True)
class Skipped:
    """No run follows. With `retry_after`, the sender should try again."""

    reason: str
    retry_after: float | None = None
    detail: str | None = None
    cooldown_key: str | None = None


class Inlet(Protocol):
    """One trigger, as its source sees it."""

    hass: HomeAssistant
    audit: Audit
    own: OwnContexts
    id: str
    watches: Table[Any]
    """What the source knows of each entity. It is kept while `memory_key` is."""

    @property
    def armed(self) -> bool:
        """Whether it may fire now."""

    @property
    def next_run(self) -> datetime | None:
        """When it meant to fire next, also before a restart."""

    def plan(self, next_run: datetime) -> None:
        """Note when it fires next."""

    def report(self, fault: str | None) -> None:
        """Report why the source cannot listen; None clears the fault."""

    def skip(self, reason: str, *, kind: str = ...) -> Skipped:
        """Record that something was skipped, and why."""

    def reported(self) -> Collection[str]:
        """Return the entities that have an open incident."""

    def reported_at(self, entity_id: str) -> float | None:
        """Return when an entity's open incident was last reported, if it has one."""

    def tested_entities(self) -> Collection[str]:
        """Return the entities that its `when` and conditions are known to read."""

    def would_pass(self, occurrence: Occurrence) -> bool:
        """Whether its tests hold now, and its entity is not snoozed."""

    def submit(self, occurrence: Occurrence) -> object:
        """Offer an occurrence. `Skipped` comes back if no run follows."""

    async def submit_stored(self, occurrence: Occurrence) -> str | Skipped:
        """Offer an occurrence; return its decision id once it is on disk."""


class ReplayHistory(dict[str, State]):
    """A stretch of history, and the states at the moment that a replay has reached."""

    def __init__(
        self, start: datetime, end: datetime, changes: Iterable[State]
    ) -> None:
        """Take changes, oldest first. An empty state is the entity's removal."""
        super().__init__()
        self.start = start
        self.end = end
        self.changes = changes
        self.skipped: str | None = None
        """Why the last occurrence got no run, for the source to go by."""

    def apply(self, state: State) -> None:
        """Move on by one change."""
        if state.state:
            self[state.entity_id] = state
        else:
            self.pop(state.entity_id, None)


class Source(ABC):
    """One trigger's settings for a kind of source, and all that the kind means."""

    kind: ClassVar[str]
    keys: ClassVar[Mapping[str, Validator]]
    needs: ClassVar[tuple[str, ...]]
    """The keys of which a trigger must have one."""
    can_replay: ClassVar = False
    watches_entities: ClassVar = False
    has_states: ClassVar = False
    """Whether its conditions can be given `trigger.from_state` and `to_state`."""
    has_trigger_ids: ClassVar = False
    """Whether a condition can ask which of several triggers has fired."""
    fire_is_event: ClassVar = False
    """Whether `fire` is its own event."""
    is_one_moment: ClassVar = False
    """Whether it has one event, at a time that somebody chose."""
    is_periodic: ClassVar = False
    """Whether it has a next run, and so skips one while the last is not over."""

    @classmethod
    def build(cls, values: dict[str, Any]) -> Self | None:
        """Return a source for these validated keys; None if they mean another kind."""
        return cls(**values)

    async def check(self, hass: HomeAssistant) -> object:
        """Raise `Mistake` for what only Home Assistant can tell is wrong."""
        return None

    @abstractmethod
    async def attach(self, inlet: Inlet) -> CALLBACK_TYPE | None:
        """Feed a trigger until the returned function is called.

        It is called anew whenever the settings or `inlet.armed` change.
        """

    @abstractmethod
    def summary(self) -> dict[str, Any]:
        """Return the settings that may be shown, under their names in the file."""

    def path(self, trigger_id: str) -> str | None:
        """Return where senders reach it, if they do."""
        return None

    @property
    def memory_key(self) -> str:
        """Its settings as text. What it remembers is dropped when this changes."""
        return ""

    def in_window(self, moment: datetime) -> bool:
        """Whether the trigger may fire at this moment."""
        return True

    @property
    def lacks_zone(self) -> bool:
        """Whether it has times of day, which mean UTC for want of a zone."""
        return False

    def names(self) -> Iterator[tuple[list[str | int], Name]]:
        """Yield the names to check against the home, each with its key path."""
        return iter(())

    def following(self, new_ids: Mapping[str, str]) -> Self:
        """Return it with the ids that its renamed entities have now."""
        return self

    def bind(self, expression: Expression) -> Iterator[Name]:
        """Yield an expression's names; the source knows what `event` holds."""
        for name in expression.names:
            is_state_of_event = "state" in name.kind and not name.among
            if not is_state_of_event:
                yield name

    @abstractmethod
    def describe(self, naming: Naming) -> str:
        """Say in a sentence when it fires."""

    def sample(
        self, hass: HomeAssistant, given: Mapping[str, Any]
    ) -> Occurrence | None:
        """Return what it would hand over for a dry run's `body` or `state`."""
        return None

    def watched(self, hass: HomeAssistant) -> list[State]:
        """Return the entities that it watches, those that match first."""
        return []

    @property
    def reads_attributes(self) -> bool:
        """Whether a replay needs more of a state than its value."""
        return False

    @property
    def reminds(self) -> bool:
        """Whether a match that lasts fires again."""
        return False

    def can_recover(self, entity_id: str) -> bool:
        """Whether this entity's match has an end that can be seen."""
        return False

    @property
    def match(self) -> Match | None:
        """The values that keep an entity's incident open."""
        return None

    def selects(self, hass: HomeAssistant, state: State) -> bool:
        """Whether it watches this entity."""
        return False

    def for_alarm(self) -> Self:
        """Return the source as a critical trigger has it."""
        return self

    def blind(self, watches: Mapping[str, Any]) -> dict[str, float]:
        """Return since when each of an alarm's entities has had no real value."""
        return {}

    def replay(
        self, watched: Collection[str], past: ReplayHistory
    ) -> Iterator[Occurrence]:
        """Yield what it would have seen, moving `past` along."""
        return iter(())


@dataclass(frozen=True, slots=True, kw_only=True)
class FixedCall:
    """A call that the owner wrote: one of a trigger's actions, or a button."""

    action: str
    target: Mapping[str, list[str]]
    data: Mapping[str, Any]
    title: str = ""

    @property
    def call(self) -> Call:
        """The `Call` that the gate judges."""
        given = {"service": self.action, "target": self.target, "data": self.data}
        return Call(ACT, deepcopy(given))

    @property
    def key(self) -> str:
        """A name that changes with the call, so that no old button does a new thing."""
        return hashlib.sha256(repr(self.call).encode()).hexdigest()[:8]


@dataclass(frozen=True, slots=True)
class Alert:
    """Fixed text that needs no model."""

    message: str
    title: str | None = None
    priority: int | None = None
    send: str = "first"
    clear: bool | None = None
    """Unless it is set, only what waits for a digest is cleared."""
    recovered: str | None = None
    buttons: tuple[FixedCall, ...] = ()


@dataclass(frozen=True, slots=True)
class Escalation:
    """One step, for news that nobody has answered."""

    after_seconds: int
    recipients: Sequence[str] = ()


@dataclass(frozen=True, slots=True)
class Trigger:
    """One entry of triggers.yaml."""

    id: str
    source: Source
    name: str
    max_runs_per_day: int
    prompt: str = ""
    """Without one, it asks no model."""
    remember: bool = True
    """Whether the model is shown its last messages."""
    priority: int | None = None
    """The priority of its messages, whatever the model chooses."""
    actions: tuple[FixedCall, ...] = ()
    enabled: bool = True
    once: bool = False
    """Whether its first fire ends it."""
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
    has_default_alert: bool = True
    """Whether code writes an alert for it, if it has none."""
    ring_seconds: int = 0
    recipients: tuple[str, ...] = ()
    escalate: tuple[Escalation, ...] = ()
    group_seconds: int = 0
    conditions: tuple[Any, ...] = ()
    cameras: tuple[str, ...] = ()
    digest: Daily | None = None
    instructions: str | None = field(default=None, compare=False)
    quiet_hours: QuietHours | None = field(default=None, compare=False)

    @property
    def fixed_calls(self) -> tuple[FixedCall, ...]:
        """Its actions, and then its buttons."""
        return self.actions + (self.alert.buttons if self.alert else ())

    @property
    def expressions(self) -> list[Expression]:
        """Its `when` and its `cooldown_key`, where they are set."""
        return [one for one in (self.when, self.cooldown_key) if one]
