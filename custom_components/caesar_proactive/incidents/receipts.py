"""Tell the household what a run really did, and keep that true."""

import asyncio
from collections import Counter
from collections.abc import Callable
import re

from ..audit.bus import Trace
from ..audit.record import RUNNING, Record
from ..const import PANEL_PATH
from ..delivery.base import Notification
from ..delivery.outbox import Outbox
from ..delivery.pending import Envelope
from ..sources.base import Trigger
from ..tools.gate import Gate
from ..util.words import say
from .news import News

# "I closed the valve", "I'm shutting it off", "Ich habe ... geschlossen".
_CLAIM = re.compile(
    r"(?i)\b(?:I|we)(?:['\u2019]\w+| have| am| are| will)?(?: now| just| already)? "
    r"(?:clos|open|shut|turn|switch|lock|unlock|set|start|stop|arm|disarm|activat)"
    r"(?:e|ed|ing|ting|ped|ping)?\b"
    r"|\bich (?:schlie(?:ß|ss)e|öffne|schalte|stelle|sperre|drehe"
    r"|habe\b[^.]{0,80}ge(?:schlossen|öffnet|schaltet|stellt|sperrt|dreht))"
)
_WELL = ("done", "pending", "rejected", "expired")


def run_link(decision_id: str) -> str:
    """Return the path of a run's page."""
    return f"/{PANEL_PATH}/run/{decision_id}"


class Receipts:
    """Sends what code has to say about a run. No rule applies to it."""

    def __init__(
        self,
        gate: Gate,
        outbox: Outbox,
        news: News,
        find: Callable[[str], Trigger | None],
    ) -> None:
        self._gate, self._outbox, self._news, self._find = gate, outbox, news, find

    async def send(self, run: Record, trace: Trace, messages: list[str]) -> None:
        """List each action, or say that there was none; silently if all is well."""
        trigger = self._find(run.trigger_id)
        steps = [
            step for step in run.present if step["kind"] == "action" and step["words"]
        ]
        well = all(step["status"] in _WELL for step in steps)
        counts = Counter(step["words"] for step in steps)
        lines = [say("times", name=line, count=n) for line, n in counts.items()]
        if not steps:
            well = not any(map(_CLAIM.search, messages))
            if not messages or (well and not (trigger and trigger.allowed_services)):
                return
            lines = [say("receipt_nothing_done")]
        await self._send(trace, "\n".join(lines), 1 if well else 3)

    async def update(self, run: Record) -> None:
        """Replace the receipt of a run that has ended, if it got one."""
        if run.outcome != RUNNING and "receipt" in run.deliveries:
            await self.send(run, Trace(run.trigger_id, run.decision_id), [])

    async def send_interruption(self, trace: Trace, acts: list[str]) -> None:
        """List the actions of a run that a restart cut off."""
        lines = (say("step_interrupted", call=act) for act in acts)
        await self._send(trace, "\n".join(lines), 3)

    async def announce(
        self, notification: Notification, trace: Trace, about: str, told: list[str]
    ) -> None:
        """Send to those who were told, or else to the trigger's recipients."""
        trigger = self._find(trace.trigger_id)
        if self._gate.allows_notice(notification.title, trace):
            envelope = Envelope(trace, about, bool(trigger and trigger.critical), True)
            to = told or self._news.recipients(trigger)
            await asyncio.shield(
                self._outbox.send(notification, to, envelope, told=told)
            )

    async def _send(self, trace: Trace, message: str, priority: int) -> None:
        trigger = self._find(trace.trigger_id)
        title = say("receipt_title", name=trigger.name if trigger else trace.trigger_id)
        link = run_link(trace.decision_id)
        receipt = Notification(
            trace.tag("receipt"), title, message, priority, link=link
        )
        await self.announce(receipt, trace, "receipt", [])
