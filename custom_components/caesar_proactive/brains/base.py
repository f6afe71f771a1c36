"""What every brain has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from homeassistant.const import CONF_MODEL, CONF_VERIFY_SSL
from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from ..const import CONF_BRAIN_TOKEN, CONF_BRAIN_URL
from ..web import Endpoint


class Message(TypedDict):
    """One turn, in the shape that chat APIs share."""

    role: Literal["system", "user", "assistant"]
    content: str


@dataclass(frozen=True, slots=True)
class Question:
    """What a model is asked."""

    messages: Sequence[Message]
    model: str | None
    schema: Mapping[str, Any]
    """The JSON schema of a sound reply, for a server that can enforce one."""


@dataclass(frozen=True, slots=True)
class Reply:
    """What the model wrote, and what that cost."""

    text: str
    input_tokens: int
    output_tokens: int


class Brain(ABC):
    """A model. Every method raises `EndpointError` when it fails."""

    @abstractmethod
    async def check(self) -> None:
        """Test the set-up without spending a model call."""

    @abstractmethod
    async def ask(self, question: Question) -> Reply:
        """Return the next turn."""

    async def acts_alone(self) -> bool:
        """Whether it has its own way into the house, which no policy here governs."""
        return False


class HttpBrain(Brain):
    """A model behind a URL."""

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        self._model: str | None = config.get(CONF_MODEL)
        self._server = Endpoint(
            "The brain",
            async_get_clientsession(hass, config.get(CONF_VERIFY_SSL, True)),
            config[CONF_BRAIN_URL],
            config.get(CONF_BRAIN_TOKEN),
        )

    async def _chat(
        self, path: str, question: Question, **extra: Any
    ) -> dict[str, Any]:
        body = {"messages": question.messages, **extra}
        if model := question.model or self._model:
            body["model"] = model
        # The run's own time limit bounds the wait.
        return await self._server.request("POST", path, body, seconds=None)

    def _reply(
        self, question: Question, message: Any, usage: Any, *usage_keys: str
    ) -> Reply:
        if not isinstance(message, dict) or not isinstance(
            text := message.get("content") or "", str
        ):
            raise self._server.unexpected("holds no message")
        match [usage.get(key) for key in usage_keys if isinstance(usage, dict)]:
            case [int(read), int(written)] if 0 <= min(read, written) < 2**31:
                return Reply(text, read, written)
        return estimated(question, text)


def estimated(question: Question, text: str) -> Reply:
    """Return a reply whose usage is guessed, at four characters a token."""
    read = sum(len(message["content"]) for message in question.messages)
    return Reply(text, read // 4 + 1, len(text) // 4 + 1)
