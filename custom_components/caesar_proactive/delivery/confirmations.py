"""Hear an Android phone say that it has got a push."""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import CALLBACK_TYPE, Event, HomeAssistant, callback

from .pending import PendingNotification
from .phone import message_of, shown_on_android
from .registrations import phones
from .reports import Reports

RECEIVED = "mobile_app_notification_received"
_REMEMBERED = 500


class Confirmations:
    """Knows the latest pushes, and reports each that is confirmed."""

    def __init__(self, hass: HomeAssistant, reports: Reports) -> None:
        self._hass = hass
        self._reports = reports
        self._awaited: dict[tuple[str, str, str], PendingNotification] = {}
        """By address, tag and message."""

    @callback
    def listen(self) -> CALLBACK_TYPE:
        """Listen until the returned function is called."""
        return self._hass.bus.async_listen(RECEIVED, self._received)

    @callback
    def expect(self, pending: PendingNotification) -> None:
        """Note a notification before it is sent: its confirmation may be quicker."""
        message = shown_on_android(message_of(pending.shown))
        self._awaited[pending.address, pending.shown.tag, message] = pending
        if len(self._awaited) > _REMEMBERED:
            del self._awaited[next(iter(self._awaited))]

    @callback
    def _received(self, event: Event[Mapping[str, Any]]) -> None:
        data = event.data
        for address, phone in phones(self._hass).items():
            is_sender = (
                phone.user_id == event.context.user_id
                and phone.device_id == data.get("device_id")
            )
            key = (address, str(data.get("tag")), str(data.get("message")))
            if is_sender and (pending := self._awaited.pop(key, None)):
                self._reports.confirmed(pending)
