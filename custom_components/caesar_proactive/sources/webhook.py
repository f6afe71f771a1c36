"""Fire triggers on authenticated POSTs. Only 202 means accepted."""

from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from email import message_from_string
from functools import partial
import hashlib
import hmac
from http import HTTPStatus
import json
import math
from typing import Any, ClassVar
from urllib.parse import parse_qs, quote, quote_plus

from aiohttp import BasicAuth, hdrs, web

from homeassistant.components import webhook
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.helpers.http import HomeAssistantView
from homeassistant.util import dt as dt_util
from homeassistant.util.hass_dict import HassKey

from ..audit.bus import Audit
from ..config import fields
from ..config.naming import Naming
from ..const import DOMAIN
from ..util.http import read_up_to
from ..util.loop import run_shielded
from ..util.text import plain, too_deep
from ..util.words import say
from .base import Inlet, Occurrence, Skipped, Source

MAX_BODY_BYTES = 65_536
ROUTES: HassKey[Routes] = HassKey(f"{DOMAIN}_routes")
_RELOAD_SECONDS = 5
# A shorter secret would be found inside ordinary words.
_MIN_REDACTED = 8
_UNKNOWN = "no armed webhook trigger has this id"
_BEARER_HINT = "Authorization: Bearer <bearer_token>, or Basic with it as the password"
_HMAC_HINT = "X-Hub-Signature-256: sha256=<the HMAC of the body with hmac_secret>"
# GitHub's form and Uptime Kuma's each hold their JSON in one field.
_JSON_FIELDS = ("payload", "data")


@dataclass(frozen=True)
class Webhook(Source):
    """Fires on an authenticated POST."""

    kind = "webhook"
    keys: ClassVar = {
        "bearer_token": fields.pattern(r"[!-~]{32,}", "shape_token"),
        "hmac_secret": fields.sized(1024),
    }
    needs = ("bearer_token", "hmac_secret")

    bearer_token: str | None = field(default=None, repr=False)
    hmac_secret: str | None = field(default=None, repr=False)

    def summary(self) -> dict[str, Any]:
        """Return which kinds of credential admit a sender."""
        secrets = {"bearer": self.bearer_token, "hmac": self.hmac_secret}
        return {"auth": [kind for kind, secret in secrets.items() if secret]}

    def describe(self, naming: Naming) -> str:
        """Say what it is."""
        return say("when_webhook")

    def sample(
        self, hass: HomeAssistant, given: Mapping[str, Any]
    ) -> Occurrence | None:
        """Take the body as if it had been posted."""
        body = given.get("body", "")
        text = body if isinstance(body, str) else json.dumps(body)
        return self._occurrence(text.encode(errors="replace"), headers={})

    def _occurrence(self, raw: bytes, headers: Mapping[str, str]) -> Occurrence:
        content_type = headers.get(hdrs.CONTENT_TYPE, "")
        return Occurrence(
            dt_util.utcnow(),
            {"source_kind": self.kind, "body_bytes": len(raw)},
            _body(raw, content_type, self.bearer_token, self.hmac_secret),
            delivery_id=_delivery_id(headers),
        )

    def path(self, trigger_id: str) -> str:
        """Return where to post."""
        return webhook.async_generate_path(f"{DOMAIN}_{trigger_id}")

    async def attach(self, inlet: Inlet) -> CALLBACK_TYPE:
        """Answer for the trigger, armed or not."""
        hooks = inlet.hass.data[ROUTES].hooks
        hooks[inlet.id] = (inlet, self)
        return partial(hooks.__delitem__, inlet.id)

    async def receive(
        self, inlet: Inlet, headers: Mapping[str, str], raw: bytes | None
    ) -> web.Response:
        """Answer a delivery. Statuses are returned: a raised 401 bans the sender."""
        if not inlet.armed:
            inlet.skip("not_armed", kind="webhook.unknown_trigger")
            return _refuse(HTTPStatus.NOT_FOUND, _UNKNOWN)
        if raw is None:
            return _refuse(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"the body is over the limit of {MAX_BODY_BYTES:,} bytes",
            )
        if fault := _auth_fault(self.bearer_token, self.hmac_secret, headers, raw):
            inlet.skip(fault, kind="webhook.unauthorized")
            hints = []
            if self.bearer_token:
                hints.append(_BEARER_HINT)
            if self.hmac_secret:
                hints.append(_HMAC_HINT)
            return web.json_response(
                {"error": f"the credential is {fault}", "send": ", or ".join(hints)},
                status=HTTPStatus.UNAUTHORIZED,
            )
        occurrence = self._occurrence(raw, headers)
        # A sender that hangs up must not undo it halfway.
        return _answer(await run_shielded(inlet.hass, inlet.submit_stored(occurrence)))


class Routes(HomeAssistantView):
    """CAESAR's route and Home Assistant's, which both outlive a reload.

    Home Assistant answers 200 for an id that is not registered, as if all were well.
    """

    url = "/v1/hook/{trigger_id}"
    name = f"{DOMAIN}:hook"
    requires_auth = False

    def __init__(self, hass: HomeAssistant) -> None:
        self.hooks: dict[str, tuple[Inlet, Webhook]] = {}
        self.audit: Audit | None = None
        """None while the integration is not running."""
        self._hass = hass
        self._names: Mapping[str, str] = {}

    @callback
    def serve(self, loaded: Mapping[str, str], broken: Collection[str]) -> None:
        """Register each webhook trigger, and each broken trigger: it may be one."""
        names = {key: key for key in broken} | {key: loaded[key] for key in self.hooks}
        for trigger_id, _ in self._names.items() - names.items():
            webhook.async_unregister(self._hass, f"{DOMAIN}_{trigger_id}")
        for trigger_id, name in names.items() - self._names.items():
            webhook.async_register(
                self._hass,
                DOMAIN,
                name,
                f"{DOMAIN}_{trigger_id}",
                partial(self._handle, trigger_id),
                allowed_methods=[hdrs.METH_POST],
            )
        self._names = names

    async def _handle(
        self, trigger_id: str, _hass: HomeAssistant, _id: str, request: web.Request
    ) -> web.Response:
        return await self.post(request, trigger_id)

    async def post(self, request: web.Request, trigger_id: str) -> web.Response:
        """Answer a delivery."""
        try:
            raw = await read_up_to(request.content, MAX_BODY_BYTES)
        except web.RequestPayloadError:
            return _refuse(HTTPStatus.BAD_REQUEST, "the body could not be read")
        # Looked up only now, because the trigger can change while a body trickles in.
        if not self.audit:
            return _answer(Skipped("not_loaded", _RELOAD_SECONDS))
        if trigger_id not in self.hooks:
            self.audit.write_repeating("webhook.unknown_trigger", "", "unknown_id")
            return _refuse(HTTPStatus.NOT_FOUND, _UNKNOWN)
        inlet, source = self.hooks[trigger_id]
        return await source.receive(inlet, request.headers, raw)


def _answer(admission: str | Skipped) -> web.Response:
    match admission:
        case Skipped(reason, None):
            body = {"skipped": reason}
        case Skipped("cooldown", retry_after):
            return _refuse(HTTPStatus.TOO_MANY_REQUESTS, "cooldown", retry_after)
        case Skipped(reason, retry_after):
            return _refuse(HTTPStatus.SERVICE_UNAVAILABLE, reason, retry_after)
        case _:
            body = {"decision_id": admission}
    return web.json_response(body, status=HTTPStatus.ACCEPTED)


def _refuse(status: int, error: str, retry_after: float | None = None) -> web.Response:
    headers = {"Retry-After": str(math.ceil(retry_after))} if retry_after else {}
    return web.json_response({"error": error}, status=status, headers=headers)


def _auth_fault(
    token: str | None, secret: str | None, headers: Mapping[str, str], raw: bytes
) -> str | None:
    """Return why a delivery is not admitted: missing, malformed or wrong."""
    faults = set()
    if token:
        faults.add(
            _header_fault(_as_bearer(headers.get("Authorization")), "bearer ", token)
        )
    if secret:
        signature = hmac.new(secret.encode(), raw, "sha256").hexdigest()
        given = headers.get("X-Hub-Signature-256")
        faults.add(_header_fault(given and given.lower(), "sha256=", signature))
    # One good credential is enough. Otherwise, name the attempt that came closest.
    best_first = (None, "wrong", "malformed", "missing")
    return min(faults, key=best_first.index)


def _as_bearer(header: str | None) -> str | None:
    """Take a Basic password for the token: some senders can give nothing else."""
    with suppress(ValueError):
        return header and f"Bearer {BasicAuth.decode(header.strip()).password}"
    return header


def _header_fault(header: str | None, prefix: str, secret: str) -> str | None:
    if header is None:
        return "missing"
    header = header.strip()
    if not header.lower().startswith(prefix):
        return "malformed"
    given = header[len(prefix) :].strip().encode(errors="replace")
    return None if hmac.compare_digest(given, secret.encode()) else "wrong"


def _delivery_id(headers: Mapping[str, str]) -> str | None:
    """Return a short, harmless stand-in for the sender's id of this delivery."""
    given = headers.get("X-GitHub-Delivery") or headers.get("Idempotency-Key")
    if not given:
        return None
    return hashlib.sha256(given.encode(errors="replace")).hexdigest()[:24]


def _body(raw: bytes, content_type: str, *secrets: str | None) -> Any:
    """Return a body as JSON if it is that, else as text, less the trigger's secrets."""
    text = raw.decode("utf-8-sig", "replace")
    body = _json_or_text(text, content_type)
    for secret in secrets:
        if secret and len(secret) >= _MIN_REDACTED:
            # A form that stays text holds the secret percent-encoded.
            for spelling in (secret, quote(secret, safe=""), quote_plus(secret)):
                body = _redact(body, spelling)
    return body


def _json_candidates(text: str, content_type: str) -> Iterator[str]:
    """Yield each part of a body that may be its JSON."""
    yield text
    name, _, value = text.partition("=")
    if name in _JSON_FIELDS:
        # `curl -d` encodes nothing, and decoding would turn each + into a space.
        yield value
        yield from parse_qs(text).get(name, [])[:1]
    elif content_type.lower().startswith("multipart/form-data"):
        with suppress(RecursionError):
            form = message_from_string(f"Content-Type: {content_type}\n\n{text}")
            for part in form.walk():
                if part.get_param("name", header="content-disposition") in _JSON_FIELDS:
                    yield str(part.get_payload())


def _json_or_text(text: str, content_type: str) -> Any:
    for candidate in _json_candidates(text, content_type):
        with suppress(ValueError, RecursionError):
            # HA's parser refuses a NaN, half an emoji or a raw line break.
            body = json.loads(candidate, parse_constant=lambda _: None, strict=False)
            if isinstance(body, dict | list) and not too_deep(body):
                return plain(body)
    return text


def _redact(value: Any, secret: str) -> Any:
    if isinstance(value, dict):
        return {_redact(k, secret): _redact(item, secret) for k, item in value.items()}
    if isinstance(value, list):
        return [_redact(item, secret) for item in value]
    return value.replace(secret, "[redacted]") if isinstance(value, str) else value
