"""CAESAR's chat API."""

from http import HTTPStatus

from ..errors import EndpointError
from .base import HttpBrain, Question, Reply


class Caesar(HttpBrain):
    """A CAESAR server."""

    async def check(self) -> None:
        """Ask for its health."""
        if (await self._server.request("GET", "/healthz")).get("status") != "ok":
            raise self._server.unexpected("is not CAESAR's")

    async def ask(self, question: Question) -> Reply:
        """Return the next turn."""
        answer = await self._chat("/v1/chat", question)
        message, usage = answer.get("message"), answer.get("usage")
        return self._reply(question, message, usage, "input_tokens", "output_tokens")

    async def acts_alone(self) -> bool:
        """Ask for an entity that no home has: only a bridge can tell."""
        try:
            await self._server.request("GET", "/v1/devices/sensor.caesar_bridge_probe")
        except EndpointError as err:
            if err.status is None:
                raise
            return err.status == HTTPStatus.NOT_FOUND
        return True
