"""Check a webhook's credential, and read its body."""

from collections.abc import Mapping
import hashlib
import hmac
from typing import Any
from urllib.parse import parse_qs

from homeassistant.util.json import json_loads

from ..text import too_deep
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
    form = parse_qs(text).get("payload") if text.startswith("payload=") else None
    try:
        body = json_loads(form[0] if form else text)
    except ValueError:
        body = text
    if too_deep(body) or not isinstance(body, dict | list):
        body = text
    for secret in (spec.bearer_token, spec.hmac_secret):
        if secret and len(secret) >= _MIN_REDACTED:
            body = _redact(body, secret)
    return body


def _redact(value: Any, secret: str) -> Any:
    if isinstance(value, dict):
        return {_redact(k, secret): _redact(item, secret) for k, item in value.items()}
    if isinstance(value, list):
        return [_redact(item, secret) for item in value]
    return value.replace(secret, "[redacted]") if isinstance(value, str) else value
