"""Calls that wait for the owner: stored, run at most once, and judged again."""

from collections import deque
from collections.abc import Callable, Mapping
from dataclasses import replace
from http import HTTPStatus
import secrets
from typing import Any

from aiohttp import web

from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.event import async_track_state_change_event
from homeassistant.helpers.http import HomeAssistantView
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit
from ..const import CONF_ONE_TAP_APPROVALS, DOMAIN
from ..errors import RunError
from ..sources.base import Trigger
from ..tools.base import Result, RunContext, Status
from ..tools.call_descriptions import describe_exactly, report
from ..tools.gate import Gate
from ..tools.home import Home, local
from ..util.journal import Json
from ..util.loop import Timer, finish
from ..util.store import ConfirmedStore, Table
from .approval import (
    FORMAT,
    ONE_TAP_PATH,
    TOKEN_HEADER,
    Approval,
    digest,
    from_version_1,
)

MAX_PENDING = 20
_ENDS = {
    "rejected": "Rejected",
    "timeout": "Not answered in time",
    "recovered": "No longer needed",
    "interrupted": "Interrupted, and perhaps done",
    "restored": "A backup was restored",
}


class Approvals:
    """The open questions."""

    def __init__(
        self,
        hass: HomeAssistant,
        config: Mapping[str, Any],
        home: Home,
        gate: Gate,
        audit: Audit,
        find: Callable[[str], Trigger | None],
    ) -> None:
        """`find` gives a trigger as it is now."""
        self.one_tap = bool(config.get(CONF_ONE_TAP_APPROVALS))
        self._hass, self._home, self._gate = hass, home, gate
        self._audit, self._find = audit, find
        formats = {"approval": FORMAT}
        self._store = ConfirmedStore(hass, "approvals", formats, [from_version_1])
        self._watches: dict[str, list[CALLBACK_TYPE]] = {}
        self.pending: Table[Approval] = self._store.table("approval")
        self.ended: deque[tuple[str, str]] = deque(maxlen=2 * MAX_PENDING)
        """What became of the latest questions, for the cards that still show them."""
        self.load = self._store.load

    async def withdraw_restored(self) -> None:
        """End every question of a backup, since it may have been answered since."""
        for approval in list(self.pending.values()):
            self._end(approval, "restored")
        await self._store.flush()

    @callback
    def resume(self) -> None:
        """Go on waiting for them. One that was being carried out is not tried again."""
        for approval in list(self.pending.values()):
            if approval.running:
                self._end(approval, "interrupted")
            else:
                self._watch(approval)

    async def close(self) -> None:
        """Stop watching."""
        for approval_id in list(self._watches):
            self._unwatch(approval_id)
        await self._store.close()

    def open(self, approval_id: str) -> Approval | None:
        """Return a question that can still be answered."""
        approval = self.pending.get(approval_id)
        if approval and not approval.running:
            self._withdraw_if_over(approval)
        return approval if approval_id in self._watches else None

    async def request(self, result: Result, run: RunContext) -> None:
        """Store a pending call and ask the owner, or else deny it."""
        call, decision, trace = result.call, result.decision, run.trace
        assert decision
        for asked in self.pending.values():
            same = (asked.call.tool, asked.call.input) == (call.tool, call.input)
            if same and asked.trace.trigger_id == trace.trigger_id:
                again = replace(asked, trace=trace)
                self._write("requested", again, **decision.summary(), repeat=True)
                return
        if len(self.pending) >= MAX_PENDING:
            self._gate.refuse(result, trace, "too_many_approvals")
            return
        token = secrets.token_urlsafe(32) if self.one_tap else None
        approval = Approval(
            secrets.token_hex(8),
            trace,
            call,
            result.entities,
            describe_exactly(self._home, call, result.entities),
            run.trigger.name,
            decision.rule,
            dt_util.utcnow().timestamp() + decision.expires_seconds,
            run.entity_id,
            digest(token) if token else None,
        )
        self.pending[approval.id] = approval
        # Its own task, so that a run's timeout leaves no question half asked.
        await finish(self._hass, self._ask(approval, result, token))

    async def answer(self, approval: Approval, answer: str, by: str) -> Json:
        """Reject an open question's call, or run it if the policy still allows it."""
        if answer == "reject":
            self._end(approval, "rejected", by)
            return {"status": "rejected", "result": f"Rejected: {approval.summary}."}
        self._unwatch(approval.id)
        approval.running = True
        self.pending.save(approval.id)
        return await finish(self._hass, self._carry_out(approval, by))

    async def _ask(self, approval: Approval, result: Result, token: str | None) -> None:
        assert result.decision
        if not await self._store.commit():
            del self.pending[approval.id]
            self._gate.refuse(result, approval.trace, "disk")
            return
        self._write("requested", approval, **result.decision.summary())
        self._watch(approval)
        if approval.id in self.pending:
            until = local(dt_util.utc_from_timestamp(approval.expires_at))
            question = approval.question(self._hass, until, token)
            await self._gate.announce(question, approval.trace)

    async def _carry_out(self, approval: Approval, by: str) -> Json:
        if not await self._store.commit():
            approval.running = False
            self.pending.save(approval.id)
            self._watch(approval)
            return {"status": "pending", "result": "The disk refuses, so nothing ran."}
        self._write("approved", approval, by=by)
        status, words = Status.DENIED, f"Its trigger is gone: {approval.summary}."
        if trigger := self._find(approval.trace.trigger_id):
            try:
                run = RunContext(trigger, approval.trace, first_slot=approval.id)
                result = await self._gate.call(approval.call, run, approved=True)
                status, words = result.status, report(self._home, result)
            except RunError as err:
                status, words = Status.FAILED, f"Failed: {err}."
        del self.pending[approval.id]
        self.ended.append((approval.id, words))
        await self._store.commit()
        answer = approval.answer(words, 1 if status is Status.DONE else 3)
        await self._gate.announce(answer, approval.trace)
        return {"status": status, "result": words}

    def _watch(self, approval: Approval) -> None:
        check = callback(lambda _: self._withdraw_if_over(approval))
        timer = Timer(self._hass, lambda _: self._end(approval, "timeout"))
        timer.set(dt_util.utc_from_timestamp(approval.expires_at))
        stop = async_track_state_change_event(
            self._hass, approval.raised_by or (), check
        )
        self._watches[approval.id] = [timer.set, stop]
        self._withdraw_if_over(approval)

    def _unwatch(self, approval_id: str) -> None:
        for cancel in self._watches.pop(approval_id, ()):
            cancel()

    def _withdraw_if_over(self, approval: Approval) -> None:
        trigger, entity_id = self._find(approval.trace.trigger_id), approval.raised_by
        state = self._hass.states.get(entity_id or "")
        if dt_util.utcnow().timestamp() >= approval.expires_at:
            self._end(approval, "timeout")
        elif trigger and trigger.source.has_recovered(state):
            self._end(approval, "recovered")

    def _end(self, approval: Approval, reason: str, by: str | None = None) -> None:
        self._unwatch(approval.id)
        del self.pending[approval.id]
        if by:
            self._write("rejected", approval, by=by)
        else:
            self._write("expired", approval, reason=reason)
        words = f"{_ENDS[reason]}: {approval.summary}."
        self.ended.append((approval.id, f"{_ENDS[reason]}."))
        answer = approval.answer(words, 3 if reason == "interrupted" else 1)
        self._hass.async_create_task(self._store.flush())
        self._hass.async_create_task(self._gate.announce(answer, approval.trace))

    def _write(self, kind: str, approval: Approval, **more: Any) -> None:
        call = {"tool": approval.call.tool, "input": approval.call.input} | more
        self._audit.write(
            f"approval.{kind}", approval.trace, approval_id=approval.id, **call
        )


class OneTapView(HomeAssistantView):
    """Takes one answer from whoever holds the question's token."""

    url = ONE_TAP_PATH.format(
        approval_id="{approval_id}", answer="{answer:approve|reject}"
    )
    name = f"api:{DOMAIN}:approval"
    requires_auth = False

    def __init__(self, approvals: Callable[[], Approvals]) -> None:
        self._approvals = approvals

    async def post(
        self, request: web.Request, approval_id: str, answer: str
    ) -> web.Response:
        """Answer alike for a wrong token and a question that is gone."""
        try:
            approvals = self._approvals()
        except ServiceValidationError:
            return self.json_message("Try again soon.", HTTPStatus.SERVICE_UNAVAILABLE)
        approval, token = approvals.open(approval_id), request.headers.get(TOKEN_HEADER)
        if not (approvals.one_tap and approval and approval.admits(token or "")):
            return self.json_message("No such question is open.", HTTPStatus.NOT_FOUND)
        return self.json(await approvals.answer(approval, answer, "one_tap"))
