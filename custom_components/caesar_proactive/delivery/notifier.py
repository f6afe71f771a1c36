"""The channel to any other notify action or entity: a title and a message, no more."""

import asyncio
import logging
import re
from typing import Any

from homeassistant.const import ATTR_SUPPORTED_FEATURES, Platform

from ..audit.bus import Trace
from ..errors import EndpointError
from ..util.text import truncate
from ..util.words import say
from .base import Channel, Notification, Sound
from .notify_targets import Target, bare, find, notifiers
from .registrations import MOBILE_APP

_LOGGER = logging.getLogger(__name__)

_SECONDS = 15
_TITLE_FEATURE = 1
# An action cannot say whether it shows a title. These do; others may drop it.
_SHOWS_TITLE = (
    *("apprise", "google_mail", "html5", "kodi", "mailgun", "nfandroidtv", "prowl"),
    *("pushbullet", "pushover", "pushsafer", "sendgrid", "simplepush", "smtp"),
)
# Telegram counts the title in the message, which always has room for it here.
_TITLE_IN_TEXT = ("telegram", "telegram_bot")
_MAX_TITLE_BYTES = 250
_MAX_BYTES = 4000
_MAX_BYTES_OF: dict[str | None, int] = {
    "discord": 2000,
    "free_mobile": 999,
    "mastodon": 500,
    "pushover": 1024,
    "signal_messenger": 2000,
    "twilio_sms": 1600,
}
_TEMPLATE_START = re.compile(r"{(?=[{%#])")


class Notifier(Channel):
    """It cannot replace or clear, has no buttons, and confirms nothing."""

    def serves(self, address: str) -> bool:
        """Whether it names a notifier that is there, and is no phone's."""
        target = find(self._hass, address) if address.startswith("notify.") else None
        return bool(target and target.integration != MOBILE_APP)

    def addresses(self) -> list[str]:
        """Return every notify action and entity."""
        return notifiers(self._hass)

    async def send(
        self, address: str, notification: Notification, trace: Trace, sound: Sound
    ) -> None:
        """Send the words."""
        name = bare(address)
        if not (target := find(self._hass, address)):
            raise EndpointError(say("notifier_missing", name=name), "cannot_connect")
        domain, action, data = _call(target, self._texts(target, notification))
        try:
            async with asyncio.timeout(_SECONDS):
                await self._hass.services.async_call(
                    domain, action, data, blocking=True, context=trace.context
                )
        except Exception:
            # Its own text may hold a secret.
            _LOGGER.debug("The notifier %s failed", name, exc_info=True)
            message = say("notifier_failed", name=name)
            raise EndpointError(message, "cannot_connect") from None

    def _texts(self, target: Target, notification: Notification) -> dict[str, Any]:
        # Some notifiers render templates.
        title = _TEMPLATE_START.sub("{ ", notification.title)
        message = _TEMPLATE_START.sub("{ ", notification.message)
        limit = _MAX_BYTES_OF.get(target.integration, _MAX_BYTES)
        texts = {"title": truncate(title, _MAX_TITLE_BYTES)}
        if target.integration in _TITLE_IN_TEXT:
            return {"message": truncate(f"{title}\n{message}", limit)}
        if not self._shows_title(target):
            message = f"{title}: {message}"
            if target.is_entity:
                del texts["title"]
        return texts | {"message": truncate(message, limit)}

    def _shows_title(self, target: Target) -> bool:
        if target.is_entity and (state := self._hass.states.get(target.name)):
            features = state.attributes.get(ATTR_SUPPORTED_FEATURES, 0)
            return bool(features & _TITLE_FEATURE)
        return target.integration in _SHOWS_TITLE


def _call(target: Target, texts: dict[str, Any]) -> tuple[str, str, dict[str, Any]]:
    """Return the call that sends texts. Telegram would read them as Markdown."""
    plain = {"parse_mode": "plain_text"}
    if target.integration == "telegram_bot":
        return "telegram_bot", "send_message", texts | plain | _aimed(target)
    if target.is_entity:
        return Platform.NOTIFY, "send_message", texts | _aimed(target)
    data = target.defaults | texts
    if target.integration == "telegram":
        data["data"] = data.get("data", {}) | plain
    return Platform.NOTIFY, target.name.partition(".")[2], data


def _aimed(target: Target) -> dict[str, Any]:
    return {"entity_id": target.name}
