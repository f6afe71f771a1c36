"""Send the answer to a reply: to that phone alone, with what was really done."""

import asyncio
from collections.abc import Sequence
from dataclasses import replace

from ..audit.bus import Trace
from ..audit.record import WORDS
from ..brains.reply import NOTIFY, Call
from ..const import TITLE
from ..delivery.base import Notification
from ..delivery.outbox import Delivery, Outbox
from ..delivery.pending import Envelope
from ..delivery.sent import Item
from ..incidents.wording import ORDINARY
from ..policy.model import Verdict
from ..sources.base import Trigger
from ..tools.base import Result, Status
from ..tools.call_descriptions import describe_exactly, step_of
from ..tools.gate import Gate
from ..tools.home import Home
from ..util.clock import now
from ..util.text import truncate
from ..util.words import say
from .run import Run

# What a phone shows must leave room for code's lines.
_MAX_WORDS_BYTES = 1000
_MAX_QUOTED_BYTES = 120
_NOT_DONE = {Status.PENDING, Status.DENIED, Status.FAILED}


class Answers:
    """The model's words pass the gate as a `notify`. Code's lines need no grant."""

    def __init__(self, home: Home, gate: Gate, outbox: Outbox) -> None:
        self._home = home
        self._gate = gate
        self._outbox = outbox

    async def send(
        self, run: Run, trigger: Trigger, words: str, about: Sequence[Item]
    ) -> None:
        """Send the model's answer. Without one, say so."""
        title = _title(run)
        words = truncate(words, _MAX_WORDS_BYTES)
        statuses = {one.status for one in run.service_calls}
        if statuses & _NOT_DONE and Status.DONE not in statuses:
            # A small model says "I have closed it" all the same.
            words = ""
        elif not words:
            words = say("reply_no_answer")
        elif await self._is_allowed(run, trigger, title, words):
            run.notified[title, words] = Delivery(delivered=False)
        else:
            words = say("reply_not_allowed")
        # The model may claim what it has not done.
        done = [self._line(run, one) for one in run.service_calls]
        lines = [words, *(dict.fromkeys(done) or [say("reply_nothing_done")])]
        await asyncio.shield(self._send(run, "\n".join(filter(None, lines)), about))

    def send_interruption(self, run: Run) -> None:
        """Say that a restart has cut a run off."""
        self._send(run, say("reply_interrupted"), ())

    def refuse(self, phone: str, why: str) -> None:
        """Tell a phone that its reply gets no run."""
        notice = Notification("reply-refused", TITLE, why, ORDINARY)
        envelope = Envelope(trace=Trace(), keep=True, rings=True, is_awaited=True)
        self._outbox.send(notice, [phone], envelope)

    async def _is_allowed(
        self, run: Run, trigger: Trigger, title: str, words: str
    ) -> bool:
        call = Call(NOTIFY, {"title": title, "message": words, "priority": ORDINARY})
        _, decision = await self._gate.judge(call, replace(trigger, priority=None))
        if not decision.is_allowed:
            # Asking for approval would show the answer to others.
            decision = replace(decision, verdict=Verdict.DENY)
            run.results.append(Result(call, Status.DENIED, decision=decision))
        self._gate.record(call, decision, run.trace)
        return decision.is_allowed

    def _line(self, run: Run, result: Result) -> str:
        assert run.talk
        if result.status is Status.PENDING and not run.talk.is_admin:
            call = describe_exactly(self._home, result.call, result.entities)
            return say("reply_waits_for_admin", call=call)
        return step_of(self._home, result)["words"]

    def _send(
        self, run: Run, message: str, about: Sequence[Item]
    ) -> asyncio.Task[Delivery]:
        assert run.talk
        assert run.talk.phone
        answer = Notification(run.trace.tag("answer"), _title(run), message, ORDINARY)
        item = Item(
            tag=answer.tag,
            trigger_id=run.trigger_id,
            decision_id=run.id,
            about=WORDS if run.notified else "",
            happened_at=now(),
            title=answer.title,
            message=message,
            entity_ids=sorted({e for one in about for e in one.entity_ids}),
            answers=[one.tag for one in about],
        )
        envelope = Envelope(
            trace=run.trace,
            about=item.about,
            keep=True,
            rings=True,
            is_awaited=True,
            items=[item] if about else (),
        )
        return self._outbox.send(answer, [run.talk.phone], envelope)


def _title(run: Run) -> str:
    assert run.talk
    text = truncate(run.talk.text, _MAX_QUOTED_BYTES)
    return say("quoted", words=text)
