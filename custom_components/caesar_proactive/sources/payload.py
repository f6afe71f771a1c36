"""Check a webhook's credential, and read its body."""

from collections.abc import Mapping
from contextlib import suppress
import hashlib
import hmac
import json
from typing import Any
from urllib.parse import parse_qs, quote, quote_plus

from ..text import plain, too_deep
from ..triggers.model import Webhook

# A shorter secret would be found inside ordinary words.
_MIN_REDACTED = 8


def auth_fault(spec: Webhook, headers: Mapping[str, str], raw: bytes) -> str | None:
    """Return why a delivery is not admitted: missing, malformed or wrong."""
    faults = set()
    if spec.bearer_token:
        faults.add(_fault(headers.get("Authorization"), "bearer ", spec.bearer_token))
    if spec.hmac_secret:
        signature = hmac.new(spec.hmac_secret.encode(), raw, "sha256").hexdigest()
        given = headers.get("X-Hub-Signature-256")
        faults.add(_fault(given and given.lower(), "sha256=", signature))
    return min(faults, key=(None, "wrong", "malformed", "missing").index)


def _fault(header: str | None, prefix: str, secret: str) -> str | None:
    if header is None:
        return "missing"
    if not (header := header.strip()).lower().startswith(prefix):
        return "malformed"
    given = header[len(prefix) :].strip().encode(errors="replace")
    return None if hmac.compare_digest(given, secret.encode()) else "wrong"


def delivery_id(headers: Mapping[str, str]) -> str | None:
    """Return a short, harmless stand-in for the sender's id of this delivery."""
    given = headers.get("X-GitHub-Delivery") or headers.get("Idempotency-Key")
    if not given:
        return None
    return hashlib.sha256(given.encode(errors="replace")).hexdigest()[:24]


def parse(spec: Webhook, raw: bytes) -> Any:
    """Return a body as JSON if it is that, else as text, less the trigger's secrets."""
    text = raw.decode("utf-8-sig", "replace")
    body = _json_or_text(text)
    for secret in (spec.bearer_token, spec.hmac_secret):
        if secret and len(secret) >= _MIN_REDACTED:
            # A form that stays text holds the secret percent-encoded.
            for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
                body = _redact(body, spelling)
    return body


def _json_or_text(text: str) -> Any:
    # `curl -d` encodes nothing, and decoding its JSON would turn each + into a space.
    readings = [text.removeprefix("payload=")]
    if text.startswith("payload="):
        readings += parse_qs(text).get("payload", [])[:1]
    for reading in readings:
        with suppress(ValueError, RecursionError):
            # HA's parser refuses a NaN or half an emoji, which would blind `when`.
            body = json.loads(reading, parse_constant=lambda _: None)
            if isinstance(body, dict | list) and not too_deep(body):
                return plain(body)
    return text


def _redact(value: Any, secret: str) -> Any:
    if isinstance(value, dict):
        return {_redact(k, secret): _redact(item, secret) for k, item in value.items()}
    if isinstance(value, list):
        return [_redact(item, secret) for item in value]
    return value.replace(secret, "[redacted]") if isinstance(value, str) else value
