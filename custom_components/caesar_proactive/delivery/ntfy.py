"""The ntfy client."""

from collections.abc import Mapping
from dataclasses import asdict
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession
from homeassistant.helpers.json import json_bytes

from ..const import CONF_NTFY_TOKEN, CONF_NTFY_TOPIC, CONF_NTFY_URL
from ..errors import EndpointError
from ..util.http import Endpoint
from ..util.text import clamp
from .pending import Notification

MAX_MESSAGE_BYTES = 4095
MAX_REQUEST_BYTES = 8191


class Ntfy:
    """Publishes to one topic."""

    def __init__(self, hass: HomeAssistant, config: Mapping[str, Any]) -> None:
        self._topic = config[CONF_NTFY_TOPIC]
        self._server = Endpoint(
            "ntfy",
            async_get_clientsession(hass),
            config[CONF_NTFY_URL],
            config.get(CONF_NTFY_TOKEN),
        )

    async def check(self) -> None:
        """Test the server, the token and the topic without sending anything."""
        if "healthy" not in await self._server.request("GET", "/v1/health"):
            raise self._server.unexpected("is not ntfy's")
        if self._server.token:
            await self._server.request("GET", "/v1/account")
        try:
            await self._server.request("GET", f"/{self._topic}/auth")
        except EndpointError as err:
            # That route tests reading, which a sound write-only token may not do.
            if not (self._server.token and err.refused_credential):
                raise

    async def publish(self, notification: Notification) -> str:
        """Send a notification and return ntfy's id for it."""
        body: dict[str, Any] = {
            "topic": self._topic,
            "sequence_id": notification.tag,
            "title": notification.title,
            "priority": notification.priority,
            "tags": notification.labels,
            "actions": [
                {"action": "http", "clear": True} | asdict(button)
                for button in notification.buttons
            ],
            "click": notification.link or "",
        }
        # Escaping can double a message, so the request has a limit of its own.
        for room in range(MAX_MESSAGE_BYTES, 0, -128):
            body["message"] = clamp(notification.message, room)
            if len(json_bytes(body)) <= MAX_REQUEST_BYTES:
                break
        answer = await self._server.request("POST", "/", body)
        if answer.get("topic") != self._topic or "id" not in answer:
            raise self._server.unexpected("does not confirm the message")
        return str(answer["id"])

    async def clear(self, tag: str) -> None:
        """Take a notification off the phone."""
        await self._server.request("PUT", f"/{self._topic}/{tag}/clear")
