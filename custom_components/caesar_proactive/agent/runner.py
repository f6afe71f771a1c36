"""Hold one run to its time, and notice a model that keeps failing."""

import asyncio
from collections.abc import Callable, Sequence
from functools import partial
import logging
from time import monotonic

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.debounce import Debouncer

from ..audit.history import History
from ..audit.pictures import PICTURES, Picture
from ..audit.record import RUNNING, Record
from ..brains.fallback import Asker, Model
from ..errors import RunError
from ..incidents.approvals import Approvals
from ..incidents.receipts import Receipts
from ..sources.base import Occurrence
from ..tools.base import RunContext, Status
from ..tools.gate import Gate
from ..tools.home import Home
from ..util import issues
from ..util.words import say
from .conversation import Conversation
from .facts import named, opening
from .fitting import Turn
from .result import RunResult

_LOGGER = logging.getLogger(__name__)

FAILURES_FOR_REPAIR = 3
_PROGRESS_SECONDS = 0.05


class Runner:
    """Runs what it is given."""

    def __init__(
        self,
        hass: HomeAssistant,
        models: Sequence[Model],
        home: Home,
        history: History,
        gate: Gate,
        approvals: Approvals,
        receipts: Receipts,
    ) -> None:
        self.outage = issues.Outage(say("the_model"))
        self._hass = hass
        self._models = models
        self._home, self._history = home, history
        self._gate, self._approvals, self._receipts = gate, approvals, receipts
        self._failures = 0

    async def run(self, run: RunContext, seen: Occurrence) -> RunResult:
        """Talk to the model. A dry run puts nothing on the bus, and sends nothing."""
        trigger, started = run.trigger, monotonic()
        asker = Asker(
            self._models, trigger.model, trigger.max_runtime_seconds, run.trace.context
        )
        talk = Conversation(asker, self._gate, self._approvals, run)
        so_far = RunResult(run.trace, seen, RUNNING, talk=talk)
        write = partial(so_far.write, self._history, self._home)

        @callback
        def note() -> None:
            write()

        # A quick run is over before its progress is worth writing.
        later = Debouncer(
            self._hass,
            _LOGGER,
            cooldown=_PROGRESS_SECONDS,
            immediate=False,
            function=note,
        )
        run.changed = later.async_schedule_call
        try:
            outcome, reason = await self._attempt(talk, seen)
        finally:
            later.async_shutdown()
            record, run.changed = write(), lambda: None
            if any(one.status is Status.RUNNING for one in run.service_calls):
                run.changed = partial(self._outlived, write)
        seconds = monotonic() - started
        failure = asker.first_failure
        # A fallback that answers must not hide that the first model is down.
        self._note(str(failure or "") or (None if talk.understood else reason))
        if not run.dry_run:
            messages = [message for _, message in run.notified]
            await self._receipts.send(record, run.trace, messages)
        return RunResult(
            run.trace, seen, outcome or record.completion, reason, talk, seconds
        )

    def _outlived(self, write: Callable[[], Record]) -> None:
        """Take the end of an action that went on after its run."""
        self._hass.async_create_task(self._receipts.update(write()))

    async def _attempt(
        self, talk: Conversation, seen: Occurrence
    ) -> tuple[str | None, str | None]:
        trigger = talk.run.trigger
        try:
            async with asyncio.timeout(limit := trigger.max_runtime_seconds):
                await talk.hold(*await self._opening(talk.run, seen))
        except TimeoutError:
            return "timeout", say("run_timeout", limit=limit)
        except RunError as err:
            if first := talk.asker.first_failure:
                return "error", say("then_fallback", first=first, second=err)
            return "error", str(err)
        except Exception:
            _LOGGER.exception("Run %s failed", talk.run.trace.decision_id)
            return "error", say("run_unexpected")
        refusals = (sent.refusal for sent in talk.run.notified.values())
        refusal = next(filter(None, refusals), None)
        return refusal and "error", refusal

    async def _opening(
        self, run: RunContext, seen: Occurrence
    ) -> tuple[Turn, list[Picture]]:
        trigger, home, key = run.trigger, self._home, run.trace.decision_id
        if run.dry_run and trigger.cameras:
            self._hass.data[PICTURES].take(key, trigger.cameras)
        fetched = await self._gate.fetch(run, named(home, trigger.prompt))
        pictures = await self._hass.data[PICTURES].of(key)
        run.picture = pictures[0].url if pictures else None
        taken = [picture.entity_id for picture in pictures]
        fetched += [
            f"{one} gave no picture."
            for one in trigger.cameras
            if one not in taken and not home.is_hidden(one)
        ]
        turn = opening(self._hass, home, self._history, trigger, seen, fetched)
        return turn, [one for one in pictures if not home.is_hidden(one.entity_id)]

    def _note(self, error: str | None) -> None:
        self.outage.note(error)
        self._failures = self._failures + 1 if error else 0
        if not error:
            issues.async_clear(self._hass, "brain_failing")
        elif self._failures >= FAILURES_FOR_REPAIR:
            issues.async_report(self._hass, "brain_failing", detail=error)
