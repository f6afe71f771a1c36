"""The few REST and websocket calls that drive a running Home Assistant."""

import asyncio
from collections.abc import AsyncIterator, Mapping, Sequence
from contextlib import asynccontextmanager
from typing import Any

import aiohttp

from .hass_config import DOMAIN
from .phones import PRESSED
from .process import TestbedError

type Json = dict[str, Any]


class HassClient:
    """A logged-in administrator."""

    def __init__(self, session: aiohttp.ClientSession, token: str) -> None:
        """Use a session whose base URL is Home Assistant's."""
        self._session = session
        self.token = token

    async def request(self, method: str, path: str, body: object = None) -> Any:
        """Make a REST request and return its JSON."""
        headers = {"Authorization": f"Bearer {self.token}"}
        async with self._session.request(
            method, path, json=body, headers=headers
        ) as response:
            if not response.ok:
                text = await response.text()
                raise TestbedError(f"{method} {path} gave {response.status}: {text}")
            return await response.json()

    async def command(self, kind: str, **fields: object) -> Any:
        """Send a websocket command and return its result."""
        async with self._websocket(kind, fields) as (_, result):
            return result

    async def wait_until_running(self) -> None:
        """Return once every integration has started."""
        while (await self.command("get_config"))["state"] != "RUNNING":  # noqa: ASYNC110
            await asyncio.sleep(0.2)

    async def call_service(
        self, service: str, data: Json | None = None, *, response: bool = False
    ) -> Any:
        """Call `domain.name` and wait; with `response`, return what it gives."""
        domain, name = service.split(".")
        result = await self.command(
            "call_service",
            domain=domain,
            service=name,
            service_data=data or {},
            return_response=response,
        )
        return result.get("response")

    async def set_state(self, entity_id: str, state: str, **attributes: object) -> None:
        """Set or create a state, keeping the attributes that it has."""
        for known in await self.request("GET", "/api/states"):
            if known["entity_id"] == entity_id:
                attributes = known["attributes"] | attributes
        body = {"state": state, "attributes": attributes}
        await self.request("POST", f"/api/states/{entity_id}", body)

    async def post_webhook(self, trigger_id: str, token: str, body: object) -> int:
        """Post to a webhook trigger as an outside sender, and return the status."""
        async with self._session.post(
            f"/api/webhook/{DOMAIN}_{trigger_id}",
            json=body,
            headers={"Authorization": f"Bearer {token}"},
        ) as response:
            return response.status

    async def add_phone(self, registration: Json) -> str:
        """Register a phone as the companion app does, and return its action."""
        await self.request("POST", "/api/mobile_app/registrations", registration)
        return f"notify.mobile_app_{registration['device_name']}"

    async def press(self, action: str) -> None:
        """Tap a button of a push."""
        await self.request("POST", f"/api/events/{PRESSED}", {"action": action})

    async def reply(self, push: Json, text: str) -> None:
        """Type into the reply field of a push."""
        [field] = [one for one in push["data"]["actions"] if "behavior" in one]
        event = {"action": field["action"], "reply_text": text}
        await self.request("POST", f"/api/events/{PRESSED}", event)

    async def add_integration(self, *answers: Mapping[str, object]) -> str:
        """Answer the config flow's steps in turn, and return the entry's id."""
        step = await self._flow("flow", DOMAIN, answers)
        entry_id: str = step["result"]["entry_id"]
        return entry_id

    async def set_options(self, entry_id: str, *answers: Mapping[str, object]) -> None:
        """Answer the options flow's steps in turn."""
        await self._flow("options/flow", entry_id, answers)

    async def _flow(
        self, kind: str, handler: str, answers: Sequence[Mapping[str, object]]
    ) -> Any:
        flows = f"/api/config/config_entries/{kind}"
        step = await self.request("POST", flows, {"handler": handler})
        for answer in answers:
            if step["type"] == "abort" or step.get("errors"):
                break
            step = await self.request("POST", f"{flows}/{step['flow_id']}", answer)
        if step["type"] != "create_entry":
            why = step.get("errors") or step.get("reason") or "it wants more answers"
            raise TestbedError(f"Set-up stopped at {step.get('step_id')}: {why}")
        return step

    async def add_brain(
        self, brain_url: str, model: str | None, ntfy_url: str, topic: str
    ) -> str:
        """Set the integration up; a URL that ends in /v1 is OpenAI-compatible."""
        brain_url = brain_url.rstrip("/")
        return await self.add_integration(
            {"next_step_id": "openai" if brain_url.endswith("/v1") else "caesar"},
            {"brain_url": brain_url} | ({"model": model} if model else {}),
            {"ntfy_url": ntfy_url, "ntfy_topic": topic},
        )

    @asynccontextmanager
    async def subscribe(self, event_type: str) -> AsyncIterator[AsyncIterator[Json]]:
        """Give the events of a type, from now until the connection closes."""
        fields = {"event_type": event_type}
        async with self._websocket("subscribe_events", fields) as (socket, _):
            yield (
                message.json()["event"]
                async for message in socket
                if message.type is aiohttp.WSMsgType.TEXT
            )

    @asynccontextmanager
    async def _websocket(
        self, kind: str, fields: Mapping[str, object]
    ) -> AsyncIterator[tuple[aiohttp.ClientWebSocketResponse, Any]]:
        # With a connection for each command, no replies need matching up.
        async with self._session.ws_connect("/api/websocket") as socket:
            await socket.receive_json()
            await socket.send_json({"type": "auth", "access_token": self.token})
            if (reply := await socket.receive_json())["type"] != "auth_ok":
                raise TestbedError(f"The websocket refused the token: {reply}")
            await socket.send_json({"id": 1, "type": kind, **fields})
            if not (reply := await socket.receive_json())["success"]:
                raise TestbedError(f"{kind} failed: {reply['error']['message']}")
            yield socket, reply["result"]
