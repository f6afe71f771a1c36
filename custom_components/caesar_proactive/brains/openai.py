"""Any server with OpenAI's chat completions API."""

import asyncio
from base64 import b64encode
from collections import defaultdict
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from http import HTTPStatus
import json
from typing import Any

from homeassistant.core import HomeAssistant

from ..audit.pictures import CONTENT_TYPE, Picture
from ..errors import EndpointError
from ..util.text import did_you_mean
from ..util.words import say
from . import servers
from .base import HttpBrain, Question, Reply, usage_in
from .dialects import decode
from .failures import Cause, cause_of
from .reply import read

_CHAT = "/chat/completions"
_REFUSALS = (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
_REFUSALS_OF_PICTURES = (
    *_REFUSALS,
    HTTPStatus.NOT_FOUND,
    HTTPStatus.INTERNAL_SERVER_ERROR,
)


class OpenAi(HttpBrain):
    """An OpenAI-compatible server."""

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        super().__init__(hass, config)
        self._root = replace(self._endpoint, url=self._endpoint.url.removesuffix("/v1"))
        self._server = servers.UNKNOWN
        self._listed: list[servers.Listed] | None = None
        self._hass = hass
        self._sees: dict[str | None, bool] = {}
        self._contexts: dict[str | None, int] = {}
        self._details: dict[str | None, Mapping[str, Any]] = {}
        self._refused: defaultdict[str | None, set[str]] = defaultdict(set)

    async def check(self) -> None:
        """See that the server is there and takes the key."""
        try:
            await self._list_models()
        except EndpointError as unlisted:
            if unlisted.key in ("cannot_connect", "ssl"):
                raise
            # A server with no list shows what it is by refusing an empty chat.
            objection = await self._probe(_CHAT)
            if objection is None:
                raise
            if objection.status not in _REFUSALS:
                raise objection from None
            self._listed = []
            return
        self._adopt_only_model()
        if path := self._server.key_path:
            await self._endpoint.request("GET", path)
        else:
            await self._probe(_CHAT)

    async def choose_model(self) -> str:
        """Return the model that was named, or else the server's only one."""
        if not self._model and self._listed is None:
            await self._list_models()
        return self._choose(None)

    def doubt_about_model(self) -> str | None:
        """Say so if the server does not list it."""
        name = self._model
        if not (name and self._listed) or servers.find(self._listed, name):
            return None
        hint = did_you_mean(name, self.models)
        if self._server.takes_any_name and len(self.models) == 1 and not hint:
            return None
        return say("model_not_listed", name=name, hint=hint)

    async def context_tokens(self, model: str | None) -> int | None:
        """Return what the server reports, or else what is usual for it."""
        if self._listed is None:
            await self._try_listing_models(needs_list=not (model or self._model))
        model = self._choose(model)
        about = servers.find(self._listed or (), model)
        if path := self._server.context_path:
            with suppress(EndpointError):
                answer = await self._root.request("GET", path)
                about = servers.find(servers.entries(answer), model) or answer
        if size := servers.context_in(about):
            self._contexts[model] = size
        if model in self._contexts:
            return self._contexts[model]
        if not self._server.details_path:
            return None
        details: Mapping[str, Any] = {}
        with suppress(EndpointError):
            details = await self._details_of(model)
        return servers.context_before_loading(model, details)

    def sees(self, model: str | None) -> bool:
        """Assume so, until the server says otherwise."""
        return self._sees.get(model or self._model, True)

    async def ask(self, question: Question) -> Reply:
        """Return the next turn."""
        if question.pictures:
            question = await self._with_pictures(question)
        answer = await self._complete(question)
        match answer:
            case {"choices": [{"message": dict(message)} as choice, *_]}:
                cut_off = choice.get("finish_reason") == "length"
                usage = usage_in(answer, "prompt_tokens", "completion_tokens")
                # Reading a long text must not hold up the home.
                text = await asyncio.to_thread(_text, message, cut_off=cut_off)
                if text is not None:
                    return Reply(text, usage, cut_off=cut_off)
        raise self._endpoint.unexpected(say("fault_no_message"))

    def name(self, model: str | None) -> str:
        """Return the model's name."""
        return model or self._model or say("model_of_server")

    async def _details_of(self, model: str | None) -> Mapping[str, Any]:
        path = self._server.details_path
        if path and model not in self._details:
            body = {"model": model}
            self._details[model] = await self._root.request("POST", path, body)
        return self._details.get(model, {})

    async def _with_pictures(self, question: Question) -> Question:
        model = question.model or self._model
        if model not in self._sees:
            details = await self._details_of(model)
            self._sees[model] = "vision" in details.get("capabilities", ["vision"])
        if not self.sees(model):
            raise EndpointError(say("model_blind"), "test_failed")
        messages: list[Any] = list(question.messages)
        text = {"type": "text", "text": messages[question.pictures_at]["content"]}
        images = await self._hass.async_add_executor_job(
            _image_parts, question.pictures
        )
        messages[question.pictures_at] = {"role": "user", "content": [*images, text]}
        return replace(question, messages=messages)

    async def _complete(self, question: Question) -> dict[str, Any]:
        """Ask with the settings that steady a model, less those that are refused."""
        refused = self._refused[question.model]
        suspected: set[str] = set()
        while True:
            settings = self._settings(question, refused | suspected)
            try:
                answer = await self._chat(_CHAT, question, **settings)
                self._raise_for_error(answer)
            except EndpointError as err:
                if question.pictures and _refuses_pictures(err):
                    self._sees[question.model or self._model] = False
                    raise
                is_refusal = err.status in _REFUSALS and cause_of(err) is Cause.OTHER
                if not (is_refusal and settings):
                    raise
                if key := servers.refused_setting(settings, err.said):
                    refused.add(key)
                else:
                    # It may be a passing fault, so this holds for one request only.
                    suspected.add(next(iter(settings)))
            else:
                return answer

    def _settings(self, question: Question, without: set[str]) -> dict[str, Any]:
        """Return a request's settings, in the order in which they are given up."""
        server = self._server
        settings = dict(server.thinking)
        if not servers.keeps_own_temperature(question.model or self._model or ""):
            settings["temperature"] = 0
        if server.takes_schema and question.shape:
            shape = {"name": "reply", "schema": question.shape.schema}
            settings["response_format"] = {"type": "json_schema", "json_schema": shape}
        for key in (server.limit_key, "max_completion_tokens", "max_tokens"):
            if key not in self._refused[question.model]:
                settings[key] = question.max_tokens
                break
        return {key: value for key, value in settings.items() if key not in without}

    def _adopt_only_model(self) -> None:
        if not self._model and len(self.models) == 1:
            self._model = self.models[0]

    def _choose(self, model: str | None) -> str:
        self._adopt_only_model()
        model = model or self._model
        if not model:
            self._listed = None
            raise EndpointError(say("model_not_named"), "model_required")
        return model

    async def _try_listing_models(self, *, needs_list: bool) -> None:
        try:
            await self._list_models()
        except EndpointError as err:
            if needs_list or err.key == "cannot_connect":
                raise
            if not err.transient:
                self._listed = []

    async def _list_models(self) -> None:
        endpoint = self._endpoint
        try:
            answer = await endpoint.request("GET", "/models")
        except EndpointError as err:
            if err.status not in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNAUTHORIZED):
                raise
            headers = servers.own_headers(endpoint.token)
            answer = await endpoint.request("GET", "/models", headers=headers)
        if "data" not in answer or not isinstance(answer["data"], list | None):
            raise endpoint.unexpected(say("fault_no_models"))
        listed = servers.entries(answer)
        server = servers.recognise(listed)
        if server is servers.UNKNOWN:
            # Only Ollama's own library shows in the owner of its models.
            with suppress(EndpointError):
                path = str(servers.OLLAMA.context_path)
                if "models" in await self._root.request("GET", path):
                    server = servers.OLLAMA
        self._server = server
        self._listed = listed
        self.models = sorted(str(one["id"]) for one in listed if "id" in one)

    def _raise_for_error(self, answer: dict[str, Any]) -> None:
        """Raise the error inside a 200, as if it had come with its own status."""
        match answer:
            case {"error": error} | {"choices": [{"error": error}, *_]} if error:
                code = error.get("code") if isinstance(error, dict) else None
                status = code if isinstance(code, int) and 400 <= code < 600 else 502
                said = json.dumps({"error": error})
                raise self._endpoint.failed(
                    say("fault_reported", status=status), said, status
                )
            case {"choices": [{"finish_reason": "content_filter"}, *_]}:
                raise self._endpoint.failed(say("fault_withheld"), "content filter")


def _refuses_pictures(err: EndpointError) -> bool:
    mentions_pictures = bool(servers.REFUSES_PICTURES.search(err.said))
    return mentions_pictures and err.status in _REFUSALS_OF_PICTURES


def _image_parts(pictures: Sequence[Picture]) -> list[dict[str, Any]]:
    """Return pictures as parts of a message. Blocks."""
    parts = []
    for picture in pictures:
        encoded = b64encode(picture.path.read_bytes()).decode()
        url = f"data:{CONTENT_TYPE};base64,{encoded}"
        parts.append({"type": "image_url", "image_url": {"url": url}})
    return parts


def _text(message: dict[str, Any], *, cut_off: bool) -> str | None:
    """Return the answer, wherever the server has put it."""
    text = message.get("content") or message.get("refusal") or ""
    if isinstance(text, list):
        parts = (one for one in text if isinstance(one, dict))
        text = "".join(str(p.get("text")) for p in parts if p.get("type") == "text")
    if not isinstance(text, str):
        return None
    if calls := message.get("tool_calls"):
        native = json.dumps({"tool_calls": calls}, ensure_ascii=False)
        written = read(text)
        return f"{written.text}\n{native}" if written.calls else native
    # A schema that binds from the first token leaves the answer where reasoning goes.
    # Real reasoning is never one bare object.
    misplaced = message.get("reasoning_content") or message.get("reasoning")
    if not (text.strip() or cut_off) and isinstance(decode(str(misplaced)), dict):
        return str(misplaced)
    return text
