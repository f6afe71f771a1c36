"""CAESAR's chat API."""

from http import HTTPStatus

from ..errors import EndpointError
from ..util.words import say
from .base import OLLAMA_CONTEXT, HttpBrain, Question, Reply, usage_in

_CHAT = "/v1/chat"


class Caesar(HttpBrain):
    """A CAESAR server."""

    hides_reasons = True
    assumed_context = OLLAMA_CONTEXT

    async def check(self) -> None:
        """Ask for its health, and see that a proxy in front takes the token."""
        health = await self._endpoint.request("GET", "/healthz")
        if health.get("status") != "ok":
            raise self._endpoint.unexpected(say("fault_not_caesar"))
        await self._probe(_CHAT)

    async def ask(self, question: Question) -> Reply:
        """Return the next turn. CAESAR has a token limit of its own."""
        answer = await self._chat(_CHAT, question)
        match answer:
            case {"message": {"content": str() | None as text}}:
                usage = usage_in(answer, "input_tokens", "output_tokens")
                return Reply(text or "", usage)
        raise self._endpoint.unexpected(say("fault_no_message"))

    def name(self, model: str | None) -> str:
        """Name the model too, unless CAESAR chooses it."""
        model = model or self._model
        return f"CAESAR ({model})" if model else "CAESAR"

    async def has_own_ha_access(self) -> bool:
        """Ask for an entity that no home has: only with a bridge is that a 404."""
        try:
            await self._endpoint.request(
                "GET", "/v1/devices/sensor.caesar_bridge_probe"
            )
        except EndpointError as err:
            if err.status is None:
                raise
            return err.status == HTTPStatus.NOT_FOUND
        return True
