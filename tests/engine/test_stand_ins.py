"""An alarm stays armed as it last loaded, if the edit that changed it went wrong."""

import pytest

from custom_components.caesar_proactive.panel.views import trigger_card
from tests.devices import MAINS
from tests.family import ANNA
from tests.home import call, hook
from tests.incidents.test_alarms import WET, edit, rings
from tests.leaks import BATH, SINK, start_dry
from tests.runs.test_fixed_actions import CLOSE, CLOSED, shutting

BROKEN_HOOK = hook(promt="x")


def cut_off(key):
    """Return the alarm as two entries, as a stray dash leaves it."""
    rest = shutting()
    return [rest, {key: rest.pop(key)}]


SLIPS = {
    "a key": [shutting(promt="x")],
    "critical": [shutting(critical="ture")],
    "enabled": [shutting(enabled="flase")],
    "its id": [shutting(id="le ak")],
    "its id and a key": [shutting(id="water", promt="x")],
    "a condition": [shutting(conditions=[{"condition": "sate"}])],
    "a dash before critical": cut_off("critical"),
    "a dash before actions": cut_off("actions"),
    "a copy above it": [shutting(entity_id=BATH), shutting()],
    "its id on another": [hook("leak"), shutting()],
    "an action's indent": [shutting(actions=[{"action": "light.turn_on"}]), CLOSE],
}


def card(home):
    hub = home.entry.runtime_data
    return trigger_card(hub, hub.triggers.loaded["leak"])


@pytest.mark.parametrize("restarts", [0, 2])
@pytest.mark.parametrize("slip", SLIPS.values(), ids=SLIPS)
async def test_it_rings_and_closes_the_valve(home, family, valve, slip, restarts):
    await start_dry(home, shutting())
    await edit(home, *slip)
    for _ in range(restarts):
        await home.restart()
    await home.advance(120)
    await home.set(SINK, "on")
    assert (family.sees(ANNA), valve.asked) == ([CLOSED], ["close"])
    assert any(key.startswith("invalid_trigger:") for key in home.repairs())
    assert "It stays armed as it was" in card(home)["warnings"][0]

    await edit(home, shutting())
    assert (rings(family), valve.asked) == ([WET], ["close"])
    assert (card(home)["warnings"], home.repairs()) == ([], {})


async def test_a_typo_made_while_home_assistant_is_down_is_no_different(
    home, family, valve
):
    await start_dry(home, shutting())
    home.write("triggers.yaml", SLIPS["a key"])
    await home.restart()
    await home.set(SINK, "on")
    assert family.sees(ANNA) == [CLOSED]


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize("how", ["moved", "merged", "copied"])
async def test_the_mistake_may_be_elsewhere(home, family, valve, how, restarts):
    await start_dry(home, BROKEN_HOOK, shutting())
    if how == "moved":
        home.write("triggers.d/water.yaml", "triggers:\n- id: leak\n  critical:true\n")
        await edit(home, BROKEN_HOOK)
    elif how == "merged":
        await edit(home, shutting() | BROKEN_HOOK)
    else:
        await edit(home, shutting(), shutting())
        await edit(home, shutting(entity_id=BATH), shutting())
    if restarts:
        await home.restart()
    await home.set(SINK, "on")
    assert (family.sees(ANNA), valve.asked) == ([CLOSED], ["close"])


async def test_one_with_a_new_id_leaves_no_ghost_beside_a_typo(home, family, valve):
    await start_dry(home, shutting())
    await edit(home, shutting(id="water"), BROKEN_HOOK)
    await home.set(SINK, "on")
    assert (rings(family), valve.asked) == ([WET], ["close"])


async def test_it_outlasts_a_second_slip_that_breaks_the_whole_file(
    home, family, valve
):
    await start_dry(home, shutting())
    await edit(home, *SLIPS["a key"])
    home.write("triggers.yaml", "triggers: [")
    await home.reload()
    await home.restart()
    await home.set(SINK, "on")
    assert family.sees(ANNA) == [CLOSED]


@pytest.mark.parametrize("restarts", [False, True])
async def test_it_is_the_newest_that_loaded_despite_anothers_mistake(
    home, family, valve, restarts
):
    await start_dry(home, shutting())
    await edit(home, shutting(entity_id=BATH), BROKEN_HOOK)
    await edit(home, *SLIPS["a key"], BROKEN_HOOK)
    if restarts:
        await home.restart()
    await home.set(SINK, "on")
    await home.set(BATH, "on")
    assert rings(family) == ["bath leak is wet"]


@pytest.mark.parametrize("restarts", [False, True])
@pytest.mark.parametrize(
    "edits",
    [
        [[shutting(promt="x", enabled=False)]],
        [[shutting(), BROKEN_HOOK], [BROKEN_HOOK]],
        [[shutting(promt="x")], []],
        [[], [shutting(promt="x")]],
        [[shutting(critical=False)], [shutting(promt="x")]],
        [[shutting(enabled=False), {"to": "on"}]],
    ],
    ids=["disabled", "deleted", "deleted later", "deleted before", "no alarm", "off"],
)
async def test_one_that_its_owner_took_away_has_none(
    home, family, valve, edits, restarts
):
    await start_dry(home, shutting())
    for triggers in edits:
        await edit(home, *triggers)
    if restarts:
        await home.restart()
    await home.set(SINK, "on")
    assert (rings(family), valve.asked) == ([], [])


@pytest.mark.parametrize(("slip", "asked"), [({}, ["open"]), ({"promt": "x"}, [])])
async def test_its_model_may_not_act(home, family, valve, slip, asked):
    alarm = shutting(prompt="Look.", actions=None, allowed_services=["valve.*"])
    policy = "{allowed_tools: [notify, call_service], allowed_services: [valve.*]}"
    await start_dry(home, alarm, policy=policy)
    await edit(home, alarm | slip)
    home.brain.say(call("call_service", service="valve.open_valve", target=MAINS))
    await home.set(SINK, "on")
    assert (rings(family), valve.asked) == ([WET], asked)
