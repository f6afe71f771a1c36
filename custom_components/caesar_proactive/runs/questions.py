"""Calls that wait for an admin. Each is an incident, with a place on the phones."""

import secrets

from homeassistant.core import callback

from ..const import PANEL_PATH
from ..delivery.base import Notification
from ..delivery.recipients import Recipients
from ..incidents.chronicle import Chronicle
from ..incidents.facts import Ending, Incident, Question, Report, Terms
from ..incidents.loop import Incidents
from ..sources.base import Trigger
from ..tools.base import Result
from ..tools.call_descriptions import describe_exactly
from ..tools.gate import Gate
from ..tools.home import Home
from ..util.clock import now
from ..util.words import say
from .run import Run

MAX_PENDING = 20
_PRIORITY = 4


class Questions:
    """Stores each question before it is asked, and asks the same one only once."""

    def __init__(
        self,
        home: Home,
        gate: Gate,
        recipients: Recipients,
        incidents: Incidents,
        chronicle: Chronicle,
    ) -> None:
        self._home = home
        self._gate = gate
        self._recipients = recipients
        self._incidents = incidents
        self._register = incidents.register
        self._chronicle = chronicle

    @property
    def pending(self) -> list[tuple[Incident, Question]]:
        """Every open question, oldest first."""
        found = (
            (incident, incident.question)
            for incident in self._register.incidents.values()
            if incident.question and not incident.ending
        )
        return sorted(found, key=lambda pair: pair[0].opened_at)

    def open(self, approval_id: str) -> Incident | None:
        """Return a question that can still be answered."""
        incident = self._incidents.find(approval_id)
        question = incident and incident.question
        return incident if question and not question.running else None

    @callback
    def resume(self, *, restored: bool) -> None:
        """End those that may have been answered: before a crash, or since a backup."""
        for incident, question in self.pending:
            if restored or question.running:
                reason = "restored" if restored else "interrupted"
                ending = Ending(reason=reason, at=now(), needs_attention=not restored)
                self._incidents.end(incident, ending)

    async def ask(self, run: Run, trigger: Trigger, result: Result) -> str | None:
        """Put a call to the owner. If that cannot be, return the rule against it."""
        assert result.decision
        entities = list(filter(trigger.source.can_recover, run.occurrence.entity_ids))
        pending = self.pending
        for incident, asked in pending:
            call = asked.call
            is_same = (call.tool, call.input) == (result.call.tool, result.call.input)
            is_same = is_same and asked.is_fixed == run.is_fixed
            if is_same and incident.trigger_id == trigger.id:
                self._repeat(incident, run, result, entities)
                return None
        if len(pending) >= MAX_PENDING:
            return "too_many_approvals"

        incident = self._new(run, trigger, result, entities)
        self._register.add(incident)
        if not await self._incidents.commit():
            self._register.remove(incident)
            return "disk"
        result.approval_id = incident.id
        self._chronicle.write_question(
            "requested", incident, **result.decision.summary()
        )
        title = say("question_title", name=trigger.name)
        if run.talk:
            by = run.talk.by or say("somebody")
            title = say("question_title_of_reply", name=trigger.name, by=by)
        if not incident.ending and self._gate.allows_notice(title, run.trace):
            link = f"/{PANEL_PATH}/approvals/{incident.id}"
            incident.reports.append(
                Report(
                    trace=run.trace,
                    about="question",
                    notification=Notification("", title, "", _PRIORITY, link=link),
                    happened_at=now(),
                    due_at=now(),
                )
            )
            self._register.save(incident)
        if sending := self._incidents.review(incident):
            await sending
        return None

    def _new(
        self, run: Run, trigger: Trigger, result: Result, entities: list[str]
    ) -> Incident:
        assert result.decision
        question = Question(
            call=result.call,
            entities=result.entities,
            summary=describe_exactly(self._home, result.call, result.entities),
            rule=result.decision.rule,
            seconds=result.decision.expires_seconds,
            runs=[run.id],
            excused=run.excused,
            is_fixed=run.is_fixed,
        )
        if run.talk and (phone := run.talk.phone):
            # Whoever has asked must learn the outcome, and an admin must decide it.
            admins = self._recipients.admins or trigger.recipients
            admins = admins or self._recipients.default
            question.recipients = [phone] if run.talk.is_admin else [phone, *admins]
            question.asked_from = phone
        return Incident(
            id=secrets.token_hex(8),
            trigger_id=trigger.id,
            trace=run.trace,
            opened_at=now(),
            terms=Terms.of(trigger, is_aside=True),
            match=trigger.source.match if entities else None,
            entities=dict.fromkeys(entities),
            question=question,
        )

    def _repeat(
        self, incident: Incident, run: Run, result: Result, entities: list[str]
    ) -> None:
        """Keep a question for as long as any of those who asked it needs it."""
        assert incident.question
        assert result.decision
        if incident.match and entities:
            self._register.watch(incident, entities)
        else:
            incident.match = None
            for entity_id in list(incident.entities):
                self._register.release(incident, entity_id)
        incident.question.runs = [*incident.question.runs, run.id][-MAX_PENDING:]
        result.approval_id = incident.id
        self._chronicle.write_question(
            "requested", incident, run.trace, **result.decision.summary(), repeat=True
        )
        self._register.save(incident)
        self._incidents.review(incident)
