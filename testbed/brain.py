"""A stand-in for the model: an HTTP server that says what it is told to."""

import asyncio
from collections import deque
from collections.abc import Awaitable, Callable
import inspect
import json
from typing import Any, Self
from uuid import uuid4

from aiohttp import web
from aiohttp.typedefs import Handler

from .process import LOOPBACK, free_port

type Messages = list[dict[str, str]]
type Answer = str | dict[str, Any] | list[Any] | int
type Reply = Answer | Callable[[Messages], Answer | Awaitable[Answer]]

INPUT_TOKENS = 100
OUTPUT_TOKENS = 4

_ROLES = ("system", "user", "assistant")


class ScriptedBrain:
    """Speaks CAESAR's protocol at `url`, and OpenAI's at `url` + `/v1`.

    A reply is text, a dict or list (sent as JSON text), an HTTP status to fail
    with, or a function, plain or async, from the messages to one of those.
    """

    def __init__(self) -> None:
        """Choose the port; nothing listens until `start`."""
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.bridge = False
        self.is_blind = False
        self.default: Reply = {"tool": "none"}
        self.models = ["scripted"]
        self.requests: list[dict[str, Any]] = []
        self.token: str | None = None
        self._replies: deque[Reply] = deque()
        self._thinking: set[asyncio.Future[Answer]] = set()
        self._runner: web.AppRunner | None = None

    async def __aenter__(self) -> Self:
        """Start the server."""
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        """Stop the server."""
        await self.stop()

    def say(self, *replies: Reply) -> None:
        """Queue replies, one for each chat request; then `default` applies."""
        self._replies.extend(replies)

    def forget(self) -> None:
        """Drop the replies that nobody asked for."""
        self._replies.clear()

    async def start(self) -> None:
        """Listen, unless already listening."""
        if self._runner is not None:
            return
        app = web.Application(middlewares=[self._check_token])
        app.router.add_get("/healthz", self._health)
        app.router.add_get("/v1/devices/{entity_id}", self._device)
        app.router.add_post("/v1/chat", self._caesar_chat)
        app.router.add_get("/v1/models", self._openai_models)
        app.router.add_post("/v1/chat/completions", self._openai_chat)
        self._runner = web.AppRunner(app, access_log=None)
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, self.port).start()

    async def stop(self) -> None:
        """Stop listening, and hang up on requests that still await a reply."""
        runner = self._runner
        self._runner = None
        if runner is None:
            return
        for thought in self._thinking:
            thought.cancel()
        await asyncio.gather(*self._thinking, return_exceptions=True)
        await runner.cleanup()

    @web.middleware
    async def _check_token(
        self, request: web.Request, handler: Handler
    ) -> web.StreamResponse:
        given = request.headers.get("Authorization")
        if self.token is not None and given != f"Bearer {self.token}":
            return web.Response(status=401, text="Unauthorized")
        return await handler(request)

    async def _health(self, _: web.Request) -> web.Response:
        return web.json_response({"status": "ok", "version": "0.4.0"})

    async def _device(self, request: web.Request) -> web.Response:
        if self.bridge:
            detail = f"Unknown entity {request.match_info['entity_id']!r}"
            return web.json_response({"detail": detail}, status=404)
        return web.json_response({"detail": "HA Bridge not configured"}, status=503)

    async def _caesar_chat(self, request: web.Request) -> web.Response:
        if "messages" not in (body := await request.json()):
            return web.json_response({"detail": "messages is required"}, status=422)
        self.requests.append(body)
        if problems := _bad_roles(body["messages"]):
            return web.json_response({"detail": problems}, status=422)
        if isinstance(text := await self._answer(body["messages"]), int):
            return _failure(text)
        return web.json_response(
            {
                "message": {
                    "role": "assistant",
                    "content": text,
                    "tool_uses": [],
                    "tool_results": [],
                },
                "model": body.get("model") or "scripted",
                "decision_id": uuid4().hex,
                "audit_log_id": len(self.requests),
                "usage": {"input_tokens": INPUT_TOKENS, "output_tokens": OUTPUT_TOKENS},
            }
        )

    async def _openai_models(self, _: web.Request) -> web.Response:
        models = [{"id": model, "object": "model"} for model in self.models]
        return web.json_response({"object": "list", "data": models})

    async def _openai_chat(self, request: web.Request) -> web.Response:
        if "messages" not in (body := await request.json()):
            return web.json_response({"detail": "messages is required"}, status=422)
        self.requests.append(body)
        if self.is_blind and any(
            isinstance(m["content"], list) for m in body["messages"]
        ):
            error = {"message": "image_url is only supported by certain models."}
            return web.json_response({"error": error}, status=400)
        if isinstance(text := await self._answer(body["messages"]), int):
            return _failure(text)
        message = {"role": "assistant", "content": text}
        return web.json_response(
            {
                "id": f"chatcmpl-{uuid4().hex}",
                "object": "chat.completion",
                "model": body.get("model") or "scripted",
                "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
                "usage": {
                    "prompt_tokens": INPUT_TOKENS,
                    "completion_tokens": OUTPUT_TOKENS,
                    "total_tokens": INPUT_TOKENS + OUTPUT_TOKENS,
                },
            }
        )

    async def _answer(self, messages: Messages) -> str | int:
        """Return the next reply's text, or the status that it fails with."""
        reply = self._replies.popleft() if self._replies else self.default
        answer = reply(messages) if callable(reply) else reply
        if inspect.isawaitable(answer):
            thought = asyncio.ensure_future(answer)
            self._thinking.add(thought)
            thought.add_done_callback(self._thinking.discard)
            answer = await thought
        if isinstance(answer, str | int):
            return answer
        return json.dumps(answer, ensure_ascii=False)


def _bad_roles(messages: Messages) -> list[dict[str, object]]:
    return [
        {
            "type": "literal_error",
            "loc": ["body", "messages", index, "role"],
            "msg": "Input should be 'system', 'user' or 'assistant'",
            "input": message.get("role"),
        }
        for index, message in enumerate(messages)
        if message.get("role") not in _ROLES
    ]


def _failure(status: int) -> web.Response:
    # CAESAR answers every provider failure with this same text.
    return web.Response(status=status, text="Internal Server Error")
