"""Say why a model failed, in its server's own words, and what cures it."""

from enum import Enum
from http import HTTPStatus
import re
from typing import Any

from ..errors import EndpointError, RunError
from ..util.text import truncate
from ..util.words import say
from .dialects import decode


class Cause(Enum):
    """A kind of failure, and the key of its cure."""

    KEY = "cure_key"
    QUOTA = "cure_quota"
    MODERATION = "cure_moderation"
    LENGTH = "cure_length"
    MEMORY = "cure_memory"
    MODEL = "cure_model"
    BUSY = "cure_busy"
    AWAY = "cure_away"
    OTHER = "cure_other"


_SIGNS = {
    Cause.MODERATION: r"moderation|flagged|content[_ ](?:filter|policy|management)",
    Cause.QUOTA: r"insufficient.(?:quota|credits|balance)|credit balance|per.?day",
    Cause.LENGTH: r"context.(?:length|size|window)|maximum context|prompt is too long"
    r"|input token count|too many (?:input )?tokens|request too large",
    Cause.MEMORY: r"more (?:system )?memory|out of memory|insufficient.{0,20}resources",
    Cause.KEY: r"api.key not valid|(?:invalid|incorrect|a valid).api.key",
    Cause.MODEL: r"model.{0,100}(?:not.found|does not exist)|(?:invalid|a valid) model",
}
_BY_STATUS: dict[int, Cause] = {
    HTTPStatus.UNAUTHORIZED: Cause.KEY,
    HTTPStatus.PAYMENT_REQUIRED: Cause.QUOTA,
    HTTPStatus.REQUEST_TIMEOUT: Cause.BUSY,
    HTTPStatus.REQUEST_ENTITY_TOO_LARGE: Cause.LENGTH,
    HTTPStatus.TOO_MANY_REQUESTS: Cause.BUSY,
}
_ABOUT_KEY = re.compile(r"(?i)key|token|auth|credential|forbidden|\A\Z")
_WAIT = re.compile(r"(?i)(?:retry|try again) in (\d{1,5}(?:\.\d+)?) ?s")
_CONTEXT = re.compile(
    r"(?i)(?:context (?:length|size|window)(?: is| of)?(?: only)?|n_ctx|allowed|>)"
    r"\W{1,3}(\d{4,8})\b"
)
_SECRET = re.compile(
    r"(?i)\b(?:sk|gsk|xai|hf)[-_][\w*.-]+|(?<=key=)[^&\s]+|(?<=bearer )\S+"
    r"|(?<=://)[^/\s@]+(?=@)|\b(?=[\w-]*\d)(?=[\w-]*[^\W_]{20})[\w-]{24,}"
)


class ModelError(RunError):
    """A model gave no usable answer. The text holds the cause and the cure."""

    def __init__(self, message: str, cause: Cause = Cause.OTHER) -> None:
        super().__init__(message)
        self.cause = cause


def cause_of(err: EndpointError) -> Cause:
    """Return the kind of a failure. What the server says outranks its status."""
    for cause, signs in _SIGNS.items():
        if re.search(signs, err.said, re.IGNORECASE):
            return cause
    if err.status == HTTPStatus.FORBIDDEN and _ABOUT_KEY.search(err.said):
        return Cause.KEY
    if err.status is None:
        return Cause.AWAY if err.transient and not err.said else Cause.OTHER
    return _BY_STATUS.get(err.status, Cause.OTHER)


def is_retryable(err: EndpointError) -> bool:
    """Whether the same request is worth another try."""
    return err.transient and cause_of(err) in (Cause.BUSY, Cause.AWAY, Cause.OTHER)


def retry_seconds(err: EndpointError) -> float:
    """Return the seconds for which the server wants to be left alone."""
    found = _WAIT.search(err.said)
    return err.retry_after or (float(found[1]) if found else 0)


def context_named(err: EndpointError) -> int | None:
    """Return the context that a refusal for length names."""
    found = _CONTEXT.search(err.said)
    return int(found[1]) if found else None


def to_model_error(err: EndpointError, *, hides_reasons: bool = False) -> ModelError:
    """Return the error that a person is shown."""
    cause = cause_of(err)
    cure = say(cause.value)
    if hides_reasons and err.status == HTTPStatus.INTERNAL_SERVER_ERROR:
        cure = say("cure_hidden")
    elif err.key == "model_required":
        cure = say(Cause.MODEL.value)
    reason = _reason(decode(err.said) or err.said)
    redacted = _SECRET.sub("[removed]", reason[:2000])
    one_line = truncate(" ".join(redacted.split()), 300)
    said = f": {one_line.rstrip('.')}" if one_line else ""
    return ModelError(f"{err}{said}. {cure}", cause)


def _reason(said: Any) -> str:
    """Return the message inside an error body. An HTML page has none."""
    match said:
        case {"error": {"message": str(text), "metadata": {"raw": str(raw)}}}:
            return f"{text}: {_reason(decode(raw) or raw)}"
        case {"error": inner} | {"message": inner} | {"detail": inner} | {"msg": inner}:
            return _reason(inner)
        case [inner, *_]:
            return _reason(inner)
        case str() if not said.lstrip().startswith("<"):
            return said
    return ""
