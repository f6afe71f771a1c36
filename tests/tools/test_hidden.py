"""A hidden entity reaches the brain by no route."""

import pytest

from homeassistant.core import SupportsResponse
from homeassistant.exceptions import HomeAssistantError
from tests.acting import ON, act, furnish, run
from tests.home import call

SAFE = "input_boolean.safe_zq"
SERVICES = [ON, "test.answer", "test.fail", "script.tell"]
POLICY = f"allowed_services: {SERVICES}\nhidden_entities: ['*.safe_*']"


@pytest.fixture(autouse=True)
async def secret(home):
    def fail(_call):
        raise HomeAssistantError(f"{'x' * 476} {SAFE} is busy")

    def answer(_call):
        about = {"entity_id": SAFE, "state": "ajar_zq"}
        return {SAFE: "ajar_zq", f"{SAFE} now": 1, "all": [about]}

    home.hass.services.async_register("test", "fail", fail)
    home.hass.services.async_register(
        "test", "answer", answer, supports_response=SupportsResponse.ONLY
    )
    await home.set(SAFE, "ajar_zq", friendly_name="Safe_zq")
    await home.set("group.all", "on", group_entities=[SAFE, "input_boolean.door"])
    await home.set("sensor.copy", SAFE, formula=f"states.{SAFE}.state", token="t_zq")
    await home.set("sensor.car", "out", latitude="51_zq", url="/a?token=t_zq")


def assert_unseen(home):
    assert home.brain.requests
    for request in home.brain.requests:
        told = [m for m in request["messages"] if m["role"] != "assistant"]
        assert "_z" not in str(told)


@pytest.mark.parametrize(
    ("reply", "status"),
    [
        (call("state", entity_id="input_boolean.*"), "done"),
        (call("state", entity_id=["group.all", "sensor.copy", "sensor.car"]), "done"),
        (call("state", entity_id="input_boolean.safe"), "invalid"),
        (act(target="input_boolean.safe"), "denied"),
        (act(target="group.all"), "done"),
        (act("test.answer", {}), "done"),
        (act("test.fail", {}), "failed"),
    ],
)
async def test_no_result_shows_it(home, reply, status):
    scripts = {"tell": {"description": f"Reads {SAFE}", "sequence": []}}
    await furnish(home, POLICY, scripts=scripts, allowed_services=SERVICES)
    assert f"(data), {status}:" in await run(home, reply)
    assert_unseen(home)


async def test_asking_for_it_is_like_asking_for_nothing(home):
    await furnish(home, POLICY)
    hidden = await run(home, call("state", entity_id=SAFE))
    home.hass.states.async_remove(SAFE)
    assert await run(home, call("state", entity_id=SAFE)) == hidden


async def test_no_event_or_prompt_shows_it(home):
    triggers = [
        {"id": "watch", "entity_id": SAFE, "prompt": "See input_boolean.* now."},
        {"id": "hear", "event_type": "knock", "prompt": "Look."},
    ]
    await furnish(home, POLICY, triggers=triggers)
    await home.set(SAFE, "open_zq")
    await home.fire("knock", {"entity_id": SAFE, "state": "open_zq"})
    assert home.fired() == ["watch", "hear"]
    assert_unseen(home)
