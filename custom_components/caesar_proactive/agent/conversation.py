"""The loop that every model shares: ask, read, pass each call to the gate."""

import asyncio
from collections.abc import Sequence

from ..audit.pictures import Picture
from ..brains.base import Message, Reply
from ..brains.failures import ModelError
from ..brains.fallback import Asker
from ..brains.reply import ACT, NOTIFY, Call, Malformed, Reading, read
from ..errors import RunError
from ..incidents.approvals import Approvals
from ..tools.base import Result, RunContext, Status
from ..tools.call_descriptions import MALFORMED
from ..tools.gate import TOOL_INPUTS, Gate
from ..util.words import home_language, say
from . import prompt
from .fitting import Data, Turn, fit
from .guards import Guards

MAX_MODEL_CALLS = 8
MAX_TOOL_CALLS = 20
MAX_INVALID = 4


class Conversation:
    """One run's exchange with the model. It stays readable if it is cut off."""

    def __init__(
        self, asker: Asker, gate: Gate, approvals: Approvals, run: RunContext
    ) -> None:
        self.asker = asker
        self.run = run
        self.messages: list[Message] = []
        """The run's own turns, as they were last sent."""
        self.last = Reading("")
        self.check: str | None = None
        self.understood = True
        """Whether the model's last turn came, and made sense."""
        self._gate = gate
        self._approvals = approvals
        self._guards = Guards(run.trigger.prompt)
        self._turns: list[Turn] = []
        self._spent: set[str] = set()
        self._nudged = self._borrowed = False
        self._unusable = 0
        self._unsent = False
        """Whether it has tried to notify, in a form that could not be used."""

    async def hold(self, opening: Turn, pictures: Sequence[Picture] = ()) -> None:
        """Talk until the model is done; raise `RunError` if that cannot be."""
        trigger = self.run.trigger
        tools = await self._gate.offered(trigger)
        system = prompt.system(tools, trigger.instructions, home_language())

        def compose(tokens: int | None, sees: bool) -> tuple[Sequence[Message], int]:
            if pictures:
                note = prompt.pictures([one.entity_id for one in pictures], seen=sees)
                self._turns[0] = Turn("user", [note, *opening.parts])
            # A model that has taken the examples for facts is better off without.
            examples = () if self._borrowed else prompt.examples(tools, trigger.prompt)
            messages = fit(system, examples, self._turns, tokens)
            self.messages = messages[-len(self._turns) :]
            self.run.changed()
            return messages, -len(self._turns)

        self._tell(opening)
        while self.asker.calls < MAX_MODEL_CALLS:
            self.understood = False
            try:
                schema = prompt.schema(one for one in tools if one not in self._spent)
                reply = await self.asker.ask(compose, schema, pictures)
                if not (turn := await self._answer(reply)):
                    return
            except ModelError as err:
                self.understood, self._nudged, self._unusable = False, False, 0
                if not self.asker.hand_over(err):
                    raise
            else:
                self._turns.append(Turn("assistant", [Data(self.last.text or "…")]))
                self._tell(turn)
        raise RunError(say("run_model_calls", limit=MAX_MODEL_CALLS))

    def _tell(self, turn: Turn) -> None:
        self._turns.append(turn)
        for part in turn.parts:
            if isinstance(part, Data):
                self._guards.shown(part.text)

    async def _answer(self, reply: Reply) -> Turn | None:
        """Act on a reply; return the next turn, unless the run is over."""
        last = self.last = read(reply.text, TOOL_INPUTS)
        self.check = last.check or self.check
        self.messages.append({"role": "assistant", "content": last.text})
        if last.calls:
            self.understood = True
            return await self._carry_out()
        if self._unsent:
            raise ModelError(say("model_gave_up", cure=say("cure_sloppy")))
        if last.declined or any(
            result.call.tool in (NOTIFY, ACT) and result.status is not Status.INVALID
            for result in self.run.results
        ):
            self.understood = True
            return None
        if reply.cut_off:
            raise ModelError(say("model_cut_off"))
        if self._nudged:
            fault = "model_undecided" if last.text else "model_empty"
            raise ModelError(say(fault, cure=say("cure_sloppy")))
        self._nudged = True
        return Turn("user", [prompt.NUDGE, prompt.reminder(self.run.trigger.prompt)])

    async def _carry_out(self) -> Turn | None:
        """Run the reply's calls; return their results, unless the run is over."""
        owed, self._unsent = self._unsent, False
        results = []
        for call in self.last.calls:
            results.append(await self._call(call))
            # In a large home, each guessed name costs a search for the nearest.
            await asyncio.sleep(0)
        usable = [r for r in results if r.status is not Status.INVALID]
        self._unsent |= owed and not any(r.call.tool in (NOTIFY, ACT) for r in usable)
        self._unusable = 0 if usable else self._unusable + 1
        if self._unusable == MAX_INVALID:
            raise ModelError(
                say("model_unusable", limit=MAX_INVALID, cure=say("cure_sloppy"))
            )
        trigger = self.run.trigger
        sent = all(r.call.tool == NOTIFY and r.status is Status.DONE for r in results)
        if sent and not trigger.allowed_services:
            return None
        if self._is_circling(results):
            self._spent.add(results[0].call.tool)
            return Turn("user", [prompt.AGAIN, prompt.reminder(trigger.prompt)])
        parts: list[str | Data] = []
        for result in results:
            heading = f"Result of {result.call.tool} (data), {result.status}:\n"
            ours = result.status not in (Status.DONE, Status.FAILED)
            parts += ["\n\n", heading, result.text if ours else Data(result.text)]
        if len(usable) < len(results):
            parts.append(prompt.reminder(trigger.prompt))
        return Turn("user", parts[1:])

    def _is_circling(self, results: list[Result]) -> bool:
        """Whether a reply only read again what the one before it had read."""
        last = self.run.results[-2:]
        return (
            len(results) == 1
            and results[0].call.tool not in (NOTIFY, ACT)
            and [(one.call.tool, one.status, one.text) for one in last]
            == [(results[0].call.tool, Status.DONE, results[0].text)] * 2
            and last[0].call.input == last[1].call.input
        )

    async def _call(self, call: Call | Malformed) -> Result:
        run, guards = self.run, self._guards
        if len(run.results) == MAX_TOOL_CALLS:
            raise RunError(say("run_tool_calls", limit=MAX_TOOL_CALLS))
        if isinstance(call, Call) and (word := guards.borrowed(call)):
            self._borrowed = True
            call = Malformed(
                f"This home has no {word}. Use only its own facts, or look them up.",
                meant=call.tool == NOTIFY,
            )
        # Asked for a brief, a small model writes it into a tool that sounds like one.
        if (
            isinstance(call, Call)
            and call.tool not in (NOTIFY, ACT)
            and call.input.get("summary")
        ):
            call = Malformed(prompt.NUDGE, meant=True)
        if isinstance(call, Malformed):
            self._unsent |= call.meant
            run.results.append(Result(Call(MALFORMED, {}), text=call.reason))
            return run.results[-1]
        echo = guards.is_echo(call)
        result = await self._gate.call(guards.with_urgency(call), run, echo=echo)
        if result.status is Status.PENDING and not run.dry_run:
            await self._approvals.request(result, run)
        if result.status is Status.INVALID:
            self._unsent |= call.tool == NOTIFY or "message" in call.input
        return result
