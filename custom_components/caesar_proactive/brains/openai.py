"""Any server with OpenAI's chat completions API: llama.cpp, Ollama, vLLM."""

from http import HTTPStatus
from typing import Any

from ..errors import EndpointError
from .base import HttpBrain, Question, Reply

_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)


class OpenAi(HttpBrain):
    """An OpenAI-compatible server."""

    _plain_only: frozenset[str | None] = frozenset()

    async def check(self) -> None:
        """List its models, and see that it is clear which one to use."""
        await self._choose_model()

    async def ask(self, question: Question) -> Reply:
        """Return the next turn."""
        if not (question.model or self._model):
            await self._choose_model()
        match answer := await self._complete(question):
            case {"choices": [{"message": message}, *_]}:
                usage = answer.get("usage")
                keys = ("prompt_tokens", "completion_tokens")
                return self._reply(question, message, usage, *keys)
        raise self._server.unexpected("holds no message")

    async def _complete(self, question: Question) -> dict[str, Any]:
        """Ask with the settings that steady a small model, unless they are refused."""
        path, model = "/chat/completions", question.model
        if model not in self._plain_only:
            shape = {"name": "reply", "schema": question.schema}
            form = {"type": "json_schema", "json_schema": shape}
            try:
                return await self._chat(
                    path, question, temperature=0, response_format=form
                )
            except EndpointError as err:
                if err.status not in _REFUSALS:
                    raise
        answer = await self._chat(path, question)
        self._plain_only |= {model}
        return answer

    async def _choose_model(self) -> None:
        match await self._server.request("GET", "/models"):
            case {"data": list() | None} if self._model:
                pass
            case {"data": [{"id": str(only)}]}:
                self._model = only
            case {"data": list() | None}:
                raise EndpointError(
                    "The brain does not offer exactly one model, and none is named",
                    "model_required",
                )
            case _:
                raise self._server.unexpected("is not a list of models")
