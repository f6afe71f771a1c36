"""Backtest a busy sensor in a real Home Assistant, while timing its event loop."""

import asyncio
from collections.abc import Awaitable
from contextlib import closing
import math
from pathlib import Path
import sqlite3
import time

import aiohttp

from testbed.hass_client import HassClient, Json
from testbed.hass_config import DOMAIN

from .size import sized
from .whole import whole_home

CHANGES = sized(100_000, tiny=100)
DAYS = 10
ROUNDS = sized(3, tiny=1)
_IDLE_SECONDS = sized(3, tiny=0.1)
_SENSOR = "sensor.power"
_TRIGGERS = f"""\
triggers:
  - id: threshold
    entity_id: {_SENSOR}
    above: 900
    for_seconds: 120
    prompt: Look.
  - id: every_change
    entity_id: {_SENSOR}
    when: event.new_state.state | float > 900
    cooldown_seconds: 600
    prompt: Look.
"""


async def run() -> None:
    """Print the figures. A ping's round trip bounds the stall that it met."""
    async with (
        whole_home(_TRIGGERS) as (hass, client, _),
        aiohttp.ClientSession(hass.url) as session,
        session.ws_connect("/api/websocket") as socket,
    ):
        await socket.receive_json()
        await socket.send_json({"type": "auth", "access_token": client.token})
        await socket.receive_json()
        await client.set_state(_SENSOR, "0")
        await asyncio.to_thread(_record, hass.config_dir / "home-assistant_v2.db")
        pinger = _Pinger(socket)
        idle = await pinger.during(asyncio.sleep(_IDLE_SECONDS))
        print(f"  idle: longest stall {idle:.0f} ms")
        for trigger_id in ("threshold", "every_change") * ROUNDS:
            await _measure(client, pinger, trigger_id)


class _Pinger:
    def __init__(self, socket: aiohttp.ClientWebSocketResponse) -> None:
        self._socket = socket
        self._sent = 0

    async def during(self, work: Awaitable[object]) -> float:
        """Return the milliseconds of the slowest ping until the work is done."""
        task = asyncio.ensure_future(work)
        longest = 0.0
        while not task.done():
            self._sent += 1
            start = time.perf_counter()
            await self._socket.send_json({"id": self._sent, "type": "ping"})
            await self._socket.receive_json()
            longest = max(longest, time.perf_counter() - start)
            await asyncio.sleep(0.001)
        return longest * 1000


async def _measure(client: HassClient, pinger: _Pinger, trigger_id: str) -> None:
    data = {"trigger_id": trigger_id, "days": DAYS}
    start = time.perf_counter()
    call: asyncio.Task[Json] = asyncio.create_task(
        client.call_service(f"{DOMAIN}.backtest", data, response=True)
    )
    stall = await pinger.during(call)
    result = call.result()
    print(
        f"  {trigger_id}: {time.perf_counter() - start:.1f} s, "
        f"longest stall {stall:.0f} ms; {len(result['fires'])} fires, "
        f"{result['suppressed']} suppressed, {result['skipped']} skipped"
    )


def _record(database: Path) -> None:
    """Give the sensor a past, once the recorder has written its present."""
    span = DAYS * 86400 - 3600
    start = time.time() - span - 600
    find = (
        "SELECT metadata_id, attributes_id FROM states "
        "JOIN states_meta USING (metadata_id) WHERE states_meta.entity_id = ?"
    )
    with closing(sqlite3.connect(database)) as db, db:
        while not (ids := db.execute(find, [_SENSOR]).fetchone()):
            time.sleep(0.2)
        db.executemany(
            "INSERT INTO states (metadata_id, attributes_id, state, last_updated_ts) "
            "VALUES (?, ?, ?, ?)",
            (
                (
                    *ids,
                    f"{500 + 500 * math.sin(n / 50):.3f}",
                    start + span * n / CHANGES,
                )
                for n in range(CHANGES)
            ),
        )
