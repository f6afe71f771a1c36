"""Write what becomes of incidents into the audit, and into their runs' records."""

from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any

from homeassistant.core import HomeAssistant, callback

from ..audit.bus import Audit, Trace
from ..audit.history import History
from ..audit.record import Closure, Step
from ..delivery.recipients import Recipients
from ..util.clock import now
from ..util.words import say, some
from .facts import Ending, Incident, Report
from .receipts import Receipts
from .situation import Plan

ANSWERED = "answered"
"""The ending of a question that was approved or rejected."""
_REMEMBERED_QUESTIONS = 40


class Chronicle:
    """Keeps the record true of what a plan sends, holds back or drops."""

    def __init__(
        self,
        hass: HomeAssistant,
        audit: Audit,
        history: History,
        recipients: Recipients,
        receipts: Receipts,
    ) -> None:
        self.ended_questions: deque[tuple[Incident, Step]] = deque(
            maxlen=_REMEMBERED_QUESTIONS
        )
        """What became of the latest questions, for the cards that still show them."""
        self._hass = hass
        self._audit = audit
        self._history = history
        self._recipients = recipients
        self._receipts = receipts

    @callback
    def planned(
        self,
        incident: Incident,
        done: Plan,
        moment: float,
        *,
        was_told: Sequence[str],
        steps: int,
    ) -> None:
        """Take a plan that is being carried out, and what was so before it."""
        if not incident.storm:
            carried = done.form.reports if done.form else ()
            dropped = "replaced" if carried else "withdrawn"
            for report in done.spent:
                is_sent = report in carried and done.shown
                is_there = report in carried and not done.shown
                # The outbox goes on with the one that it is told of: the last.
                reach = "" if is_sent and report is carried[-1] else dropped
                self._reach([report], "replaced" if is_there else reach)
            self._reach(incident.unsent(moment), "held" if done.is_held else "waiting")
        if incident.question or not done.is_round:
            return
        if not was_told:
            self.write("opened", incident, critical=incident.terms.critical)
        for number in range(0 if done.is_anew else steps, done.steps):
            step = incident.terms.escalate[number]
            names = [self._recipients.name(one) for one in step.recipients or was_told]
            self.write("escalated", incident, step=number + 1, recipient=some(names))

    @callback
    def folded(self, reports: Iterable[Report]) -> None:
        """Take reports that a storm's message stands for."""
        self._reach(reports, "counted")

    @callback
    def ended(self, incident: Incident, ending: Ending) -> None:
        """Take the end of an incident that somebody knew of."""
        if not incident.question:
            self.write("closed", incident, reason=ending.reason)
            self._note(incident, Closure(ended_at=ending.at, reason=ending.reason))
        elif ending.reason != ANSWERED:
            self.write_question("expired", incident, reason=ending.reason)
            words = say(f"approval_{ending.reason}", call=incident.question.summary)
            status = "interrupted" if ending.reason == "interrupted" else "expired"
            self.answered(incident, Step(status=status, kind="", words=words, by=None))

    @callback
    def taken_on(self, incident: Incident, by: str | None) -> None:
        """Take somebody's Got it."""
        self._note(incident, Closure(answered_by=by, answered_at=now()))

    @callback
    def answered(self, incident: Incident, step: Step) -> None:
        """Put how a question stands wherever a record or a receipt says "waiting"."""
        assert incident.question
        is_action = "service" in incident.question.call.input
        step["kind"] = "action" if is_action else "message"
        step["at"] = now()
        is_final = step["status"] != "running"
        if is_final:
            self.ended_questions.append((incident, step))
        for run in filter(None, map(self._history.get, incident.question.runs)):
            run.answers[incident.id] = step
            self._history.save(run)
            if is_final:
                self._hass.async_create_task(self._receipts.update(run))

    @callback
    def write(self, kind: str, incident: Incident, **more: Any) -> None:
        """Write an event about news."""
        self._audit.write(
            f"incident.{kind}",
            Trace(
                incident.trigger_id, incident.trace.decision_id, incident.trace.context
            ),
            incident_id=incident.id,
            entity_id=incident.subject or next(iter(incident.entities), None),
            **more,
        )

    @callback
    def write_question(
        self, kind: str, incident: Incident, trace: Trace | None = None, **more: Any
    ) -> None:
        """Write an event about a question."""
        assert incident.question
        self._audit.write(
            f"approval.{kind}",
            trace or incident.trace,
            approval_id=incident.id,
            tool=incident.question.call.tool,
            input=incident.question.call.input,
            **more,
        )

    def _note(self, incident: Incident, closure: Closure) -> None:
        spoke = {report.trace.decision_id for report in incident.reports}
        for run in map(self._history.get, {incident.trace.decision_id, *spoke}):
            if run:
                run.incident.update(closure)
                self._history.save(run)

    def _reach(self, reports: Iterable[Report], reach: str) -> None:
        for report in reports:
            self._history.note_delivery(
                report.trace.decision_id, report.about, "", reach
            )
