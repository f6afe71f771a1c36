"""The channel to any notify action or entity: a title and a message, no more."""

import asyncio
from contextvars import ContextVar
from http import HTTPStatus
import logging
import re
from typing import Any

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import Context, HomeAssistant

from ..errors import EndpointError
from ..util.words import say
from .base import QUOTA, Channel, Notification

_LOGGER = logging.getLogger(__name__)

PHONE = "notify.mobile_app_"
PHONE_LOGGER = "homeassistant.components.mobile_app.notify"
_SECONDS = 15

_complaints: ContextVar[list[int] | None] = ContextVar("complaints", default=None)


def _overhear(record: logging.LogRecord) -> bool:
    """Note a push of ours that failed. The companion app's action only logs it."""
    if record.levelno >= logging.WARNING and (heard := _complaints.get()) is not None:
        heard.append(record.levelno)
    return True


logging.getLogger(PHONE_LOGGER).addFilter(_overhear)


def notifiers(hass: HomeAssistant) -> list[str]:
    """Return every notify action and entity."""
    actions = {*hass.services.async_services_for_domain("notify")} - {"send_message"}
    entities = hass.states.async_entity_ids("notify")
    return sorted({*entities, *(f"notify.{name}" for name in actions)})


def texts(notification: Notification) -> dict[str, Any]:
    """Return the title and the message, so that no notifier takes them for more."""
    title, message = notification.title, notification.message
    # The companion app takes some single words as commands for the phone.
    if len(message.split()) == 1:
        message = f"{title}: {message}"
    # Some notifiers render templates.
    return {
        key: re.sub(r"{(?=[{%#])", "{ ", text)
        for key, text in (("title", title), ("message", message))
    }


async def call_notifier(
    hass: HomeAssistant, address: str, data: dict[str, Any], context: Context
) -> None:
    """Call a notify action, or else the entity of that name."""
    service = address.partition(".")[2]
    if not hass.services.has_service("notify", service):
        state = hass.states.get(address)
        if not state or state.state == STATE_UNAVAILABLE:
            raise EndpointError(say("notifier_missing", name=address), "cannot_connect")
        service, data = "send_message", {**data, "entity_id": address}
        data.pop("data", None)
    token = _complaints.set(heard := list[int]())
    try:
        async with asyncio.timeout(_SECONDS):
            await hass.services.async_call("notify", service, data, True, context)
    except Exception:
        # Its own text may hold a phone's webhook id, which is a secret.
        _LOGGER.debug("The notifier %s failed", address, exc_info=True)
        heard.append(logging.ERROR)
    finally:
        _complaints.reset(token)
    if heard == [logging.WARNING]:
        raise EndpointError(say("quota_used_up"), QUOTA, HTTPStatus.TOO_MANY_REQUESTS)
    if heard:
        raise EndpointError(say("notifier_failed", name=address), "cannot_connect")


class Notifier(Channel):
    """It cannot replace or clear, and has no buttons."""

    can_clear = False

    def serves(self, address: str) -> bool:
        """Whether it names a notifier."""
        return address.startswith("notify.")

    def addresses(self) -> list[str]:
        """Return every notify action and entity."""
        return notifiers(self._hass)

    def confirms(self, address: str) -> bool:
        """Whether it is no phone, of which a push relay says nothing."""
        return not address.startswith(PHONE)

    async def send(
        self, address: str, notification: Notification, context: Context, *, again: bool
    ) -> None:
        """Send the words."""
        await call_notifier(self._hass, address, texts(notification), context)
