"""Calls that wait for the owner: stored, run at most once, and judged again."""

from collections.abc import Callable
from datetime import datetime
from functools import partial
import secrets
from typing import Any

from homeassistant.core import CALLBACK_TYPE, callback
from homeassistant.helpers.event import async_track_point_in_time
from homeassistant.util import dt as dt_util

from ..audit.bus import Audit, Trace
from ..const import CONF_ONE_TAP_APPROVALS
from ..errors import RunError
from ..gate import Gate
from ..storage import Json, Vault
from ..tasks import finish
from ..tools import call_descriptions
from ..tools.base import Caller, Result, Status
from ..tools.home import local
from ..triggers.model import Trigger
from .approval import Approval, digest
from .recovery import async_on_change, has_recovered

MAX_PENDING = 20


class Approvals:
    """The open questions."""

    def __init__(
        self, gate: Gate, audit: Audit, find: Callable[[str | None], Trigger | None]
    ) -> None:
        """`find` gives a trigger as it is now."""
        self.pending: dict[str, Approval] = {}
        self._hass = gate.kit.hass
        self._gate = gate
        self._audit = audit
        self._find = find
        self._vault = Vault(self._hass, "approvals", self._snapshot)
        self._watches: dict[str, list[CALLBACK_TYPE]] = {}

    async def load(self) -> None:
        """Read the stored questions."""
        stored = await self._vault.load(
            lambda data: list(map(Approval.from_json, data["approvals"]))
        )
        self.pending = {approval.id: approval for approval in stored or ()}

    @callback
    def resume(self) -> None:
        """Go on waiting for them. One that was being carried out is not tried again."""
        for approval in list(self.pending.values()):
            if approval.running:
                self._end(
                    approval,
                    "expired",
                    "Interrupted, and perhaps done",
                    3,
                    reason="interrupted",
                )
            else:
                self._watch(approval)

    async def close(self) -> None:
        """Stop watching."""
        for approval_id in list(self._watches):
            self._unwatch(approval_id)
        await self._vault.close()

    def open(self, approval_id: str) -> Approval | None:
        """Return a question that can still be answered."""
        approval = self.pending.get(approval_id)
        if approval and not approval.running:
            self._withdraw_if_over(approval)
        return approval if approval_id in self._watches else None

    async def request(self, result: Result, caller: Caller) -> None:
        """Store a pending call and ask the owner, or else deny it."""
        call, decision, trace = result.call, result.decision, caller.trace
        assert decision
        for asked in self.pending.values():
            same = (asked.call.tool, asked.call.input) == (call.tool, call.input)
            if same and asked.trace.trigger_id == trace.trigger_id:
                self._write(
                    "requested", asked, trace, **decision.summary(), repeat=True
                )
                return
        if len(self.pending) >= MAX_PENDING:
            reason = f"{MAX_PENDING} approvals are waiting already"
            self._gate.refuse(result, trace, "too_many_approvals", reason)
            return
        one_tap = self._gate.kit.config.get(CONF_ONE_TAP_APPROVALS)
        token = secrets.token_urlsafe(32) if one_tap else None
        approval = Approval(
            secrets.token_hex(8),
            trace,
            call,
            result.entities,
            call_descriptions.describe_exactly(
                self._gate.kit.home, call, result.entities
            ),
            caller.trigger.name,
            decision.rule,
            dt_util.utcnow().timestamp() + decision.expires_seconds,
            caller.entity_id,
            digest(token) if token else None,
        )
        self.pending[approval.id] = approval
        # Its own task, so that a run's timeout leaves no question half asked.
        await finish(self._hass, self._ask(approval, result, token))

    async def approve(self, approval: Approval, by: str) -> Json:
        """Carry an open question's call out, if the policy still allows it."""
        self._unwatch(approval.id)
        approval.running = True
        return await finish(self._hass, self._carry_out(approval, by))

    @callback
    def reject(self, approval: Approval, by: str) -> Json:
        """Drop an open question's call."""
        self._end(approval, "rejected", "Rejected", by=by)
        return {"status": "rejected", "result": f"Rejected: {approval.summary}."}

    async def _ask(self, approval: Approval, result: Result, token: str | None) -> None:
        assert result.decision
        if not await self._vault.commit():
            del self.pending[approval.id]
            self._gate.refuse(result, approval.trace, "disk", "the disk refuses")
            return
        self._write("requested", approval, approval.trace, **result.decision.summary())
        self._watch(approval)
        if approval.id in self.pending:
            until = local(dt_util.utc_from_timestamp(approval.expires_at))
            question = approval.question(self._hass, until, token)
            await self._gate.announce(question, approval.trace)

    async def _carry_out(self, approval: Approval, by: str) -> Json:
        if not await self._vault.commit():
            approval.running = False
            self._watch(approval)
            return {"status": "pending", "result": "The disk refuses, so nothing ran."}
        self._write("approved", approval, approval.trace, by=by)
        status, words = Status.DENIED, f"Its trigger is gone: {approval.summary}."
        if trigger := self._find(approval.trace.trigger_id):
            try:
                caller = Caller(trigger, approval.trace, first_slot=approval.id)
                result = await self._gate.call(approval.call, caller, approved=True)
                status, words = (
                    result.status,
                    call_descriptions.report(self._gate.kit.home, result),
                )
            except RunError as err:
                status, words = Status.FAILED, f"Failed: {err}."
        del self.pending[approval.id]
        await self._vault.commit()
        answer = approval.answer(words, 1 if status is Status.DONE else 3)
        await self._gate.announce(answer, approval.trace)
        return {"status": status, "result": words}

    def _watch(self, approval: Approval) -> None:
        check = partial(self._withdraw_if_over, approval)

        @callback
        def expire(_now: datetime) -> None:
            self._end(approval, "expired", "Not answered in time", reason="timeout")

        due = dt_util.utc_from_timestamp(approval.expires_at)
        watches = [async_track_point_in_time(self._hass, expire, due)]
        if approval.raised_by:
            watches.append(async_on_change(self._hass, approval.raised_by, check))
        self._watches[approval.id] = watches
        check()

    def _unwatch(self, approval_id: str) -> None:
        for cancel in self._watches.pop(approval_id, ()):
            cancel()

    def _withdraw_if_over(self, approval: Approval) -> None:
        trigger, entity_id = self._find(approval.trace.trigger_id), approval.raised_by
        if dt_util.utcnow().timestamp() >= approval.expires_at:
            self._end(approval, "expired", "Not answered in time", reason="timeout")
        elif entity_id and has_recovered(self._hass, trigger, entity_id):
            self._end(approval, "expired", "No longer needed", reason="recovered")

    def _end(
        self, approval: Approval, kind: str, label: str, priority: int = 1, **more: str
    ) -> None:
        self._unwatch(approval.id)
        del self.pending[approval.id]
        self._write(kind, approval, approval.trace, **more)
        answer = approval.answer(f"{label}: {approval.summary}.", priority)
        self._hass.async_create_task(self._vault.commit())
        self._hass.async_create_task(self._gate.announce(answer, approval.trace))

    def _write(self, kind: str, approval: Approval, trace: Trace, **more: Any) -> None:
        self._audit.write(
            f"approval.{kind}",
            trace,
            approval_id=approval.id,
            tool=approval.call.tool,
            input=approval.call.input,
            **more,
        )

    def _snapshot(self) -> Json:
        return {"approvals": list(self.pending.values())}
