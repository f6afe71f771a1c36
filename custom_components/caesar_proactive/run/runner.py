"""Take a job from `trigger.fired` to its ending."""

import asyncio
import logging
from time import monotonic

from homeassistant.config_entries import ConfigEntry

from ..audit.bus import Audit
from ..brains.base import Brain
from ..errors import EndpointError, RunError
from ..gate import Gate
from ..storage import SOON, Vault
from ..tools.base import Caller, Result
from ..triggers.model import Trigger
from . import alerts
from .approvals import Approvals
from .conversation import Conversation
from .ending import Ending, outcome_of
from .health import Health
from .job import Job
from .opening import opening
from .receipts import send_receipt
from .wording import describe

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
        self.health = Health(gate.kit.hass)
        self._entry = entry
        self._brain = brain
        self._gate = gate
        self._approvals = approvals
        self._audit = audit

    async def run(self, trigger: Trigger, job: Job, vault: Vault) -> Ending:
        """Run a job, which `vault` keeps."""
        kit = self._gate.kit
        if not job.fired:
            job.fired, cause = True, job.occurrence.cause
            self._audit.write(
                "trigger.fired", job.trace, prompt=trigger.prompt, **cause
            )

        async def intend(result: Result) -> bool:
            job.caused = True
            if result.call.tool != "call_service" or result.is_pending:
                vault.touch(SOON)
                return True
            job.acts.append(describe(kit.home, result.call, result.entities))
            if not (stored := await vault.commit()):
                job.acts.pop()
            return stored

        caller = Caller(trigger, job.trace, job.occurrence.entity_id, intend=intend)
        if trigger.alert and trigger.alert.send == "first":
            caller.first_priority = alerts.priority(kit, trigger.alert)
        ending = await self._hold(caller, job)
        await send_receipt(self._gate, caller)
        return ending

    async def rehearse(self, trigger: Trigger, job: Job) -> Ending:
        """Run a job dry. Nothing goes on the bus, where automations would act on it."""
        return await self._hold(Caller(trigger, job.trace, dry_run=True), job)

    async def _hold(self, caller: Caller, job: Job) -> Ending:
        talk = Conversation(self._brain, self._gate, self._approvals, caller)
        started = monotonic()
        outcome, reason = await self._attempt(talk, job)
        self.health.note(None if talk.understood else reason)
        seconds = monotonic() - started
        return Ending(job, outcome, reason, talk, seconds, dry_run=caller.dry_run)

    async def _attempt(self, talk: Conversation, job: Job) -> tuple[str, str | None]:
        kit, trigger = self._gate.kit, talk.caller.trigger
        try:
            async with asyncio.timeout(trigger.max_runtime_seconds):
                await talk.hold(opening(kit, trigger, job.occurrence))
        except TimeoutError:
            return (
                "timeout",
                f"The run passed its limit of {trigger.max_runtime_seconds} s",
            )
        except RunError as err:
            if isinstance(err, EndpointError) and err.refused_credential:
                self._entry.async_start_reauth(kit.hass)
            return "error", str(err)
        except Exception:
            _LOGGER.exception("Run %s failed", job.decision_id)
            return "error", "An unexpected error; see the log"
        return outcome_of(talk.caller), None
