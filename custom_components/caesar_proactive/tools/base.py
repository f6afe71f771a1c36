"""What a tool is, what it is given, and what becomes of a call."""

from collections.abc import Awaitable, Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

import voluptuous as vol

from homeassistant.core import HomeAssistant, State

from ..audit.bus import Trace
from ..audit.history import History
from ..audit.own_contexts import OwnContexts
from ..brains.reply import Call
from ..delivery.base import Notification
from ..delivery.sent import SentLog
from ..policy.model import Action, Decision, Kind, Policy, Verdict
from ..sources.base import Trigger
from .home import Home

type Input = dict[str, Any]


@dataclass(frozen=True, slots=True)
class ToolContext:
    """What every run's tools share."""

    hass: HomeAssistant
    config: Mapping[str, Any]
    home: Home
    history: History
    sent: SentLog
    own: OwnContexts
    is_fixed: bool = False
    """Whether it serves a call that the owner wrote, from whom nothing is hidden."""


@dataclass(frozen=True, slots=True)
class Request:
    """A call's input as it will be carried out, and the actions that it amounts to."""

    input: Input
    actions: tuple[Action, ...]

    @property
    def entities(self) -> list[str]:
        """Every entity that it reaches."""
        return sorted({one for action in self.actions for one in action.entities})


class Status(StrEnum):
    """What became of a call."""

    INVALID = "invalid"
    DENIED = "denied"
    PENDING = "pending"
    RUNNING = "running"
    FAILED = "failed"
    DONE = "done"


@dataclass(slots=True)
class Result:
    """A call on its way through the gate, and what the brain is told of it."""

    call: Call
    status: Status = Status.INVALID
    text: str = ""
    decision: Decision | None = None
    entities: list[str] = field(default_factory=list)
    is_action: bool = False
    """Whether it was judged as a service call."""
    approval_id: str | None = None

    @property
    def is_pending(self) -> bool:
        """Whether it needs the owner's approval."""
        return bool(self.decision and self.decision.verdict is Verdict.REQUIRE_CONFIRM)

    def end(self, status: Status, text: str) -> Self:
        """Note how it ended."""
        self.status = status
        self.text = text
        return self


@dataclass(frozen=True, slots=True)
class Caller:
    """The run that a call belongs to."""

    trigger: Trigger
    trace: Trace
    phones: Collection[str] | None = None
    """If a housemate asks, their phones. They may learn only what was sent there."""


@dataclass(frozen=True, slots=True)
class Tool:
    """One thing that the brain can ask for."""

    name: str
    usage: str
    """Its line in the system message. Every word is paid for on every run."""
    schema: vol.Schema
    run: Callable[[ToolContext, Caller, Input], Awaitable[str]] | None
    """Returns text for the brain, or raises `ToolError`."""
    kind: Kind = Kind.READ
    has_effect: bool = False
    """Whether a run that has used it must not run again after a restart."""
    is_harmless: bool = False
    """Whether a dry run carries it out, as it does a read."""
    describe: Callable[[ToolContext, Policy, Trigger], Awaitable[list[str]]] | None = (
        None
    )
    """Gives further lines of usage, for one trigger."""
    defaults: Callable[[ToolContext, Trigger | None], Input] = (
        lambda _context, _trigger: {}
    )
    overrides: Callable[[Trigger], Input] = lambda _trigger: {}
    """Gives what the trigger has settled, whatever the model asks for."""
    available: Callable[[ToolContext], bool] = lambda _context: True
    reads: Callable[[ToolContext, Input], Iterable[State | str]] = lambda *_: ()
    """Gives the entities that a call would read, for the rules to judge."""
    prefetch: Callable[[str, Sequence[State]], Iterable[Input]] = lambda *_: ()
    """Gives the calls to make before the model is asked, for what a prompt names."""
    plan: Callable[[ToolContext, Input], Awaitable[Request]] | None = None
    """In place of `reads`, works out the actions that a call amounts to."""
    message: Callable[[Input], Notification] | None = None
    """In place of `run`, gives the words that the call sends to the household."""

    async def request(self, context: ToolContext, given: Input) -> Request:
        """Return what a call amounts to."""
        if self.plan:
            return await self.plan(context, given)
        read = self.reads(context, given)
        entities = tuple(one if isinstance(one, str) else one.entity_id for one in read)
        scope = context.home.scope([(entities, lambda _state: True)])
        action = Action(self.name, self.kind, given, entities, scope)
        return Request(given, (action,))
