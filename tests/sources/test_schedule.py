"""Cron schedules."""

from datetime import datetime, timedelta

import pytest

from tests.home import Held


def schedule(cron, zone="America/Los_Angeles", **fields):
    return [{"id": "tick", "prompt": "Look.", "cron": cron, "timezone": zone, **fields}]


def next_fire(home):
    return datetime.fromisoformat(
        home.payloads("trigger.scheduled")[-1]["next_fire_at"]
    )


@pytest.mark.parametrize(
    ("cron", "start", "fires"),
    [
        pytest.param(
            "0 7 * * 1-5", "01-15T20:00", ["01-16T15:00", "01-19T15:00"], id="weekend"
        ),
        pytest.param(
            "0 7 * * *",
            "03-07T00:00",
            ["03-07T15:00", "03-08T14:00"],
            id="local time stays local",
        ),
        pytest.param(
            "30 2 * * *",
            "03-08T00:00",
            ["03-08T10:00", "03-09T09:30"],
            id="skipped hour",
        ),
        pytest.param(
            "30 1 * * *",
            "11-01T00:00",
            ["11-01T08:30", "11-02T09:30"],
            id="repeated hour",
        ),
        pytest.param(
            "30 * * * *",
            "11-01T08:00",
            ["11-01T08:30", "11-01T09:30"],
            id="wildcard hour",
        ),
        pytest.param(
            "0 5-5 * * *",
            "02-01T00:00",
            ["02-01T13:00", "02-02T13:00"],
            id="range of one",
        ),
    ],
)
async def test_fires_at_each_announced_time(home, cron, start, fires):
    await home.move_to(f"2026-{start}Z")
    await home.start(schedule(cron))

    for count, time in enumerate(fires):
        assert next_fire(home) == datetime.fromisoformat(f"2026-{time}Z")
        await home.move_to((next_fire(home) - timedelta(seconds=30)).isoformat())
        assert len(home.fired()) == count
        await home.advance(30)
        assert len(home.fired()) == count + 1


@pytest.mark.parametrize(
    ("top", "zone", "hour"),
    [("", "UTC", 7), ("timezone: Asia/Tokyo", "Asia/Tokyo", 22)],
)
async def test_zone_defaults_to_the_files_and_then_to_utc(home, top, zone, hour):
    await home.start(f'{top}\ntriggers: [{{id: a, prompt: Look., cron: "0 7 * * *"}}]')

    [scheduled] = home.payloads("trigger.scheduled")
    assert (scheduled["cron"], scheduled["timezone"]) == ("0 7 * * *", zone)
    assert next_fire(home).hour == hour


async def test_fire_during_the_previous_run_is_skipped(home, brain):
    await home.start(schedule("* * * * *"))
    brain.say(held := Held())
    await home.advance(60, settle=False)
    await held.asked.wait()

    await home.advance(60, settle=False)
    held.release()
    await home.settle()

    assert [p["reason"] for p in home.payloads("trigger.skipped")] == ["still_running"]
    assert home.fired() == ["tick"]
    await home.advance(60)
    assert home.fired() == ["tick", "tick"]


async def test_clock_that_jumps_ahead_causes_no_burst(home):
    await home.start(schedule("* * * * *"))
    await home.advance(600)
    await home.advance(0)

    assert home.fired() == ["tick"]
    assert home.events("trigger.skipped") == []


async def down_until(home, time):
    await home.stop()
    await home.move_to(f"2026-01-14T{time}")
    await home.restart()


@pytest.mark.parametrize(
    ("fields", "back", "fires"),
    [
        ({}, "12:59", 0),
        ({}, "13:14", 1),
        ({}, "13:16", 0),
        ({"catch_up_seconds": 7200}, "14:59", 1),
        ({"catch_up_seconds": 0}, "13:00:01", 0),
    ],
)
async def test_missed_fire_runs_unless_it_is_too_late(home, fields, back, fires):
    await home.start(schedule("0 13 * * *", **fields))
    await down_until(home, back)

    assert home.outcomes() == ["quiet"] * fires


async def test_many_missed_fires_run_once_over_two_restarts(home):
    await home.start(schedule("*/5 * * * *"))
    await down_until(home, "13:01")
    await down_until(home, "13:02")

    assert home.fired() == ["tick"]
    assert home.events("trigger.skipped") == []
    assert next_fire(home) == datetime.fromisoformat("2026-01-14T21:05Z")


async def test_fire_that_ran_or_predates_the_trigger_is_not_caught_up(home):
    await home.start(schedule("*/5 * * * *"))
    await home.restart()
    assert home.fired() == []

    await home.move_to("2026-01-14T12:05")
    await down_until(home, "12:06")
    assert home.fired() == ["tick"]


async def test_fire_missed_while_disabled_is_not_caught_up(home):
    await home.start(schedule("0 13 * * *"))
    home.write("triggers.yaml", schedule("0 13 * * *", enabled=False))
    await home.reload()
    await home.stop()

    home.write("triggers.yaml", schedule("0 13 * * *"))
    await down_until(home, "13:01")

    assert home.fired() == []


async def test_schedule_edited_while_down_is_not_caught_up(home):
    await home.start(schedule("0 13 * * *"))
    await home.stop()

    home.write("triggers.yaml", schedule("2 13 * * *"))
    await down_until(home, "13:05")

    assert home.fired() == []
