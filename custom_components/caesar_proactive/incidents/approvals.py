"""Calls that wait for an admin: stored, run at most once, and judged again."""

from collections import deque
from collections.abc import Callable
from dataclasses import replace
import secrets
from typing import Any

from homeassistant.core import HomeAssistant, callback
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..audit.history import History
from ..audit.record import WORDS, Step
from ..const import PANEL_PATH
from ..delivery.base import Notification
from ..errors import RunError
from ..sources.base import Trigger
from ..tools.base import Result, RunContext, Status
from ..tools.call_descriptions import describe_exactly, step_of
from ..tools.gate import Gate
from ..tools.home import Home, local
from ..util.journal import Json
from ..util.loop import finish
from ..util.words import say
from .incident import Incident, Owed, Question
from .news import News
from .receipts import Receipts, run_link
from .tracker import Incidents, now

MAX_PENDING = 20


class Approvals:
    """The incidents that are questions."""

    def __init__(
        self,
        hass: HomeAssistant,
        home: Home,
        gate: Gate,
        audit: Audit,
        history: History,
        incidents: Incidents,
        news: News,
        receipts: Receipts,
        find: Callable[[str], Trigger | None],
    ) -> None:
        """`find` gives a trigger as it is now."""
        self.ended: deque[tuple[Incident, Step]] = deque(maxlen=2 * MAX_PENDING)
        """What became of the latest questions, for the cards that still show them."""
        self._hass, self._home, self._gate = hass, home, gate
        self._audit, self._history, self._find = audit, history, find
        self._incidents, self._news, self._receipts = incidents, news, receipts
        incidents.on_close.append(self._expired)

    @property
    def pending(self) -> list[tuple[Incident, Question]]:
        """Every question, oldest first."""
        found = ((one, one.question) for one in self._incidents.all() if one.question)
        return sorted(found, key=lambda pair: pair[0].opened_at)

    @callback
    def resume(self, *, restored: bool) -> None:
        """End those that may have been answered: before a crash, or since a backup."""
        for incident, question in self.pending:
            if restored or question.running:
                self._incidents.end(incident, "restored" if restored else "interrupted")

    def open(self, approval_id: str) -> Incident | None:
        """Return a question that can still be answered."""
        found = self._incidents.get(approval_id)
        return (
            found if found and found.question and not found.question.running else None
        )

    async def request(self, result: Result, run: RunContext) -> None:
        """Store a pending call and ask for an answer, or else deny it."""
        call, decision, trace = result.call, result.decision, run.trace
        assert decision
        entities = list(filter(run.trigger.source.can_recover, run.entity_ids)) or None
        for incident, asked in (pending := self.pending):
            same = (asked.call.tool, asked.call.input) == (call.tool, call.input)
            if same and incident.trace.trigger_id == trace.trigger_id:
                # It is needed for as long as any of those who asked needs it.
                earlier = incident.entities
                incident.entities = (
                    earlier and entities and sorted({*earlier, *entities})
                )
                asked.runs = [*asked.runs, trace.decision_id][-MAX_PENDING:]
                result.approval_id = incident.id
                self._write(
                    "requested", incident, trace, **decision.summary(), repeat=True
                )
                self._incidents.save(incident)
                self._incidents.review(incident)
                return
        if len(pending) >= MAX_PENDING:
            self._gate.refuse(result, trace, "too_many_approvals")
            return
        question = Question(
            *(
                call,
                result.entities,
                describe_exactly(self._home, call, result.entities),
            ),
            *(run.trigger.name, decision.rule, now() + decision.expires_seconds),
            [trace.decision_id],
        )
        key = secrets.token_hex(8)
        until = local(dt_util.utc_from_timestamp(question.expires_at))
        words = Notification(
            f"approval-{key}",
            say("question_title", name=question.title),
            say("question", call=question.summary, time=until),
            4,
            link=f"/{PANEL_PATH}/approvals/{key}",
        )
        incident = Incident(
            *(key, trace, now(), words, entities, self._news.recipients(run.trigger)),
            critical=run.trigger.critical,
            question=question,
        )
        self._incidents.add(incident)
        # Its own task, so that a run's timeout leaves no question half asked.
        await finish(self._hass, self._ask(incident, result))

    async def answer(
        self, incident: Incident, answer: str, via: str, name: str | None
    ) -> Json:
        """Reject an open question's call, or run it if the policy still allows it."""
        question = incident.question
        assert question
        if answer == "reject":
            self._incidents.forget(incident)
            self._write("rejected", incident, by=via, user=name)
            words = say("step_rejected", call=question.summary)
            step = self._step(incident, "rejected", words, name)
            await finish(self._hass, self._conclude(incident, step))
            return {"status": "rejected", "result": words}
        question.running = True
        self._incidents.save(incident)
        self._incidents.review(incident)
        return await finish(self._hass, self._carry_out(incident, question, via, name))

    async def _ask(self, incident: Incident, result: Result) -> None:
        assert result.decision
        if not await self._incidents.commit():
            self._incidents.forget(incident)
            self._gate.refuse(result, incident.trace, "disk")
            return
        result.approval_id = incident.id
        self._write("requested", incident, **result.decision.summary())
        self._incidents.review(incident)
        if self._incidents.is_open(incident) and self._gate.allows_notice(
            incident.words.title, incident.trace
        ):
            incident.owed = Owed(0, "question")
            await self._incidents.tell(incident, urgent=False)

    async def _carry_out(
        self, incident: Incident, question: Question, via: str, name: str | None
    ) -> Json:
        if not await self._incidents.commit():
            question.running = False
            self._incidents.save(incident)
            self._incidents.review(incident)
            return {"status": "pending", "result": say("approval_disk")}
        self._write("approved", incident, by=via, user=name)
        trace, running = incident.trace, say("step_running", call=question.summary)
        self._note(incident, self._step(incident, Status.RUNNING, running, name))
        status, words = "denied", say("approval_orphaned", call=question.summary)
        cause = ""
        if trigger := self._find(trace.trigger_id):
            run = RunContext(trigger, trace, first_slot=incident.id)
            run.tell = lambda words, _: self._news.send(
                trigger, trace, words, f"{WORDS}-{incident.id}"
            )
            try:
                result = await self._gate.call(question.call, run, approved=True)
                status, words = result.status, step_of(self._home, result)["words"]
                cause = result.text if status == Status.FAILED else ""
            except RunError as err:
                status, words = "failed", say("step_failed", call=err)
        self._incidents.forget(incident)
        step = self._step(incident, status, words, name)
        if cause:
            step["cause"] = cause
        await self._conclude(incident, step)
        return {"status": status, "result": words}

    @callback
    def _expired(self, incident: Incident, reason: str) -> None:
        if question := incident.question:
            self._write("expired", incident, reason=reason)
            words = say(f"approval_{reason}", call=question.summary)
            status = "interrupted" if reason == "interrupted" else "expired"
            step = self._step(incident, status, words, None)
            self._hass.async_create_task(self._conclude(incident, step))

    def _step(
        self, incident: Incident, status: str, words: str, by: str | None
    ) -> Step:
        assert incident.question
        kind = "action" if "service" in incident.question.call.input else "message"
        return Step(status=status, kind=kind, words=words, by=by, at=now())

    def _note(self, incident: Incident, step: Step) -> None:
        assert incident.question
        for run in filter(None, map(self._history.get, incident.question.runs)):
            run.answers[incident.id] = step
            self._history.save(run)

    async def _conclude(self, incident: Incident, step: Step) -> None:
        """Put the ending in the question's place, and wherever it says "waiting"."""
        assert incident.question
        self.ended.append((incident, step))
        self._note(incident, step)
        await self._incidents.commit()
        trace, by = incident.trace, step.get("by")
        answer = replace(
            incident.words,
            title=incident.question.title,
            message=step["words"] + (f"\n{say('answered_by', name=by)}" if by else ""),
            priority=1 if step["status"] in ("done", "rejected", "expired") else 3,
            link=run_link(trace.decision_id),
        )
        for run in filter(None, map(self._history.get, incident.question.runs)):
            await self._receipts.update(run)
        await self._receipts.announce(answer, trace, "", incident.told)

    def _write(
        self, kind: str, incident: Incident, trace: Trace | None = None, **more: Any
    ) -> None:
        question = incident.question
        assert question
        self._audit.write(
            f"approval.{kind}",
            trace or incident.trace,
            approval_id=incident.id,
            tool=question.call.tool,
            input=question.call.input,
            **more,
        )
