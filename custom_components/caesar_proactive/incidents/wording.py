"""The words in an incident's place on the phone."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
import hashlib

from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..const import PANEL_PATH
from ..delivery.base import CALL_ANSWER, Button, Notification
from ..delivery.sent import MAX_ENTITIES, Item
from ..util.clock import local
from ..util.words import say
from .facts import RECOVERED, Ending, Incident, Report

SILENT = 1
QUIET = 2
ORDINARY = 3
# Android and ntfy show no more.
_MAX_BUTTONS = 3
_MAX_RESULTS = 14


@dataclass(frozen=True, slots=True)
class Form:
    """One way to say what is due, for the gate to judge."""

    notification: Notification
    reports: tuple[Report, ...]
    """Those that it carries; the model's words are last."""

    @property
    def needs_grant(self) -> bool:
        """Whether the policy must allow `notify` for it."""
        return any(report.needs_grant for report in self.reports)


def run_link(decision_id: str) -> str:
    """Return the path of a run's page."""
    return f"/{PANEL_PATH}/run/{decision_id}"


def trigger_tag(trigger_id: str, slot: str) -> str:
    """Return the name of a place on the phone that all of a trigger's runs share."""
    return f"{hashlib.sha256(trigger_id.encode()).hexdigest()[:16]}-{slot}"


def clock(epoch: float) -> str:
    """Return a time as the household reads it."""
    return local(dt_util.utc_from_timestamp(epoch))


def current(incident: Incident, now: float) -> list[Report]:
    """Return the newest alert that is due, and the newest words that came after it."""
    alert = words = None
    for report in incident.due(now):
        if report.is_alert:
            alert = report
            words = None
        else:
            words = report
    return [report for report in (alert, words) if report]


def forms(incident: Incident, now: float) -> Iterator[Form]:
    """Yield the ways to say it, the best first."""
    reports = current(incident, now)
    results = list(incident.results.values())[-_MAX_RESULTS:]
    if len(reports) == 2:
        alert, words = (report.notification for report in reports)
        both = replace(words, priority=max(alert.priority, words.priority))
        if incident.terms.critical:
            both = replace(both, title=alert.title, message=alert.message)
            both = _with_lines(both, [*results, words.message])
        else:
            both = _with_lines(both, results)
        yield Form(both, tuple(reports))
    for report in reports if incident.terms.critical else reversed(reports):
        yield Form(_with_lines(report.notification, results), (report,))


def _with_lines(body: Notification, lines: list[str]) -> Notification:
    return replace(body, message="\n".join([body.message, *lines])) if lines else body


def while_open(incident: Incident, body: Notification) -> Notification:
    """Return news that nobody has answered."""
    if not incident.terms.has_buttons:
        return body
    got_it, snooze = _buttons(incident, "acknowledge", "snooze")
    buttons = [got_it, *call_buttons(incident), snooze]
    return replace(body, buttons=buttons[:_MAX_BUTTONS])


def call_buttons(incident: Incident) -> list[Button]:
    """Return the alert's own buttons that nobody has pressed."""
    return [
        Button(label=title, path=f"incident/{incident.id}/{CALL_ANSWER}{key}", token="")
        for key, title in incident.terms.buttons.items()
        if key not in incident.pressed
    ]


def answered(body: Notification, line: str) -> Notification:
    """Return news that says who has it."""
    return replace(body, message=f"{line}\n{body.message}", priority=SILENT)


def over(body: Notification, ending: Ending) -> Notification:
    """Return news for somebody who gets it only after its end."""
    return _with_lines(body, [ending.text] if ending.text else [])


def trace(incident: Incident, ending: Ending, body: Notification) -> Notification:
    """Return what is left of an alarm that nobody answered."""
    key = f"trace_{ending.reason}"
    # A number, or one of several states, did not stay what it was at first.
    is_one_state = incident.match and len(incident.match.to) == 1
    if ending.reason == RECOVERED and not (is_one_state and incident.subject):
        key = "trace_lasted"
    what = say(
        key,
        name=incident.fills.get("name", incident.terms.name),
        state=incident.fills.get("was", ""),
        start=clock(incident.opened_at),
        end=clock(ending.at),
    )
    lines = (ending.text, what, say("trace_alarm", message=body.message))
    return replace(body, message="\n".join(filter(None, lines)), priority=QUIET)


def happened_at(incident: Incident) -> float:
    """Return the time of the news that it holds."""
    times = (report.happened_at for report in incident.reports)
    return min(times, default=incident.opened_at)


def as_item(incident: Incident, shown: Notification, run: Trace, about: str) -> Item:
    """Return news for the log. Results are left out: they may name what is hidden."""
    said = {
        line
        for report in incident.reports
        for line in report.notification.message.split("\n")
    }
    lines = [line for line in shown.message.split("\n") if line in said]
    sent = [one for one in incident.reports if one.is_alert and one.was_sent]
    alerts = [report.notification.message for report in sent]
    entity_ids = [incident.subject] if incident.subject else list(incident.entities)
    return Item(
        tag=incident.tag,
        trigger_id=incident.trigger_id,
        decision_id=run.decision_id,
        about=about,
        happened_at=happened_at(incident),
        title=shown.title,
        message="\n".join(lines or alerts[-1:]),
        alert=alerts[-1] if alerts else "",
        entity_ids=list(dict.fromkeys([*incident.named, *entity_ids[:MAX_ENTITIES]])),
    )


def asking(
    incident: Incident, body: Notification, expires_at: float, obstacle: str | None
) -> Notification:
    """Return a question that waits."""
    assert incident.question
    text = say("question", call=incident.question.summary, time=clock(expires_at))
    return replace(
        body,
        message=f"{text}\n{obstacle}" if obstacle else text,
        buttons=_buttons(incident, "approve", "reject"),
    )


def concluded(incident: Incident, ending: Ending) -> Notification:
    """Return what became of a question."""
    assert incident.question
    call = incident.question.summary
    return Notification(
        tag=incident.tag,
        title=incident.terms.name,
        message=ending.text or say(f"approval_{ending.reason}", call=call),
        priority=ORDINARY if ending.needs_attention else SILENT,
        link=run_link(incident.trace.decision_id),
    )


def _buttons(incident: Incident, *answers: str) -> list[Button]:
    """Return buttons. They get their token as they are sent."""
    kind = "approval" if incident.question else "incident"
    return [
        Button(
            label=say(f"button_{answer}"),
            path=f"{kind}/{incident.id}/{answer}",
            token="",
            for_admins=bool(incident.question),
        )
        for answer in answers
    ]
