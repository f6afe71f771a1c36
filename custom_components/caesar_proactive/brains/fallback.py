"""Get a run its answers: try again, shorten the request, or ask the second model."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field

from homeassistant.core import Context

from ..audit.pictures import Picture
from ..config.saved_server import SavedServer
from ..errors import EndpointError
from ..util.words import say
from . import failures, tokens
from .base import MAX_REPLY_TOKENS, Brain, Message, Question, Reply, ReplySchema
from .failures import Cause, ModelError

BACKOFF_SECONDS = (1.0, 4.0)
MAX_REPLY_BYTES = 256 * 1024
_MAX_SHORTENINGS = 3
_PICTURE_TOKENS = 800

type Compose = Callable[[int | None, bool], tuple[Sequence[Message], int]]
"""Gives the conversation in at most so many tokens, or raises `ModelError`.

It is told whether the pictures go along, and gives the index of their message.
"""


@dataclass(slots=True)
class Model:
    """A brain, where its settings are kept, and what is known of its context."""

    brain: Brain
    saved: SavedServer
    context_tokens: int | None = None
    """The user's bound, which outranks what the server reports."""
    learnt: dict[str | None, int] = field(default_factory=dict)
    """By model name, a smaller context that a refusal or a cut has shown."""


class Asker:
    """Asks for one run. Once it has turned to the second model, it stays there."""

    def __init__(
        self,
        models: Sequence[Model],
        name: str | None,
        seconds: float,
        context: Context | None,
    ) -> None:
        """`name` picks a model of the first brain only."""
        self.calls = 0
        self.input_tokens = 0
        self.output_tokens = 0
        self.answered_by: str | None = None
        self.first_failure: ModelError | None = None
        """Why the second model was asked."""
        self._model, *self._spare = models
        self._name = name
        self._pictures: Sequence[Picture] = ()
        self._context = context
        self._now = asyncio.get_running_loop().time
        self._deadline = self._now() + seconds

    def switch_to_fallback(self, failure: ModelError) -> bool:
        """Turn to the second model; return False if there is none left."""
        if not self._spare:
            return False
        self._model = self._spare.pop()
        self._name = None
        self.first_failure = failure
        return True

    async def ask(
        self,
        compose: Compose,
        shape: ReplySchema | None,
        pictures: Sequence[Picture] = (),
    ) -> Reply:
        """Return the present model's next turn, or raise `ModelError`."""
        self._pictures = pictures
        if not self._spare:
            return await self._ask_with_retries(compose, shape, self._deadline)
        # The second model needs time too.
        share = (self._deadline - self._now()) / 2
        try:
            async with asyncio.timeout(share):
                return await self._ask_with_retries(compose, shape, self._now() + share)
        except TimeoutError:
            raise ModelError(say("model_slow", seconds=f"{share:.0f}")) from None

    async def _ask_with_retries(
        self, compose: Compose, shape: ReplySchema | None, deadline: float
    ) -> Reply:
        brain = self._model.brain
        pauses = list(BACKOFF_SECONDS)
        while True:
            try:
                return await self._ask_within_context(compose, shape)
            except EndpointError as err:
                failure = failures.to_model_error(
                    err, hides_reasons=brain.hides_reasons
                )
                if failure.cause is Cause.KEY and brain.takes_token:
                    self._model.saved.ask_for_token()
                if not (pauses and failures.is_retryable(err)):
                    raise failure from err
                pause = max(pauses.pop(0), failures.retry_seconds(err))
                if self._now() + pause >= deadline:
                    raise failure from err
            await asyncio.sleep(pause)

    async def _ask_within_context(
        self, compose: Compose, shape: ReplySchema | None
    ) -> Reply:
        """Ask, and again with less data while the request proves too long."""
        model = self._model
        name = self._name
        reported = await model.brain.context_tokens(name)
        for _ in range(_MAX_SHORTENINGS):
            bounds = (model.context_tokens or reported, model.learnt.get(name))
            bound = min(filter(None, bounds), default=None)
            question = self._question(compose, shape, bound)
            turns = [message["content"] for message in question.messages]
            try:
                reply = await self._ask_and_count(question, turns)
            except EndpointError as err:
                if question.pictures and not model.brain.sees(name):
                    continue
                if failures.cause_of(err) is not Cause.LENGTH:
                    raise
                context = failures.context_named(err)
            else:
                read = reply.usage[0] if reply.usage else 0
                # An answer to a request that lost its task must not be acted on.
                context = tokens.context_if_cut(turns, read, reported)
                if not context:
                    self.answered_by = model.brain.name(name)
                    return reply
            sent = tokens.estimate_turns(turns) + question.max_tokens
            if context and context < sent:
                model.learnt[name] = context
            else:
                model.learnt[name] = sent * 2 // 3
        del model.learnt[name]
        raise ModelError(say("model_request_too_long", cure=say(Cause.LENGTH.value)))

    def _question(
        self, compose: Compose, shape: ReplySchema | None, bound: int | None
    ) -> Question:
        if not bound and (assumed := self._model.brain.assumed_context):
            # A prompt that is too long for that was written for a larger model.
            with suppress(ModelError):
                return self._question(compose, shape, assumed)
        pictures = self._pictures if self._model.brain.sees(self._name) else ()
        reply_tokens = MAX_REPLY_TOKENS
        prompt_tokens = None
        if bound:
            reply_tokens = min(reply_tokens, bound // 6)
            picture_tokens = min(_PICTURE_TOKENS * len(pictures), bound // 3)
            prompt_tokens = bound - reply_tokens - picture_tokens
        with_pictures = bool(pictures)
        messages, pictures_at = compose(prompt_tokens, with_pictures)
        return Question(
            messages=messages,
            model=self._name,
            shape=shape,
            max_tokens=reply_tokens,
            context=self._context,
            pictures=pictures,
            pictures_at=pictures_at,
        )

    async def _ask_and_count(self, question: Question, turns: list[str]) -> Reply:
        try:
            reply = await self._model.brain.ask(question)
        except asyncio.CancelledError:
            # The server has read it, and may well charge for it.
            self.input_tokens += tokens.estimate_turns(turns)
            raise
        if reply.usage:
            read, written = reply.usage
        else:
            read = tokens.estimate_turns(turns)
            written = tokens.estimate(reply.text)
        self.calls += 1
        self.input_tokens += read
        self.output_tokens += written
        if len(reply.text.encode(errors="replace")) > MAX_REPLY_BYTES:
            raise ModelError(say("model_reply_too_long"))
        return reply
