"""How an incident is stored."""

from typing import Any

from ..audit.bus import TRACE
from ..brains.reply import Call
from ..delivery.base import NOTIFICATION
from ..sources.base import Escalation
from ..sources.matching import Match
from ..util.clock import Daily
from ..util.store import Format
from .facts import Answer, Ending, Incident, Question, Report, Storm, Terms


def _incident(reports: tuple[Report, ...], **facts: Any) -> Incident:
    return Incident(reports=list(reports), **facts)


def _match(to: list[str], from_: list[str], **limits: Any) -> Match:
    return Match(to=tuple(to), from_=tuple(from_), **limits)


_TERMS = Format(
    Terms,
    *("name", "recipients", "critical", "clear", "recovered"),
    *("has_buttons", "ring_seconds", "buttons", "is_punctual"),
    escalate=Format(Escalation, "after_seconds", "recipients"),
    digest=Format(Daily, "time", "zone"),
)
_REPORT = Format(
    Report,
    *("about", "happened_at", "due_at", "send", "is_reminder", "follows_alert"),
    *("needs_grant", "needs_match", "is_past_limit", "was_judged", "was_sent"),
    "is_test",
    trace=TRACE,
    notification=NOTIFICATION,
)
_QUESTION = Format(
    Question,
    *("entities", "summary", "rule", "seconds", "runs", "excused", "running"),
    *("is_fixed", "recipients", "asked_from"),
    call=Format(Call, "tool", "input", "check"),
)
INCIDENT = Format(
    _incident,
    *("id", "trigger_id", "opened_at", "is_aside", "entities", "subject", "fills"),
    *("runs", "told", "told_at", "rang_at", "escalated", "digests", "in_flight"),
    *("results", "failures", "has_new_results", "pressed", "call_digests"),
    *("listed", "owed", "was_held", "named", "times"),
    trace=TRACE,
    terms=_TERMS,
    match=Format(_match, "to", "from_", "above", "below"),
    reports=_REPORT,
    storm=Format(Storm, "count", "names"),
    question=_QUESTION,
    answer=Format(Answer, "line", "by", "until"),
    ending=Format(Ending, "reason", "at", "text", "needs_attention", "was_announced"),
    body=NOTIFICATION,
    shown=NOTIFICATION,
)
