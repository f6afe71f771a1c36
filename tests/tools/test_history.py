"""The `history` tool, on a real recorder."""

from datetime import timedelta
from functools import partial

import pytest
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)
from sqlalchemy import text

from custom_components.caesar_proactive.tools.usual import usual
from homeassistant.components.recorder import get_instance, statistics
from homeassistant.components.recorder.models import StatisticMeanType
from homeassistant.helpers.recorder import session_scope
from homeassistant.util import dt as dt_util
from tests.home import hook
from tests.tools.world import add_meter, record, use

pytestmark = pytest.mark.usefixtures("recorder_mock")

WATTS = {"unit_of_measurement": "W"}


async def sql(hass, statement, **values):
    def execute():
        with session_scope(hass=hass) as session:
            session.execute(text(statement), values)

    await get_instance(hass).async_add_executor_job(execute)


async def test_lists_a_few_changes_in_local_time(home):
    await record(home, "lock.front", ["locked", "unlocked", "locked"])
    await home.start([hook()])

    assert await use(home, "history", entity_id="lock.front", hours=2.5) == [
        "lock.front since 12:30:",
        "12:30 locked",
        "13:00 unlocked",
        "14:00 locked",
    ]
    lines = await use(home, "history", entity_id="lock.*")
    assert lines[1:3] == ["No states are kept from before 12:00.", "12:00 locked"]


async def test_sums_up_many_changes(home):
    await record(home, "switch.pump", ["on", "off"] * 12, minutes=5)
    await record(home, "sensor.power", [10], minutes=220, **WATTS)
    await record(home, "sensor.power", [20, 40] * 10 + [-5, 65], minutes=10, **WATTS)
    await record(home, "sensor.power", ["unavailable"], minutes=30, **WATTS)
    await home.start([hook()])

    pump = await use(home, "history", entity_id="switch.pump")
    power = await use(home, "history", entity_id="sensor.power")

    assert "on: 12 times, 1 h 0 min in all" in pump
    assert "min -5 W at 21:00, mean 20 W, max 65 W at 21:10" in power
    assert "unavailable: 1 times, 0 h 30 min in all" in power
    assert len(power) < 15


async def test_statistics_reach_beyond_the_kept_states(hass, home):
    await record(home, "sensor.power", [7], **WATTS)
    day = dt_util.start_of_local_day() - timedelta(days=20)
    about = {
        "statistic_id": "sensor.power",
        "source": "recorder",
        "name": None,
        "has_sum": False,
        "mean_type": StatisticMeanType.ARITHMETIC,
        "unit_class": "power",
        **WATTS,
    }
    hours = [
        {"start": day + timedelta(hours=hour), "min": 1, "mean": hour, "max": 2 * hour}
        for hour in (1, 23)
    ]
    statistics.async_import_statistics(hass, about, hours)
    await async_wait_recording_done(hass)
    await home.start([hook()])

    lines = await use(home, "history", entity_id="sensor.power", hours=24 * 30)

    assert lines[1:4] == [
        "Too little is known of earlier times to say what is usual.",
        "Statistics by day:",
        "Thu 2025-12-25 min 1 W, mean 12 W, max 46 W (only a part of this day)",
    ]
    assert lines[-1] == "12:00 7 W"


@pytest.mark.parametrize(
    ("hourly", "verdict"),
    [
        (10, "That is usual."),
        (15, "That is unusually high: 150% of the usual."),
        (4, "That is unusually low: 40% of the usual."),
    ],
)
async def test_code_compares_a_meters_week_with_the_usual(home, hourly, verdict):
    week = dt_util.start_of_local_day() - timedelta(days=6)
    await add_meter(home, "sensor.water", lambda start: hourly if start >= week else 10)
    await home.start([hook()])

    lines = await use(
        home, "history", entity_id="sensor.water", hours=144, period="day"
    )

    hours = (dt_util.now() - week) // timedelta(hours=1)
    assert lines[1] == (
        f"In all: {hours * hourly} L. Usual for the same hours, by 4 earlier spans: "
        f"{hours * 10} L ({hours * 10} L to {hours * 10} L). {verdict}"
    )
    assert lines[-2] == f"Tue 2026-01-13 change {24 * hourly} L"
    assert lines[-1].endswith("L (only so far: this day is not over)")


async def test_the_hour_that_the_clocks_repeat_is_counted(hass, home, freezer):
    # The second 01:30 of that night.
    freezer.move_to("2026-11-01 09:30:00+00:00")
    await add_meter(home, "sensor.water", lambda _: 10)
    now = dt_util.utcnow()
    start = now - timedelta(hours=4, minutes=30)
    job = partial(usual, hass, "sensor.water", start, now)
    assert (await get_instance(hass).async_add_executor_job(job)).present == 40


async def test_100000_rows_give_the_newest_and_say_so(hass, home):
    await record(home, "sensor.power", [0], minutes=24 * 60, **WATTS)
    await sql(
        hass,
        """INSERT INTO states (metadata_id, state, last_updated_ts)
        WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 100000)
        SELECT metadata_id, i, :now - (100001 - i) * 0.8 FROM n, states_meta
        WHERE entity_id = 'sensor.power'""",
        now=dt_util.utcnow().timestamp(),
    )
    await home.set("sensor.power", 3, **WATTS)
    await home.start([hook()])

    lines = await use(home, "history", entity_id="sensor.power")

    assert lines[1] == "Too many changes, so the rest is cut to those since 11:37."
    assert lines[-2].endswith(" 100000 W")
    assert lines[-1] == "12:00 3 W"
    assert len(lines) < 15


@pytest.mark.parametrize("recorder_config", [{"exclude": {"domains": ["lock"]}}])
async def test_says_why_it_cannot_answer(hass, home):
    for entity_id in ("lock.front", *(f"light.l{number}" for number in range(11))):
        await home.set(entity_id, "on")
    await home.start([hook()])
    for status, given, why in [
        ("done", {"entity_id": "lock.front"}, "is not recorded"),
        ("invalid", {"entity_id": "lock.frnt"}, "Did you mean lock.front?"),
        ("invalid", {"entity_id": "light.*"}, "at most 10"),
        ("invalid", {"entity_id": "light.l1", "hours": 0}, "hours"),
        ("invalid", {"entity_id": "light.l1", "hours": 1e9}, "8784"),
    ]:
        assert why in (await use(home, "history", status, **given))[0]
    await async_wait_recording_done(hass)
    await sql(hass, "DROP TABLE statistics_meta")
    assert "database" in (await use(home, "history", "failed", entity_id="light.l1"))[0]
