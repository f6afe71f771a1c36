"""One push through Home Assistant's `mobile_app`, which only logs a failure."""

import asyncio
from contextvars import ContextVar
from http import HTTPStatus
import logging
import sys
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.exceptions import HomeAssistantError

from ..errors import EndpointError
from ..util.words import say
from .base import QUOTA, REFUSED
from .registrations import MOBILE_APP, Registration

_LOGGER = logging.getLogger(__name__)

PHONE_LOGGER = "homeassistant.components.mobile_app.notify"
_SECONDS = 15

_swallowed: ContextVar[list[HomeAssistantError] | None] = ContextVar(
    "swallowed", default=None
)


def _overhear(_record: logging.LogRecord) -> bool:
    """Note the error that is being logged, if the push is ours."""
    errors = _swallowed.get()
    if errors is not None and isinstance(err := sys.exception(), HomeAssistantError):
        errors.append(err)
    return True


logging.getLogger(PHONE_LOGGER).addFilter(_overhear)


async def push(hass: HomeAssistant, phone: Registration, **fields: Any) -> None:
    """Push to this very device, which may have no action of its own."""
    errors: list[HomeAssistantError] = []
    token = _swallowed.set(errors)
    try:
        service = hass.data[MOBILE_APP]["notify"]
        async with asyncio.timeout(_SECONDS):
            await service.async_send_message(target=[phone.webhook_id], **fields)
    except Exception:
        # Its own text may hold the phone's webhook id, which is a secret.
        _LOGGER.debug("The push to %s failed", phone.label, exc_info=True)
        message = say("phone_not_connected", name=phone.label)
        raise EndpointError(message, "cannot_connect") from None
    finally:
        _swallowed.reset(token)
    if errors:
        raise _explained(errors[-1], phone.label)


def _explained(err: HomeAssistantError, name: str) -> EndpointError:
    if err.translation_key == "rate_limit_exceeded_sending_notification":
        return EndpointError(say("quota_used_up"), QUOTA, HTTPStatus.TOO_MANY_REQUESTS)
    if err.__cause__:
        return EndpointError(say("relay_unreachable"), "cannot_connect")
    message = say("phone_refused", name=name)
    return EndpointError(message, REFUSED, HTTPStatus.INTERNAL_SERVER_ERROR)
