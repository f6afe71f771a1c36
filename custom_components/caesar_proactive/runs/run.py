"""One run of a trigger, from its admission to its ending. It needs no model."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import Self

from homeassistant.core import Context
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..audit.record import Step
from ..brains.base import Message
from ..brains.reply import Call
from ..delivery.outbox import Delivery
from ..sources.base import Occurrence
from ..tools.base import Result

AGAIN = "again"
"""The `refusal` of a run that repeats calls for an incident that has had its run."""

# The ways in which somebody talks to us. Each is a `source_kind`.
REPLY = "reply"
ASK = "ask"
ASSIST = "assist"


class RunStatus(Enum):
    """Where a run stands. After a restart, every stored run waits."""

    STORING = auto()
    """Its sender may still be refused."""
    WAITING = auto()
    RUNNING = auto()
    ENDING = auto()


@dataclass(slots=True, kw_only=True)
class Exchange:
    """What a run has had to do with the model. All of it is empty if it had none."""

    messages: list[Message] = field(default_factory=list)
    check: str | None = None
    output: str = ""
    calls: int = 0
    input_tokens: int = 0
    output_tokens: int = 0
    answered_by: str | None = None
    fallback_reason: str | None = None

    @property
    def tokens(self) -> int:
        """Input plus output."""
        return self.input_tokens + self.output_tokens


@dataclass(frozen=True, slots=True, kw_only=True)
class Talk:
    """What somebody has asked, in a run that is to answer them."""

    kind: str
    text: str
    by: str | None
    is_admin: bool = False
    may_act: bool = False
    phone: str | None = None
    """Where the answer goes, if it is not the response of an action."""
    phones: Sequence[str] | None = None
    """A housemate's, who may learn only of the runs that were sent to these."""


@dataclass(eq=False, slots=True, kw_only=True)
class Run:
    """Its origin, what it has caused, and its one status."""

    trace: Trace
    occurrence: Occurrence
    talk: Talk | None = None
    cooldown_key: str = ""
    gathers_until: float | None = None
    """While it has this time, further matches join it, and it does not start."""
    fired: bool = False
    """Whether its start is in the audit."""
    reported: bool = False
    """Whether its match has been given to the incidents."""
    caused: bool = False
    """Whether it has begun to notify, ask or act, so that it must not run again."""
    acts: list[str] = field(default_factory=list)
    """The service calls that the model has begun, in words."""
    owed: Sequence[Call] = ()
    """The owner's calls that it has yet to begin."""
    fixed: list[Step] = field(default_factory=list)
    """What became of those that it has."""
    acts_at: float | None = None
    """When they are due. Until it has made them all, it does not ask the model."""
    refusal: str | None = None
    """Why it does no more than that, such as a limit."""

    # What follows is not stored: a run that a restart cuts off ends, or begins anew.
    status: RunStatus = RunStatus.WAITING
    has_begun: bool = False
    dry_run: bool = False
    approval_id: str | None = None
    """The question whose approved call it carries out, long after it has ended."""
    is_fixed: bool = False
    """Whether it carries out one call that the owner wrote. No model drives it."""
    is_confirmed: bool = False
    """Whether an admin has asked for that call, so that no rule need ask again."""
    excused: tuple[str, ...] = ()
    """What kept its trigger from being armed when it was started by hand."""
    picture: str | None = None
    """The path of the picture that goes with its first message."""
    results: list[Result] = field(default_factory=list)
    notified: dict[tuple[str, str], Delivery] = field(default_factory=dict)
    exchange: Exchange = field(default_factory=Exchange)

    @classmethod
    def new(cls, trigger_id: str, seen: Occurrence, cooldown_key: str = "") -> Self:
        """Return the run of an occurrence."""
        trace = Trace.of_run(trigger_id, seen.context)
        return cls(trace=trace, occurrence=seen, cooldown_key=cooldown_key)

    @classmethod
    def of_talk(cls, trigger_id: str, talk: Talk, context: Context) -> Self:
        """Return a run that answers somebody. It starts at once."""
        cause = {"source_kind": talk.kind, "user": talk.by}
        run = cls.new(trigger_id, Occurrence(dt_util.utcnow(), cause, None, context))
        run.talk = talk
        run.status = RunStatus.RUNNING
        return run

    @property
    def phones(self) -> Sequence[str] | None:
        """Those whose news alone it may know of, unless it may know of all."""
        return self.talk.phones if self.talk else None

    @property
    def id(self) -> str:
        """Its decision id."""
        return self.trace.decision_id

    @property
    def trigger_id(self) -> str:
        """The trigger that it belongs to."""
        return self.trace.trigger_id

    @property
    def service_calls(self) -> list[Result]:
        """The service calls that were judged."""
        return [result for result in self.results if result.is_action]
