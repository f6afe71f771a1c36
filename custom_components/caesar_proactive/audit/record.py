"""What is kept in memory of a run, and what that comes to at present."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from typing import NotRequired, Self, TypedDict

from ..util.store import Format

RUNNING = "running"
COMPLETED = ("notified", "acted", "quiet", "undelivered")
OUTCOMES = (*COMPLETED, "error", "timeout", "skipped")
STATUSES = (
    *("queued", RUNNING, "notified", "handed_over", "alerted", "held", "undelivered"),
    *("counted", "withdrawn", "answered"),
    *("acted", "pending", "rejected", "expired", "blocked", "failed", "quiet"),
    *("error", "timeout", "skipped"),
)
"""What the screens show. They tell more apart than the outcomes do."""
REACHES = (
    *("delivered", "handed_over", "retrying", "held", "sending", "waiting"),
    *("counted", "replaced", "withdrawn", "failed"),
)
"""How far a notification has come. The first that holds for a recipient sums it up."""
TAKEN = ("delivered", "handed_over")
UNDELIVERED = ("retrying", "held", "sending", "waiting", "failed")
ALERT = "alert"
WORDS = "words"


class Denial(TypedDict):
    """What a denial's words are made of, so that each reader gets their own."""

    rule: str
    tool: str
    service: str | None
    entities: list[str]


class Step(TypedDict):
    """What became of one call."""

    status: str
    kind: str
    """`action`, `message` or `read`."""
    words: str
    approval_id: NotRequired[str]
    by: NotRequired[str | None]
    at: NotRequired[float]
    cause: NotRequired[str]
    """Why it failed, in the words of whatever it called."""
    denial: NotRequired[Denial]
    key: NotRequired[str]
    """Only a call that the owner wrote has this, and what follows."""
    call: NotRequired[str]
    service: NotRequired[str]
    entities: NotRequired[list[str]]
    is_open: NotRequired[bool]
    """Whether it has begun, and not returned."""


class Request(TypedDict):
    """What somebody has asked: in a reply, with `ask`, or through Assist."""

    kind: str
    text: str
    by: str | None


class Closure(TypedDict, total=False):
    """What has become of the incident that a run opened, or spoke of last."""

    answered_by: str | None
    answered_at: float
    ended_at: float
    reason: str


def reach(states: Collection[str]) -> str:
    """Sum up how far a notification has come."""
    return next((one for one in REACHES if one in states), "failed")


@dataclass(slots=True)
class Record:
    """It begins with the run, and is kept true after its end."""

    decision_id: str
    trigger_id: str
    ended_at: float
    """Its start, until it has ended."""
    outcome: str
    reason: str | None = None
    entity_id: str | None = None
    check: str | None = None
    notifications: list[str] = field(default_factory=list)
    tokens: int = 0
    duration_seconds: float = 0
    dry_run: bool = False
    steps: list[Step] = field(default_factory=list)
    """One for each call, as the run left it."""
    answers: dict[str, Step] = field(default_factory=dict)
    """By its approval id or key, what has taken the place of a step."""
    deliveries: dict[str, dict[str, str]] = field(default_factory=dict)
    """For each notification, its reach at each address."""
    request: Request | None = None
    incident: Closure = field(default_factory=Closure)

    def without_words(self) -> Self:
        """Return it without what the model thought and said."""
        return replace(self, check=None, notifications=[])

    @property
    def present(self) -> list[Step]:
        """Each call as it stands now."""
        present = []
        for step in self.steps:
            answer = self.answers.get(step.get("approval_id") or step.get("key", ""))
            # One of the owner's calls stays known as that.
            present.append(
                step | answer if answer and "key" in step else answer or step
            )
        return present

    @property
    def completion(self) -> str:
        """The outcome of a run that came to its own end."""
        is_fixed = any("key" in step for step in self.steps) and not self.reaches(WORDS)
        return self.completion_by(ALERT if is_fixed else WORDS)

    def update_outcome(self) -> None:
        """Follow what has become of its calls and messages since it ended."""
        if self.outcome in COMPLETED and self.steps:
            self.outcome = self.completion
        elif self.outcome == "undelivered":
            # It asked no model, and its alert may have arrived since.
            self.outcome = self.completion_by(ALERT)

    def completion_by(self, news: str) -> str:
        """Return that outcome, going by the alert or by the model's words."""
        said = self.reaches(news)
        if any(one not in TAKEN for one in said):
            return "undelivered"
        if "done" in self._statuses("action"):
            return "acted"
        return "notified" if said or self.notifications else "quiet"

    @property
    def status(self) -> str:
        """The one word for it on screen."""
        status = self._status()
        is_plain = status in ("notified", "handed_over", "quiet")
        return "answered" if self.request and is_plain else status

    @property
    def statuses(self) -> list[str]:
        """Every word that is true of it, for the timeline's filter."""
        said = (*self.reaches(WORDS), *self.reaches(ALERT))
        found = [self.status, *(one for one, holds in self._holds().items() if holds)]
        if any(one in TAKEN for one in said):
            found.append("notified")
        return list(dict.fromkeys(found))

    def _status(self) -> str:
        if self.outcome not in COMPLETED or not (self.steps or self.deliveries):
            return self.outcome
        holds = self._holds()
        is_withdrawn = self.reaches(WORDS) or self.reaches(ALERT)
        otherwise = "withdrawn" if is_withdrawn else "quiet"
        return next((status for status in holds if holds[status]), otherwise)

    def _holds(self) -> dict[str, bool]:
        """Return whether each status is true of it, the most telling first."""
        actions = self._statuses("action")
        asked = self._statuses("action", "message")
        news = WORDS if self.reaches(WORDS) else ALERT
        said = self.reaches(news)
        return {
            "pending": "pending" in asked,
            "held": "held" in said,
            "undelivered": any(one in UNDELIVERED for one in said),
            RUNNING: RUNNING in asked,
            "failed": "failed" in actions or "interrupted" in asked,
            "acted": "done" in actions,
            "blocked": "denied" in asked or {*asked} == {"invalid"},
            "rejected": "rejected" in asked,
            "expired": "expired" in asked,
            "handed_over": "handed_over" in said,
            "notified": self.was_told,
            "alerted": any(one in TAKEN for one in self.reaches(ALERT)),
            "counted": "counted" in said,
        }

    @property
    def was_told(self) -> bool:
        """Whether somebody was sent the model's words."""
        said = self.reaches(WORDS)
        return any(one in TAKEN for one in said) if said else bool(self.notifications)

    def reaches(self, kind: str) -> list[str]:
        """Return how far each notification of a kind has come."""
        sent = self.deliveries.items()
        return [reach(to.values()) for about, to in sent if about.startswith(kind)]

    def _statuses(self, *kinds: str) -> list[str]:
        return [step["status"] for step in self.present if step["kind"] in kinds]


RECORD = Format(
    Record,
    *("decision_id", "trigger_id", "ended_at", "outcome", "reason", "entity_id"),
    *("check", "notifications", "tokens", "duration_seconds", "dry_run"),
    *("steps", "answers", "deliveries", "request", "incident"),
)
