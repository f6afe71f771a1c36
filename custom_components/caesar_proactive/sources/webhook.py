"""Fire triggers on authenticated POSTs. Only 202 means accepted."""

from collections.abc import Callable, Mapping
from functools import partial
from http import HTTPStatus
import math

from aiohttp import hdrs, web

from homeassistant.components import webhook
from homeassistant.core import CALLBACK_TYPE, HomeAssistant, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.helpers.http import HomeAssistantView
from homeassistant.util import dt as dt_util
from homeassistant.util.hass_dict import HassKey

from ..audit.bus import Audit
from ..const import DOMAIN
from ..triggers.admission import Accepted, Admission, Skipped, Suppressed
from ..triggers.model import Occurrence, Webhook
from ..web import read_up_to
from . import payload
from .base import Inlet

MAX_BODY_BYTES = 65_536
ROUTES: HassKey[Routes] = HassKey(f"{DOMAIN}_routes")
_RELOAD_SECONDS = 5


def webhook_id(trigger_id: str) -> str:
    """Return the id under which Home Assistant knows a trigger's webhook."""
    return f"{DOMAIN}_{trigger_id}"


class Webhooks:
    """Answers for every webhook trigger, armed or not."""

    def __init__(self, audit: Audit) -> None:
        self._audit = audit
        self._hooks: dict[str, tuple[Inlet, Webhook]] = {}

    @callback
    def attach(self, inlet: Inlet, spec: Webhook) -> CALLBACK_TYPE:
        """Answer for a trigger until it is detached."""
        trigger_id = inlet.trigger.id
        self._hooks[trigger_id] = (inlet, spec)
        return partial(self._hooks.__delitem__, trigger_id)

    async def handle(self, trigger_id: str, request: web.Request) -> web.Response:
        """Answer a delivery. Statuses are returned: a raised 401 bans the sender."""
        try:
            raw = await read_up_to(request.content, MAX_BODY_BYTES)
        except web.RequestPayloadError:
            return _refuse(HTTPStatus.BAD_REQUEST, "the body could not be read")
        # Looked up only now, because the trigger can change while a body trickles in.
        inlet, spec = self._hooks.get(trigger_id, (None, None))
        if not (inlet and spec and inlet.armed):
            known, reason = (trigger_id, "not_armed") if inlet else (None, "unknown_id")
            self._audit.write_repeating("webhook.unknown_trigger", known, reason)
            return _refuse(HTTPStatus.NOT_FOUND, "no armed webhook trigger has this id")
        if raw is None:
            return _refuse(
                HTTPStatus.REQUEST_ENTITY_TOO_LARGE,
                f"the body is over the limit of {MAX_BODY_BYTES:,} bytes",
            )
        if fault := payload.auth_fault(spec, request.headers, raw):
            self._audit.write_repeating("webhook.unauthorized", trigger_id, fault)
            return _refuse(HTTPStatus.UNAUTHORIZED, f"the credential is {fault}")
        occurrence = Occurrence(
            dt_util.utcnow(),
            {"source_kind": spec.kind, "body_bytes": len(raw)},
            payload.parse(spec, raw),
            delivery_id=payload.delivery_id(request.headers),
        )
        return _answer(await inlet.submit_stored(occurrence))


class Routes(HomeAssistantView):
    """CAESAR's route and Home Assistant's, which both outlive a reload.

    Home Assistant answers 200 for an id that is not registered, as if all were well.
    """

    url = "/v1/hook/{trigger_id}"
    name = f"{DOMAIN}:hook"
    requires_auth = False

    def __init__(self, hass: HomeAssistant, webhooks: Callable[[], Webhooks]) -> None:
        self._hass = hass
        self._webhooks = webhooks
        self._names: Mapping[str, str] = {}

    @callback
    def serve(self, names: Mapping[str, str]) -> None:
        """Have exactly these trigger ids registered, under these names."""
        for trigger_id, _ in self._names.items() - names.items():
            webhook.async_unregister(self._hass, webhook_id(trigger_id))
        for trigger_id, name in names.items() - self._names.items():
            webhook.async_register(
                self._hass,
                DOMAIN,
                name,
                webhook_id(trigger_id),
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
            webhooks = self._webhooks()
        except ServiceValidationError:
            return _answer(Skipped("not_loaded", _RELOAD_SECONDS))
        return await webhooks.handle(trigger_id, request)


def _answer(admission: Admission) -> web.Response:
    match admission:
        case Accepted(decision_id):
            body = {"decision_id": decision_id}
        case Suppressed(retry_after):
            return _refuse(HTTPStatus.TOO_MANY_REQUESTS, "cooldown", retry_after)
        case Skipped(reason, None):
            body = {"skipped": reason}
        case _:
            status = HTTPStatus.SERVICE_UNAVAILABLE
            return _refuse(status, admission.reason, admission.retry_after)
    return web.json_response(body, status=HTTPStatus.ACCEPTED)


def _refuse(status: int, error: str, retry_after: float | None = None) -> web.Response:
    headers = {"Retry-After": str(math.ceil(retry_after))} if retry_after else {}
    return web.json_response({"error": error}, status=status, headers=headers)
