"""Take a job from `trigger.fired` to its ending."""

import asyncio
from collections.abc import Sequence
import logging
from time import monotonic

from homeassistant.config_entries import ConfigEntry

from ..audit.bus import Audit
from ..brains.failures import Cause, ModelError
from ..brains.fallback import Asker, Model
from ..errors import RunError
from ..gate import Gate
from ..incidents import alerts
from ..incidents.approvals import Approvals
from ..storage import SOON, Vault
from ..tools.base import Caller, Result
from ..tools.call_descriptions import describe
from ..triggers.job import Job
from ..triggers.model import Trigger
from .conversation import Conversation
from .facts import opening
from .health import Health
from .receipts import send_receipt
from .result import Ending, outcome_of

_LOGGER = logging.getLogger(__name__)


class Runner:
    """Runs jobs."""

    def __init__(
        self,
        entry: ConfigEntry,
        models: Sequence[Model],
        gate: Gate,
        approvals: Approvals,
        audit: Audit,
    ) -> None:
        self.health = Health(gate.kit.hass)
        self._entry = entry
        self._models = models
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
        trigger = caller.trigger
        asker = Asker(
            self._models, trigger.model, trigger.max_runtime_seconds, job.trace.context
        )
        talk = Conversation(asker, self._gate, self._approvals, caller)
        started = monotonic()
        outcome, reason = await self._attempt(talk, job)
        if failure := asker.first_failure:
            self._renew_token(failure)
        # A fallback that answers must not hide that the first model is down.
        self.health.note(str(failure or "") or (None if talk.understood else reason))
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
            if first := talk.asker.first_failure:
                return "error", f"{first} Then, with the fallback model: {err}"
            self._renew_token(err)
            return "error", str(err)
        except Exception:
            _LOGGER.exception("Run %s failed", job.decision_id)
            return "error", "An unexpected error; see the log"
        return outcome_of(talk.caller), None

    def _renew_token(self, failure: RunError) -> None:
        if isinstance(failure, ModelError) and failure.cause is Cause.KEY:
            self._entry.async_start_reauth(self._gate.kit.hass)
