"""After a run that asked for services, tell the owner what really happened."""

import re

from ..delivery.ntfy import Notification
from ..gate import Gate
from ..tools.base import Caller, Status
from ..tools.call_descriptions import report
from ..triggers.job import Job

# "I closed the valve", "I'm shutting it off", "Ich habe ... geschlossen".
_CLAIM = re.compile(
    r"(?i)\b(?:I|we)(?:['\u2019]\w+| have| am| are| will)?(?: now| just| already)? "
    r"(?:clos|open|shut|turn|switch|lock|unlock|set|start|stop|arm|disarm|activat)"
    r"(?:e|ed|ing|ting|ped|ping)?\b"
    r"|\bich (?:schlie(?:ß|ss)e|öffne|schalte|stelle|sperre|drehe"
    r"|habe\b[^.]{0,80}ge(?:schlossen|öffnet|schaltet|stellt|sperrt|dreht))"
)


async def send_receipt(gate: Gate, caller: Caller) -> None:
    """List each service call, or say that there was none; silently if all is well."""
    if calls := caller.service_calls:
        well = all(call.status in (Status.DONE, Status.PENDING) for call in calls)
        lines = [*dict.fromkeys(report(gate.kit.home, call) for call in calls)]
    else:
        well = not any(_CLAIM.search(message) for _, message in caller.notified)
        if not caller.notified or (well and not caller.trigger.allowed_services):
            return
        lines = ["Nothing was done: the model sent a message, and ran no action."]
    receipt = Notification(
        caller.trace.sequence_id("receipt"),
        f"Receipt: {caller.trigger.name}",
        "\n".join(lines),
        1 if well else 3,
    )
    await gate.announce(receipt, caller.trace)


async def send_interruption(gate: Gate, job: Job) -> None:
    """List the service calls of a run that a restart cut off."""
    lines = [f"Started before a restart, and perhaps done: {act}." for act in job.acts]
    title = f"Receipt: {job.trace.trigger_id}"
    receipt = Notification(job.trace.sequence_id("receipt"), title, "\n".join(lines), 3)
    await gate.announce(receipt, job.trace)
