"""How the servers that speak OpenAI's protocol differ. Nothing else knows them."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
import re
from typing import Any

from .base import OLLAMA_CONTEXT

type Listed = Mapping[str, Any]
"""One entry in a server's list of models."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Server:
    """One kind of server."""

    signs: tuple[str, ...] = ()
    """An `owned_by`, or a key, that only its list of models has."""
    thinking: Mapping[str, Any] = field(default_factory=dict)
    """What turns reasoning off, or down."""
    limit_key: str = "max_tokens"
    takes_schema: bool = True
    takes_any_name: bool = False
    """Whether a server of one model answers to every name."""
    context_path: str | None = None
    """Where, beside /v1, it tells the context of a loaded model."""
    details_path: str | None = None
    """Where it describes a model in Ollama's terms: its context, and if it sees."""
    key_path: str | None = None
    """Its own page for testing a key."""


_LOW = {"reasoning_effort": "low"}
_BY_TEMPLATE = {"chat_template_kwargs": {"enable_thinking": False}}

UNKNOWN = Server(takes_any_name=True)
OLLAMA = Server(
    signs=("library",),
    thinking={"reasoning_effort": "none"},
    context_path="/api/ps",
    details_path="/api/show",
)
SERVERS = {
    "Ollama": OLLAMA,
    "llama.cpp": Server(
        signs=("llamacpp",),
        thinking=_BY_TEMPLATE,
        takes_any_name=True,
        context_path="/props",
    ),
    "vLLM": Server(signs=("vllm",), thinking=_BY_TEMPLATE),
    "LM Studio": Server(signs=("organization_owner",), context_path="/api/v0/models"),
    "OpenRouter": Server(
        signs=("top_provider",),
        thinking={"reasoning": {"effort": "low"}},
        key_path="/key",
    ),
    "OpenAI": Server(
        signs=("openai", "system"), thinking=_LOW, limit_key="max_completion_tokens"
    ),
    "Gemini": Server(signs=("google",), thinking=_LOW),
    "Mistral": Server(signs=("mistralai",)),
    # It takes only a strict schema, which cannot hold an action's free-form data.
    "Anthropic": Server(signs=("created_at",), takes_schema=False),
}

_CONTEXT_KEYS = (
    *("loaded_context_length", "n_ctx", "max_model_len"),
    *("context_length", "context_window", "max_input_tokens"),
)
_SIGNS_OF_REFUSAL = {
    "temperature": ("temperature",),
    "response_format": ("response_format", "schema", "grammar", "structured output"),
    "max_tokens": ("max_tokens",),
    "max_completion_tokens": ("max_completion_tokens",),
}
_CLOUD_TAG = re.compile(r"(?i):(?:[^:/]+-)?cloud$")
_NUM_CTX = re.compile(r"(?m)^num_ctx\s+(\d{1,9})$")
# Names without a number, such as gemini-flash-latest, stand for the newest.
_GEMINI_3_OR_LATER = re.compile(r"(?i)(?:^|/)gemini-(?![12]\b)")

REFUSES_PICTURES = re.compile(
    r"(?i)image|vision|multi.?modal|mmproj|content.{0,40}string"
)


def own_headers(token: str | None) -> dict[str, str]:
    """Return what Anthropic wants in place of a bearer token, to list its models."""
    return {"anthropic-version": "2023-06-01", "x-api-key": token or ""}


def recognise(models: Sequence[Listed]) -> Server:
    """Return the kind of server that lists these models."""
    signs = [{str(one.get("owned_by")), *one} for one in models]
    for server in SERVERS.values():
        matching = [own for own in signs if not own.isdisjoint(server.signs)]
        # A proxy lists the models of several makers, and behaves like none of them.
        if len(matching) > len(models) / 2:
            return server
    return UNKNOWN


def entries(answer: Mapping[str, Any]) -> list[Listed]:
    """Return the models in any of the servers' lists."""
    found = answer.get("data") or answer.get("models")
    if not isinstance(found, list):
        return []
    return [one for one in found if isinstance(one, dict)]


def find(models: Sequence[Listed], name: str | None) -> Listed | None:
    """Return a model's entry. Servers add a prefix or a tag that may be left out."""
    for one in models:
        listed = str(one.get("id") or one.get("name"))
        short = listed.removeprefix("models/").removesuffix(":latest")
        if (name or "").lower() in (listed.lower(), short.lower()):
            return one
    return None


def context_in(about: Listed | None) -> int | None:
    """Return the context that a model's entry, or llama.cpp's properties, give."""
    about = about or {}
    if isinstance(inner := about.get("default_generation_settings"), dict):
        about = inner
    # Beside a `state`, this is what the model could take, not what it was loaded with.
    keys = _CONTEXT_KEYS if "state" in about else (*_CONTEXT_KEYS, "max_context_length")
    sizes = map(about.get, keys)
    return next((size for size in sizes if isinstance(size, int) and size > 0), None)


def context_before_loading(name: str, details: Mapping[str, Any]) -> int | None:
    """Return the context that Ollama will give a model, going by its details."""
    info = details.get("model_info")
    most = None
    if isinstance(info, dict):
        size = info.get(f"{info.get('general.architecture')}.context_length")
        if isinstance(size, int) and size > 0:
            most = size
    # A cloud model is never loaded here, and runs with all the context that it has.
    if details.get("remote_host") or _CLOUD_TAG.search(name):
        return most
    found = _NUM_CTX.search(str(details.get("parameters")))
    num_ctx = int(found[1]) if found else 0
    wanted = num_ctx or OLLAMA_CONTEXT
    return min(wanted, most) if most else wanted


def keeps_own_temperature(name: str) -> bool:
    """Whether the model's maker warns that it loops at a low one, on any server."""
    return bool(_GEMINI_3_OR_LATER.search(name))


def refused_setting(settings: Mapping[str, Any], complaint: str) -> str | None:
    """Return the setting that a server's complaint names first."""
    complaint = complaint.lower()
    mentions = []
    for key in settings:
        signs = _SIGNS_OF_REFUSAL.get(key, (key, "reasoning", "think"))
        mentions += [(complaint.index(one), key) for one in signs if one in complaint]
    if not mentions:
        return None
    _position, first = min(mentions)
    return first
