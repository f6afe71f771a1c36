"""The exchange that every model shares: ask, read its calls, tell it their results."""

from abc import ABC, abstractmethod
import asyncio
from collections.abc import Mapping, Sequence

from ..audit.pictures import Picture
from ..brains.base import Message, Reply, ReplySchema
from ..brains.failures import ModelError
from ..brains.fallback import Asker
from ..brains.reply import NOTIFY, Call, Malformed, Reading, read
from ..errors import RunError
from ..sources.base import Trigger
from ..tools.base import Result, Status
from ..tools.gate import TOOL_INPUTS
from ..util.words import say
from . import prompt
from .fitting import Data, Turn, fit
from .guards import Guards

MAX_MODEL_CALLS = 8
MAX_TOOL_CALLS = 20
MAX_INVALID = 4
_MAX_READ_IN_LOOP = 4096


class Conversation(ABC):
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
        self._guards = Guards(trigger.prompt)
        self._pictures: Sequence[Picture] = ()
        self._opening = Turn("user", [])
        self._turns: list[Turn] = []
        self._results: list[Result] = []
        self._calls = 0
        self._unusable = 0
        self._was_nudged = False
        self._has_borrowed = False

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
            reply = await self.asker.ask(self._compose, self._shape(), self._pictures)
            self.last = await _read(reply.text)
            self.check = self.last.check or self.check
            self.messages.append({"role": "assistant", "content": self.last.text})
            return self._take(reply)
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
            return Malformed(prompt.borrowed(word), meant=call.tool == NOTIFY)
        return call

    def is_echo(self, call: Call) -> bool:
        """Whether a call is copied from the data that the model was shown."""
        return self._guards.is_echo(call)

    def answer(self, results: list[Result]) -> None:
        """Take what became of the last calls, for the next turn if one is needed."""
        if not results:
            return
        self._results += results
        is_usable = any(one.status is not Status.INVALID for one in results)
        self._unusable = 0 if is_usable else self._unusable + 1
        if self._unusable == MAX_INVALID:
            fault = say("model_unusable", limit=MAX_INVALID, cure=say("cure_sloppy"))
            self._hand_over(ModelError(fault))
        else:
            self._go_on(results)

    @abstractmethod
    def _lesson(self) -> tuple[Turn, Sequence[Turn]]:
        """Return the system message and the examples."""

    @abstractmethod
    def _shape(self) -> ReplySchema | None:
        """Return what the next reply must look like, unless it may be prose."""

    @abstractmethod
    def _take(self, reply: Reply) -> Sequence[Call | Malformed]:
        """Return the calls of `last`. Without any, end, or send it back."""

    @abstractmethod
    def _go_on(self, results: list[Result]) -> None:
        """End, or tell the model its results."""

    def _compose(self, tokens: int | None, sees: bool) -> tuple[Sequence[Message], int]:
        if self._pictures:
            note = prompt.pictures([one.entity_id for one in self._pictures], seen=sees)
            self._turns[0] = Turn("user", [note, *self._opening.parts])
        system, examples = self._lesson()
        # A model that has taken the examples for facts is better off without.
        if self._has_borrowed:
            examples = ()
        messages = fit(system, examples, self._turns, tokens)
        self.messages[:] = messages[-len(self._turns) :]
        return messages, -len(self._turns)

    def _hand_over(self, failure: ModelError) -> None:
        """Turn to the second model, or give up."""
        self.understood = False
        self._was_nudged = False
        self._unusable = 0
        if not self.asker.switch_to_fallback(failure):
            raise failure

    def _tell(self, turn: Turn) -> None:
        self._turns.append(turn)
        for part in turn.parts:
            if isinstance(part, Data):
                self._guards.shown(part.text)

    def _reply(self, *parts: str | Data) -> None:
        self._turns.append(Turn("assistant", [Data(self.last.text or "…")]))
        self._tell(Turn("user", list(parts)))


async def _read(text: str) -> Reading:
    """Read a reply. A long one can take a second, which must not hold up the home."""
    if len(text) <= _MAX_READ_IN_LOOP:
        return read(text, TOOL_INPUTS)
    return await asyncio.to_thread(read, text, TOOL_INPUTS)


def report(results: list[Result]) -> list[str | Data]:
    """Return what the model is told of its calls."""
    parts: list[str | Data] = []
    for result in results:
        heading = f"Result of {result.call.tool} (data), {result.status}:\n"
        ours = result.status not in (Status.DONE, Status.FAILED)
        parts += ["\n\n", heading, result.text if ours else Data(result.text)]
    return parts[1:]
