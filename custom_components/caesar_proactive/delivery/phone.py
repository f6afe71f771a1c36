"""The channel to the companion app."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from homeassistant.core import Context, HomeAssistant
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from ..util.text import clamp
from .base import RESERVE, Channel, Notification
from .notifier import PHONE, call_notifier, texts

DAILY_QUOTA = 500
ACTION_PREFIX = f"{DOMAIN}/"
# The push services take 4 KB in all.
_MAX_MESSAGE_BYTES = 1500
_MOBILE_APP = "mobile_app"
_APPLE_LEVELS = {1: "passive", 2: "passive", 4: "time-sensitive", 5: "critical"}
# Android fixes a channel's importance when it is first used, so each has its own.
_ANDROID = {
    1: {"channel": "CAESAR quiet", "importance": "low"},
    2: {"channel": "CAESAR quiet", "importance": "low"},
    4: {"channel": "CAESAR important", "importance": "high"},
    5: {"channel": "alarm_stream", "importance": "high"},
}


@dataclass(frozen=True, slots=True)
class Registration:
    """One phone that takes pushes."""

    name: str
    user_id: str
    is_apple: bool


def phones(hass: HomeAssistant) -> dict[str, Registration]:
    """Return the registered phones, by their notify actions."""
    if not (entries := hass.config_entries.async_loaded_entries(_MOBILE_APP)):
        return {}
    # Loaded, since it has entries. In other homes the import would be wasted.
    from homeassistant.components.mobile_app.util import get_notify_service

    try:
        return {
            f"notify.{service}": Registration(
                entry.title,
                entry.data["user_id"],
                entry.data["manufacturer"] == "Apple",
            )
            for entry in entries
            if (service := get_notify_service(hass, entry.data["webhook_id"]))
        }
    except KeyError, AttributeError:
        # Its notify platform is set up a moment after its entries.
        return {}


class Phone(Channel):
    """Pushes by the phone's own action, which alone takes more than words."""

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        super().__init__(hass, config)
        self._day = dt_util.utcnow().date()
        self._sent: Counter[str] = Counter()

    def serves(self, address: str) -> bool:
        """Whether it is a phone's action."""
        return address.startswith(PHONE)

    def addresses(self) -> list[str]:
        """Return the registered phones."""
        return list(phones(self._hass))

    def confirms(self, address: str) -> bool:
        """Never: a push relay says nothing of the phone."""
        return False

    async def has_room(self, address: str) -> bool:
        """Go by our own count, since the relay's is not passed on."""
        if self._day != (today := dt_util.utcnow().date()):
            self._day, self._sent = today, Counter()
        return self._sent[address] < DAILY_QUOTA * (1 - RESERVE)

    async def send(
        self, address: str, notification: Notification, context: Context, *, again: bool
    ) -> None:
        """Push a notification. Only an admin gets what only an admin can use."""
        phone, priority = phones(self._hass).get(address), notification.priority
        user = phone and await self._hass.auth.async_get_user(phone.user_id)
        is_admin = bool(user and user.is_admin)
        data: dict[str, Any] = {"tag": notification.tag}
        if not phone or not phone.is_apple:
            data |= _ANDROID.get(priority, {}) | {"alert_once": not again}
            # Else a dozing phone may keep it waiting for hours.
            data |= {"ttl": 0, "priority": "high"} if priority > 3 else {}
        if (not phone or phone.is_apple) and priority in _APPLE_LEVELS:
            data["push"] = {"interruption-level": _APPLE_LEVELS[priority]}
        if (link := notification.link) and (is_admin or not link.startswith("/")):
            data |= {"url": link, "clickAction": link}
        if notification.picture:
            data["image"] = notification.picture
        if actions := [
            {"action": f"{ACTION_PREFIX}{one.path}/{one.token}", "title": one.label}
            | ({"authenticationRequired": True} if one.for_admins else {})
            for one in notification.buttons
            if is_admin or not one.for_admins
        ]:
            data["actions"] = actions
        words = texts(notification)
        words["message"] = clamp(words["message"], _MAX_MESSAGE_BYTES)
        await call_notifier(self._hass, address, words | {"data": data}, context)
        self._sent[address] += 1

    async def clear(self, address: str, tag: str, context: Context) -> None:
        """Take a notification off the phone."""
        command = {"message": "clear_notification", "data": {"tag": tag}}
        await call_notifier(self._hass, address, command, context)
