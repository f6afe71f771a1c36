"""A second way to the phone, through one of Home Assistant's notifiers."""

import asyncio
import logging
import re

from homeassistant.const import STATE_UNAVAILABLE
from homeassistant.core import Context, HomeAssistant

from .pending import Notification

_LOGGER = logging.getLogger(__name__)

_SECONDS = 10


def notifiers(hass: HomeAssistant) -> list[str]:
    """Return the notify actions and entities that could stand in for ntfy."""
    actions = hass.services.async_services_for_domain("notify").keys() - {
        "send_message"
    }
    entities = hass.states.async_entity_ids("notify")
    return sorted({*entities, *(f"notify.{name}" for name in actions)})


async def send_fallback(
    hass: HomeAssistant,
    notifier: str,
    notification: Notification,
    context: Context | None,
) -> bool:
    """Send by a notify action or entity, and return whether that worked."""
    title, message = notification.title, notification.message
    # The companion app takes some single words as commands for the phone.
    if len(message.split()) == 1:
        message = f"{title}: {message}"
    # Some notifiers render templates.
    data = {
        key: re.sub(r"{(?=[{%#])", "{ ", text)
        for key, text in (("title", title), ("message", message))
    }
    service = notifier.partition(".")[2]
    if not hass.services.has_service("notify", service):
        state = hass.states.get(notifier)
        if not state or state.state == STATE_UNAVAILABLE:
            return False
        service, data["entity_id"] = "send_message", notifier
    try:
        async with asyncio.timeout(_SECONDS):
            await hass.services.async_call("notify", service, data, True, context)
    except Exception:
        _LOGGER.exception("The fallback %s failed", notifier)
        return False
    return True
