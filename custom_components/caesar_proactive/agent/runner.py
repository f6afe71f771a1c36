"""Hold one run to its time, and notice a model that keeps failing."""

import asyncio
from collections.abc import Sequence
import logging
from time import monotonic

from homeassistant.config_entries import ConfigEntry
from homeassistant.core import HomeAssistant

from ..audit.history import History
from ..brains.failures import Cause, ModelError
from ..brains.fallback import Asker, Model
from ..errors import RunError
from ..incidents import alerts
from ..incidents.approvals import Approvals
from ..sources.base import Occurrence
from ..tools.base import RunContext
from ..tools.gate import Gate
from ..tools.home import Home
from ..util import issues
from .conversation import Conversation
from .facts import opening
from .receipts import send_receipt
from .result import RunResult, outcome_of

_LOGGER = logging.getLogger(__name__)

FAILURES_FOR_REPAIR = 3


class Runner:
    """Runs what it is given."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        models: Sequence[Model],
        home: Home,
        history: History,
        gate: Gate,
        approvals: Approvals,
    ) -> None:
        self.outage = issues.Outage("The brain")
        self._hass, self._entry, self._models = hass, entry, models
        self._home, self._history = home, history
        self._gate, self._approvals = gate, approvals
        self._failures = 0

    async def run(self, run: RunContext, seen: Occurrence) -> RunResult:
        """Talk to the model. A dry run puts nothing on the bus, and sends nothing."""
        trigger, started = run.trigger, monotonic()
        if trigger.alert and trigger.alerts_first:
            run.first_priority = alerts.priority(self._entry.data, trigger.alert)
        asker = Asker(
            self._models, trigger.model, trigger.max_runtime_seconds, run.trace.context
        )
        talk = Conversation(asker, self._gate, self._approvals, run)
        outcome, reason = await self._attempt(talk, seen)
        if failure := asker.first_failure:
            self._renew_token(failure)
        # A fallback that answers must not hide that the first model is down.
        self._note(str(failure or "") or (None if talk.understood else reason))
        seconds = monotonic() - started
        if not run.dry_run:
            await send_receipt(self._gate, self._home, run)
        return RunResult(run.trace, seen, outcome, reason, talk, seconds)

    async def _attempt(
        self, talk: Conversation, seen: Occurrence
    ) -> tuple[str, str | None]:
        trigger = talk.run.trigger
        try:
            async with asyncio.timeout(limit := trigger.max_runtime_seconds):
                await talk.hold(
                    opening(self._hass, self._home, self._history, trigger, seen)
                )
        except TimeoutError:
            return "timeout", f"The run passed its limit of {limit} s"
        except RunError as err:
            if first := talk.asker.first_failure:
                return "error", f"{first} Then, with the fallback model: {err}"
            self._renew_token(err)
            return "error", str(err)
        except Exception:
            _LOGGER.exception("Run %s failed", talk.run.trace.decision_id)
            return "error", "An unexpected error; see the log"
        return outcome_of(talk.run), None

    def _renew_token(self, failure: RunError) -> None:
        if isinstance(failure, ModelError) and failure.cause is Cause.KEY:
            self._entry.async_start_reauth(self._hass)

    def _note(self, error: str | None) -> None:
        self.outage.note(error)
        self._failures = self._failures + 1 if error else 0
        if not error:
            issues.async_clear(self._hass, "brain_failing")
        elif self._failures >= FAILURES_FOR_REPAIR:
            issues.async_report(self._hass, "brain_failing", detail=error)
