"""Take every call the same way: judge, store the intent, ask or act, read back."""

from dataclasses import replace

from homeassistant.core import HomeAssistant
from homeassistant.helpers.json import json_dumps
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit
from ..audit.record import WORDS, Record
from ..brains.reply import Call
from ..delivery.base import Notification
from ..delivery.outbox import Delivery
from ..errors import RunError, ToolError
from ..incidents.news import News
from ..incidents.receipts import Receipts
from ..policy.model import EXPIRES_SECONDS, Decision, Kind, Verdict
from ..sources.base import Trigger
from ..sources.roster import ABSENT, Roster
from ..tools.base import Caller, Input, Result, Status
from ..tools.call_descriptions import describe
from ..tools.gate import Gate, Resolved, denial
from ..tools.home import Home
from ..util.loop import run_shielded
from ..util.store import is_in_doubt
from ..util.words import say
from .questions import Questions
from .read_back import wanted_states
from .run import Run, RunStatus
from .store import RunStore

MAX_MESSAGES = 5
_PRETENDED = "This is a dry run, so nothing happened. Go on as if it had worked."

_NEEDS_ADMIN = Decision(
    Verdict.REQUIRE_CONFIRM,
    "housemate",
    "whoever asked is no administrator",
    expires_seconds=EXPIRES_SECONDS,
)


class Executor:
    """Carries out the calls of any run, whoever drives it."""

    def __init__(
        self,
        hass: HomeAssistant,
        audit: Audit,
        home: Home,
        roster: Roster,
        gate: Gate,
        runs: RunStore,
        questions: Questions,
        news: News,
        receipts: Receipts,
    ) -> None:
        self._hass = hass
        self._audit = audit
        self._home = home
        self._roster = roster
        self._gate = gate
        self._runs = runs
        self._questions = questions
        self._news = news
        self._receipts = receipts

    async def call(
        self, run: Run, trigger: Trigger, call: Call, *, is_echo: bool = False
    ) -> Result:
        """Carry a call out if the policy allows it, and note the result in the run."""
        result = Result(call)
        run.results.append(result)
        try:
            resolved = await self._gate.resolve(call, trigger, is_fixed=run.is_fixed)
        except ToolError as err:
            return result.end(Status.INVALID, str(err))
        given = resolved.request.input
        if resolved.tool.kind is Kind.SERVICE and _was_done(given, run):
            text = "This was done already, so it was not run again."
            return result.end(Status.INVALID, text)
        if is_echo:
            resolved = replace(resolved, refusal=denial("echo"))
        elif run.approval_id and given != call.input:
            resolved = replace(resolved, refusal=denial("target"))
        result.call = replace(call, input=given)
        result.entities = resolved.request.entities
        result.is_action = resolved.tool.kind is Kind.SERVICE

        result.decision = self._decide(run, trigger, resolved)
        await self._store_intent(run, trigger, resolved, result)
        if result.is_pending:
            return await self._ask(run, trigger, result)
        if not run.dry_run:
            self._gate.record(result.call, result.decision, run.trace)
        if not result.decision.is_allowed:
            reason = result.decision.reason
            why = f": {reason}" if reason else "."
            text = f"Denied by the rule {result.decision.rule}{why}"
            return result.end(Status.DENIED, text)

        result.status = Status.RUNNING
        self._show(run)
        work = self._carry_out(run, trigger, resolved, result)
        # It outlives the run: a script must not stop halfway with the valve open.
        return await (run_shielded(self._hass, work) if result.is_action else work)

    async def send_receipt(self, run: Run) -> Record:
        """Tell what a run has done, now that its driver has finished with it."""
        record = self._runs.show(run)
        if not run.dry_run:
            await self._receipts.send(record, run.trace, has_told=bool(run.notified))
        return record

    def _decide(self, run: Run, trigger: Trigger, resolved: Resolved) -> Decision:
        """Judge by the policy and the trigger as they are now."""
        if resolved.refusal:
            return resolved.refusal
        if run.talk and not run.talk.may_act and resolved.tool.kind is not Kind.READ:
            return denial("only_reads")
        if resolved.tool.kind is Kind.SERVICE:
            hold = self._roster.stopped_by(trigger.id, run.excused)
            # A typo that is saved just now must not leave the valve open.
            if hold and not (run.dry_run or (run.is_fixed and hold == ABSENT)):
                return denial("trigger_stopped")
            # Closing a valve twice costs less than leaving it open on a wet floor.
            is_alarms_own = run.is_fixed and trigger.critical
            if "restored" in run.occurrence.cause and not is_alarms_own:
                return denial("restored")
            if is_in_doubt(self._hass) and not is_alarms_own:
                return denial("store_damaged")
        present = self._roster.triggers.get(trigger.id, trigger)
        decision = self._gate.decide(resolved, present)
        if run.is_confirmed and decision.verdict is Verdict.REQUIRE_CONFIRM:
            return replace(decision, verdict=Verdict.ALLOW, reason="approved")
        is_housemates = run.talk and not run.talk.is_admin
        if (
            is_housemates
            and decision.is_allowed
            and resolved.tool.kind is not Kind.READ
        ):
            return _NEEDS_ADMIN
        return decision

    async def _store_intent(
        self, run: Run, trigger: Trigger, resolved: Resolved, result: Result
    ) -> None:
        assert result.decision
        has_effect = resolved.tool.has_effect or result.is_pending
        if not has_effect or run.dry_run or _is_borrowed(run):
            return
        if result.decision.verdict is Verdict.DENY:
            return
        act = None
        if result.is_action and not result.is_pending:
            act = describe(self._home, result.call, result.entities)
        if await self._runs.intend(run, act):
            # The trigger or the policy may have changed while the disk was at work.
            result.decision = self._decide(run, trigger, resolved)
        else:
            result.decision = denial("disk")

    async def _ask(self, run: Run, trigger: Trigger, result: Result) -> Result:
        asked = "would be asked" if run.dry_run else "has been asked"
        result.end(Status.PENDING, f"The owner {asked}. Do not ask again.")
        if run.dry_run:
            return result
        # The answer may come before the run ends, and needs its record.
        if not run.is_fixed:
            self._runs.show(run)
        # In a task of its own, so that a timeout leaves no question half asked.
        asking = self._questions.ask(run, trigger, result)
        if rule := await run_shielded(self._hass, asking):
            result.decision = denial(rule)
            self._gate.record(result.call, result.decision, run.trace)
            result.end(Status.DENIED, f"Denied: {result.decision.reason}.")
        return result

    async def _carry_out(
        self, run: Run, trigger: Trigger, resolved: Resolved, result: Result
    ) -> Result:
        tool = resolved.tool
        try:
            if tool.message:
                text = await self._tell(run, trigger, tool.message(result.call.input))
            elif run.dry_run and not (tool.kind is Kind.READ or tool.is_harmless):
                text = _PRETENDED
            else:
                text = await self._gate.carry_out(
                    resolved, Caller(trigger, run.trace, run.phones)
                )
            result.end(Status.DONE, text)
            self._note_done(run, result)
        except ToolError as err:
            result.end(Status.FAILED, str(err))
            if result.is_action:
                call = result.call
                self._audit.write(
                    "tool.failed", run.trace, tool=call.tool, input=call.input
                )
        if run.status is RunStatus.ENDING:
            await self._receipts.update(self._runs.show(run))
        else:
            self._show(run)
        return result

    def _note_done(self, run: Run, result: Result) -> None:
        if not result.is_action or run.dry_run:
            return
        given = result.call.input
        # What is read back has its line once the device has got there.
        if not (run.is_fixed and wanted_states(given)):
            self._audit.note_done(run.trace, given["service"], result.entities)

    async def _tell(self, run: Run, trigger: Trigger, words: Notification) -> str:
        key = (words.title, words.message)
        number = len(run.notified)
        if key in run.notified:
            return "This was sent already."
        if number == MAX_MESSAGES:
            raise RunError(say("run_notifications", limit=MAX_MESSAGES))
        # Noted first: it is on its way even if the run is cut off now.
        run.notified[key] = Delivery(delivered=run.dry_run)
        if run.dry_run:
            return "This is a dry run, so it was not sent. Do not send it again."
        slot = run.approval_id or number
        words = replace(
            words,
            tag=run.trace.tag(slot),
            link=trigger.click,
            picture=None if number else run.picture,
        )
        sent = run.notified[key] = await self._news.tell(
            self._roster.triggers.get(trigger.id, trigger),
            run.trace,
            run.occurrence,
            words,
            about=f"{WORDS}-{slot}",
            is_first=slot == 0,
        )
        if not sent.delivered:
            return "Not delivered yet. Do not send it again."
        now = dt_util.now().isoformat(timespec="seconds")
        return json_dumps({"delivered_at": now, "id": sent.id})

    def _show(self, run: Run) -> None:
        if not _is_borrowed(run):
            self._runs.show_soon(run)


def _is_borrowed(run: Run) -> bool:
    """Whether it serves one call, whose driver keeps the intent and the record."""
    return bool(run.approval_id or run.is_fixed)


def _was_done(given: Input, run: Run) -> bool:
    """Whether the run has carried this action out, on these entities at least."""
    same = [
        done.call.input["target"].get("entity_id", ())
        for done in run.service_calls
        if done.status in (Status.DONE, Status.FAILED)
        and all(done.call.input[key] == given[key] for key in ("service", "data"))
    ]
    return bool(same) and set().union(*same) >= {*given["target"].get("entity_id", ())}
