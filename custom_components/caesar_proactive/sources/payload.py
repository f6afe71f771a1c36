"""Check a webhook's credential, and read its body."""

from collections.abc import Mapping
import hmac
from typing import Any

from homeassistant.util.json import json_loads

from ..text import too_deep
from ..triggers.model import Webhook


def auth_fault(spec: Webhook, headers: Mapping[str, str], raw: bytes) -> str | None:
    """Return why a delivery is not admitted: missing, malformed or wrong."""
    if (header := headers.get("Authorization")) is None:
        return "missing"
    scheme, _, token = header.strip().partition(" ")
    if scheme.lower() != "bearer":
        return "malformed"
    return None if _same(token.strip(), spec.bearer_token or "") else "wrong"


def _same(given: str, secret: str) -> bool:
    return hmac.compare_digest(given.encode(errors="replace"), secret.encode())


def parse(spec: Webhook, raw: bytes) -> Any:
    """Return a body as JSON if it is that, else as text, less the trigger's secret."""
    text = raw.decode("utf-8-sig", "replace")
    if spec.bearer_token:
        text = text.replace(spec.bearer_token, "[redacted]")
    try:
        body = json_loads(text)
    except ValueError:
        return text
    return text if too_deep(body) or not isinstance(body, dict | list) else body
