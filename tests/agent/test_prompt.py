"""What the brain is told."""

import json

import pytest

from tests.home import hook, notify


def system(request):
    first = request["messages"][0]
    assert first["role"] == "system"
    return first["content"]


async def test_system_message_is_the_same_for_every_run(home, brain):
    await home.start([hook("a", prompt="Water the ferns."), hook("b")])
    await home.post("a", {"secret": "marmalade"})
    await home.advance(86_400)
    await home.post("b")

    first, second = brain.requests
    assert first["messages"][:-1] == second["messages"][:-1]
    assert "notify" in system(first)
    assert first["messages"][-1]["role"] == "user"


async def test_tools_that_the_policy_denies_are_not_offered(home, brain):
    await home.start([hook()])
    await home.post()
    home.write("policy.yaml", "allowed_tools: []")
    await home.reload()
    await home.post()

    assert ["priority" in system(request) for request in brain.requests] == [
        True,
        False,
    ]


async def test_instructions_join_the_system_message(home, brain):
    await home.start(json.dumps({"instructions": "Use Welsh.", "triggers": [hook()]}))
    await home.post()

    assert "Use Welsh." in system(brain.requests[0])


async def test_prompt_is_no_template_and_comes_with_the_local_time(home):
    await home.start([hook(prompt="Say {{ 6 * 7 }} and {name}.")])
    await home.move_to("2026-02-03T21:45")
    await home.post()

    for part in ("Say {{ 6 * 7 }} and {name}.", "2026-02-03", "21:45"):
        assert part in home.told()


async def test_only_states_that_the_prompt_names_are_included(home):
    await home.set("person.ada", "at_sea")
    await home.set("person.bo", "at_work")
    await home.set("sun.sun", "below_horizon")
    await home.set("lock.vault", "jammed")
    await home.start([hook(prompt="Read person.* and sun.sun.")])
    await home.post(body="Also read lock.vault")

    for state in ("at_sea", "at_work", "below_horizon"):
        assert state in home.told()
    assert "jammed" not in home.told()


async def test_size_does_not_depend_on_the_size_of_the_home(hass, home):
    await home.start([hook(prompt="Read sensor.*")])
    for count in (200, 1000):
        for number in range(count):
            hass.states.async_set(f"sensor.s{number:04}", "1")
        await home.post()

    assert len(home.told(1)) < len(home.told(0)) + 20


async def test_a_device_class_in_the_prompt_brings_its_entities_those_on_first(home):
    for number in range(14):
        value = "on" if number == 13 else "off"
        await home.set(f"binary_sensor.w{number:02}", value, device_class="window")
    await home.start([hook(prompt="Is a sensor of device class window open?")])
    await home.post()

    assert "binary_sensor.w13: on" in home.told()
    assert "more match" in home.told()


@pytest.mark.parametrize(
    ("prompt", "body", "shown"),
    [
        ("Look.", {"n": 2}, False),
        ("Tell me, unless you already did.", {"n": 2}, True),
        ("Look.", None, True),
    ],
)
async def test_earlier_messages_stay_away_from_a_new_event(home, prompt, body, shown):
    await home.start([hook(prompt=prompt)])
    home.brain.say(notify("The first one"))
    await home.post()
    await home.action("fire", trigger_id="hook", **({"body": body} if body else {}))

    assert ("The first one" in home.told()) is shown


@pytest.mark.parametrize(
    ("task", "is_plain"),
    [
        ("These batteries are low. Tell me which ones to change.", True),
        ("Tell me if it is below 5.", False),
        ("Tell me, unless I know.", False),
        ("Switch the fan on.", False),
    ],
)
async def test_a_task_with_no_condition_is_said_to_want_a_message(home, task, is_plain):
    await home.set("sensor.cell", "full")
    await home.start([{"id": "low", "entity_id": "sensor.cell", "prompt": task}])
    await home.set("sensor.cell", "low")

    assert ("ask for a notification now? Yes." in home.told()) == is_plain
