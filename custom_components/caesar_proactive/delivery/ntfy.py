"""The channel to ntfy: the entry's topic, and others on its server."""

from collections.abc import Mapping
from contextlib import suppress
from http import HTTPStatus
import math
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.network import NoURLAvailableError, get_url

from ..audit.bus import Trace
from ..const import (
    CONF_NTFY_TOKEN,
    CONF_NTFY_TOPIC,
    CONF_NTFY_URL,
    CONF_ONE_TAP_APPROVALS,
    DOMAIN,
    NTFY,
    TOKEN_HEADER,
)
from ..errors import EndpointError
from ..util import issues
from ..util.http import Endpoint
from ..util.text import truncate
from ..util.words import say
from .base import QUOTA, RESERVE, Button, Channel, Notification, Sound

MAX_MESSAGE_BYTES = 4095
MAX_REQUEST_BYTES = 8191
_COUNT_SECONDS = 600
_BAD_PRIORITY = "40007"
_QUOTA_REACHED = "42908"


class Ntfy(Channel):
    """Publishes as JSON, so that text never becomes a header."""

    can_clear = True
    confirms = True
    counts_clears = True

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        super().__init__(hass, config)
        self._server = Endpoint(
            NTFY,
            async_get_clientsession(hass),
            config.get(CONF_NTFY_URL, ""),
            config.get(CONF_NTFY_TOKEN),
        )
        self._spare = math.inf
        """How many more ordinary messages the day's quota allows."""
        self._counted_at = -math.inf

    def serves(self, address: str) -> bool:
        """Whether it is ntfy's, and ntfy is set up."""
        return address.partition("/")[0] == NTFY and CONF_NTFY_TOPIC in self._config

    def addresses(self) -> list[str]:
        """Return the entry's topic, if it has one."""
        return [NTFY] if self.serves(NTFY) else []

    def renews_token(self, address: str) -> bool:
        """Reauthentication tests the entry's own topic only."""
        return address == NTFY

    async def check(self) -> bool:
        """Test the server, token and topic; return whether it can replace and clear."""
        server = self._server
        topic = self._topic(NTFY)
        if "healthy" not in await server.request("GET", "/v1/health"):
            raise server.unexpected(say("fault_not_ntfy"))
        if server.token:
            await server.request("GET", "/v1/account")
        # Nothing is sent: ntfy checks the right to publish, and then refuses one of
        # these values. Before 2.16 it does not know the first.
        unsound = {"topic": topic, "sequence_id": ".", "priority": 9}
        try:
            await server.request("POST", "/", unsound)
        except EndpointError as err:
            if err.status == HTTPStatus.BAD_REQUEST:
                return _BAD_PRIORITY not in err.said
            if err.refused_credential and server.token:
                raise EndpointError(topic, "topic_refused") from None
            raise
        return True

    async def has_room(self, address: str) -> bool:
        """Ask the server again before saying no: its day may have ended."""
        if self._spare <= 0:
            await self._count()
        return self._spare > 0

    async def send(
        self, address: str, notification: Notification, trace: Trace, sound: Sound
    ) -> str:
        """Publish a notification, and return ntfy's id for it."""
        if sound is Sound.AGAIN:
            # On Android a replacement makes no sound, unless its place is empty.
            with suppress(EndpointError):
                await self.clear(address, notification.tag, trace)
        body = self._body(notification) | {"topic": self._topic(address)}
        # Escaping can double a message, so the request has a limit of its own.
        for room in range(MAX_MESSAGE_BYTES, 0, -128):
            body["message"] = truncate(notification.message, room)
            if len(json_bytes(body)) <= MAX_REQUEST_BYTES:
                break
        answer = await self._spend("POST", "/", body)
        if answer.get("topic") != body["topic"] or "id" not in answer:
            raise self._server.unexpected(say("fault_not_confirmed"))
        if "sequence_id" in answer:
            issues.async_clear(self._hass, "old_ntfy")
        else:
            issues.async_report(self._hass, "old_ntfy")
        await self._count()
        return str(answer["id"])

    async def clear(self, address: str, tag: str, trace: Trace) -> None:
        """Take a notification off the phone."""
        await self._spend("PUT", f"/{self._topic(address)}/{tag}/clear")

    def _topic(self, address: str) -> str:
        return address.partition("/")[2] or str(self._config[CONF_NTFY_TOPIC])

    def _body(self, notification: Notification) -> dict[str, Any]:
        link = notification.link or ""
        picture = notification.picture
        # Every reader of the topic can press a button.
        buttons = self._config.get(CONF_ONE_TAP_APPROVALS) and notification.buttons
        base = None
        if buttons or picture or link.startswith("/"):
            with suppress(NoURLAvailableError):
                base = get_url(self._hass, prefer_external=True)
        body: dict[str, Any] = {
            "sequence_id": notification.tag,
            "title": notification.title,
            "priority": notification.priority,
            "tags": notification.labels,
            "click": (base and base + link) if link.startswith("/") else link,
            "actions": [],
        }
        if base and buttons:
            body["actions"] = [_action(base, button) for button in buttons]
        if base and picture:
            body["attach"] = base + picture
        return body

    async def _spend(self, method: str, path: str, body: Any = None) -> dict[str, Any]:
        try:
            answer = await self._server.request(method, path, body)
        except EndpointError as err:
            if _QUOTA_REACHED in err.said:
                raise EndpointError(say("quota_used_up"), QUOTA, err.status) from None
            raise
        self._spare -= 1
        return answer

    async def _count(self) -> None:
        if (now := self._hass.loop.time()) - self._counted_at < _COUNT_SECONDS:
            return
        self._counted_at = now
        self._spare = math.inf
        with suppress(EndpointError):
            match await self._server.request("GET", "/v1/account", seconds=3):
                case {
                    "limits": {"messages": int(limit)},
                    "stats": {"messages_remaining": int(left)},
                } if limit:
                    self._spare = left - limit * RESERVE


def _action(base: str, button: Button) -> dict[str, Any]:
    return {
        "action": "http",
        "clear": True,
        "label": button.label,
        "url": f"{base}/api/{DOMAIN}/{button.path}",
        "headers": {TOKEN_HEADER: button.token},
    }
