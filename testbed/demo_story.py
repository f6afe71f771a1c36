"""What happens in the demo, and how it is told."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import suppress
from datetime import datetime
from http import HTTPStatus
import json
import secrets
from textwrap import indent, shorten

from .hass import Hass
from .hass_client import HassClient, Json
from .hass_config import DOMAIN, LEAK_SENSOR
from .ntfy import Ntfy
from .phones import Relay, buttons

TOPIC = "demo"

SCRIPTED_REPLIES = (
    {
        "tool": "notify",
        "input": {"title": "Leak", "message": "The basement is wet.", "priority": 5},
    },
    "Yes, Ada is at home. Ben is out.",
    {
        "tool": "notify",
        "input": {"title": "Parcel", "message": "Your boots are by the back door."},
    },
)

_QUESTION = "is anybody home?"
_VALVE = "valve.front_garden"
_MAX_RUNTIME_SECONDS = 900
_RUN_ENDS = ("trigger.completed", "trigger.error", "trigger.timeout", "trigger.skipped")
_PARCEL = {"item": "hiking boots", "status": "delivered", "left_at": "the back door"}
_TRIGGERS = f"""\
triggers:
  - id: water_leak
    entity_id: {LEAK_SENSOR}
    to: "on"
    critical: true
    actions:
      - action: valve.close_valve
        target:
          entity_id: {_VALVE}
    recipients: [ntfy, notify.mobile_app_ada]
    escalate:
      - after_seconds: 3
        recipients: [notify.mobile_app_ben]
    max_runtime_seconds: {_MAX_RUNTIME_SECONDS}
    prompt: Water is leaking. Notify me at priority 5, and say where it is.
  - id: parcel
    bearer_token: {{token}}
    max_runtime_seconds: {_MAX_RUNTIME_SECONDS}
    prompt: A parcel has come. Notify me of what it is and where it was left.
"""


class Story:
    """Sets the integration up as a user would, then gives it things to report."""

    def __init__(
        self, hass: Hass, client: HassClient, ntfy: Ntfy, relay: Relay
    ) -> None:
        """Take the running parts."""
        self.triggers_file = hass.config_dir / DOMAIN / "triggers.yaml"
        self._hass = hass
        self._client = client
        self._ntfy = ntfy
        self._relay = relay
        self._token = secrets.token_hex(24)
        self._messages_shown = 0
        self._trail: list[Json] = []

    async def play(self, brain_url: str, model: str | None) -> bool:
        """Tell the story, and return whether all of it came true."""
        async with self._client.subscribe(f"{DOMAIN}_audit") as audit:
            await self._set_up(brain_url, model)

            print(f"\n1. The basement floor gets wet: {LEAK_SENSOR} turns on")
            valve = await self._leak()
            leak = await self._follow_run(audit, "water_leak")
            was_first = await self._compare_times(valve)

            print("\n2. Ada does not answer, so Ben's phone rings; he taps Got it")
            leak = leak and await self._escalate()

            print(f"\n3. Ben replies to the message: {_QUESTION}")
            leak = leak and await self._reply(audit)

            print(f"\n4. A courier posts to a webhook: {json.dumps(_PARCEL)}")
            status = await self._client.post_webhook("parcel", self._token, _PARCEL)
            if status != HTTPStatus.ACCEPTED:
                raise self._hass.failure(f"answered the webhook with {status}")
            parcel = await self._follow_run(audit, "parcel")

        print("\nAudit trail")
        for event in self._trail:
            print(f"   {_describe_event(event)}")
        if not (leak and parcel):
            print("\nA notification did not arrive; the audit trail shows why.")
        return leak and parcel and was_first

    async def _set_up(self, brain_url: str, model: str | None) -> None:
        print(f"Going through the set-up: the model at {brain_url}")
        self.triggers_file.parent.mkdir()
        self.triggers_file.write_text(_TRIGGERS.format(token=self._token))
        for name in ("ada", "ben"):
            await self._client.add_phone(self._relay.registration(name))
        await self._client.add_brain(brain_url, model, self._ntfy.url, TOPIC)

    async def _leak(self) -> Json:
        """Wet the floor, show the valve closing, and return its closed state."""
        async with self._client.subscribe("state_changed") as changes:
            await self._client.set_state(LEAK_SENSOR, "on")
            wet_at = await self._wet_at()
            with suppress(TimeoutError):
                async with asyncio.timeout(30):
                    async for change in changes:
                        if change["data"]["entity_id"] != _VALVE:
                            continue
                        state: Json = change["data"]["new_state"]
                        seconds = _seconds(wet_at, state["last_changed"])
                        print(f"   After {seconds:.3f} s {_VALVE} is {state['state']}")
                        if state["state"] == "closed":
                            return state
        raise self._hass.failure(f"never closed {_VALVE}")

    async def _wet_at(self) -> str:
        state = await self._client.request("GET", f"/api/states/{LEAK_SENSOR}")
        return str(state["last_changed"])

    async def _compare_times(self, valve: Json) -> bool:
        """Say whether the valve had closed before the model's first reply."""
        replied_at = next(filter(_is_models, self._trail))["time_fired"]
        if _seconds(valve["last_changed"], replied_at) < 0:
            print("   The model replied before the valve had closed.")
            return False
        seconds = _seconds(await self._wet_at(), replied_at)
        print(f"   The valve had closed before the model replied, at {seconds:.3f} s")
        return True

    async def _escalate(self) -> bool:
        rung = await self._push("ben", 0)
        known = len(self._relay.pushes["ada"])
        await self._client.press(rung["data"]["actions"][0]["action"])
        shown = await self._push("ada", known)
        await asyncio.sleep(0.2)
        self._messages_shown = len(await self._ntfy.messages(TOPIC))
        return not buttons(shown)

    async def _reply(self, audit: AsyncIterator[Json]) -> bool:
        """Show the answer, and return whether the model gave it to Ben alone."""
        pushes = self._relay.pushes
        known = {name: len(pushes[name]) for name in ("ada", "ben")}
        await self._client.reply(pushes["ben"][-1], _QUESTION)
        async with asyncio.timeout(_MAX_RUNTIME_SECONDS + 30):
            end = await self._wait_for_end(audit, "water_leak")
        await self._push("ben", known["ben"])
        is_alone = len(pushes["ada"]) == known["ada"]
        return is_alone and end["payload"]["status"] == "answered"

    async def _push(self, name: str, number: int) -> Json:
        for _ in range(300):
            for push in self._relay.pushes[name][number:]:
                titles = [f"[{a['title']}]" for a in push["data"].get("actions", ())]
                text = "\n".join([push["title"], push["message"], " ".join(titles)])
                print(f"   {name.title()}'s phone shows:")
                print(indent(text.strip(), "     | "))
                return push
            await asyncio.sleep(0.1)
        raise self._hass.failure(f"never reached the phone of {name}")

    async def _follow_run(self, audit: AsyncIterator[Json], trigger_id: str) -> bool:
        """Wait for the trigger's run, print it, and return whether ntfy heard."""
        try:
            async with asyncio.timeout(_MAX_RUNTIME_SECONDS + 30):
                end = await self._wait_for_end(audit, trigger_id)
        except TimeoutError:
            raise self._hass.failure(f"never finished a run of {trigger_id}") from None
        print(indent(_describe_end(end), "   "))
        messages = (await self._ntfy.messages(TOPIC))[self._messages_shown :]
        self._messages_shown += len(messages)
        for message in messages:
            print(indent(_describe_message(message), "   "))
        return bool(messages)

    async def _wait_for_end(self, audit: AsyncIterator[Json], trigger_id: str) -> Json:
        async for event in audit:
            self._trail.append(event)
            data: Json = event["data"]
            if data.get("trigger_id") != trigger_id:
                continue
            if data["type"] == "trigger.fired":
                print("   Waiting for the model")
            elif data["type"] in _RUN_ENDS:
                return data
        raise self._hass.failure("closed the connection")


def _seconds(start: str, end: str) -> float:
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def _is_models(event: Json) -> bool:
    """Whether an audit event comes of a reply: a call of its own, or the run's end."""
    data = event["data"]
    if data["type"] in ("tool.called", "tool.denied"):
        return data["payload"]["rule"] not in ("fixed", "alert")
    return data["type"] in _RUN_ENDS


def _describe_end(data: Json) -> str:
    payload = data["payload"]
    outcome = payload.get("outcome") or payload.get("error") or payload.get("reason")
    took = f"The run took {payload.get('duration_seconds', 0):.2f} s: {outcome}"
    if output := payload.get("output"):
        return f"The model's last reply:\n{indent(output, '  | ')}\n{took}"
    return took


def _describe_message(message: Json) -> str:
    text = f"{message.get('title', '')}\n{message['message']}"
    priority = message.get("priority", 3)
    return f"ntfy received, at priority {priority}:\n{indent(text, '  | ')}"


def _describe_event(event: Json) -> str:
    data = event["data"]
    details = {k: v for k, v in data["payload"].items() if k != "trigger_id"}
    return (
        f"{datetime.fromisoformat(event['time_fired']):%H:%M:%S}"
        f"  {data.get('trigger_id') or '':<10}  {data['type']:<22}"
        f"  {shorten(json.dumps(details, ensure_ascii=False), 300)}"
    )
