"""The loop that every brain shares: ask, read, pass each call to the gate."""

from ..brains.base import Brain, Message, Question
from ..errors import RunError
from ..gate import Gate
from ..tools.base import Call, Caller, Result, Status
from . import system
from .approvals import Approvals
from .asking import ask
from .echo import Echoes
from .opening import Opening
from .reply import Malformed, Reading, read

MAX_MODEL_CALLS = 8
MAX_TOOL_CALLS = 20
MAX_INVALID = 4


class Conversation:
    """One run's exchange with the brain. Its figures stay readable if it is cut off."""

    def __init__(
        self, brain: Brain, gate: Gate, approvals: Approvals, caller: Caller
    ) -> None:
        self.messages: list[Message] = []
        self.results = caller.results
        self.last = Reading("")
        self.check: str | None = None
        self.understood = True
        """Whether the brain's last turn came, and made sense."""
        self.model_calls = self.input_tokens = self.output_tokens = 0
        self._brain = brain
        self._gate = gate
        self._approvals = approvals
        self.caller = caller
        self._echoes = Echoes()
        self._nudged = False

    async def hold(self, opening: Opening) -> None:
        """Talk until the brain is done; raise `RunError` if that cannot be."""
        trigger = self.caller.trigger
        tools = await self._gate.offered(trigger)
        preamble = system.preamble(tools, trigger.instructions)
        self._echoes.shown(opening.facts)
        self._echoes.shown(opening.body)
        turn: str | None = opening.text
        while turn:
            if self.model_calls == MAX_MODEL_CALLS:
                raise RunError(
                    f"The run reached its limit of {MAX_MODEL_CALLS} model calls"
                )
            self.messages.append({"role": "user", "content": turn})
            self.understood = False
            messages = [*preamble, *self.messages]
            question = Question(messages, trigger.model, system.schema(tools))
            reply = await ask(self._brain, question)
            self.model_calls += 1
            self.input_tokens += reply.input_tokens
            self.output_tokens += reply.output_tokens
            self.last = read(reply.text)
            self.check = self.last.check or self.check
            self.understood = self.last.declined or bool(self.last.calls)
            if not self.last.text:
                raise RunError("The brain's reply was empty")
            self.messages.append({"role": "assistant", "content": self.last.text})
            turn = await self._carry_out() if self.last.calls else self._nudge()

    def _nudge(self) -> str | None:
        """Return the question that saves a brief written as prose, if it is due."""
        tried = any(
            result.call.tool in ("notify", "call_service")
            and result.status is not Status.INVALID
            for result in self.results
        )
        if self.last.declined or tried:
            return None
        if self._nudged:
            raise RunError("The brain answered twice with no call")
        self._nudged = True
        return system.NUDGE

    async def _carry_out(self) -> str | None:
        """Run the reply's calls; return their results, unless the run is over."""
        first = len(self.results)
        for call in self.last.calls:
            if len(self.results) == MAX_TOOL_CALLS:
                raise RunError(
                    f"The run reached its limit of {MAX_TOOL_CALLS} tool calls"
                )
            if isinstance(call, Malformed):
                self.results.append(Result(Call("malformed", {}), text=call.reason))
                continue
            echo = self._echoes.repeats(call)
            result = await self._gate.call(call, self.caller, echo=echo)
            if result.status is Status.PENDING and not self.caller.dry_run:
                await self._approvals.request(result, self.caller)
        results = self.results[first:]
        recent = self.results[-MAX_INVALID:]
        if self.model_calls >= MAX_INVALID and all(
            r.status is Status.INVALID for r in recent
        ):
            self.understood = False
            raise RunError(f"The brain made {MAX_INVALID} unusable calls in a row")
        sent = all(r.call.tool == "notify" and r.status is Status.DONE for r in results)
        if sent and not self.caller.trigger.allowed_services:
            return None
        for result in results:
            if result.status in (Status.DONE, Status.FAILED):
                self._echoes.shown(result.text)
        return "\n\n".join(
            f"Result of {result.call.tool} (data), {result.status}:\n{result.text}"
            for result in results
        )
