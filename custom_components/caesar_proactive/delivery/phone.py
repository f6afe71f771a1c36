"""The channel to the companion app."""

import asyncio
from collections import Counter
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
import html
import re
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..audit.pictures import PICTURES
from ..const import DOMAIN, PANEL_PATH
from ..errors import EndpointError
from ..util.text import truncate
from ..util.words import say
from .base import RESERVE, Channel, Notification, Sound
from .push import push
from .registrations import Registration, phones

DAILY_QUOTA = 500
ACTION_PREFIX = f"{DOMAIN}/"
# The push services take 4 KB in all.
_MAX_TITLE_BYTES = 400
_MAX_MESSAGE_BYTES = 1500
# Beside a large picture, Android shows no more text than this.
_MAX_CAPTION = 200
_MAX_ANDROID_BUTTONS = 3
_COMMAND = re.compile(r"\w*_\w*|TTS")
_CUT_ENTITY = re.compile(r"&[#\w]*(?=…$)")

_APPLE_SILENT = {"interruption-level": "passive", "sound": "none"}
# The relay goes by the sound when it exempts a push from the day's quota.
_APPLE_CRITICAL = {
    "interruption-level": "critical",
    "sound": {"name": "default", "critical": 1, "volume": 1.0},
}
_APPLE: dict[int, Mapping[str, object]] = {
    1: _APPLE_SILENT,
    2: _APPLE_SILENT,
    3: {},
    4: {"interruption-level": "time-sensitive"},
    5: _APPLE_CRITICAL,
}
# Android fixes a channel's importance when it is first used, so each has its own.
_ANDROID = {
    1: {"channel": "CAESAR quiet", "importance": "low"},
    2: {"channel": "CAESAR quiet", "importance": "low"},
    3: {},
    4: {"channel": "CAESAR important", "importance": "high"},
    5: {"channel": "alarm_stream", "importance": "high"},
}
# Without this, a dozing Android holds a push until its screen is on.
_WAKES_ANDROID = {"ttl": 0, "priority": "high"}


def shown_on_android(text: str, limit: int = _MAX_MESSAGE_BYTES) -> str:
    """Return text that the app, which reads it as HTML, shows as it is."""
    escaped = html.escape(text, quote=False).replace("\\", "&#92;")
    return _CUT_ENTITY.sub("", truncate(escaped, limit))


def message_of(notification: Notification) -> str:
    """Return the message. The app would take some single words for commands."""
    if _COMMAND.fullmatch(notification.message.strip()):
        return f"{notification.title}: {notification.message}"
    return notification.message


class Phone(Channel):
    """Pushes to one device, in the terms of its system."""

    can_clear = True
    takes_replies = True

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        super().__init__(hass, config)
        self._day = dt_util.utcnow().date()
        self._sent: Counter[str] = Counter()
        self._pictures: dict[tuple[str, str], asyncio.Task[None]] = {}
        """By address and tag, the pictures that are still to follow their words."""

    def serves(self, address: str) -> bool:
        """Whether it is a registered phone's."""
        return address in phones(self._hass)

    def addresses(self) -> list[str]:
        """Return the registered phones."""
        return list(phones(self._hass))

    async def has_room(self, address: str) -> bool:
        """Go by our own count, since the relay's is not passed on."""
        return self._sent_today()[address] < DAILY_QUOTA * (1 - RESERVE)

    async def send(
        self, address: str, notification: Notification, trace: Trace, sound: Sound
    ) -> None:
        """Push a notification."""
        self._drop_picture(address, notification.tag)
        phone = self._phone(address)
        if not notification.picture or phone.is_apple or sound is Sound.NONE:
            await self._push(address, notification, sound)
            return
        # Android shows nothing until it has downloaded the picture.
        await self._push(address, replace(notification, picture=None), sound)
        task = self._hass.async_create_background_task(
            self._add_picture(address, notification, trace), DOMAIN, eager_start=False
        )
        self._pictures[address, notification.tag] = task

    async def clear(self, address: str, tag: str, trace: Trace) -> None:
        """Take a notification off the phone."""
        self._drop_picture(address, tag)
        phone = self._phone(address)
        data = {"tag": tag} if phone.is_apple else {"tag": tag, **_WAKES_ANDROID}
        await push(self._hass, phone, message="clear_notification", data=data)

    def close(self) -> None:
        """Send no more pictures."""
        for address, tag in list(self._pictures):
            self._drop_picture(address, tag)

    def _phone(self, address: str) -> Registration:
        if not (phone := phones(self._hass).get(address)):
            raise EndpointError(say("notifier_missing", name=address), "cannot_connect")
        return phone

    def _sent_today(self) -> Counter[str]:
        if self._day != (today := dt_util.utcnow().date()):
            self._day = today
            self._sent.clear()
        return self._sent

    def _drop_picture(self, address: str, tag: str) -> None:
        if task := self._pictures.pop((address, tag), None):
            task.cancel()

    async def _add_picture(
        self, address: str, notification: Notification, trace: Trace
    ) -> None:
        if await self._hass.data[PICTURES].of(trace.decision_id):
            with suppress(EndpointError):
                await self._push(address, notification, Sound.NONE)
        del self._pictures[address, notification.tag]

    async def _push(
        self, address: str, notification: Notification, sound: Sound
    ) -> None:
        phone = self._phone(address)
        user = await self._hass.auth.async_get_user(phone.user_id)
        data = _links(notification, is_admin=bool(user and user.is_admin))
        if phone.is_apple:
            title = truncate(notification.title, _MAX_TITLE_BYTES)
            message = truncate(message_of(notification), _MAX_MESSAGE_BYTES)
            data |= _for_apple(notification, sound)
        else:
            title = shown_on_android(notification.title, _MAX_TITLE_BYTES)
            message = shown_on_android(message_of(notification))
            data |= _for_android(notification, sound)
            del data.get("actions", [])[_MAX_ANDROID_BUTTONS:]
        await push(self._hass, phone, title=title, message=message, data=data)
        if data.get("push") != _APPLE_CRITICAL:
            self._sent_today()[address] += 1


def _links(notification: Notification, *, is_admin: bool) -> dict[str, Any]:
    """Return the tag, link and buttons. Only an admin gets what only they can use."""
    data: dict[str, Any] = {"tag": notification.tag}
    link = notification.link
    if link and (is_admin or not link.startswith(f"/{PANEL_PATH}")):
        data |= {"url": link, "clickAction": link}
    for button in notification.buttons:
        action: dict[str, Any] = {
            "action": f"{ACTION_PREFIX}{button.path}/{button.token}",
            "title": button.label,
        }
        if button.takes_text:
            action["behavior"] = "textInput"
        if button.for_admins or button.acts or button.takes_text:
            action["authenticationRequired"] = True
        if is_admin or not button.for_admins:
            data.setdefault("actions", []).append(action)
    return data


def _for_apple(notification: Notification, sound: Sound) -> dict[str, Any]:
    data: dict[str, Any] = {}
    if level := _APPLE_SILENT if sound is Sound.NONE else _APPLE[notification.priority]:
        data["push"] = level
    if notification.picture:
        data["image"] = notification.picture
    return data


def _for_android(notification: Notification, sound: Sound) -> dict[str, Any]:
    data = {
        **_ANDROID[notification.priority],
        **_WAKES_ANDROID,
        "alert_once": sound is not Sound.AGAIN,
        "confirmation": True,
    }
    if notification.picture:
        is_caption = len(notification.message) <= _MAX_CAPTION
        data["image" if is_caption else "icon_url"] = notification.picture
    return data
