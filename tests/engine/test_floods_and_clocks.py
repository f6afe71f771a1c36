"""A broken condition, a hard pattern or a wrong clock: no flood, and no silence."""

from datetime import timedelta

import pytest

from homeassistant.util import dt as dt_util
from tests.home import hook

BROKEN = {
    "id": "a",
    "prompt": "Look.",
    "entity_id": "sensor.*",
    "when": "event.new_state.state > 5",
}


@pytest.mark.parametrize(("critical", "runs"), [(False, 1), (True, 2)])
async def test_a_failing_when_lets_one_through_each_quarter_hour(home, critical, runs):
    async def readings():
        for value in range(5):
            for entity_id in ("sensor.a", "sensor.b"):
                await home.set(entity_id, str(value))

    await home.start([BROKEN | {"critical": critical}])
    await readings()
    await home.advance(5)
    assert len(home.fired()) == runs
    assert "float" in home.repairs()["failing_when:trigger a"]
    await home.advance(900)
    await readings()
    assert len(home.fired()) == 2 * runs

    home.write(
        "triggers.yaml", [BROKEN | {"when": "event.new_state.state | float > 5"}]
    )
    await home.reload()
    assert home.repairs() == {}


async def test_a_needless_wildcard_costs_nothing_and_a_hard_pattern_is_stopped(home):
    easy, hard = "body is search('.*(failed|error).*')", "body is search('(a|aa)+$')"
    await home.start(
        [hook(when=easy), hook("hard", when=hard), hook("big", when="body * 999999")]
    )
    assert await (await home.post(body="a" * 60_000)).json() == {"skipped": "when"}
    await home.post(body="a" * 60_000 + " error")
    await home.post("hard", "a" * 60_000 + "!")
    await home.post("big", "a" * 60_000)

    easy, hard, big = (one.get("warning", "") for one in home.payloads("trigger.fired"))
    assert (easy, "too long" in hard, "text" in big) == ("", True, True)


@pytest.fixture
def step(hass, clock, monkeypatch):
    """Move the wall clock alone, as NTP does."""

    def step(**amount):
        time, delta = hass.loop.time, timedelta(**amount)
        monkeypatch.setattr(hass.loop, "time", lambda: time() - delta.total_seconds())
        clock.move_to(dt_util.utcnow() + delta)

    return step


def daily(hour):
    return [
        {
            "id": "a",
            "prompt": "Look.",
            "cron": f"0 {hour} * * *",
            "timezone": "US/Pacific",
        }
    ]


async def test_a_boot_with_the_clock_behind_does_not_repeat_a_job(home, step):
    await home.start(daily(13))
    await home.move_to("2026-01-14T13:10")
    await home.stop()
    step(minutes=-50)
    await home.restart()
    await home.advance(3000)
    step(minutes=50)
    await home.advance(3000)
    assert home.fired() == ["a"]

    await home.move_to("2026-01-15T13:00")
    assert home.fired() == ["a", "a"]


@pytest.mark.parametrize(("hours", "runs"), [(8, 1), (10, 0)])
async def test_a_step_of_the_clock_leaves_a_job_at_its_hour(home, step, hours, runs):
    await home.start(daily(21))
    step(hours=hours)
    await home.advance(5)
    assert home.fired() == []
    await home.advance(3600)

    assert len(home.fired()) == runs
    assert [p["reason"] for p in home.payloads("trigger.skipped")] == ["missed"] * (
        1 - runs
    )


@pytest.mark.parametrize(("back", "runs"), [("closed", 0), ("open", 1)])
async def test_a_wait_ends_only_on_a_real_state(home, back, runs):
    await home.set("cover.garage", "open")
    await home.start(
        [
            {
                "id": "a",
                "prompt": "Look.",
                "entity_id": "cover.garage",
                "to": "open",
                "for_seconds": 600,
            }
        ]
    )
    await home.stop()
    await home.set("cover.garage", "unavailable")
    await home.advance(3 * 3600)
    await home.restart()
    await home.advance(30)
    assert home.fired() == []

    await home.set("cover.garage", back)
    await home.advance(1)
    assert len(home.fired()) == runs
