"""A dry run and a backtest say what a real event would do."""

import json
from random import Random

import pytest

from homeassistant.setup import async_setup_component
from tests.acting import ASK, OPEN, act, furnish
from tests.home import hook, notify
from tests.leaks import BATH, SINK, leak, start_dry

PEOPLE = ("person.anna", "person.ben")
ZONE = "zone.home"
GUEST = "input_boolean.guest"


def random_trigger(random):
    choices = {
        "when": [None, "presence.away", "is_state('person.anna', 'not_home')"],
        "cooldown_seconds": [0, 600],
        "time_window": [None, "12:00-12:40"],
        "max_runs_per_day": [3, 300],
        "group_seconds": [0, 30],
        "conditions": [
            None,
            {"condition": "state", "entity_id": GUEST, "state": "off"},
            {"condition": "state", "entity_id": "person.anna", "state": "not_home"},
            {"not": [{"condition": "state", "entity_id": [*PEOPLE], "state": "home"}]},
        ],
    }
    keys = {key: random.choice(options) for key, options in choices.items()}
    return {"id": "left", "entity_id": "person.*", "to": "not_home"} | keys


@pytest.mark.parametrize("seed", range(20))
async def test_a_dry_runs_verdict_is_the_live_events(hass, home, seed):
    random = Random(seed)
    for person in PEOPLE:
        await home.set(person, "home")
    await home.set(GUEST, "off")
    text = {"timezone": "US/Pacific", "triggers": [random_trigger(random)]}
    await home.start(json.dumps(text))
    hub = home.entry.runtime_data
    runtime = hub.triggers.runtimes["left"]

    async def snooze(**more):
        minutes = random.choice([0, 0, 3])
        await home.action("snooze", trigger_id="left", duration=60 * minutes, **more)

    for _ in range(14):
        person = random.choice(PEOPLE)
        await random.choice(
            [
                snooze,
                lambda: snooze(entity_id=random.choice(PEOPLE)),
                lambda: home.set(GUEST, random.choice(["on", "off", "off"])),
                lambda: home.set(random.choice(PEOPLE), "home"),
            ]
        )()
        await home.set(person, "home")
        await home.advance(random.choice([7, 110, 410]))

        given = {"state": "not_home", "entity_id": person, "dry_run": True}
        said = (await home.action("fire", trigger_id="left", **given))["skipped"]
        before = runtime.last_skip
        await home.set(person, "not_home")

        happened = None if runtime.last_skip is before else runtime.last_skip["reason"]
        assert said == (happened if runtime.armed else "snoozed")


async def test_it_changes_no_cooldown(home):
    await start_dry(home, leak(cooldown_seconds=60))
    await home.set(SINK, "on")
    await home.action(
        "fire", trigger_id="leak", state="on", entity_id=SINK, dry_run=True
    )
    await home.advance(61)

    assert home.events("trigger.suppressed") == []


async def test_it_says_who_would_have_to_wait(home):
    file = {
        "quiet_hours": "11:00-13:00",
        "triggers": [hook(), hook("d", digest="18:00")],
    }
    await home.start(json.dumps(file))

    for name, until in (("hook", "14T21:00"), ("d", "15T02:00")):
        found = await home.action("fire", trigger_id=name, dry_run=True)
        assert found["held_until"] == {"ntfy": f"2026-01-{until}:00+00:00"}


async def test_a_false_condition_counts_for_home_assistants_own_triggers(home):
    trigger = {
        "id": "dusk",
        "triggers": [{"trigger": "event", "event_type": "dusk"}],
        "conditions": [{"condition": "state", "entity_id": GUEST, "state": "off"}],
    }
    await home.set(GUEST, "on")
    await home.start([trigger])

    found = await home.action("fire", trigger_id="dusk", dry_run=True)
    assert found["skipped"] == "condition"


async def test_a_state_may_be_typed_as_the_screens_say_it(hass, home):
    assert await async_setup_component(hass, "person", {})
    await home.set("person.anna", "home")
    await home.start([{"id": "left", "entity_id": "person.anna", "to": "not_home"}])

    found = await home.action("fire", trigger_id="left", state="Away", dry_run=True)
    assert (found["skipped"], found["alert"]["message"]) == (None, "anna is away.")


@pytest.mark.parametrize(
    ("policy", "words"), [(OPEN, "Would run: "), (ASK, "Would ask an admin: ")]
)
async def test_its_calls_are_what_would_happen(home, policy, words):
    await furnish(home, policy)
    home.brain.say(act())

    [step] = (await home.action("fire", trigger_id="hook", dry_run=True))["steps"]
    assert step["words"] == f"{words}“Turn on input boolean” on Door."


async def test_a_backtest_counts_a_group_once(recorder_mock, home):
    await start_dry(home, leak(group_seconds=30))
    await home.advance(5)
    for sensor, state in ((SINK, "on"), (BATH, "on"), (SINK, "off"), (SINK, "on")):
        await home.set(sensor, state)
        await home.advance(1)
    await home.advance(40)

    found = await home.action("backtest", trigger_id="leak")
    assert len(found["fires"]) == len(home.fired()) == 1


@pytest.mark.parametrize(
    "test",
    [
        {"when": 'is_state("zone.home", "0")'},
        {"conditions": {"condition": "numeric_state", "entity_id": ZONE, "below": 1}},
    ],
)
@pytest.mark.parametrize("people", [1, 2])
async def test_a_person_who_leaves_is_counted_out_of_the_zone(home, test, people):
    await home.set("person.anna", "home")
    await home.start([{"id": "left", "entity_id": "person.*", "to": "not_home"} | test])
    await home.set(ZONE, str(people))
    said = await home.action("fire", trigger_id="left", state="not_home", dry_run=True)
    assert (said["skipped"] is None, said["untested"]) == (people == 1, [])


async def test_it_says_what_it_could_not_test_and_still_keeps_the_hours(home):
    lamp = {"trigger": "state", "entity_id": "light.bed"}
    was_on = "{{ trigger.from_state.state == 'on' }}"
    tag = {"event_type": "tag", "when": "event.id == 1", "timezone": "US/Pacific"}
    await home.start(
        [
            {"id": "lamp", "triggers": [lamp], "conditions": [was_on]},
            {"id": "tag", **tag},
            {"id": "night", "time_window": "01:00-02:00", **tag},
        ]
    )
    said = [
        await home.action("fire", trigger_id=key, dry_run=True)
        for key in ("lamp", "tag", "night")
    ]
    assert [(one["skipped"], one["untested"]) for one in said] == [
        (None, ["conditions"]),
        (None, ["when"]),
        ("time_window", ["when"]),
    ]


async def test_the_timeline_calls_it_a_dry_run_and_nothing_else(home, admin):
    await home.start([hook()])
    home.brain.say(notify())
    await home.action("fire", trigger_id="hook", dry_run=True)
    ask = await admin()
    assert [run["status"] for run in (await ask("runs"))["runs"]] == ["dry_run"]
    assert (await ask("runs", status="notified"))["runs"] == []


@pytest.mark.parametrize(
    "block",
    [
        "{{ is_state('switch.fan', 'on') }}",
        {"condition": "template", "value_template": "{{ states.switch.fan.state }}"},
        {"condition": "numeric_state", "entity_id": "switch.fan", "above": 0},
    ],
)
async def test_a_condition_that_cannot_see_the_sample_is_not_called_false(home, block):
    await home.set("switch.fan", "off")
    await home.start([{"id": "fan", "entity_id": "switch.fan", "conditions": [block]}])
    said = await home.action("fire", trigger_id="fan", state="on", dry_run=True)
    assert (said["skipped"], said["untested"]) == (None, ["conditions"])
