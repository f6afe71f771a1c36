"""A backtest over the recorder's history says what the live triggers did."""

from collections import Counter
from datetime import datetime, timedelta
import heapq
from random import Random

import pytest

from custom_components.caesar_proactive.engine import backtest
from custom_components.caesar_proactive.util import loop
from homeassistant.util import dt as dt_util

VALUES = {
    "binary_sensor.door_a": ["on", "off"],
    "binary_sensor.door_b": ["on", "off"],
    "sensor.heat": ["10", "19", "21", "30"],
    "input_boolean.guests": ["on", "off"],
    "person.ada": ["home", "not_home"],
}
MATCHES = [
    {"entity_id": "binary_sensor.door_a"},
    {"entity_id": "binary_sensor.door_*", "to": "on"},
    {"entity_id": "binary_sensor.door_b", "from": "on"},
    {"entity_id": "binary_sensor.door_*", "from": "off", "to": "on"},
    {"entity_id": "binary_sensor.door_*", "to": "unavailable"},
    {"entity_id": "sensor.heat", "above": 20},
    {"entity_id": "sensor.heat", "above": 15, "below": 25},
]
# The live clock runs on while a run works, so no two of these may fall due together.
STEP, TOLERANCE = 1800, 4
OPTIONS = {
    "for_seconds": [700, 2500],
    "repeat_seconds": [13_130],
    "time_window": ["22:07-06:07", "09:13-20:13"],
    "when": [
        "presence.away",
        "is_state('input_boolean.guests', 'off')",
        "time.between('08:03', '23:03')",
        "event.new_state.attributes.step is even",
    ],
    "cooldown_seconds": [14_405, 40_005],
    "cooldown_key": ["'shared'", "states('input_boolean.guests')"],
    "max_runs_per_day": [1, 3],
}


def random_trigger(random, number):
    options = {
        k: random.choice(v) for k, v in OPTIONS.items() if random.random() < 0.45
    }
    if "cooldown_seconds" not in options:
        options.pop("cooldown_key", None)
    return {
        "id": f"t{number}",
        "prompt": "Look.",
        "timezone": "US/Pacific",
        **MATCHES[number % len(MATCHES)],
        **options,
    }


@pytest.fixture
def walk_to(home, monkeypatch):
    """Move the clock as time would, stopping wherever a wait ends."""
    stops, track = [], loop.async_track_point_in_utc_time

    def spy(hass, job, due):
        heapq.heappush(stops, due)
        return track(hass, job, due)

    async def walk(end):
        heapq.heappush(stops, end)
        while stops and stops[0] <= end:
            ahead = (heapq.heappop(stops) - dt_util.utcnow()).total_seconds()
            if ahead > -TOLERANCE:
                await home.advance(max(ahead, 0) + 0.001)

    monkeypatch.setattr(loop, "async_track_point_in_utc_time", spy)
    return walk


def counted(home, kind):
    counts = Counter()
    for payload in home.payloads(kind):
        counts[payload["trigger_id"]] += payload.get("count", 1)
    return counts


@pytest.mark.parametrize("seed", [1])
async def test_a_backtest_equals_what_the_live_trigger_did(
    recorder_mock, home, walk_to, monkeypatch, seed
):
    # Small pages, so that their seams are crossed.
    monkeypatch.setattr(backtest, "_ROWS", 3)
    monkeypatch.setattr(backtest, "_MIN_PAGE", 3)
    random, start = Random(seed), dt_util.utcnow()
    triggers = [random_trigger(random, number) for number in range(21)]
    for entity_id, values in VALUES.items():
        await home.set(entity_id, random.choice(values), step=0)
    await home.start(triggers)
    assert not home.repairs()

    for step in range(1, 80):
        await walk_to(start + timedelta(seconds=STEP * step))
        entity_id = random.choice(list(VALUES))
        now = home.hass.states.get(entity_id)
        others = [one for one in VALUES[entity_id] if not now or one != now.state]
        if (luck := random.random()) < 0.05:
            home.hass.states.async_remove(entity_id)
        elif luck > 0.2:
            await home.set(entity_id, random.choice(others), step=step)
        elif not now or now.state != "unavailable":
            await home.set(entity_id, "unavailable", step=step)
    # Globs and presence take the entities that exist at the time of the backtest.
    await walk_to(start + timedelta(seconds=STEP * 80))
    for entity_id, values in VALUES.items():
        if not home.hass.states.get(entity_id):
            await home.set(entity_id, values[0], step=0)
    await walk_to(start + timedelta(seconds=STEP * 82 + 100))

    results = [await home.action("backtest", trigger_id=t["id"]) for t in triggers]
    await home.stop()
    suppressed = counted(home, "trigger.suppressed")
    skipped = counted(home, "trigger.skipped")
    for trigger, result in zip(triggers, results, strict=True):
        live = [
            event.time_fired_timestamp
            for event in home.audit
            if event.data["type"] == "trigger.fired"
            and event.data["trigger_id"] == trigger["id"]
        ]
        replayed = [datetime.fromisoformat(at).timestamp() for at in result["fires"]]
        assert replayed == pytest.approx(live, abs=TOLERANCE), trigger
        assert result["suppressed"] == suppressed[trigger["id"]], trigger
        # Live, a match outside the window leaves no audit event to count.
        outside = result["skips"].get("time_window", 0)
        assert result["skipped"] - outside == skipped[trigger["id"]], trigger
    assert len(home.fired()) > 40
    assert suppressed.total() > 3
    assert skipped.total() > 3
