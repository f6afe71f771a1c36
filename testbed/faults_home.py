"""The fault test's home: its triggers, its events, its brain and a device."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
import json
from pathlib import Path
from random import Random
import re
import secrets

from aiohttp import web

from .brain import Answer, Messages
from .faults_fixed import STEPS
from .faults_ledger import PHONES, Ledger
from .hass_client import Json
from .process import LOOPBACK, free_port

TOKEN = secrets.token_hex(24)
SLIPS = ("key", "id", "length")
METERS = [f"sensor.meter_{number}" for number in range(10)]

_SERVICE = "rest_command.act"
_ACTED = "Result of call_service (data), done"
_HOOK = {"bearer_token": TOKEN}
_ACTS = {"prompt": "Act.", "allowed_services": [_SERVICE]}
_FIXED = {
    "actions": [
        {"action": "script.fixed", "data": {"step": step}} for step in range(STEPS)
    ]
}
_CRITICAL = _FIXED | {
    "prompt": "Tell.",
    "critical": True,
    "ring_seconds": 20,
    "alert": {"message": "{name}", "priority": 5},
    "recipients": ["ntfy", *(f"notify.mobile_app_{name}" for name in PHONES[:-1])],
    "escalate": [{"after_seconds": 6, "recipients": f"notify.mobile_app_{PHONES[-1]}"}],
}
_TRIGGERS: dict[str, Json] = {
    "quiet": _HOOK | {"prompt": "Ignore."},
    "tell": _HOOK | {"prompt": "Tell."},
    "act": _HOOK | _ACTS,
    "alarm": _HOOK | _CRITICAL,
    "fixed": _HOOK | _FIXED,
    "meter": {"entity_id": "sensor.meter_*"} | _ACTS,
    "leak": {"entity_id": "binary_sensor.leak_*", "to": "on"} | _CRITICAL,
}
WITH_ACTIONS = [name for name, fields in _TRIGGERS.items() if "actions" in fields]
_YAML = """\
rest_command:
  act:
    method: post
    url: URL/{{ event }}
  fixed:
    method: post
    url: URL/{{ run }}/{{ step }}
script:
  fixed:
    mode: parallel
    max: 10000
    sequence:
      - action: rest_command.fixed
        data: {run: "{{ context.id }}", step: "{{ step }}"}
"""


@dataclass(frozen=True)
class Event:
    """A webhook, or with an entity a change of state."""

    name: str
    trigger_id: str
    entity_id: str | None


def plan_events(count: int, random: Random) -> list[Event]:
    """Return equally many events for each trigger, in a random order."""
    kinds = (list(_TRIGGERS) * count)[:count]
    random.shuffle(kinds)
    events = []
    for number, kind in enumerate(kinds):
        # Each leak has its own sensor, since one entity's alerts are rationed.
        entities = {
            "leak": f"binary_sensor.leak_{number}",
            "meter": random.choice(METERS),
        }
        events.append(Event(f"event-{number:06}", kind, entities.get(kind)))
    return events


def write_files(
    folder: Path, random: Random, slip: str | None, *, has_models: bool
) -> None:
    """Write the policy, and the triggers with one edited, perhaps with a slip."""
    triggers = [
        {"id": trigger_id, "max_runs_per_day": 10_000, **fields}
        for trigger_id, fields in _TRIGGERS.items()
    ]
    if not has_models:
        # Each run would otherwise try both models for ten seconds.
        for trigger in triggers:
            trigger["max_runtime_seconds"] = 1
    edited = random.choice(triggers)
    edited["name"] = f"Edit {random.randrange(1000)}"
    if slip == "key":
        edited["promt"] = edited.pop("prompt", "")
    elif slip == "id":
        edited["id"] += "-x"
    text = json.dumps({"triggers": triggers})
    policy = {"allowed_tools": ["notify"], "allowed_services": [_SERVICE]}
    folder.mkdir(exist_ok=True)
    (folder / "triggers.yaml").write_text(text[:-40] if slip == "length" else text)
    if not (folder / "policy.yaml").exists():
        (folder / "policy.yaml").write_text(json.dumps(policy))


class Actors:
    """The brain's mind and the device. Both are slow, so that kills find them busy."""

    def __init__(self, ledger: Ledger, random: Random) -> None:
        """Choose the device's port; nothing listens until `device`."""
        self.thinking = asyncio.Event()
        self.acting = asyncio.Event()
        self.fixing = asyncio.Event()
        """Set when the device gets a fixed action."""
        self.finishing = asyncio.Event()
        """Set when the first model is asked what follows an action."""
        self._ledger = ledger
        self._random = random
        self._port = free_port()

    @property
    def yaml(self) -> str:
        """The configuration of the services that reach the device."""
        return _YAML.replace("URL", f"http://{LOOPBACK}:{self._port}")

    async def think(self, messages: Messages) -> Answer:
        """Do what a run's task says, once."""
        self.thinking.set()
        text = messages[-1]["content"]
        if text.startswith(_ACTED):
            self.finishing.set()
        await asyncio.sleep(self._random.uniform(0.02, 0.1))
        # Earlier events may be mentioned too, and their numbers are lower.
        name = max(re.findall(r"event-\d+", text), default="")
        if "Task: Act." in text:
            call = {"service": _SERVICE, "data": {"event": name}}
            return {"tool": "call_service", "input": call}
        if "Task: Tell." in text:
            return {"tool": "notify", "input": {"message": name}}
        return {"tool": "none"}

    async def think_again(self, messages: Messages) -> Answer:
        """Be a fallback that overlooks what was done, and starts the task anew."""
        if messages[-1]["content"].startswith(_ACTED):
            self._ledger.repeats += 1
            return messages[-2]["content"]
        return await self.think(messages)

    @asynccontextmanager
    async def device(self) -> AsyncIterator[None]:
        """Count service calls, outside the process that gets killed."""
        app = web.Application()
        app.router.add_post("/{event}", self._act)
        app.router.add_post("/{context}/{step}", self._fix)
        runner = web.AppRunner(app, access_log=None)
        await runner.setup()
        try:
            await web.TCPSite(runner, LOOPBACK, self._port).start()
            yield
        finally:
            await runner.cleanup()

    async def _act(self, request: web.Request) -> web.Response:
        self._ledger.calls[request.match_info["event"]] += 1
        self.acting.set()
        await asyncio.sleep(self._random.uniform(0.02, 0.1))
        return web.Response(text="Done")

    async def _fix(self, request: web.Request) -> web.Response:
        path = request.match_info
        self._ledger.fixed.calls[path["context"], int(path["step"])] += 1
        self.fixing.set()
        await asyncio.sleep(self._random.uniform(0.02, 0.1))
        return web.Response(text="Done")
