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


async def test_a_glob_brings_its_entities_those_on_first(home):
    for number in range(14):
        value = "on" if number == 13 else "off"
        await home.set(f"binary_sensor.w{number:02}", value, device_class="window")
    await home.start([hook(prompt="Is any of binary_sensor.w* open?")])
    await home.post()

    assert "binary_sensor.w13: on" in home.told()
    assert "more match" in home.told()


@pytest.mark.parametrize(("keys", "shown"), [({}, True), ({"remember": False}, False)])
async def test_the_last_messages_are_shown_unless_remember_is_off(home, keys, shown):
    await home.start([hook(prompt="Don't say the same as yesterday.", **keys)])
    home.brain.say(notify("The first one"))
    await home.post()
    await home.post(body={"n": 2})

    assert ("The first one" in home.told()) is shown


async def test_the_words_of_a_task_change_nothing_that_is_told_beside_it(home):
    tasks = [
        "Tell me if it is above 3 kilowatts.",
        "Tell me if an order is over 100 euros.",
        "Don't notify me. Just turn on the light.",
        "Tell me urgently, unless you already did. Überblick, device class power.",
        "Tell me.",
    ]
    await home.set("sensor.mains", "1", unit_of_measurement="W", device_class="power")
    watch = {"entity_id": "sensor.mains"}
    await home.start(
        [watch | {"id": f"t{n}", "prompt": t} for n, t in enumerate(tasks)]
    )
    await home.set("sensor.mains", "400", unit_of_measurement="W", device_class="power")

    told = [
        json.dumps(one["messages"], ensure_ascii=False) for one in home.brain.requests
    ]
    rests = {text.replace(task, "") for text in told for task in tasks if task in text}
    assert len(told) == len(tasks)
    assert len(rests) == 1


@pytest.mark.parametrize(
    ("places", "told"),
    [
        (("not_home", "Work"), "None of them is at home: ada, bo are all out."),
        (("home", "home"), "All of them are at home: ada, bo."),
        (("home", "Work"), "Somebody is at home: ada. Out: bo."),
        (("not_home", "unknown"), "Out: ada. Not known: bo."),
    ],
)
async def test_who_is_at_home_is_said_if_several_are_named(home, places, told):
    for name, place in zip(("ada", "bo"), places, strict=True):
        await home.set(f"person.{name}", place)
    await home.start([hook(prompt="Read person.*")])
    await home.post()

    assert told in home.told()


async def test_the_task_is_repeated_after_each_result(home, brain):
    await home.start([hook(prompt="Add it up.")])
    brain.say({"tool": "overview"})
    await home.post()

    assert brain.requests[-1]["messages"][-1]["content"].endswith("Add it up.")
