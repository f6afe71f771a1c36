"""Whose run caused a change."""

import pytest

from custom_components.caesar_proactive.audit.own_contexts import OwnContexts
from homeassistant.core import Context
from tests.acting import DOOR, act, furnish
from tests.home import QUIET, call


def test_the_last_thousand_contexts_and_their_children_are_known():
    own, contexts = OwnContexts(), [Context() for _ in range(1001)]
    for context in contexts:
        own.add_action(context, "mine", by_model=True)
    for _ in range(1001):
        own.add(Context(), "flood")

    assert not own.has_acted(contexts[0])
    assert own.has_acted(contexts[1])
    assert own.has_acted(Context(parent_id=contexts[-1].id))


def watch(**fields):
    return {"id": "watch", "prompt": "Look.", "allowed_services": ["*.*"], **fields}


def skips(home):
    return [payload["reason"] for payload in home.payloads("trigger.skipped")]


async def test_a_run_that_reads_a_calendar_does_not_fire_itself(hass, home):
    async def no_events(_call):
        return {"calendar.work": {"events": []}}

    hass.services.async_register("calendar", "get_events", no_events, None, "only")
    await home.set("calendar.work", "off")
    await home.start([watch(event_type="call_service")])
    home.brain.say(call("calendar_read"), QUIET, call("calendar_read"))
    await home.fire("call_service", {"domain": "light", "service": "turn_on"})

    assert (home.fired(), skips(home)) == (["watch"], ["own_change"])


@pytest.mark.parametrize("start", ["on", "off"])
async def test_only_the_change_that_was_asked_for_is_the_runs_own(hass, home, start):
    policy = "allowed_tools: [notify]\nallowed_services: [input_boolean.*]"
    await furnish(
        home, policy, triggers=[watch(entity_id=DOOR, to="on", alert={"message": "On"})]
    )
    door = hass.data["entity_components"]["input_boolean"].get_entity(DOOR)
    if start == "on":
        await door.async_turn_on()
        await home.settle()
    home.brain.say(act("input_boolean.turn_off"))
    await home.action("fire", trigger_id="watch")
    context, before = home.audit[-1].context, len(home.fired())
    await home.advance(3)
    await door.async_turn_on()
    await home.settle()

    assert hass.states.get(DOOR).context is context
    assert (len(home.fired()), skips(home)) == (before + 1, [])


async def test_a_slow_devices_way_there_is_the_runs_own_and_its_way_back_is_not(
    hass, home
):
    async def ignore(_call):
        pass

    hass.services.async_register("cover", "close_cover", ignore)
    await home.set("cover.garage", "open", supported_features=3)
    await home.start([watch(entity_id="cover.garage")], "allowed_services: [cover.*]")
    home.brain.say(act("cover.close_cover", "cover.garage"))
    await home.action("fire", trigger_id="watch")
    context = home.audit[-1].context
    for value in ("closing", "closed", "opening"):
        hass.states.async_set("cover.garage", value, context=context)
        await home.advance(1)

    assert [p.get("to") for p in home.payloads("trigger.fired")] == [None, "opening"]
