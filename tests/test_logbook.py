"""What every Home Assistant user can read of a run."""

import pytest

from tests.home import TOKEN, call, hook, notify
from tests.records import logbook_lines

pytestmark = pytest.mark.usefixtures("logbook")


async def test_every_event_is_one_plain_line_without_private_text(home, brain):
    await home.set("sensor.safe", "shut")
    await home.start(
        [
            hook(cooldown_seconds=60),
            {"id": "safe", "prompt": "Look.", "entity_id": "sensor.safe"},
            {"id": "tick", "prompt": "Look.", "cron": "0 0 1 1 *", "timezone": "UTC"},
        ]
    )
    brain.say(
        call("state", entity_id="sensor.safe"), notify("PRIVATE", title="PRIVATE")
    )
    await home.post(body={"pin": "PRIVATE"})
    await home.post()
    await home.post(token="wrong")
    await home.post("missing")
    brain.say("")
    await home.set("sensor.safe", "PRIVATE")
    await home.advance(60)
    await home.restart()

    lines = await logbook_lines(home)

    assert len(lines) == len(home.events())
    for line, event in zip(lines, home.events(), strict=True):
        assert line["entity_id"] == event["entity_id"]
        assert line["name"]
        assert " " in line["message"]
        assert not set(line["message"]) & set("{}\n")
        assert "PRIVATE" not in line["name"] + line["message"]
    assert TOKEN not in str(lines)


async def test_a_flood_is_one_line_with_its_count(home):
    await home.start([hook()])
    for _ in range(4):
        await home.post(token="wrong")
    await home.advance(61)

    assert (await logbook_lines(home))[-1]["message"].endswith(", 3 times")


async def test_run_is_shown_as_caused_by_the_change(home):
    await home.set("lock.door", "locked")
    await home.start([{"id": "door", "prompt": "Look.", "entity_id": "lock.door"}])
    await home.set("lock.door", "unlocked")

    causes = [line.get("context_entity_id") for line in await logbook_lines(home)]

    kinds = [event["type"] for event in home.events()]
    assert causes[kinds.index("trigger.fired")] == "lock.door"
