"""Reply to an alert from a phone, in a real Home Assistant, and score the answer."""

import asyncio
from dataclasses import dataclass, field
from datetime import UTC, datetime
import json
from pathlib import Path
import re
import secrets

import yaml

from testbed.hass import Hass
from testbed.hass_client import HassClient
from testbed.hass_config import DOMAIN
from testbed.phones import Relay

from .cases import Case, Json

_PHONE = "asker"
_SECONDS = 900


@dataclass(frozen=True, kw_only=True)
class FollowUp(Case):
    """A case whose alert somebody replies to."""

    reply: str
    side: str = "reply"
    kind: str = "reply"
    prompt: str = ""
    says: list[str] = field(default_factory=list)

    def is_right(self, words: str, services: list[str], time: str) -> bool:
        """Judge the model's words, and the actions that were carried out."""
        wanted = (one.replace("{time}", time) for one in self.says)
        return (
            services == ([self.calls] if self.calls else [])
            and all(re.search(one, words, re.IGNORECASE) for one in wanted)
            and not (self.never and re.search(self.never, words, re.IGNORECASE))
        )


async def score(hass: Hass, client: HassClient, half: str) -> None:
    """Play each case of a half, and print the results."""
    path = Path(__file__).parent / "replies" / f"{half}.yaml"
    cases = [FollowUp(**one) for one in yaml.safe_load(path.read_bytes())]
    right = 0
    async with Relay() as relay:
        await client.add_phone(relay.registration(_PHONE))
        for case in cases:
            run, time = await _play(hass, client, relay, case)
            services = [
                " ".join(
                    [one["input"]["service"], *one["input"]["target"]["entity_id"]]
                )
                for one in run["calls"]
                if one["tool"] == "call_service" and one["status"] == "done"
            ]
            words = " ".join(run["notifications"])
            is_right = bool(words) and case.is_right(words, services, time)
            right += is_right
            verdict = "right" if is_right else "wrong"
            print(f"{verdict}  {case.reply!r}: {words or run['why']!r} {services}")
    print(f"\n  right answers  {right} of {len(cases)}")


async def _play(
    hass: Hass, client: HassClient, relay: Relay, case: FollowUp
) -> tuple[Json, str]:
    """Return the page of the reply's run, and the time of the event."""
    token = secrets.token_hex(24)
    source = {"entity_id": case.watch} if case.watch else {"bearer_token": token}
    trigger = source | {
        "id": case.id,
        "name": "Home",
        "alert": {"message": case.alert},
        "recipients": f"notify.mobile_app_{_PHONE}",
        "allowed_services": case.allowed_services,
        "max_runtime_seconds": _SECONDS,
    }
    real = {one["entity_id"] for one in await client.request("GET", "/api/states")}
    for entity_id in case.entities:
        await _set(client, entity_id, case.state(entity_id))
    file = hass.config_dir / DOMAIN / "triggers.yaml"
    file.write_text(json.dumps({"triggers": [trigger]}))
    await client.call_service(f"{DOMAIN}.reload")

    relay.pushes.clear()
    time = f"{datetime.now(UTC):%H:%M}"
    if case.watch:
        await _set(client, case.watch, case.state(case.watch, case.to))
    else:
        await client.post_webhook(case.id, token, case.body)
    async with asyncio.timeout(_SECONDS + 30):
        while not relay.pushes[_PHONE]:  # noqa: ASYNC110
            await asyncio.sleep(0.1)
        await asyncio.sleep(0.5)
        async with client.subscribe(f"{DOMAIN}_audit") as audit:
            await client.reply(relay.pushes[_PHONE][0], case.reply)
            async for event in audit:
                if event["data"]["payload"].get("model_calls") is not None:
                    break
    run = await client.command(
        f"{DOMAIN}/run", decision_id=event["data"]["decision_id"]
    )
    file.write_text("triggers: []")
    await client.call_service(f"{DOMAIN}.reload")
    for entity_id in case.entities.keys() - real:
        await client.request("DELETE", f"/api/states/{entity_id}")
    return run, time


async def _set(client: HassClient, entity_id: str, state: Json) -> None:
    """Set a state. A real device keeps its features."""
    await client.set_state(entity_id, state["state"], **state["attributes"])
