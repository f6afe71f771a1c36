"""Take a reply or a question to its answer. It waits in no trigger's queue."""

import asyncio
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
import logging

from homeassistant.auth.models import User
from homeassistant.config_entries import ConfigEntry
from homeassistant.core import Context, HomeAssistant, callback

from ..audit.bus import Audit
from ..audit.own_contexts import OwnContexts
from ..brains.reply import ACT
from ..const import HUB_ID, TITLE
from ..delivery.outbox import Delivery
from ..delivery.registrations import phones, phones_of
from ..delivery.sent import Item
from ..errors import RefusedError
from ..runs.answers import Answers
from ..runs.model import ModelDriver
from ..runs.result import RunResult
from ..runs.run import ASK, ASSIST, REPLY, Run, Talk
from ..runs.store import RunStore
from ..sources.base import Trigger
from ..sources.manual import Manual
from ..sources.roster import Roster
from ..util.people import name_of
from ..util.words import say
from .budget import Budget
from .pace import Pace
from .threads import Threads

_LOGGER = logging.getLogger(__name__)

MAX_UNANSWERED = 3
_NO_TRIGGER = Trigger(id=HUB_ID, source=Manual(), name=TITLE, max_runs_per_day=0)


class Talks:
    """Makes a run of each, which the model's driver then carries out."""

    def __init__(
        self,
        hass: HomeAssistant,
        entry: ConfigEntry,
        *,
        audit: Audit,
        own: OwnContexts,
        roster: Roster,
        runs: RunStore,
        budget: Budget,
        pace: Pace,
        threads: Threads,
        model: ModelDriver,
        answers: Answers,
    ) -> None:
        self._hass = hass
        self._entry = entry
        self._audit = audit
        self._own = own
        self._roster = roster
        self._runs = runs
        self._budget = budget
        self._pace = pace
        self._threads = threads
        self._model = model
        self._answers = answers
        self._tasks: dict[asyncio.Task[tuple[RunResult, str]], str] = {}
        """Each with who has asked."""

    @callback
    def resume(self) -> None:
        """End the runs that a crash has cut off."""
        for run in list(self._runs.talks.values()):
            self._interrupt(run)

    async def close(self) -> None:
        """Cut off what runs."""
        for task in (tasks := list(self._tasks)):
            task.cancel()
        await asyncio.gather(*tasks, return_exceptions=True)

    @callback
    def reply(self, user: User, phone: str, tag: str, text: str) -> None:
        """Take a reply to a message. Any phone can claim to have got any."""
        registration = phones(self._hass).get(phone)
        if not registration or registration.user_id != user.id:
            _LOGGER.debug("A reply came from a user who was not sent that message")
            return
        try:
            if not (about := self._threads.news_behind(phone, tag)):
                raise self._pace.refusal("talk_too_old")
            self._admit(user.id, text)
        except RefusedError as err:
            self._answers.refuse(phone, str(err))
            return
        # A message about several triggers has the grants of none.
        owners = {item.trigger_id for item in about}
        trigger = self._roster.triggers.get(*owners) if len(owners) == 1 else None
        talk = Talk(
            kind=REPLY,
            text=" ".join(text.split()),
            by=name_of(self._hass, user),
            is_admin=user.is_admin,
            may_act=bool(trigger),
            phone=phone,
            phones=None if user.is_admin else phones_of(self._hass, user.id),
        )
        self._start(user.id, talk, trigger, Context(user_id=user.id), about)

    async def ask(
        self, text: str, user: User | None, context: Context
    ) -> tuple[RunResult, str]:
        """Return a question's run and its answer, or raise `RefusedError`."""
        self._admit(ASK, text)
        talk = Talk(kind=ASK, text=text.strip(), by=name_of(self._hass, user))
        return await asyncio.shield(self._start(ASK, talk, None, context, ()))

    @callback
    def note_assist(
        self, what: str, text: str, by: str | None, context: Context
    ) -> None:
        """Put a call from Assist, which needs no model of ours, on the record."""
        run = self._begin(
            Talk(kind=f"{ASSIST}_{what}", text=text, by=by), HUB_ID, context
        )
        self._runs.end(RunResult.without_model(run))

    def _admit(self, asker: str, text: str) -> None:
        if not self._model.has_model:
            raise self._pace.refusal("no_model")
        if Counter(self._tasks.values())[asker] >= MAX_UNANSWERED:
            raise self._pace.refusal("talk_unanswered")
        self._pace.admit(asker, text)

    def _begin(self, talk: Talk, trigger_id: str, context: Context) -> Run:
        run = Run.of_talk(trigger_id, talk, context)
        self._runs.add(run)
        self._own.add(run.trace.context, trigger_id)
        self._audit.write(
            "trigger.fired", run.trace, prompt=talk.text, **run.occurrence.cause
        )
        return run

    def _start(
        self,
        asker: str,
        talk: Talk,
        trigger: Trigger | None,
        context: Context,
        about: Sequence[Item],
    ) -> asyncio.Task[tuple[RunResult, str]]:
        trigger = trigger or _NO_TRIGGER
        run = self._begin(talk, trigger.id, context)
        task = self._entry.async_create_background_task(
            self._hass, self._work(run, trigger, about), "talk"
        )
        self._tasks[task] = asker
        task.add_done_callback(self._tasks.pop)
        return task

    async def _work(
        self, run: Run, trigger: Trigger, about: Sequence[Item]
    ) -> tuple[RunResult, str]:
        assert run.talk
        try:
            background = await self._threads.background(run.talk, about)
            result, words = await self._model.answer(
                run, replace(trigger, prompt=run.talk.text), background
            )
            if run.talk.phone:
                await self._answers.send(run, trigger, words, about)
            elif words:
                if any(one.call.tool == ACT for one in run.results):
                    # It may claim to have done what it was denied.
                    words = f"{words} {say('reply_nothing_done')}"
                run.notified["", words] = Delivery(delivered=True)
        except asyncio.CancelledError:
            return self._interrupt(run), ""
        finally:
            self._budget.spend(None, tokens=run.exchange.tokens)
        await asyncio.shield(self._runs.end(result))
        return result, words

    def _interrupt(self, run: Run) -> RunResult:
        assert run.talk
        if run.talk.phone and not run.notified:
            self._answers.send_interruption(run)
        result = RunResult(run, "error", "interrupted")
        self._runs.end(result)
        return result
