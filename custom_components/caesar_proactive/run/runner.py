"""Take a job from `trigger.fired` to exactly one ending."""

import asyncio
import logging
from time import monotonic
from typing import Any

from homeassistant.config_entries import ConfigEntry

from ..audit.bus import Audit
from ..brains.base import Brain
from ..errors import EndpointError, RunError
from ..gate import Gate
from ..tools.base import Caller, Status
from ..triggers.model import Trigger
from .approvals import Approvals
from .conversation import Conversation
from .job import Job
from .opening import opening
from .receipts import send_receipt

_LOGGER = logging.getLogger(__name__)


class Runner:
    """Runs jobs."""

    def __init__(
        self,
        entry: ConfigEntry,
        brain: Brain,
        gate: Gate,
        approvals: Approvals,
        audit: Audit,
    ) -> None:
        self._entry = entry
        self._brain = brain
        self._gate = gate
        self._approvals = approvals
        self._audit = audit

    async def run(self, trigger: Trigger, job: Job) -> None:
        """Run a job, and audit how it ended."""
        cause = job.occurrence.cause
        self._audit.write("trigger.fired", job.trace, prompt=trigger.prompt, **cause)
        caller = Caller(trigger, job.trace, cause.get("entity_id"))
        talk = Conversation(self._brain, self._gate, self._approvals, caller)
        started = monotonic()
        kind, verdict = "trigger.error", {"error": "interrupted"}
        try:
            kind, verdict = await self._attempt(talk, caller, job)
            await send_receipt(self._gate, caller)
        finally:
            self._audit.write(
                kind,
                job.trace,
                **verdict,
                duration_seconds=round(monotonic() - started, 3),
                model_calls=talk.model_calls,
                tool_calls=len(talk.results),
                input_tokens=talk.input_tokens,
                output_tokens=talk.output_tokens,
                tokens=talk.input_tokens + talk.output_tokens,
                output=talk.last.text,
            )

    async def _attempt(
        self, talk: Conversation, caller: Caller, job: Job
    ) -> tuple[str, dict[str, Any]]:
        kit, seconds = self._gate.kit, caller.trigger.max_runtime_seconds
        try:
            async with asyncio.timeout(seconds):
                await talk.hold(opening(kit.home, caller.trigger, job.occurrence))
        except TimeoutError:
            return "trigger.timeout", {
                "error": f"The run passed its limit of {seconds} s"
            }
        except RunError as err:
            if isinstance(err, EndpointError) and err.refused_credential:
                self._entry.async_start_reauth(kit.hass)
            return "trigger.error", {"error": str(err)}
        except Exception:
            _LOGGER.exception("Run %s failed", job.decision_id)
            return "trigger.error", {"error": "An unexpected error; see the log"}
        return "trigger.completed", {"outcome": _outcome(caller)}


def _outcome(caller: Caller) -> str:
    if not all(sent.delivered for sent in caller.notified.values()):
        return "undelivered"
    if any(call.status is Status.DONE for call in caller.service_calls):
        return "acted"
    return "notified" if caller.notified else "quiet"
