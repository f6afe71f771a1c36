"""Count the bytes that a usual run writes: one change, model call and notification."""

import asyncio
from collections import Counter
from contextlib import closing
from pathlib import Path
import re
import sqlite3

from homeassistant.core import HomeAssistant
from homeassistant.helpers import recorder

from .home import bare_home, set_up
from .sides import NOTIFY, TOPIC, add_triggers, expect, leak, servers, trigger
from .size import sized

# One page of the history.
RUNS = sized(10, tiny=1)
TARGET_BYTES = 4096
# Far enough apart that no two runs share a write.
_PAUSE_SECONDS = 1.2
# One for each run, since a sensor that repeats so fast is counted as a storm.
_SENSORS = [f"binary_sensor.leak_{n}" for n in range(RUNS)]
_TABLES = ("events", "event_data", "states", "state_attributes")
_SIZES = """
    SELECT tbl_name, type, sum(pgsize - unused) FROM dbstat
    JOIN sqlite_schema USING (name) GROUP BY tbl_name, type
"""


async def run() -> None:
    """Print the mean of a run, less what the change alone costs. Needs Linux."""
    async with servers() as (brain, ntfy), bare_home() as ours, bare_home() as theirs:
        brain.default = NOTIFY
        for home in (ours, theirs):
            await home.do(_add_recorder)
        triggers = [
            trigger(f"t{n}", entity_id=one, to="on") for n, one in enumerate(_SENSORS)
        ]
        await ours.do(add_triggers, brain.url, ntfy.url, triggers)
        mine, other = await asyncio.gather(ours.do(_leaks), theirs.do(_leaks))
        expect("notifications", len(await ntfy.messages(TOPIC)), 2 * RUNS)
    each = {key: (mine[key] - other[key]) / RUNS for key in mine}
    for table in _TABLES:
        print(
            f"  {table:17}{each[f'{table} rows']:4.1f} rows, "
            f"{each[f'{table} table']:5,.0f} bytes, "
            f"{each[f'{table} index']:5,.0f} in indexes"
        )
    total = sum(each[f"{t} {kind}"] for t in _TABLES for kind in ("table", "index"))
    verdict = "met" if total < TARGET_BYTES else "MISSED"
    print(f"  the recorder grows {total:,.0f} bytes; under {TARGET_BYTES:,}: {verdict}")
    print(f"  written to our stores: {each['process'] - each['recorder']:,.0f} bytes")
    print(f"  written by SQLite: {each['recorder']:,.0f} bytes")


async def _add_recorder(hass: HomeAssistant) -> None:
    recorder.async_initialize_recorder(hass)
    await set_up(hass, "recorder", {"commit_interval": 1})


async def _leaks(hass: HomeAssistant) -> Counter[str]:
    """Return what the second lot adds; during the first, the registries are saved."""
    totals = []
    for _ in range(2):
        for sensor in _SENSORS:
            await leak(hass, sensor)
            await asyncio.sleep(_PAUSE_SECONDS)
        await recorder.get_instance(hass).async_block_till_done()
        totals.append(_totals(hass))
    totals[1].subtract(totals[0])
    return totals[1]


def _totals(hass: HomeAssistant) -> Counter[str]:
    thread = recorder.get_instance(hass).native_id
    totals = Counter(process=_written("self"), recorder=_written(f"self/task/{thread}"))
    with closing(sqlite3.connect(hass.config.path("home-assistant_v2.db"))) as db:
        for table, kind, size in db.execute(_SIZES):
            totals[f"{table} {kind}"] = size
        for table in _TABLES:
            [[totals[f"{table} rows"]]] = db.execute(f"SELECT count(*) FROM {table}")
    return totals


def _written(task: str) -> int:
    """Return the bytes handed to `write`, which sockets do not use."""
    return int(re.findall(r"wchar: (\d+)", Path("/proc", task, "io").read_text())[0])
