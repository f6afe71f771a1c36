"""Tell the household what a run really did, and keep that true."""

import asyncio
from collections import Counter

from ..audit.bus import Trace
from ..audit.record import RUNNING, Record
from ..delivery.base import Notification
from ..delivery.outbox import Outbox
from ..delivery.pending import Envelope
from ..delivery.recipients import Recipients
from ..sources.roster import Roster
from ..tools.gate import Gate
from ..util.clock import now
from ..util.words import say
from .wording import ORDINARY, SILENT, run_link

_WELL = ("done", "pending", "rejected", "expired")


class Receipts:
    """Sends what code has to say about a run. No rule applies to it."""

    def __init__(
        self, roster: Roster, gate: Gate, recipients: Recipients, outbox: Outbox
    ) -> None:
        self._roster = roster
        self._gate = gate
        self._recipients = recipients
        self._outbox = outbox

    async def send(self, run: Record, trace: Trace, *, has_told: bool) -> None:
        """List each action, or say that there was none; silently if all is well."""
        trigger = self._roster.triggers.get(run.trigger_id)
        # What the owner's own calls came to is in the alert.
        own = [step for step in run.present if "key" not in step]
        steps = [step for step in own if step["kind"] == "action" and step["words"]]
        if not steps and len(own) < len(run.steps):
            return
        well = all(step["status"] in _WELL for step in steps)
        counts = Counter(step["words"] for step in steps)
        lines = [say("times", name=line, count=n) for line, n in counts.items()]
        if not steps:
            if not (has_told and trigger and trigger.allowed_services):
                return
            lines = [say("receipt_nothing_done")]
        await self._send(trace, "\n".join(lines), SILENT if well else ORDINARY)

    async def update(self, run: Record) -> None:
        """Replace the receipt of a run that has ended, if it got one."""
        if run.outcome != RUNNING and "receipt" in run.deliveries:
            await self.send(run, Trace(run.trigger_id, run.decision_id), has_told=False)

    async def send_interruption(self, trace: Trace, acts: list[str]) -> None:
        """List the actions of a run that a restart cut off."""
        lines = (say("step_interrupted", call=act) for act in acts)
        await self._send(trace, "\n".join(lines), ORDINARY)

    async def _send(self, trace: Trace, message: str, priority: int) -> None:
        trigger = self._roster.triggers.get(trace.trigger_id)
        title = say("receipt_title", name=trigger.name if trigger else trace.trigger_id)
        if not self._gate.allows_notice(title, trace):
            return
        receipt = Notification(
            tag=trace.tag("receipt"),
            title=title,
            message=message,
            priority=priority,
            link=run_link(trace.decision_id),
        )
        envelope = Envelope(
            trace=trace,
            about="receipt",
            critical=bool(trigger and trigger.critical),
            keep=True,
            happened_at=now(),
            due_at=now(),
        )
        to = (trigger and trigger.recipients) or self._recipients.default
        await asyncio.shield(self._outbox.send(receipt, to, envelope))
