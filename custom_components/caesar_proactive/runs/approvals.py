"""Drive the call of a question that an admin has answered: at most once."""

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..audit.record import Step
from ..errors import RunError
from ..incidents.chronicle import ANSWERED, Chronicle
from ..incidents.facts import Ending, Incident, Question
from ..incidents.loop import Incidents
from ..sources.base import MANUAL, Occurrence, Trigger
from ..sources.roster import Roster
from ..tools.base import Status
from ..tools.call_descriptions import step_of
from ..tools.home import Home
from ..util.clock import now
from ..util.journal import Json
from ..util.loop import run_shielded
from ..util.words import say
from .executor import Executor
from .run import Run


class Approvals:
    """Rejects a question's call, or runs it if the policy still allows it."""

    def __init__(
        self,
        hass: HomeAssistant,
        home: Home,
        roster: Roster,
        incidents: Incidents,
        chronicle: Chronicle,
        executor: Executor,
    ) -> None:
        self._hass = hass
        self._home = home
        self._roster = roster
        self._incidents = incidents
        self._chronicle = chronicle
        self._executor = executor

    async def answer(
        self, incident: Incident, answer: str, via: str, name: str | None
    ) -> Json:
        """Take the answer to an open question."""
        question = incident.question
        assert question
        if answer == "reject":
            self._chronicle.write_question("rejected", incident, by=via, user=name)
            words = say("step_rejected", call=question.summary)
            step = Step(status="rejected", kind="", words=words, by=name)
            return await run_shielded(self._hass, self._conclude(incident, step))
        if obstacle := self._roster.obstacle(incident.trigger_id, question.excused):
            return {"status": "pending", "result": obstacle}
        trigger = self._roster.triggers[incident.trigger_id]
        self._set_running(incident, question, running=True)
        work = self._carry_out(incident, question, trigger, via, name)
        return await run_shielded(self._hass, work)

    def _set_running(
        self, incident: Incident, question: Question, *, running: bool
    ) -> None:
        question.running = running
        self._incidents.register.save(incident)
        self._incidents.review(incident)

    async def _carry_out(
        self,
        incident: Incident,
        question: Question,
        trigger: Trigger,
        via: str,
        name: str | None,
    ) -> Json:
        if not await self._incidents.commit():
            self._set_running(incident, question, running=False)
            return {"status": "pending", "result": say("approval_disk")}
        self._chronicle.write_question("approved", incident, by=via, user=name)
        words = say("step_running", call=question.summary)
        self._chronicle.answered(
            incident, Step(status=Status.RUNNING, kind="", words=words, by=name)
        )
        run = Run(
            trace=incident.trace,
            occurrence=Occurrence(dt_util.utcnow(), {"source_kind": MANUAL}),
            approval_id=incident.id,
            is_fixed=question.is_fixed,
            is_confirmed=True,
            excused=tuple(question.excused),
        )
        try:
            result = await self._executor.call(run, trigger, question.call)
            step = step_of(self._home, result)
            if result.status is Status.INVALID:
                step["words"] = say("step_invalid", call=question.summary)
        except RunError as err:
            step = Step(status="failed", kind="", words=say("step_failed", call=err))
        step["by"] = name
        return await self._conclude(incident, step)

    async def _conclude(self, incident: Incident, step: Step) -> Json:
        """Put the ending in the question's place, and in the records."""
        text = step["words"]
        if by := step.get("by"):
            text += f"\n{say('answered_by', name=by)}"
        ending = Ending(
            reason=ANSWERED,
            at=now(),
            text=text,
            needs_attention=step["status"] not in ("done", "rejected"),
        )
        self._incidents.end(incident, ending)
        self._chronicle.answered(incident, step)
        await self._incidents.commit()
        return {"status": step["status"], "result": step["words"]}
