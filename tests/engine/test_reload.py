"""Editing the files while Home Assistant runs."""

import pytest

from homeassistant.core import Context
from homeassistant.exceptions import Unauthorized
from tests.home import DOMAIN, TOKEN, Held, hook, notify

TICK = {"id": "tick", "prompt": "Look.", "cron": "0 * * * *", "timezone": "UTC"}
ALIAS_BOMB = "a0: &a0 [x, x]\n" + "".join(
    f"a{n + 1}: &a{n + 1} [*a{n}, *a{n}]\n" for n in range(30)
)


async def test_edit_is_noticed_within_five_seconds(home):
    await home.start([hook("old")])
    home.write("triggers.yaml", [hook("new")])
    await home.advance(5)

    assert (await home.post("old")).status == 404
    assert (await home.post("new")).status == 202


async def test_action_reloads_at_once_and_reports(home):
    await home.start([])
    home.write("triggers.yaml", [hook(), hook("off", enabled=False), {"id": "bad"}])

    response = await home.reload()

    assert response["armed"] == ["hook"]
    [error] = response["errors"]
    assert "bad" in error
    assert (await home.post()).status == 202


async def test_action_is_for_admins(hass, home, hass_read_only_user):
    await home.start([])
    context = Context(user_id=hass_read_only_user.id)

    with pytest.raises(Unauthorized):
        await hass.services.async_call(DOMAIN, "reload", blocking=True, context=context)


async def test_unchanged_triggers_keep_their_cooldown_and_timer(home):
    kept = [hook(cooldown_seconds=600), TICK]
    await home.start(kept)
    await home.post()

    home.write("triggers.yaml", [hook("moves_the_rest_down"), *kept])
    await home.reload()

    assert (await home.post()).status == 429
    assert len(home.events("trigger.scheduled")) == 1


async def test_run_in_progress_survives_a_reload(home, brain):
    await home.start([hook()])
    brain.say(held := Held(notify()))
    await home.post(settle=False)
    await held.asked.wait()

    home.write("triggers.yaml", [hook(), hook("other")])
    await home.reload()
    held.release()
    await home.settle()

    assert home.outcomes() == ["notified"]


async def test_changed_trigger_uses_its_new_prompt_and_token(home):
    await home.start([hook()])
    home.write("triggers.yaml", [hook(prompt="Look twice.", bearer_token="n" * 32)])
    await home.reload()

    assert (await home.post()).status == 401
    assert (await home.post(token="n" * 32)).status == 202
    assert "Look twice." in home.told()


async def test_changed_schedule_drops_its_old_time(home):
    await home.start([TICK])
    home.write("triggers.yaml", [TICK | {"cron": "30 13 * * *"}])
    await home.reload()

    await home.advance(3600)
    assert home.fired() == []
    await home.move_to("2026-01-15T13:30Z")
    assert home.fired() == ["tick"]


@pytest.mark.parametrize(
    "broken",
    [
        pytest.param(f"triggers:\n- bearer_token: {TOKEN}: [", id="syntax"),
        pytest.param("triggers:\n- cron: */5 * * * *", id="unquoted cron"),
        pytest.param("", id="empty"),
        pytest.param("trigers: []", id="misspelt key"),
        pytest.param("triggers: []\n" + "#" * 2**20, id="over 1 MiB"),
        pytest.param(ALIAS_BOMB, id="aliases"),
        pytest.param("triggers: " + "[" * 5000 + "]" * 5000, id="deep"),
    ],
)
async def test_broken_file_keeps_the_last_good_triggers(home, caplog, broken):
    await home.start([hook()])
    home.write("triggers.yaml", broken)
    await home.advance(5)

    assert [key.split(":")[0] for key in home.repairs()] == ["invalid_triggers_file"]
    assert (await home.post()).status == 202
    assert TOKEN not in f"{home.repairs()} {caplog.text}"

    home.write("triggers.yaml", [hook()])
    await home.advance(5)
    assert home.repairs() == {}


async def test_repair_of_a_trigger_clears_when_it_is_fixed(home):
    await home.start([hook("a", colour=1), hook("b", colour=1)])
    assert len(home.repairs()) == 2

    home.write("triggers.yaml", [hook("a"), hook("b", colour=1)])
    await home.advance(5)

    assert len(home.repairs()) == 1
    assert (await home.post("a")).status == 202
