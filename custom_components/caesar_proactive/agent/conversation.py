"""The exchange that every model shares: ask, read its calls, tell it their results."""

from collections.abc import Mapping, Sequence

from ..audit.pictures import Picture
from ..brains.base import Message, Reply, Shape
from ..brains.failures import ModelError
from ..brains.fallback import Asker
from ..brains.reply import ACT, NOTIFY, Call, Malformed, Reading, read
from ..errors import RunError
from ..sources.base import Trigger
from ..tools.base import Result, Status
from ..tools.gate import TOOL_INPUTS
from ..util.words import home_language, say
from . import arithmetic, prompt
from .fitting import Data, Turn, fit
from .guards import Guards

MAX_MODEL_CALLS = 8
MAX_TOOL_CALLS = 20
MAX_INVALID = 4


class Conversation:
    """One run's exchange with the model. It carries out nothing itself."""

    def __init__(
        self, asker: Asker, trigger: Trigger, tools: Mapping[str, str]
    ) -> None:
        self.asker = asker
        self.messages: list[Message] = []
        """The run's own turns, as they were last sent. It is always this one list."""
        self.last = Reading("")
        self.check: str | None = None
        self.is_over = False
        self.understood = True
        """Whether the model's last turn came, and made sense."""
        self._trigger = trigger
        self._tools = tools
        self._system = prompt.system(tools, trigger.instructions, home_language())
        self._guards = Guards(trigger.prompt)
        self._pictures: Sequence[Picture] = ()
        self._opening = Turn("user", [])
        self._turns: list[Turn] = []
        self._results: list[Result] = []
        self._spent: set[str] = set()
        self._calls = 0
        self._unusable = 0
        self._was_nudged = False
        self._was_corrected = False
        self._has_borrowed = False
        self._unsent = False
        """Whether it has tried to notify or act, in a form that could not be used."""
        self._meant_to_send = False
        """The same, of the present reply."""

    def open(self, opening: Turn, pictures: Sequence[Picture]) -> None:
        """Take the first message."""
        self._opening = opening
        self._pictures = pictures
        self._tell(opening)

    async def ask(self) -> Sequence[Call | Malformed]:
        """Return the model's next calls, if it has any, or raise `RunError`."""
        if self.asker.calls >= MAX_MODEL_CALLS:
            raise RunError(say("run_model_calls", limit=MAX_MODEL_CALLS))
        self.understood = False
        try:
            return self._read(
                await self.asker.ask(self._compose, self._shape(), self._pictures)
            )
        except ModelError as err:
            self._hand_over(err)
            return ()

    def vet(self, call: Call | Malformed) -> Call | Malformed:
        """Return a call as it is to be judged, or why it cannot be used."""
        if self._calls == MAX_TOOL_CALLS:
            raise RunError(say("run_tool_calls", limit=MAX_TOOL_CALLS))
        self._calls += 1
        if isinstance(call, Call) and (word := self._guards.borrowed(call)):
            self._has_borrowed = True
            call = Malformed(
                f"This home has no {word}. Use only its own facts, or look them up.",
                meant=call.tool == NOTIFY,
            )
        # Asked for a brief, a small model writes it into a tool that sounds like one.
        is_read = isinstance(call, Call) and call.tool not in (NOTIFY, ACT)
        if is_read and isinstance(call, Call) and call.input.get("summary"):
            call = Malformed(prompt.NUDGE, meant=True)
        if isinstance(call, Malformed):
            self._meant_to_send |= call.meant
        return call

    def is_echo(self, call: Call) -> bool:
        """Whether a call is copied from the data that the model was shown."""
        return self._guards.is_echo(call)

    def answer(self, results: list[Result]) -> None:
        """Take what became of the last calls, for the next turn if one is needed."""
        if not results:
            return
        self._results += results
        usable = [one for one in results if one.status is not Status.INVALID]
        unusable = [one.call for one in results if one.status is Status.INVALID]
        has_spoken = any(one.call.tool in (NOTIFY, ACT) for one in usable)
        self._unsent = (
            self._meant_to_send
            or any(call.tool in (NOTIFY, ACT) for call in unusable)
            or any("message" in call.input for call in unusable)
            or (self._unsent and not has_spoken)
        )
        self._meant_to_send = False
        self._unusable = 0 if usable else self._unusable + 1
        if self._unusable == MAX_INVALID:
            fault = say("model_unusable", limit=MAX_INVALID, cure=say("cure_sloppy"))
            self._hand_over(ModelError(fault))
            return
        sent = all(r.call.tool == NOTIFY and r.status is Status.DONE for r in results)
        if sent and not self._trigger.allowed_services:
            self.is_over = True
        elif self._is_circling(results):
            self._spent.add(results[0].call.tool)
            self._reply(prompt.AGAIN, prompt.reminder(self._trigger.prompt))
        else:
            self._reply(*self._report(results))

    def _shape(self) -> Shape:
        last = self._results[-1] if self._results else None
        if last and last.call.tool == NOTIFY and last.status is Status.INVALID:
            return Shape(prompt.message_schema(), free_keys=TOOL_INPUTS[NOTIFY])
        tools = [one for one in self._tools if one not in self._spent]
        keys = dict.fromkeys(key for one in tools for key in TOOL_INPUTS[one])
        return Shape(prompt.schema(tools), free_keys=list(keys))

    def _compose(self, tokens: int | None, sees: bool) -> tuple[Sequence[Message], int]:
        if self._pictures:
            note = prompt.pictures([one.entity_id for one in self._pictures], seen=sees)
            self._turns[0] = Turn("user", [note, *self._opening.parts])
        # A model that has taken the examples for facts is better off without.
        examples: Sequence[Turn] = ()
        if not self._has_borrowed:
            examples = prompt.examples(self._tools)
        messages = fit(self._system, examples, self._turns, tokens)
        self.messages[:] = messages[-len(self._turns) :]
        return messages, -len(self._turns)

    def _hand_over(self, failure: ModelError) -> None:
        """Turn to the second model, or give up."""
        self.understood = False
        self._was_nudged = False
        self._unusable = 0
        if not self.asker.hand_over(failure):
            raise failure

    def _tell(self, turn: Turn) -> None:
        self._turns.append(turn)
        for part in turn.parts:
            if isinstance(part, Data):
                self._guards.shown(part.text)

    def _reply(self, *parts: str | Data) -> None:
        self._turns.append(Turn("assistant", [Data(self.last.text or "…")]))
        self._tell(Turn("user", list(parts)))

    def _read(self, reply: Reply) -> Sequence[Call | Malformed]:
        last = self.last = read(reply.text, TOOL_INPUTS)
        self.check = last.check or self.check
        self.messages.append({"role": "assistant", "content": last.text})
        if not self._was_corrected and (correction := self._correction(last)):
            self._was_corrected = True
            self._reply(correction, prompt.reminder(self._trigger.prompt))
            return ()
        if last.calls:
            self.understood = True
            return last.calls
        if self._unsent:
            raise ModelError(say("model_gave_up", cure=say("cure_sloppy")))
        if last.declined or any(
            result.call.tool in (NOTIFY, ACT) and result.status is not Status.INVALID
            for result in self._results
        ):
            self.understood = True
            self.is_over = True
            return ()
        if reply.cut_off:
            raise ModelError(say("model_cut_off"))
        if self._was_nudged:
            fault = "model_undecided" if last.text else "model_empty"
            raise ModelError(say(fault, cure=say("cure_sloppy")))
        self._was_nudged = True
        self._reply(prompt.NUDGE, prompt.reminder(self._trigger.prompt))
        return ()

    def _correction(self, last: Reading) -> str | None:
        """Return what code can prove to be wrong with a reply."""
        if sums := arithmetic.corrections(last.numbers):
            return prompt.corrected(sums)
        is_quiet = last.declined and not (last.calls or self._results)
        return (
            prompt.AT_ODDS if is_quiet and prompt.TELLS in (last.check or "") else None
        )

    def _report(self, results: list[Result]) -> list[str | Data]:
        parts: list[str | Data] = []
        for result in results:
            heading = f"Result of {result.call.tool} (data), {result.status}:\n"
            ours = result.status not in (Status.DONE, Status.FAILED)
            parts += ["\n\n", heading, result.text if ours else Data(result.text)]
        parts.append(prompt.reminder(self._trigger.prompt))
        return parts[1:]

    def _is_circling(self, results: list[Result]) -> bool:
        """Whether a reply only read again what the one before it had read."""
        if len(results) != 1 or len(self._results) < 2:
            return False
        before, last = self._results[-2:]
        return (
            last.call.tool not in (NOTIFY, ACT)
            and before.status is last.status is Status.DONE
            and (before.call.tool, before.call.input)
            == (last.call.tool, last.call.input)
            and before.text == last.text
        )
