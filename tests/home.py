"""A home with the integration in it, driven the way a user would."""

import asyncio
from datetime import datetime, timedelta
import json
import os
from pathlib import Path
import sys
from textwrap import dedent
from unittest.mock import Mock

from aiohttp import web
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_capture_events,
)

from homeassistant.config_entries import ConfigEntryState
from homeassistant.helpers import issue_registry as ir
from homeassistant.util import dt as dt_util

# HA imports its voice stack to describe services, and these two need a compiler.
sys.modules.update(pymicro_vad=Mock(), pyspeex_noise=Mock())

DOMAIN = "caesar_proactive"
FIXTURES = Path(__file__).parent / "fixtures"
# A Wednesday, just after noon in the test home's zone, US/Pacific.
START = "2026-01-14T12:00:10-08:00"
TOKEN = "a-token-for-tests-0123456789abcdefghijklmnop"
POLICY = "allowed_tools: [notify]"
QUIET = {"tool": "none"}


def hook(trigger_id="hook", **fields):
    """Return a webhook trigger that `Home.post` can fire."""
    return {"id": trigger_id, "prompt": "Look.", "bearer_token": TOKEN, **fields}


def call(tool, **tool_input):
    """Return the brain's reply that calls a tool."""
    return {"tool": tool, "input": tool_input}


def notify(message="Hello", **more):
    return call("notify", message=message, **more)


async def impostor(aiohttp_client, body='{"ok": true}', kind="application/json"):
    """Return the URL of a server that answers everything with 200 and this body."""

    async def agree(_request):
        return web.Response(text=body, content_type=kind)

    app = web.Application()
    app.router.add_route("*", "/{path:.*}", agree)
    return str((await aiohttp_client(app)).make_url(""))


class Held:
    """A reply that the brain keeps to itself until `release`."""

    def __init__(self, reply=QUIET):
        self._reply = reply
        self._released = asyncio.Event()
        self.asked = asyncio.Event()

    async def __call__(self, _messages):
        self.asked.set()
        await self._released.wait()
        return self._reply

    def release(self):
        self._released.set()


class Home:
    """Methods that cause something wait for its end, unless given `settle=False`."""

    def __init__(self, hass, clock, brain, ntfy, topic, make_client):
        self.hass = hass
        self.brain = brain
        self.topic = topic
        self.folder = Path(hass.config.path(DOMAIN))
        self.entry = None
        self.audit = async_capture_events(hass, f"{DOMAIN}_audit")
        self._clock = clock
        self._ntfy = ntfy
        self._make_client = make_client
        self._client = None
        self._writes = 0

    async def start(
        self, triggers=None, policy=POLICY, *, options=None, data=None, secrets=None
    ):
        """Write the files, except those given as None, and set up the entry."""
        files = {
            "triggers.yaml": triggers,
            "policy.yaml": policy,
            "../secrets.yaml": secrets,
        }
        for name, content in files.items():
            if content is not None:
                self.write(name, content)
        self.entry = MockConfigEntry(
            domain=DOMAIN,
            data={
                "brain": "caesar",
                "brain_url": self.brain.url,
                "ntfy_url": self._ntfy.url,
                "ntfy_topic": self.topic,
                "default_priority": 3,
                **(data or {}),
            },
            options=options or {},
        )
        self.entry.add_to_hass(self.hass)
        assert await self.hass.config_entries.async_setup(self.entry.entry_id)
        await self.settle()

    async def stop(self):
        if self.entry and self.entry.state is ConfigEntryState.LOADED:
            assert await self.hass.config_entries.async_unload(self.entry.entry_id)
            await self.settle()

    async def restart(self):
        assert await self.hass.config_entries.async_reload(self.entry.entry_id)
        await self.settle()

    def write(self, name, content):
        """Write YAML text, or a list of triggers, to a file in the folder."""
        if isinstance(content, list):
            content = json.dumps({"triggers": content}, indent=2, ensure_ascii=False)
        path = self.folder / name
        self.folder.mkdir(exist_ok=True)
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(dedent(content).lstrip("\n"), encoding="utf-8")
        # Two quick writes can otherwise share a modification time.
        self._writes += 1
        os.utime(path, (self._writes, self._writes))

    async def reload(self):
        """Call the `reload` action and return its response."""
        return await self.action("reload")

    async def action(self, name, **data):
        return await self.hass.services.async_call(
            DOMAIN, name, data, blocking=True, return_response=True
        )

    async def client(self):
        """Return a client of HA's HTTP server that is not logged in."""
        self._client = self._client or await self._make_client()
        return self._client

    async def post(
        self,
        trigger_id="hook",
        body=b"",
        *,
        token=TOKEN,
        headers=None,
        route="/v1/hook/{}",
        settle=True,
    ):
        """Post to a webhook; a dict or list goes as JSON."""
        authorization = {"Authorization": f"Bearer {token}"} if token else {}
        response = await (await self.client()).post(
            route.format(trigger_id),
            headers=authorization | (headers or {}),
            **{"json" if isinstance(body, dict | list) else "data": body},
        )
        await response.read()
        await self._settle_if(settle)
        return response

    async def set(self, entity_id, state, *, settle=True, **attributes):
        self.hass.states.async_set(entity_id, state, attributes)
        await self._settle_if(settle)

    async def fire(self, event_type, data=None, *, settle=True):
        self.hass.bus.async_fire(event_type, data)
        await self._settle_if(settle)

    async def advance(self, seconds, *, settle=True):
        """Jump ahead in one step: every timer on the way fires once, late."""
        self._clock.move_to(dt_util.utcnow() + timedelta(seconds=seconds))
        # One turn of the loop finds the timers due, and the next has run them.
        for _ in range(2):
            await asyncio.sleep(0)
        await self._settle_if(settle)

    async def move_to(self, time, *, settle=True):
        """Jump ahead to an ISO time; without an offset, it is the home's."""
        target = dt_util.as_utc(datetime.fromisoformat(time))
        seconds = (target - dt_util.utcnow()).total_seconds()
        assert seconds >= 0, "the event loop's clock cannot go back"
        await self.advance(seconds, settle=settle)

    async def settle(self):
        """Wait until every run and delivery is over."""
        await self.hass.async_block_till_done(wait_background_tasks=True)

    async def _settle_if(self, wanted):
        await self.hass.async_block_till_done(wait_background_tasks=wanted)

    async def wait_for(self, kind, count=1):
        """Wait until there are `count` audit events of a type; return the payloads."""
        await self.until(lambda: len(self.events(kind)) >= count)
        return self.payloads(kind)

    async def until(self, holds):
        async with asyncio.timeout(10):
            while not holds():  # noqa: ASYNC110
                await asyncio.sleep(0.002)

    async def idle(self):
        """Let what is on its way over loopback arrive."""
        for _ in range(20):
            await asyncio.sleep(0.002)

    def events(self, kind=None):
        """Return the data of the audit events so far, oldest first."""
        return [e.data for e in self.audit if kind in (None, e.data["type"])]

    def payloads(self, kind=None):
        return [event["payload"] for event in self.events(kind)]

    def fired(self):
        """Return the trigger id of each run so far."""
        return [event["trigger_id"] for event in self.events("trigger.fired")]

    def outcomes(self):
        """Return how each run ended: its outcome, `error` or `timeout`."""
        return [
            event["payload"]["outcome"]
            if event["type"] == "trigger.completed"
            else event["type"].removeprefix("trigger.")
            for event in self.events()
            if event["type"]
            in ("trigger.completed", "trigger.error", "trigger.timeout")
        ]

    def told(self, request=-1):
        """Return the last message of one of the requests that the brain got."""
        return self.brain.requests[request]["messages"][-1]["content"]

    async def phone(self):
        """Return what ntfy holds for the topic, oldest first."""
        return await self._ntfy.messages(self.topic)

    def repairs(self):
        """Return the text filled into each open Repair, by its id."""
        return {
            issue_id: " ".join((issue.translation_placeholders or {}).values())
            for (domain, issue_id), issue in ir.async_get(self.hass).issues.items()
            if domain == DOMAIN and issue.active
        }
