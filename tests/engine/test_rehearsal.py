"""A dry run shows what a real event would do, and uses nothing up."""

import pytest

from homeassistant.exceptions import ServiceValidationError
from tests.home import notify

HEAT = {
    "id": "heat",
    "prompt": "Look.",
    "entity_id": "sensor.heat",
    "above": 25,
    "max_runs_per_day": 2,
    "alert": {"message": "{name} is at {state}"},
}


@pytest.fixture(autouse=True)
async def started(home):
    await home.set("sensor.heat", "20")
    await home.start([HEAT])


async def rehearse(home, **given):
    return await home.action("fire", trigger_id="heat", dry_run=True, **given)


@pytest.mark.parametrize("given", [{"state": "30"}, {"body": 30}])
async def test_the_model_is_told_what_it_would_be_told_live(home, given):
    home.brain.say(notify())
    found = await rehearse(home, **given)
    assert (found["alert"]["message"], found["recipients"]) == (
        "heat is at 30",
        ["ntfy"],
    )
    assert (found["skipped"], await home.phone()) == (None, [])
    await home.set("sensor.heat", "30")
    assert home.told(0) == home.told(1)


async def test_a_past_event_is_played_again(home):
    await home.set("sensor.heat", "31")
    await rehearse(home, decision_id=home.events("trigger.fired")[0]["decision_id"])
    assert "from 20 to 31" in home.told()


@pytest.mark.parametrize(
    "given",
    [
        {"state": "3"},
        {"state": "30", "entity_id": "sensor.other"},
        {"decision_id": "gone"},
    ],
)
async def test_a_sample_that_could_not_happen_is_refused(home, given):
    with pytest.raises(ServiceValidationError):
        await rehearse(home, **given)
    assert not home.brain.requests


async def test_rehearsals_do_not_use_up_the_triggers_runs(home):
    for _ in range(3):
        await rehearse(home, state="30")
    await home.set("sensor.heat", "30")
    assert len(home.brain.requests) == 4
