"""What has happened in one incident. What follows from it is for the plan to say.

Times are epochs.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
import hashlib
import hmac
import secrets
from typing import Self

from ..audit.bus import Trace
from ..audit.record import ALERT
from ..brains.reply import Call
from ..delivery.base import Notification
from ..sources.base import Escalation, Trigger
from ..sources.matching import Match
from ..util.clock import Daily
from ..util.lists import union

# A phone that was out of reach may still show the buttons of a ring long ago.
_MAX_TOKENS = 60
# More than one message has room for.
_MAX_NAMED = 200

# Why an incident has ended.
RECOVERED = "recovered"
ACKNOWLEDGED = "acknowledged"
TIMEOUT = "timeout"
REMOVED = "removed"
CROWDED = "crowded"


@dataclass(frozen=True, slots=True, kw_only=True)
class Terms:
    """What its trigger asked for when it last loaded. A typo changes none of it."""

    name: str
    recipients: Sequence[str] = ()
    """Without any, the default ones."""
    critical: bool = False
    clear: bool = False
    recovered: str | None = None
    has_buttons: bool = False
    escalate: Sequence[Escalation] = ()
    ring_seconds: int = 0
    buttons: Mapping[str, str] = field(default_factory=dict)
    """The title of each of its alert's own, by the call's key."""
    digest: Daily | None = None
    is_punctual: bool = False
    """Whether somebody chose its time, so that no quiet hours hold it."""

    @property
    def keeps_hours(self) -> bool:
        """Whether quiet hours hold it."""
        return not (self.critical or self.is_punctual)

    @classmethod
    def of(cls, trigger: Trigger, *, is_aside: bool = False) -> Self:
        """Return a trigger's. An aside goes to the same people, and asks nothing."""
        if is_aside:
            return cls(
                name=trigger.name,
                recipients=trigger.recipients,
                critical=trigger.critical,
                digest=trigger.digest,
                is_punctual=trigger.source.is_one_moment,
            )
        alert = trigger.alert
        buttons = {one.key: one.title for one in alert.buttons} if alert else {}
        clear = alert.clear if alert else None
        repeats = trigger.escalate or trigger.ring_seconds or trigger.source.reminds
        return cls(
            name=trigger.name,
            recipients=trigger.recipients,
            critical=trigger.critical,
            clear=bool(trigger.digest) if clear is None else clear,
            recovered=alert.recovered if alert else None,
            has_buttons=bool(trigger.critical or repeats or buttons),
            buttons=buttons,
            escalate=trigger.escalate,
            ring_seconds=trigger.ring_seconds,
            digest=trigger.digest,
            is_punctual=trigger.source.is_one_moment,
        )


@dataclass(slots=True, kw_only=True, eq=False)
class Report:
    """One thing that a run has to say: its alert, the model's words or a question."""

    trace: Trace
    about: str
    """Its name in the run's record."""
    notification: Notification
    happened_at: float
    due_at: float
    send: str = "first"
    """As an alert's key of that name. Any other is due when the model is too late."""
    is_reminder: bool = False
    """Whether it is about a match that was reported before."""
    follows_alert: bool = False
    """Whether it is the model's words on an alert that was due before them."""
    needs_grant: bool = False
    """Whether the policy must allow `notify`, and not just lack a rule against it."""
    needs_match: bool = False
    """Whether it is void if the match is over before it is due."""
    is_past_limit: bool = False
    """Whether a limit has denied it a run."""
    is_test: bool = False
    was_judged: bool = False
    was_sent: bool = False

    @property
    def is_alert(self) -> bool:
        """Whether these are fixed words."""
        return self.about == ALERT


@dataclass(frozen=True, slots=True, kw_only=True)
class Answer:
    """Somebody's Got it, or their snooze."""

    line: str
    """What the others are told."""
    by: str | None = None
    until: float | None = None


@dataclass(slots=True, kw_only=True)
class Ending:
    """Why and when an incident was over."""

    reason: str
    at: float
    text: str | None = None
    """The alert's words for a recovery, or what became of a question."""
    needs_attention: bool = False
    """Whether a question's call went wrong."""
    was_announced: bool = False


@dataclass(slots=True, kw_only=True)
class Question:
    """The exact call that waits for an answer."""

    call: Call
    entities: list[str]
    summary: str
    rule: str
    seconds: float
    """How long it can be answered, once it has been asked."""
    runs: list[str]
    """The decision id of each run that asked."""
    excused: Sequence[str] = ()
    """What kept its trigger from being armed even then."""
    is_fixed: bool = False
    """Whether the owner wrote the call."""
    recipients: Sequence[str] = ()
    """Whom to ask, if not its trigger's."""
    asked_from: str | None = None
    """The phone whose reply has led to it."""
    running: bool = False


@dataclass(slots=True, kw_only=True)
class Storm:
    """The alerts that one message stands for."""

    count: int = 0
    names: list[str] = field(default_factory=list)
    """The first of them."""


@dataclass(slots=True, kw_only=True, eq=False)
class Incident:
    """One problem. It holds one place on each phone, whose tag is its id."""

    id: str
    trigger_id: str
    trace: Trace
    """The run that spoke last."""
    opened_at: float
    terms: Terms
    is_aside: bool = False
    """Whether it is a further message of a run, or a word about the run."""
    match: Match | None = None
    """What its entities do while it lasts. None if nothing can recover."""
    entities: dict[str, None] = field(default_factory=dict)
    """Those that still match, in order."""
    named: list[str] = field(default_factory=list)
    """The first of the others that its words may name, such as recovered ones."""
    subject: str | None = None
    """The entity that it is about, if that is only one."""
    fills: dict[str, str] = field(default_factory=dict)
    """What the placeholders of its alert meant."""
    times: int = 1
    """How often it has begun before anybody was told."""
    runs: list[str] = field(default_factory=list)
    """The runs that may still speak."""
    reports: list[Report] = field(default_factory=list)
    results: dict[str, str] = field(default_factory=dict)
    """A line for each of the owner's calls, by what it is about."""
    failures: list[str] = field(default_factory=list)
    """Those subjects whose call has failed. No recovery takes their lines away."""
    has_new_results: bool = False
    pressed: list[str] = field(default_factory=list)
    """The keys of the buttons that have been used."""
    storm: Storm | None = None
    question: Question | None = None
    answer: Answer | None = None
    ending: Ending | None = None

    told: list[str] = field(default_factory=list)
    """The addresses that it has gone to."""
    listed: list[str] = field(default_factory=list)
    """Those of them that have it only as a line among other news."""
    owed: list[str] = field(default_factory=list)
    """Those that were in their quiet hours when it last sounded."""
    was_held: bool = False
    """Whether it waited for everybody when it was last looked at."""
    told_at: float | None = None
    """When they were first told, or told anew after an answer."""
    rang_at: float | None = None
    escalated: int = 0
    body: Notification | None = None
    """The words that were last sent, before anything was said about them."""
    shown: Notification | None = None
    """What was last sent."""
    digests: list[str] = field(default_factory=list)
    """What is kept of the tokens on its buttons."""
    call_digests: list[str] = field(default_factory=list)
    """Those from before an answer, which are still good for its alert's own buttons."""
    in_flight: int = 0
    """Sendings that the outbox may not have stored yet."""

    @property
    def tag(self) -> str:
        """The name of its place."""
        return f"approval-{self.id}" if self.question else self.id

    @property
    def places(self) -> list[str]:
        """The addresses at which it has a message of its own."""
        return [address for address in self.told if address not in self.listed]

    def note_named(self, entity_ids: Iterable[str]) -> None:
        """Note entities that its words may name, and that do not keep it open."""
        self.named = union(self.named, entity_ids)[:_MAX_NAMED]

    def has_place(self, address: str) -> bool:
        """Whether it has a message of its own at this address."""
        return address in self.places

    def is_cleared(self, ending: Ending) -> bool:
        """Whether this ending takes it off the phones."""
        is_over = ending.reason in (RECOVERED, REMOVED)
        return self.terms.clear and is_over and not self.failures

    def due(self, now: float) -> list[Report]:
        """Return the reports whose time has come, the oldest first."""
        due = (report for report in self.reports if report.due_at <= now)
        return sorted(due, key=lambda report: report.due_at)

    def unsent(self, now: float) -> list[Report]:
        """Return those of them that have not gone out."""
        return [report for report in self.due(now) if not report.was_sent]

    def alert_of(self, decision_id: str) -> Report | None:
        """Return a run's alert."""
        for report in self.reports:
            if report.is_alert and report.trace.decision_id == decision_id:
                return report
        return None

    def new_token(self) -> str:
        """Return a token for its buttons. Earlier ones work until one is used."""
        token = secrets.token_urlsafe(24)
        self.add_token(token)
        return token

    def add_token(self, token: str) -> None:
        """Admit a token that it shares with others."""
        self.digests = [*self.digests, _digest(token)][-_MAX_TOKENS:]

    def admits(self, token: str, *, is_call: bool = False) -> bool:
        """Whether this is an unused token of its own."""
        digests = self.digests + self.call_digests if is_call else self.digests
        return any(hmac.compare_digest(_digest(token), one) for one in digests)

    def use_up_tokens(self) -> None:
        """Note that it has been answered. A call is used up by `pressed` alone."""
        if self.terms.buttons:
            self.call_digests = [*self.call_digests, *self.digests][-_MAX_TOKENS:]
        self.digests = []

    def shift(self, seconds: float) -> None:
        """Follow a step of the clock, so that what was five minutes away still is."""
        self.opened_at += seconds
        if self.told_at is not None and self.rang_at is not None:
            self.told_at += seconds
            self.rang_at += seconds
        for report in self.reports:
            report.happened_at += seconds
            report.due_at += seconds


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode(errors="replace")).hexdigest()
