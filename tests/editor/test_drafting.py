"""From a sentence to a trigger: the model picks, and code builds."""

import json

import pytest

from homeassistant.exceptions import ServiceValidationError
from homeassistant.setup import async_setup_component
from tests.home import POLICY

FREEZER, DOOR, WINDOW = (
    "sensor.freezer",
    "binary_sensor.front_door",
    "binary_sensor.office_window",
)
HOME = {
    FREEZER: ("-19", "temperature", "°C"),
    "sensor.house_power": ("300", "power", "W"),
    DOOR: ("off", "door", None),
    WINDOW: ("off", "window", None),
    "binary_sensor.attic_window": ("off", "window", None),
    "alarm_control_panel.alarm": ("disarmed", None, None),
    "switch.heater": ("off", None, None),
    "person.anna": ("home", None, None),
    "sensor.secret_freezer": ("-19", "temperature", "°C"),
}
COLD = "Tell me if the freezer is warmer than -12 for half an hour"
OPENS, OPEN = {"entity_id": DOOR, "to": "on"}, "front door is open"
ARMED = (
    '["armed_home", "armed_away", "armed_night", "armed_vacation", '
    '"armed_custom_bypass"]'
)


@pytest.fixture(autouse=True)
async def furnished(home, hass):
    for domain in ("binary_sensor", "switch", "alarm_control_panel"):
        assert await async_setup_component(hass, domain, {})
    for entity_id, (state, kind, unit) in HOME.items():
        await home.set(entity_id, state, device_class=kind, unit_of_measurement=unit)
    old = {"id": "old", "prompt": COLD, "entity_id": FREEZER}
    await home.start([old], f"{POLICY}\nhidden_entities: [sensor.secret_*]")


async def draft(home, text, *picks, **more):
    home.brain.say(json.dumps({str(n): pick for n, pick in enumerate(picks, 1)}))
    found = await home.action("draft", text=text, **more)
    assert found["trigger"]["prompt"] == text
    found["keys"] = {
        k: v for k, v in found["trigger"].items() if k not in ("id", "name", "prompt")
    }
    return found


@pytest.mark.parametrize(
    ("text", "picks", "keys"),
    [
        (
            COLD,
            ["freezer is warmer than -12"],
            {"entity_id": FREEZER, "above": -12, "for_seconds": 1800},
        ),
        (
            "Sag mir, wenn der Freezer 10 Minuten lang wärmer als minus 12,5 ist",
            ["freezer is wärmer als -12,5"],
            {"entity_id": FREEZER, "above": -12.5, "for_seconds": 600},
        ),
        (
            "When the house power is at least 2 kW, tell me",
            ["house power is at least 2 kW"],
            {"entity_id": "sensor.house_power", "above": 1999.999},
        ),
        (
            "Tell me if a window opens",
            ["any window sensor is open"],
            {"device_class": "window", "to": "on"},
        ),
        (
            "Tell me if the front door opens while nobody is home",
            [OPEN],
            OPENS | {"when": "presence.away"},
        ),
        (
            "Tell me if the front door opens, unless we are away",
            [OPEN],
            OPENS | {"when": "presence.home"},
        ),
        (
            "Tell me if the front door opens when the alarm is armed",
            [OPEN, "alarm is armed, in any mode"],
            OPENS | {"when": f'is_state("alarm_control_panel.alarm", {ARMED})'},
        ),
        (
            "Tell me if the front door opens and Anna isn't home",
            [OPEN, "anna comes home, or is at home"],
            OPENS | {"when": 'not (is_state("person.anna", "home"))'},
        ),
        (
            "Tell me if the front door opens between 11 pm and 5:30 at weekends",
            [OPEN],
            OPENS
            | {"time_window": "23:00-05:30", "when": 'time.weekday in ["sat", "sun"]'},
        ),
        (
            "Tell me if the front door or the office window opens",
            [[OPEN, "office window is open"]],
            {"entity_id": [DOOR, WINDOW], "to": "on"},
        ),
        (
            "Tell me if the office window is open and the heater is on",
            ["office window is open", "heater is on"],
            {
                "entity_id": [WINDOW, "switch.heater"],
                "to": "on",
                "when": f'is_state("{WINDOW}", "on") and '
                'is_state("switch.heater", "on")',
            },
        ),
        (
            "Tell me if the heater is on and nobody is home",
            ["heater is on"],
            {
                "entity_id": ["switch.heater", "person.*"],
                "when": 'is_state("switch.heater", "on") and presence.away',
            },
        ),
        (
            "Tell me when Anna leaves",
            ["anna leaves home, or is away"],
            {"entity_id": "person.anna", "from": "home"},
        ),
        (
            "Tell me when everybody has left",
            [],
            {"entity_id": "person.*", "from": "home", "when": "presence.away"},
        ),
        (
            "Every evening at 9, tell me if the front door is open",
            [OPEN],
            {"cron": "0 21 * * *", "when": f'is_state("{DOOR}", "on")'},
        ),
        ("On Mondays at 6:45 send me the week's plan", [], {"cron": "45 6 * * 1"}),
        ("Every 15 minutes, look around", [], {"cron": "*/15 * * * *"}),
        ("Jeden Morgen ein Überblick", [], {"cron": "0 7 * * *"}),
        (
            "Remind me of the hens 20 minutes before sunset",
            [],
            {
                "triggers": [
                    {"trigger": "sun", "event": "sunset", "offset": {"minutes": -20}}
                ]
            },
        ),
        (
            "Tell me urgently if the front door opens",
            [OPEN],
            OPENS | {"critical": True, "alert": {"message": "{name}: {state}"}},
        ),
    ],
)
async def test_what_code_can_test_goes_into_the_keys(home, text, picks, keys):
    assert (await draft(home, text, *picks))["keys"] == keys
    assert len(home.brain.requests) == bool(picks)


async def test_a_draft_is_summed_up_by_code_saves_nothing_and_hides_the_hidden(home):
    found = await draft(home, COLD, "freezer is warmer than -12")
    assert (
        "When freezer goes above -12 °C, and stays so for 30 minutes"
        in found["summary"]
    )
    assert found["doubts"] == []
    assert "secret" not in str(home.brain.requests)
    assert (await home.reload())["armed"] == ["old"]

    home.write("triggers.d/mine.yaml", [found["trigger"]])
    assert len((await home.reload())["armed"]) == 2


@pytest.mark.parametrize(
    ("text", "picks", "keys", "doubt"),
    [
        ("Tell me if the front door opens while it hails", [OPEN], OPENS, "it hails"),
        (
            "Tell me if the front door opens while the heater is on",
            [OPEN, "{{ 7 * 7 }}"],
            OPENS,
            "the heater is on",
        ),
        (
            "Tell me if the front door opens at night",
            [OPEN],
            OPENS | {"time_window": "22:00-06:00"},
            "22:00 to 06:00",
        ),
        (
            "Tell me if the front door opens or if the freezer is above 0",
            [OPEN, "freezer is above 0"],
            {"entity_id": [DOOR, FREEZER]},
            "alternatives",
        ),
        (
            "Tell me if the freezer is above 0 and the heater is on",
            ["freezer is above 0", "heater is on"],
            {
                "entity_id": FREEZER,
                "above": 0,
                "when": 'is_state("switch.heater", "on")',
            },
            "last thing",
        ),
    ],
)
async def test_what_is_in_doubt_is_left_to_the_model_and_said(
    home, text, picks, keys, doubt
):
    found = await draft(home, text, *picks)
    assert found["keys"] == keys
    assert doubt in " ".join(found["doubts"])


@pytest.mark.parametrize(
    ("text", "pick", "when"),
    [
        (
            "Tell me if the backup fails",
            "job status is something other than ok",
            'body.job.status != "ok"',
        ),
        ("Tell me if it is ok", "job status is ok", 'body.job.status == "ok"'),
        (
            "Tell me if the free space is below 5",
            "free space is below 5",
            'body["free space"] | float < 5',
        ),
        ("Tell me if it is late", "late is true", "body.late == true"),
    ],
)
async def test_a_sample_body_makes_a_webhook(home, text, pick, when):
    body = {"job": {"status": "ok"}, "free space": 40, "late": False}
    trigger = (await draft(home, text, pick, body=body))["trigger"]
    assert trigger["when"] == when
    home.write("triggers.d/mine.yaml", [trigger])
    await home.reload()
    assert (
        await home.post(trigger["id"], body, token=trigger["bearer_token"])
    ).status == 202


async def test_redrafting_moves_a_condition_from_the_prompt_into_code(home):
    found = await draft(home, COLD, "freezer is warmer than -12", trigger_id="old")
    assert found["trigger"]["id"] == "old"
    assert found["keys"] == {"entity_id": FREEZER, "above": -12, "for_seconds": 1800}


@pytest.mark.parametrize(
    ("text", "replies", "said"),
    [
        ("Be nice", [], "Nothing in your home fits"),
        (COLD, ['{"1": "the oven"}'], "Nothing in your home fits"),
        (COLD, ["Gladly!"], "not in JSON"),
        (COLD, [500, 500, 500], "HTTP 500"),
    ],
)
async def test_no_draft_says_why(home, text, replies, said):
    home.brain.say(*replies)
    with pytest.raises(ServiceValidationError, match=said):
        await home.action("draft", text=text)


async def test_an_alternative_that_was_not_picked_is_a_doubt(home):
    text = "Tell me if the front door or the office window opens"
    [doubt] = (await draft(home, text, [OPEN]))["doubts"]
    assert "not each was found" in doubt


async def test_the_model_is_offered_no_password(home):
    await home.set("input_text.freezer_code", "907153", mode="password")
    body = {"freezer": {"entity_id": "input_text.freezer_code", "state": "907153"}}
    await draft(
        home, "Tell me if the freezer is offline", "freezer is offline", body=body
    )
    assert "freezer is offline" in home.told()
    for secret in ("907153", "freezer code", "freezer_code"):
        assert secret not in str(home.brain.requests)
