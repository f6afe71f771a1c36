"""Flap a sensor in a real Home Assistant, and watch memory, writes and other alerts."""

import asyncio
from collections import Counter
from collections.abc import AsyncIterator
from contextlib import suppress
import json
from pathlib import Path
from statistics import median
import time

import aiohttp

from testbed.hass import Hass
from testbed.hass_client import HassClient, Json
from testbed.hass_config import DOMAIN

from .proc import resident
from .sides import TOPIC
from .size import sized
from .whole import whole_home

RATE = 100
SECONDS = sized(60, tiny=1)
PROBES = sized(20, tiny=2)
_FLAPPER = "binary_sensor.flapper"
_PROBES = [f"{when}_{number}" for when in ("idle", "flood") for number in range(PROBES)]
_FLAPPING = f"""\
triggers:
  - id: flapper
    entity_id: {_FLAPPER}
    to: "on"
    prompt: Look.
    alert: {{message: Flap}}
"""
# A trigger for each probe, since one that alerts so often is a storm and is counted.
_PROBING = """\
  - id: leak_{0}
    entity_id: binary_sensor.leak_{0}
    to: "on"
    prompt: Look.
    alert: {{message: "{{name}}"}}
"""
_TRIGGERS = _FLAPPING + "".join(map(_PROBING.format, _PROBES))


async def run() -> None:
    """Print the figures. Needs Linux."""
    async with (
        whole_home(_TRIGGERS) as (hass, client, ntfy),
        aiohttp.request("GET", f"{ntfy.url}/{TOPIC}/json") as phone,
    ):
        await _measure(hass, client, phone.content)
        sent = [one.get("message") for one in await ntfy.messages(TOPIC)]
        print(f"  the flapping sensor's alerts: {sent.count('Flap')}")


async def _measure(hass: Hass, client: HassClient, phone: aiohttp.StreamReader) -> None:
    idle = await _probe(client, phone, "idle", 0.25)
    rows: Counter[str] = Counter()
    writes: list[tuple[float, int]] = []
    async with client.subscribe(f"{DOMAIN}_audit") as audit:
        watchers = (
            asyncio.create_task(_count(audit, rows)),
            asyncio.create_task(_watch(hass.config_dir / ".storage" / DOMAIN, writes)),
        )
        start = time.monotonic()
        seconds, memory, flood = await asyncio.gather(
            _flap(client),
            _memory(hass),
            _probe(client, phone, "flood", SECONDS / (PROBES + 1)),
        )
        for watcher in watchers:
            watcher.cancel()
    print(f"  {RATE * SECONDS} changes in {seconds:.1f} s")
    print("  resident MB, every 10 s:", *(f"{one:.1f}" for one in memory))
    print(f"  the flapping trigger's audit rows: {rows.total()} {dict(rows)}")
    for since in range(0, SECONDS, 10):
        sizes = [size for at, size in writes if since <= at - start < since + 10]
        print(f"  from {since:2} s: {len(sizes)} writes, {sum(sizes) / 1e6:.2f} MB")
    for name, times in (("idle", idle), ("flood", flood)):
        print(
            f"  another alert, {name}: "
            f"median {median(times):.0f} ms, worst {max(times):.0f} ms"
        )


async def _set(client: HassClient, entity_id: str, state: str) -> None:
    body = {"state": state, "attributes": {"friendly_name": entity_id}}
    await client.request("POST", f"/api/states/{entity_id}", body)


async def _flap(client: HassClient) -> float:
    start = time.monotonic()
    for number in range(RATE * SECONDS):
        await asyncio.sleep(start + number / RATE - time.monotonic())
        await _set(client, _FLAPPER, "on" if number % 2 else "off")
    return time.monotonic() - start


async def _probe(
    client: HassClient, phone: aiohttp.StreamReader, name: str, pause: float
) -> list[float]:
    """Return the milliseconds from each leak's report to its alert at a subscriber."""
    times = []
    for number in range(PROBES):
        entity_id = f"binary_sensor.leak_{name}_{number}"
        await _set(client, entity_id, "off")
        await asyncio.sleep(pause)
        start = time.perf_counter()
        await _set(client, entity_id, "on")
        async with asyncio.timeout(30):
            async for line in phone:
                if json.loads(line).get("message") == entity_id:
                    break
        times.append((time.perf_counter() - start) * 1000)
    return times


async def _memory(hass: Hass) -> list[float]:
    readings = [resident(hass.pid)]
    for _ in range(SECONDS // 10):
        await asyncio.sleep(10)
        readings.append(resident(hass.pid))
    return readings


async def _count(audit: AsyncIterator[Json], rows: Counter[str]) -> None:
    async for event in audit:
        if event["data"]["trigger_id"] == "flapper":
            rows[event["data"]["type"]] += 1


async def _watch(stores: Path, writes: list[tuple[float, int]]) -> None:
    """Note how much each write adds to a store; two within one look count as one."""
    known = _sizes(stores)
    while True:
        await asyncio.sleep(0.01)
        present = _sizes(stores)
        for file, size in present.items():
            if added := size - known.get(file, 0):
                writes.append((time.monotonic(), added if added > 0 else size))
        known = present


def _sizes(stores: Path) -> dict[tuple[Path, int], int]:
    """Return them by path and inode, since a store is appended to or else replaced."""
    found = {}
    for path in (stores / "state", stores / "outbox", *stores.glob("history/[0-9]*")):
        with suppress(FileNotFoundError):
            stat = path.stat()
            found[path, stat.st_ino] = stat.st_size
    return found
