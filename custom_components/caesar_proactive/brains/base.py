"""What every model has in common."""

from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, Literal, TypedDict

from homeassistant.const import CONF_MODEL, CONF_VERIFY_SSL
from homeassistant.core import Context, HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from ..audit.pictures import Picture
from ..const import CONF_BRAIN_TOKEN, CONF_BRAIN_URL
from ..errors import EndpointError
from ..util.http import Endpoint
from ..util.words import say
from .failures import Cause, cause_of

type Role = Literal["system", "user", "assistant"]

MAX_REPLY_TOKENS = 2048
OLLAMA_CONTEXT = 4096
"""What Ollama gives a model by default. It drops the rest without a word."""
_MAX_COUNT = 2**31


class Message(TypedDict):
    """One turn, in the shape that chat APIs share."""

    role: Role
    content: str


@dataclass(frozen=True, slots=True)
class ReplySchema:
    """What a sound reply looks like, for a server that can enforce that."""

    schema: Mapping[str, Any]
    free_keys: Sequence[str] = ()
    """The keys that a free object in it may have, for a server that allows none."""


@dataclass(frozen=True, slots=True)
class Question:
    """What a model is asked."""

    messages: Sequence[Message]
    model: str | None
    shape: ReplySchema | None
    """Without one, the reply may be prose."""
    max_tokens: int = MAX_REPLY_TOKENS
    context: Context | None = None
    pictures: Sequence[Picture] = ()
    pictures_at: int = -1
    """The index of the message that they belong to."""


@dataclass(frozen=True, slots=True)
class Reply:
    """What the model wrote, and the tokens read and written if its server says."""

    text: str
    usage: tuple[int, int] | None = None
    cut_off: bool = False
    """Whether it ended at the token limit."""


class Brain(ABC):
    """A model. Every method raises `EndpointError` when it fails."""

    hides_reasons = False
    """Whether a request that is too long fails like any other."""
    assumed_context: int | None = None
    """The context to assume, in tokens, if it cannot report its model's."""
    takes_token = False
    """Whether this integration holds its key, and so can ask for a new one."""
    models: Sequence[str] = ()
    """The names that its server offers, once it has been checked."""

    @abstractmethod
    async def check(self) -> None:
        """See that it is there and takes the token, without spending a model call."""

    @abstractmethod
    async def ask(self, question: Question) -> Reply:
        """Return the next turn."""

    @abstractmethod
    def name(self, model: str | None) -> str:
        """Return what to call it when it is asked for this model."""

    async def choose_model(self) -> str | None:
        """Return the model to ask by default, if every request must name one."""
        return None

    def doubt_about_model(self) -> str | None:
        """Return why the model's name looks wrong, once it has been checked."""
        return None

    async def context_tokens(self, model: str | None) -> int | None:
        """Return how much a request and its reply may hold, if that is known."""
        return None

    def sees(self, model: str | None) -> bool:
        """Whether it takes pictures, as far as is known."""
        return False

    async def has_own_ha_access(self) -> bool:
        """Whether it has its own way into the house, which no policy here governs."""
        return False


class HttpBrain(Brain):
    """A model behind a URL."""

    takes_token = True

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        self._model: str | None = config.get(CONF_MODEL)
        self._endpoint = Endpoint(
            say("the_model"),
            async_get_clientsession(hass, config.get(CONF_VERIFY_SSL, True)),
            config[CONF_BRAIN_URL],
            config.get(CONF_BRAIN_TOKEN),
        )

    async def _probe(self, chat_path: str) -> EndpointError | None:
        """Test the token where chats go, since other pages may be public.

        Raise if it is refused. Otherwise return what the server objected to.
        """
        # Not an empty list of messages: llama.cpp runs the model on that.
        body = {"model": self._model} if self._model else {}
        try:
            await self._endpoint.request("POST", chat_path, body)
        except EndpointError as err:
            if cause_of(err) is Cause.KEY:
                raise EndpointError(str(err), "invalid_auth") from None
            return err
        return None

    async def _chat(
        self, path: str, question: Question, **extra: Any
    ) -> dict[str, Any]:
        body = {"messages": question.messages, **extra}
        if model := question.model or self._model:
            body["model"] = model
        # The run's own time limit bounds the wait.
        return await self._endpoint.request("POST", path, body, seconds=None)


def usage_in(
    answer: Mapping[str, Any], read_key: str, written_key: str
) -> tuple[int, int] | None:
    """Return the two counts in an answer's `usage`, if they can be believed."""
    usage = answer.get("usage")
    if not isinstance(usage, dict):
        return None
    read = usage.get(read_key)
    written = usage.get(written_key)
    if not (isinstance(read, int) and isinstance(written, int)):
        return None
    if 0 < read < _MAX_COUNT and 0 <= written < _MAX_COUNT:
        return read, written
    return None
