"""Count accepted webhooks a second in a burst, beside webhook automations."""

import asyncio
from functools import partial
from http import HTTPStatus
import secrets
import time

import aiohttp

from testbed.hass_config import DOMAIN

from .home import Home, bare_home, set_up
from .sides import (
    Json,
    add_automations,
    add_triggers,
    expect,
    in_turns,
    report,
    servers,
    settle,
    trigger,
)
from .size import sized

# A sender has its own trigger, and stays below its limit of 100 waiting events.
ROUNDS = sized(9, tiny=1)
SENDERS = sized(20, tiny=2)
EACH = sized(50, tiny=2)
_NAMES = [f"hook_{n}" for n in range(SENDERS)]
_TOKEN = secrets.token_hex(24)
_BODY = {"item": "hiking boots", "status": "delivered", "left_at": "the back door"}


def _automation(name: str) -> Json:
    return {
        "alias": name,
        "mode": "queued",
        "max": 100,
        "triggers": [{"trigger": "webhook", "webhook_id": f"{DOMAIN}_{name}"}],
        "actions": [{"event": "parcel", "event_data": {"body": "{{ trigger.json }}"}}],
    }


async def run() -> None:
    """Print the rate. Our runs go on meanwhile, and end before the next burst."""
    async with servers() as (brain, ntfy), bare_home() as ours, bare_home() as theirs:
        triggers = [trigger(name, bearer_token=_TOKEN) for name in _NAMES]
        await ours.do(add_triggers, brain.url, ntfy.url, triggers)
        await theirs.do(set_up, "webhook")
        await theirs.do(add_automations, list(map(_automation, _NAMES)))
        mine, other = await in_turns(
            ROUNDS,
            partial(_burst, ours, HTTPStatus.ACCEPTED),
            partial(_burst, theirs, HTTPStatus.OK),
        )
        expect("runs", len(brain.requests), ROUNDS * SENDERS * EACH)
    report(f"{SENDERS} senders", "a second", mine, other, 0.5, at_least=True)


async def _burst(home: Home, status: HTTPStatus) -> float:
    async def send(name: str) -> None:
        for _ in range(EACH):
            async with session.post(f"/api/webhook/{DOMAIN}_{name}", json=_BODY) as got:
                await got.read()
                expect("the status", got.status, status)

    headers = {"Authorization": f"Bearer {_TOKEN}"}
    async with aiohttp.ClientSession(home.url, headers=headers) as session:
        start = time.perf_counter()
        await asyncio.gather(*map(send, _NAMES))
        seconds = time.perf_counter() - start
    await home.do(settle)
    return SENDERS * EACH / seconds
