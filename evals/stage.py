"""Play one case at a time in a real Home Assistant."""

import asyncio
from collections.abc import AsyncIterator
import json
import secrets

from testbed.hass import Hass
from testbed.hass_client import HassClient
from testbed.hass_config import DOMAIN
from testbed.ntfy import Ntfy

from .cases import Case, Json, Run

_TOPIC = "eval"
_ENDS = ("trigger.completed", "trigger.error", "trigger.timeout")
_POLICY = {"allowed_tools": ["notify", "calculator"], "allowed_services": ["*.*"]}


class Stage:
    """A home with the integration set up."""

    def __init__(self, hass: Hass, client: HassClient, ntfy: Ntfy) -> None:
        """Take the running parts."""
        self._folder = hass.config_dir / DOMAIN
        self._hass = hass
        self._client = client
        self._ntfy = ntfy
        self._token = secrets.token_hex(24)

    async def set_up(self, brain_url: str, model: str | None) -> None:
        """Go through the config flow."""
        self._folder.mkdir()
        (self._folder / "policy.yaml").write_text(json.dumps(_POLICY))
        await self._client.add_brain(brain_url, model, self._ntfy.url, _TOPIC)
        # A scenario that names person.* brings its own household.
        for name in ("ada", "ben", self._hass.username):
            await self._client.request("DELETE", f"/api/states/person.{name}")

    async def play(self, case: Case) -> Run:
        """Arrange a case, cause its event, and wait for the run."""
        client = self._client
        earlier = len(await self._ntfy.messages(_TOPIC))
        # Else arranging this case would fire the last one's trigger.
        await self._load([])
        for entity_id in case.entities:
            await self._set(entity_id, case.state(entity_id))
        await self._arm(case)
        async with client.subscribe(f"{DOMAIN}_audit") as audit:
            if case.watch:
                await self._set(case.watch, case.state(case.watch, case.to))
            elif case.event_type:
                await client.request(
                    "POST", f"/api/events/{case.event_type}", case.body
                )
            else:
                await client.post_webhook(case.id, self._token, case.posted)
            event, services, sent = await self._follow(audit)
        reached_phone = case.is_guaranteed and await self._is_told(earlier)
        for entity_id in case.entities:
            await client.request("DELETE", f"/api/states/{entity_id}")
        run = await client.command(f"{DOMAIN}/run", decision_id=event["decision_id"])
        return Run(
            ending=event["payload"],
            sent=[f"{one['title']}: {one['message']}" for one in sent],
            priority=max((one["priority"] for one in sent), default=0),
            services=services,
            replies=[m["content"] for m in run["messages"] if m["role"] == "assistant"],
            reached_phone=reached_phone,
        )

    async def _is_told(self, earlier: int) -> bool:
        for _ in range(50):
            messages = (await self._ntfy.messages(_TOPIC))[earlier:]
            if any(one.get("priority", 3) >= 3 for one in messages):
                return True
            await asyncio.sleep(0.1)
        return False

    async def _set(self, entity_id: str, state: Json) -> None:
        await self._client.request("POST", f"/api/states/{entity_id}", state)

    async def _arm(self, case: Case) -> None:
        source: Json = {"bearer_token": self._token}
        if case.watch:
            source = {"entity_id": case.watch}
        elif case.event_type:
            source = {"event_type": case.event_type}
        if case.alert:
            source["alert"] = {"message": case.alert}
        trigger = source | {
            "id": case.id,
            # The name can reach a notification, where it must not earn a point.
            "name": "Home",
            "prompt": case.prompt,
            "allowed_services": case.allowed_services,
            "max_runtime_seconds": 900,
        }
        await self._load([trigger])

    async def _load(self, triggers: list[Json]) -> None:
        (self._folder / "triggers.yaml").write_text(json.dumps({"triggers": triggers}))
        loaded = await self._client.call_service(f"{DOMAIN}.reload", response=True)
        if loaded["errors"]:
            raise self._hass.failure(f"refused a scenario: {loaded['errors']}")

    async def _follow(
        self, audit: AsyncIterator[Json]
    ) -> tuple[Json, list[str], list[Json]]:
        """Return the run's last event, its service calls and its notifications."""
        services = []
        sent = []
        async for event in audit:
            kind = event["data"]["type"]
            payload = event["data"]["payload"]
            if kind == "tool.called" and payload["tool"] == "call_service":
                given = payload["input"]
                reached = given["target"].get("entity_id", ())
                services.append(" ".join([given["service"], *reached]))
            elif kind == "tool.called" and payload["tool"] == "notify":
                sent.append(payload["input"])
            elif kind in _ENDS:
                return event["data"], services, sent
        raise self._hass.failure("closed the connection")
