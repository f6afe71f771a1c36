"""After a run that asked for services, tell the owner what really happened."""

from collections import Counter
import re

from ..audit.bus import Trace
from ..delivery.pending import Notification
from ..tools.base import RunContext, Status
from ..tools.call_descriptions import report
from ..tools.gate import Gate
from ..tools.home import Home

# "I closed the valve", "I'm shutting it off", "Ich habe ... geschlossen".
_CLAIM = re.compile(
    r"(?i)\b(?:I|we)(?:['\u2019]\w+| have| am| are| will)?(?: now| just| already)? "
    r"(?:clos|open|shut|turn|switch|lock|unlock|set|start|stop|arm|disarm|activat)"
    r"(?:e|ed|ing|ting|ped|ping)?\b"
    r"|\bich (?:schlie(?:ß|ss)e|öffne|schalte|stelle|sperre|drehe"
    r"|habe\b[^.]{0,80}ge(?:schlossen|öffnet|schaltet|stellt|sperrt|dreht))"
)


async def send_receipt(gate: Gate, home: Home, run: RunContext) -> None:
    """List each service call, or say that there was none; silently if all is well."""
    if calls := run.service_calls:
        well = all(call.status in (Status.DONE, Status.PENDING) for call in calls)
        counts = Counter(report(home, call) for call in calls)
        lines = [f"{line} ({n} times)" if n > 1 else line for line, n in counts.items()]
    else:
        well = not any(_CLAIM.search(message) for _, message in run.notified)
        if not run.notified or (well and not run.trigger.allowed_services):
            return
        lines = ["Nothing was done: the model sent a message, and ran no action."]
    receipt = Notification(
        run.trace.tag("receipt"),
        f"Receipt: {run.trigger.name}",
        "\n".join(lines),
        1 if well else 3,
    )
    await gate.announce(receipt, run.trace)


async def send_interruption(gate: Gate, trace: Trace, acts: list[str]) -> None:
    """List the service calls of a run that a restart cut off."""
    lines = [f"Started before a restart, and perhaps done: {act}." for act in acts]
    title = f"Receipt: {trace.trigger_id}"
    receipt = Notification(trace.tag("receipt"), title, "\n".join(lines), 3)
    await gate.announce(receipt, trace)
