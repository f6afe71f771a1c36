"""After a run that asked for services, tell the owner what really happened."""

from ..delivery.ntfy import Notification
from ..gate import Gate
from ..tools.base import Caller, Status
from .job import Job
from .wording import report


async def send_receipt(gate: Gate, caller: Caller) -> None:
    """List each service call; silently if all went well."""
    if not (calls := caller.service_calls):
        return
    well = all(call.status in (Status.DONE, Status.PENDING) for call in calls)
    lines = dict.fromkeys(report(gate.kit.home, call) for call in calls)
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
