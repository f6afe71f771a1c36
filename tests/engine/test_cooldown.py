"""A burst costs one run and one line in the audit."""

from datetime import datetime

from tests.home import hook

BELL = {"id": "bell", "prompt": "Look.", "event_type": "bell", "cooldown_seconds": 600}


async def test_suppressed_matches_are_one_event_when_the_cooldown_ends(home):
    await home.start([BELL])
    for _ in range(4):
        await home.fire("bell")
        await home.advance(100)
    assert home.fired() == ["bell"]
    assert home.events("trigger.suppressed") == []

    await home.advance(200)

    [suppressed] = home.payloads("trigger.suppressed")
    assert suppressed["count"] == 3
    first = datetime.fromisoformat(suppressed["first_event_at"])
    last = datetime.fromisoformat(suppressed["last_event_at"])
    assert 200 <= (last - first).total_seconds() < 300
    await home.fire("bell")
    assert home.fired() == ["bell", "bell"]


async def test_cooldown_that_suppressed_nothing_writes_nothing(home):
    await home.start([BELL])
    await home.fire("bell")
    await home.advance(600)
    await home.fire("bell")

    assert home.fired() == ["bell", "bell"]
    assert home.events("trigger.suppressed") == []


async def test_count_is_written_when_home_assistant_stops(hass, home):
    await home.start([BELL])
    for _ in range(3):
        await home.fire("bell")

    await hass.async_stop()

    assert [p["count"] for p in home.payloads("trigger.suppressed")] == [2]


async def test_each_entity_has_its_own_cooldown(home):
    doors = ["lock.front", "lock.back"]
    for door in doors:
        await home.set(door, "locked")
    await home.start(
        [{"id": "door", "prompt": "Look.", "entity_id": doors, "cooldown_seconds": 60}]
    )
    for state in ("unlocked", "locked"):
        for door in doors:
            await home.set(door, state)

    assert home.fired() == ["door", "door"]


async def test_refused_request_starts_no_cooldown(home):
    await home.start([hook(cooldown_seconds=60)])
    await home.post(token="wrong")

    assert (await home.post()).status == 202


async def test_shortened_cooldown_writes_its_count_at_the_new_end(home):
    await home.start([BELL])
    await home.fire("bell")
    await home.fire("bell")

    home.write("triggers.yaml", [BELL | {"cooldown_seconds": 60}])
    await home.reload()
    await home.advance(60)

    assert [p["count"] for p in home.payloads("trigger.suppressed")] == [1]
