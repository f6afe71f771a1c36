"""Stand-ins for the model servers, each with the habits that its documents describe."""

import json

from aiohttp import web

from tests.home import notify

KEY = "the-right-key-0123456789"
MODEL = "some-model"
CALL = json.dumps(notify("Hi"))


def error(status, message, **more):
    return web.json_response({"error": {"message": message, **more}}, status=status)


def completion(message, finish="stop", read=None):
    body = {"choices": [{"message": message, "finish_reason": finish}]}
    if read:
        body["usage"] = {"prompt_tokens": read, "completion_tokens": 9}
    return web.json_response(body)


def size(messages):
    return sum(len(message["content"]) for message in messages) // 4


class Provider:
    """A plain server. `script` holds answers that come before its own."""

    base = "/v1"
    entry = {}
    pages = {}
    context = None
    public_list = False
    key = KEY

    def __init__(self):
        self.requests, self.accepted, self.script = [], [], []

    async def start(self, aiohttp_client):
        """Return the config entry's data for it."""
        app = web.Application()
        app.router.add_route("*", "/{path:.*}", self._handle)
        url = str((await aiohttp_client(app)).make_url(self.base))
        return {"brain": "openai", "brain_url": url, "brain_token": KEY, "model": MODEL}

    async def _handle(self, request):
        listing = request.path == f"{self.base}/models"
        if not (self.admits(request) or (listing and self.public_list)):
            return self.wrong_key()
        if listing:
            return self.models(request)
        if request.path in self.pages:
            return web.json_response(self.pages[request.path])
        if request.path != f"{self.base}/chat/completions":
            return web.Response(status=404, text="404 page not found")
        body = await request.json()
        if "messages" not in body:
            return error(400, "'messages' is required")
        self.requests.append(body)
        if self.script:
            return self.script.pop(0)
        if (refusal := self.refuse(body)) is not None:
            return refusal
        self.accepted.append(body)
        return self.answer(body)

    def admits(self, request):
        return request.headers.get("Authorization") == f"Bearer {self.key}"

    def wrong_key(self):
        return error(401, "Incorrect API key provided")

    def models(self, _request):
        return web.json_response({"data": [{"id": MODEL, **self.entry}]})

    def refuse(self, body):
        if self.context and size(body["messages"]) > self.context:
            return self.too_long()
        return None

    def too_long(self):
        text = f"This model's maximum context length is {self.context} tokens."
        return error(400, text)

    def answer(self, _body):
        return completion({"content": CALL})


class Ollama(Provider):
    """Drops the front of what is too long, unseen, and thinks unless told not to."""

    entry = {"id": f"{MODEL}:latest", "owned_by": "hf.co"}
    pages = {"/api/ps": {"models": []}}
    window = 4096

    def answer(self, body):
        read = size(body["messages"])
        if read > self.window:
            return completion({"content": '{"tool": "none"}'}, read=self.window)
        if body.get("reasoning_effort") != "none":
            return completion({"content": "", "reasoning": "Hm. " * 99}, "length")
        return completion({"content": CALL}, read=read)


class LlamaCpp(Provider):
    """Lists its model for anybody, and runs it even on an empty list of messages."""

    entry = {"owned_by": "llamacpp"}
    pages = {"/props": {"default_generation_settings": {"n_ctx": 3000}}}
    context = 3000
    public_list = True

    def wrong_key(self):
        return error(401, "Invalid API Key", type="authentication_error", code=401)


class PublicList(Provider):
    """A server of no known kind that lists its models for anybody."""

    public_list = True


class Vllm(Provider):
    entry = {"owned_by": "vllm", "max_model_len": 3000}
    context = 3000


class LmStudio(Provider):
    """Binds the reasoning to a schema, and so leaves the answer there."""

    entry = {"owned_by": "organization_owner"}
    context = 3000
    loaded = {"id": MODEL, "state": "loaded", "max_context_length": 131072}
    pages = {"/api/v0/models": {"data": [loaded | {"loaded_context_length": 3000}]}}

    def answer(self, body):
        key = "reasoning_content" if "response_format" in body else "content"
        return completion({"content": ""} | {key: CALL})


class OpenAi(Provider):
    """A reasoning model, which takes neither a temperature nor max_tokens."""

    entry = {"owned_by": "system"}

    def refuse(self, body):
        if "max_tokens" in body:
            text = "'max_tokens' is not supported. Use 'max_completion_tokens' instead."
            return error(400, text, param="max_tokens")
        if "temperature" in body:
            return error(400, "'temperature' does not support 0", param="temperature")
        return None

    def answer(self, _body):
        function = {"name": "notify", "arguments": '{"message": "Hi"}'}
        calls = [{"id": "1", "type": "function", "function": function}]
        return completion({"content": None, "tool_calls": calls}, "tool_calls")


class Azure(OpenAi):
    """The same model behind a server with no list, which nothing gives away."""

    base = "/openai/v1"

    def models(self, _request):
        return error(404, "Resource not found")


class OpenRouter(Provider):
    base = "/api/v1"
    entry = {"top_provider": {}, "context_length": 3000}
    pages = {"/api/v1/key": {"data": {}}}
    context = 3000
    public_list = True


class Gemini(Provider):
    base = "/v1beta/openai"
    entry = {"id": f"models/{MODEL}", "owned_by": "google"}

    def wrong_key(self):
        body = [{"error": {"code": 400, "message": "API key not valid."}}]
        return web.json_response(body, status=400)


class Mistral(Provider):
    """Refuses every field that it does not know, and answers in parts."""

    entry = {"owned_by": "mistralai", "max_context_length": 3000}
    context = 3000

    def refuse(self, body):
        known = {"messages", "model", "temperature", "response_format", "max_tokens"}
        if extra := body.keys() - known:
            detail = [{"type": "extra_forbidden", "loc": ["body", *extra]}]
            return web.json_response({"message": {"detail": detail}}, status=422)
        return super().refuse(body)

    def answer(self, _body):
        weighed = [{"type": "text", "text": json.dumps(notify("Only a thought"))}]
        parts = [{"type": "thinking", "thinking": weighed}]
        return completion({"content": [*parts, {"type": "text", "text": CALL}]})


class Anthropic(Provider):
    """Lists its models only for its own headers, and takes only a strict schema."""

    entry = {"type": "model", "created_at": "2026-01-01T00:00:00Z"}

    def admits(self, request):
        return request.headers.get("x-api-key") == KEY or super().admits(request)

    def models(self, request):
        if "anthropic-version" not in request.headers:
            return error(400, "anthropic-version: header is required")
        return super().models(request)

    def refuse(self, body):
        if "response_format" in body:
            return error(400, "response_format.json_schema.strict: Field required")
        return None


PROVIDERS = (
    *(Provider, Ollama, LlamaCpp, Vllm, LmStudio, OpenAi),
    *(Azure, OpenRouter, Gemini, Mistral, Anthropic, PublicList),
)
