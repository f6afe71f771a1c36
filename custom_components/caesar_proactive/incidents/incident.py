"""One problem that somebody was told about, as it is stored. Times are epochs."""

from collections.abc import Sequence
from dataclasses import dataclass, field
import hashlib
import hmac
import secrets
from typing import Any

from ..audit.bus import TRACE, Trace
from ..brains.reply import Call
from ..const import NTFY
from ..delivery.base import NOTIFICATION, Notification
from ..sources.base import Escalation
from ..util.journal import Json
from ..util.store import Format

DAY = 24 * 3600
_MAX_TOKENS = 20


@dataclass(slots=True)
class Question:
    """The exact call that waits for an answer."""

    call: Call
    entities: list[str]
    summary: str
    title: str
    rule: str
    expires_at: float
    runs: list[str]
    """The decision id of each run that asked."""
    running: bool = False


@dataclass(slots=True)
class Owed:
    """That the incident's words are to go out."""

    at: float
    about: str
    rings: bool = False
    to: list[str] | None = None
    """Without it, everybody."""


@dataclass(slots=True, eq=False)
class Incident:
    """It holds one place on each phone."""

    id: str
    trace: Trace
    """The run that spoke last."""
    opened_at: float
    words: Notification
    entities: list[str] | None
    """Those whose matches keep it open; None if nothing can recover."""
    recipients: list[str] = field(default_factory=list)
    told: list[str] = field(default_factory=list)
    """The addresses that it has gone to."""
    critical: bool = False
    clear: bool = False
    has_buttons: bool = False
    escalate: Sequence[Escalation] = ()
    escalated: int = 0
    owed: Owed | None = None
    in_flight: int = 0
    """Sendings that the outbox may not have stored yet."""
    answer: str | None = None
    """Says who has acknowledged or snoozed it."""
    snoozed_until: float | None = None
    digests: list[str] = field(default_factory=list)
    """What is kept of the tokens on its buttons."""
    names: list[str] = field(default_factory=list)
    count: int = 0
    """How many alerts of a storm it stands for. `names` has the first of them."""
    question: Question | None = None

    @property
    def expires_at(self) -> float | None:
        """When it closes by itself."""
        if self.question:
            return self.question.expires_at
        return self.opened_at + DAY if self.entities is None else None

    @property
    def escalates_at(self) -> float | None:
        """When its next step is due."""
        if self.answer or not self.told or self.escalated >= len(self.escalate):
            return None
        return self.opened_at + self.escalate[self.escalated].after_seconds

    def new_token(self) -> str:
        """Return a token for its buttons. Earlier ones work until one is used."""
        token = secrets.token_urlsafe(24)
        self.digests = [*self.digests, _digest(token)][-_MAX_TOKENS:]
        return token

    def admits(self, token: str) -> bool:
        """Whether this is an unused token of its own."""
        return any(hmac.compare_digest(_digest(token), one) for one in self.digests)


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()


INCIDENT = Format(
    Incident,
    *("id", "opened_at", "entities", "recipients", "told", "critical", "clear"),
    *("has_buttons", "escalated", "in_flight", "answer", "snoozed_until", "digests"),
    *("names", "count"),
    trace=TRACE,
    words=NOTIFICATION,
    escalate=Format(Escalation, "after_seconds", "recipients"),
    owed=Format(Owed, "at", "about", "rings", "to"),
    question=Format(
        Question,
        *("entities", "summary", "title", "rule", "expires_at", "runs", "running"),
        call=Format(Call, "tool", "input", "check"),
    ),
)


def _row(tag: str, trace: Json, entity_id: str | None, **own: Any) -> Json:
    words = {"tag": tag, "title": "", "message": "", "priority": 3, "labels": []}
    return {
        "id": tag,
        "trace": trace,
        "words": words | {"buttons": [], "link": None, "picture": None},
        "entities": [entity_id] if entity_id else None,
        **{key: [NTFY] for key in ("recipients", "told")},
        **{key: [] for key in ("escalate", "digests", "names")},
        **dict.fromkeys(("opened_at", "escalated", "in_flight", "count"), 0),
        **dict.fromkeys(("critical", "clear", "has_buttons"), False),
        **dict.fromkeys(("owed", "answer", "snoozed_until", "question")),
    } | own


def from_standing_alert(trigger_id: str, entity_id: str, tag: str) -> Json:
    """Return the row of an alert that release 0.1 was waiting to clear."""
    trace = {"trigger_id": trigger_id, "decision_id": "", "context": None}
    return _row(tag, trace, entity_id, clear=True)


def from_approvals(old: Json) -> Json:
    """Migrate release 0.1's store of approvals."""
    return {
        f"incident//{row['id']}": _row(
            *(f"approval-{row['id']}", row["trace"], row["raised_by"]),
            id=row["id"],
            digests=[row["token_digest"]] if row["token_digest"] else [],
            question=row | {"runs": [row["trace"]["decision_id"]]},
        )
        for row in old["approvals"]
    }
