"""Let the model drive a run, within its time. Notice a model that keeps failing."""

import asyncio
from collections.abc import Awaitable, Sequence
from dataclasses import replace
import logging
from time import monotonic

from homeassistant.core import HomeAssistant

from ..agent.answering import Answering
from ..agent.background import Background, opening_of_talk, reads_for
from ..agent.conversation import Conversation
from ..agent.deciding import Deciding
from ..agent.facts import done_already, named, opening
from ..agent.fitting import Turn
from ..audit.history import History
from ..audit.pictures import PICTURES, Picture
from ..brains.fallback import Asker, Model
from ..brains.reply import Call, Malformed
from ..errors import RunError
from ..sources.base import Trigger
from ..tools.base import Caller, Result
from ..tools.call_descriptions import MALFORMED
from ..tools.gate import Gate
from ..tools.home import Home
from ..util import issues
from ..util.words import say
from .executor import Executor
from .result import RunResult
from .run import Exchange, Run
from .store import RunStore

_LOGGER = logging.getLogger(__name__)

FAILURES_FOR_REPAIR = 3

type _Opening = Awaitable[tuple[Turn, list[Picture]]]


class ModelDriver:
    """Passes each call of the model to the executor, and each result back."""

    def __init__(
        self,
        hass: HomeAssistant,
        models: Sequence[Model],
        home: Home,
        history: History,
        gate: Gate,
        runs: RunStore,
        executor: Executor,
    ) -> None:
        self.outage = issues.Outage(say("the_model"))
        self._hass = hass
        self._models = models
        self._home = home
        self._history = history
        self._gate = gate
        self._runs = runs
        self._executor = executor
        self._failures = 0

    @property
    def has_model(self) -> bool:
        """Whether one has been set up."""
        return bool(self._models)

    async def drive(self, run: Run, trigger: Trigger) -> RunResult:
        """Have the model decide. A dry run sends nothing, and stays off the bus."""
        tools = await self._gate.offered(trigger)
        talk = Deciding(self._asker(run, trigger), trigger, tools)
        result = await self._drive(run, trigger, talk, self._opening(run, trigger))
        record = await self._executor.send_receipt(run)
        return result if result.failed else replace(result, outcome=record.completion)

    async def answer(
        self, run: Run, trigger: Trigger, background: Background
    ) -> tuple[RunResult, str]:
        """Have the model answer a person, whose words are the trigger's prompt."""
        tools = await self._gate.offered(trigger)
        talk = Answering(self._asker(run, trigger), trigger, tools)
        first = self._opening_of_talk(run, trigger, background)
        return await self._drive(run, trigger, talk, first), talk.words

    def _asker(self, run: Run, trigger: Trigger) -> Asker:
        seconds = trigger.max_runtime_seconds
        return Asker(self._models, trigger.model, seconds, run.trace.context)

    async def _drive(
        self, run: Run, trigger: Trigger, talk: Conversation, first: _Opening
    ) -> RunResult:
        started = monotonic()
        run.has_begun = True
        try:
            outcome, reason = await self._attempt(run, trigger, talk, first)
        except asyncio.CancelledError:
            run.exchange = _exchange(talk)
            self._runs.show(run)
            raise
        run.exchange = _exchange(talk)
        # A fallback that answers must not hide that the first model is down.
        failure = run.exchange.fallback_reason
        self._note(failure or (None if talk.understood else reason))
        return RunResult(run, outcome or "notified", reason, monotonic() - started)

    async def _attempt(
        self, run: Run, trigger: Trigger, talk: Conversation, first: _Opening
    ) -> tuple[str | None, str | None]:
        try:
            async with asyncio.timeout(trigger.max_runtime_seconds):
                talk.open(*await first)
                await self._converse(run, trigger, talk)
        except TimeoutError:
            return "timeout", say("run_timeout", limit=trigger.max_runtime_seconds)
        except RunError as err:
            if failure := talk.asker.first_failure:
                return "error", say("then_fallback", first=failure, second=err)
            return "error", str(err)
        except Exception:
            _LOGGER.exception("Run %s failed", run.id)
            return "error", say("run_unexpected")
        refusals = (sent.refusal for sent in run.notified.values())
        refusal = next(filter(None, refusals), None)
        return refusal and "error", refusal

    async def _converse(self, run: Run, trigger: Trigger, talk: Conversation) -> None:
        while not talk.is_over:
            run.exchange = _exchange(talk)
            self._runs.show_soon(run)
            calls = await talk.ask()
            run.exchange = _exchange(talk)
            results = []
            for call in calls:
                results.append(await self._call(run, trigger, talk, call))
                # In a large home, each guessed name costs a search for the nearest.
                await asyncio.sleep(0)
            talk.answer(results)

    async def _call(
        self, run: Run, trigger: Trigger, talk: Conversation, asked: Call | Malformed
    ) -> Result:
        call = talk.vet(asked)
        if isinstance(call, Malformed):
            run.results.append(result := Result(Call(MALFORMED, {}), text=call.reason))
            return result
        is_echo = isinstance(asked, Call) and talk.is_echo(asked)
        return await self._executor.call(run, trigger, call, is_echo=is_echo)

    async def _opening(self, run: Run, trigger: Trigger) -> tuple[Turn, list[Picture]]:
        home = self._home
        if run.dry_run and trigger.cameras:
            self._hass.data[PICTURES].take(run.id, trigger.cameras)
        caller = Caller(trigger, run.trace)
        fetched = await self._gate.fetch(caller, named(home, trigger.prompt))
        pictures = await self._hass.data[PICTURES].of(run.id)
        run.picture = pictures[0].url if pictures else None
        taken = [picture.entity_id for picture in pictures]
        fetched += [
            f"{one} gave no picture."
            for one in trigger.cameras
            if one not in taken and not home.is_hidden(one)
        ]
        if run.fixed:
            steps = self._runs.show(run).present
            fetched.append(done_already(home, run.fixed, steps))
        turn = opening(
            self._hass, home, self._history, trigger, run.occurrence, fetched
        )
        return turn, [one for one in pictures if not home.is_hidden(one.entity_id)]

    async def _opening_of_talk(
        self, run: Run, trigger: Trigger, background: Background
    ) -> tuple[Turn, list[Picture]]:
        home = self._home
        reads = reads_for(home, trigger.prompt, background)
        fetched = await self._gate.read(Caller(trigger, run.trace, run.phones), reads)
        pictures = await self._hass.data[PICTURES].of(background.decision_id)
        turn = opening_of_talk(home, trigger.prompt, background, fetched)
        return turn, [one for one in pictures if not home.is_hidden(one.entity_id)]

    def _note(self, error: str | None) -> None:
        self.outage.note(error)
        self._failures = self._failures + 1 if error else 0
        if not error:
            issues.async_clear(self._hass, "brain_failing")
        elif self._failures >= FAILURES_FOR_REPAIR:
            issues.async_report(self._hass, "brain_failing", detail=error)


def _exchange(talk: Conversation) -> Exchange:
    asker = talk.asker
    return Exchange(
        messages=talk.messages,
        check=talk.check,
        output=talk.last.text,
        calls=asker.calls,
        input_tokens=asker.input_tokens,
        output_tokens=asker.output_tokens,
        answered_by=asker.answered_by,
        fallback_reason=str(asker.first_failure) if asker.first_failure else None,
    )
