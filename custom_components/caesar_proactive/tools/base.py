"""What a tool is, what it is given, and what becomes of a call."""

from collections.abc import Awaitable, Callable, Mapping
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

import voluptuous as vol

from homeassistant.core import HomeAssistant

from ..audit.bus import Trace
from ..audit.footprints import Footprints
from ..audit.history import History
from ..brains.reply import Call
from ..delivery.outbox import Delivery, Outbox
from ..policy.model import Action, Decision, Kind, Verdict
from ..triggers.model import Trigger
from .home import Home

type Input = dict[str, Any]


@dataclass(frozen=True, slots=True)
class Kit:
    """What every run's tools share."""

    hass: HomeAssistant
    config: Mapping[str, Any]
    home: Home
    outbox: Outbox
    history: History
    footprints: Footprints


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

    @property
    def is_pending(self) -> bool:
        """Whether it needs the owner's approval."""
        return bool(self.decision and self.decision.verdict is Verdict.REQUIRE_CONFIRM)

    def end(self, status: Status, text: str) -> Self:
        """Note how it ended."""
        self.status, self.text = status, text
        return self


@dataclass(slots=True)
class Caller:
    """The run that a call belongs to, and what it has caused so far."""

    trigger: Trigger
    trace: Trace
    entity_id: str | None = None
    """The entity that fired the trigger."""
    first_slot: str = "0"
    """Names the first notification, so that it can replace an earlier one."""
    first_priority: int = 1
    dry_run: bool = False
    intend: Callable[[Result], Awaitable[bool]] | None = None
    """Notes that a call is about to have an effect; False if the disk refuses."""
    results: list[Result] = field(default_factory=list)
    notified: dict[tuple[str, str], Delivery] = field(default_factory=dict)

    @property
    def service_calls(self) -> list[Result]:
        """The service calls that were judged."""
        return [r for r in self.results if r.call.tool == "call_service" and r.decision]


@dataclass(frozen=True, slots=True)
class Tool:
    """One thing that the brain can ask for."""

    name: str
    usage: str
    """Its line in the system message. Every word is paid for on every run."""
    schema: vol.Schema
    run: Callable[[Kit, Caller, Input], Awaitable[str]]
    """Returns text for the brain, or raises `ToolError`."""
    kind: Kind = Kind.READ
    defaults: Callable[[Kit, Trigger | None], Input] = lambda _kit, _trigger: {}
    available: Callable[[Kit], bool] = lambda _kit: True
    reads: Callable[[Kit, Input], list[str]] = lambda _kit, _given: []
    """Gives the entities that a call would read, for the rules to judge."""
    plan: Callable[[Kit, Input], Awaitable[Request]] | None = None
    rehearse: Callable[[Kit, Caller, Input], Awaitable[str]] | None = None
    """Stands in for `run` in a dry run. Without it, only a read is carried out."""

    async def request(self, kit: Kit, given: Input) -> Request:
        """Return what a call amounts to."""
        if self.plan:
            return await self.plan(kit, given)
        entities = tuple(self.reads(kit, given))
        scope = kit.home.scope([(entities, lambda _state: True)])
        return Request(given, (Action(self.name, self.kind, given, entities, scope),))
