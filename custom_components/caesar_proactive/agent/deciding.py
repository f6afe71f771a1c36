"""A conversation about a trigger's task, which ends in calls or in a choice of none."""

from collections.abc import Mapping, Sequence
from typing import override

from ..brains.base import Reply, ReplySchema
from ..brains.failures import ModelError
from ..brains.fallback import Asker
from ..brains.reply import ACT, NOTIFY, Call, Malformed, Reading
from ..sources.base import Trigger
from ..tools.base import Result, Status
from ..tools.gate import TOOL_INPUTS
from ..util.words import home_language, say
from . import arithmetic, prompt
from .conversation import Conversation, report
from .fitting import Turn


class Deciding(Conversation):
    """Nobody reads its prose, so only a call or a plain "none" counts."""

    def __init__(
        self, asker: Asker, trigger: Trigger, tools: Mapping[str, str]
    ) -> None:
        super().__init__(asker, trigger, tools)
        self._system = prompt.system(tools, trigger.instructions, home_language())
        self._reminder = prompt.reminder(trigger.prompt)
        self._spent: set[str] = set()
        self._was_corrected = False
        self._unsent = False
        """Whether it has tried to notify or act, in a form that could not be used."""
        self._meant_to_send = False
        """The same, of the present reply."""

    @override
    def vet(self, call: Call | Malformed) -> Call | Malformed:
        call = super().vet(call)
        # Asked for a brief, a small model writes it into a tool that sounds like one.
        if isinstance(call, Call) and _is_misplaced_summary(call):
            call = Malformed(prompt.NUDGE, meant=True)
        if isinstance(call, Malformed):
            self._meant_to_send |= call.meant
        return call

    @override
    def answer(self, results: list[Result]) -> None:
        usable = [one.call for one in results if one.status is not Status.INVALID]
        unusable = [one.call for one in results if one.status is Status.INVALID]
        has_spoken = any(call.tool in (NOTIFY, ACT) for call in usable)
        # A repeat of an action is unusable too, and loses nothing.
        has_acted = any(one.is_action for one in (*self._results, *results))
        self._unsent = (
            self._meant_to_send
            or any(call.tool == NOTIFY for call in unusable)
            or (any(call.tool == ACT for call in unusable) and not has_acted)
            or any("message" in call.input for call in unusable)
            or (self._unsent and not has_spoken)
        )
        self._meant_to_send = False
        super().answer(results)

    @override
    def _lesson(self) -> tuple[Turn, Sequence[Turn]]:
        return self._system, prompt.examples(self._tools)

    @override
    def _shape(self) -> ReplySchema:
        last = self._results[-1] if self._results else None
        if last and last.call.tool == NOTIFY and last.status is Status.INVALID:
            return ReplySchema(prompt.message_schema(), free_keys=TOOL_INPUTS[NOTIFY])
        tools = [one for one in self._tools if one not in self._spent]
        keys = dict.fromkeys(key for one in tools for key in TOOL_INPUTS[one])
        return ReplySchema(prompt.schema(tools), free_keys=list(keys))

    @override
    def _take(self, reply: Reply) -> Sequence[Call | Malformed]:
        last = self.last
        if not self._was_corrected and (correction := self._correction(last)):
            self._was_corrected = True
            self._reply(correction, self._reminder)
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
        self._reply(prompt.NUDGE, self._reminder)
        return ()

    @override
    def _go_on(self, results: list[Result]) -> None:
        sent = all(r.call.tool == NOTIFY and r.status is Status.DONE for r in results)
        if sent and not self._trigger.allowed_services:
            self.is_over = True
        elif self._is_circling(results):
            self._spent.add(results[0].call.tool)
            self._reply(prompt.AGAIN, self._reminder)
        else:
            self._reply(*report(results), self._reminder)

    def _correction(self, last: Reading) -> str | None:
        """Return what code can prove to be wrong with a reply."""
        if sums := arithmetic.corrections(last.numbers):
            return prompt.corrected(sums)
        is_quiet = last.declined and not (last.calls or self._results)
        return (
            prompt.AT_ODDS if is_quiet and prompt.TELLS in (last.check or "") else None
        )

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


def _is_misplaced_summary(call: Call) -> bool:
    return call.tool not in (NOTIFY, ACT) and bool(call.input.get("summary"))
