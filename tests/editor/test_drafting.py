"""From a sentence to a trigger: the model interprets, and code builds."""

import pytest

from custom_components.caesar_proactive.brains.tokens import estimate_turns
from homeassistant.exceptions import ServiceValidationError
from homeassistant.util.yaml.objects import NodeStrClass
from tests.editor.drafting import (
    COLD,
    DOOR,
    FREEZER,
    LASTS,
    OPENS,
    WARM,
    WINDOW,
    draft,
    furnish,
    limit,
    part,
)
from tests.home import QUIET

DAILY = {"cron": "0 7 * * *"}
OPENED = {"entity_id": DOOR, "to": "on"}
HEATER = part("the heater is on", if_="heater", is_="on")
AWAY = part("while we are out", if_="Household", is_="nobody home")
OR_WINDOW = part("or the office window", or_="office window", becomes="open")
NIGHT = part("from 22 to 6", between="22:00", and_="06:00")
WORKDAYS = ["mon", "tue", "wed", "thu", "fri"]
ARMED = (
    '["armed_home", "armed_away", "armed_night", "armed_vacation", '
    '"armed_custom_bypass"]'
)


@pytest.fixture(autouse=True)
async def furnished(home):
    await furnish(home)


@pytest.mark.parametrize(
    ("parts", "keys"),
    [
        ([WARM, LASTS], {"entity_id": FREEZER, "above": -12, "for_seconds": 1800}),
        (
            [limit("freezer au-dessus de 80 F", "freezer", "above", 80, "°F")],
            {"entity_id": FREEZER, "above": 26.67},
        ),
        (
            [limit("power mindestens 2,5 kW", "house power", "at least", 2.5, "kW")],
            {"entity_id": "sensor.house_power", "above": 2499.9999},
        ),
        (
            [part("a window opens", if_="Any window", becomes="open")],
            {"entity_id": "binary_sensor.*", "device_class": "window", "to": "on"},
        ),
        ([OPENS, AWAY], OPENED | {"when": "presence.away"}),
        (
            [OPENS, part("the alarm is set", if_="alarm", is_="armed")],
            OPENED | {"when": f'is_state("alarm_control_panel.alarm", {ARMED})'},
        ),
        (
            [OPENS, part("unless Anna is in", unless="anna", is_="home")],
            OPENED | {"when": 'not (is_state("person.anna", "home"))'},
        ),
        (
            [OPENS, part("except on weekends", except_days=["sat", "sun"])],
            OPENED | {"when": 'time.weekday in ["mon", "tue", "wed", "thu", "fri"]'},
        ),
        (
            [OPENS, part("not from 11 pm to 5:30", not_between="23:00", and_="05:30")],
            OPENED | {"time_window": "05:30-23:00"},
        ),
        (
            [OPENS, part("at most every 2 h", at_most_every=2, unit="hours")],
            OPENED | {"cooldown_seconds": 7200},
        ),
        (
            [OPENS, OR_WINDOW, LASTS],
            {"entity_id": [DOOR, WINDOW], "to": "on", "for_seconds": 1800},
        ),
        (
            [
                part("at 7", at="07:00"),
                part("on Mondays", days=["mon"]),
                part("and at 9", at="09:00"),
                part("on Sundays", days=["sun"]),
            ],
            {
                "cron": "0 7,9 * * mon,sun",
                "when": '(time.between("07:00", "07:01") and time.weekday in ["mon"]) '
                'or (time.between("09:00", "09:01") and time.weekday in ["sun"])',
            },
        ),
        (
            [AWAY, HEATER],
            {
                "entity_id": "switch.heater",
                "to": "on",
                "for_seconds": 1,
                "when": "presence.away",
            },
        ),
        (
            [part("Anna leaves", if_="anna", becomes="away")],
            {"entity_id": "person.anna", "from": "home"},
        ),
        (
            [part("all have left", if_="Household", becomes="nobody home")],
            {"entity_id": "person.*", "from": "home", "when": "presence.away"},
        ),
        (
            [part("the heater drops out", if_="heater", becomes="offline")],
            {"entity_id": "switch.heater", "to": "unavailable"},
        ),
        (
            [part("at 7 in the evening", at="19:00"), HEATER],
            {"cron": "0 19 * * *", "when": 'is_state("switch.heater", "on")'},
        ),
        (
            [part("Monday to Friday", days=WORKDAYS), part("at 7", at="07:00")],
            {"cron": "0 7 * * mon,tue,wed,thu,fri"},
        ),
        (
            [part("7am", at="07:00"), part("and 7pm", at="19:00")],
            {"cron": "0 7,19 * * *"},
        ),
        (
            [part("at 7:30", at="07:30"), part("and 19h", at="19:00")],
            {
                "cron": "0,30 7,19 * * *",
                "when": 'time.between("07:30", "07:31") '
                'or time.between("19:00", "19:01")',
            },
        ),
        (
            [part("each 1st", monthly_on=1), part("at 9", at="09:00")],
            {"cron": "0 9 1 * *"},
        ),
        (
            [part("every 2 days", interval=2, unit="days"), part("at 9", at="09:00")],
            {"cron": "0 9 * * *", "cooldown_seconds": 46 * 3600},
        ),
        ([part("every 15 min", interval=15, unit="min")], {"cron": "*/15 * * * *"}),
        ([part("every 6 h", interval=6, unit="hours")], {"cron": "0 */6 * * *"}),
        ([part("not urgent, but", emergency=False), OPENS], OPENED),
    ],
)
async def test_what_code_can_test_goes_into_the_keys(home, parts, keys):
    found = await draft(home, *parts)

    assert (found["keys"], found["doubts"]) == (keys, [])
    assert found["trigger"]["alert"]["send"] == "unless_told"
    assert len(home.brain.requests) == 1


@pytest.mark.parametrize(
    ("parts", "keys", "doubt"),
    [
        (
            [OPENS, part("at night", between="22:00", and_="06:00")],
            OPENED | {"time_window": "22:00-06:00"},
            "“at night” was taken as 22:00 and 06:00.",
        ),
        (
            [OPENS, part("wake me", emergency=True)],
            OPENED | {"critical": True},
            "“wake me” makes it an alarm",
        ),
        (
            [part("la porte s'ouvre", if_="front door", becomes="open")],
            OPENED,
            "was taken as front door",
        ),
        ([OPENS, {"note": "if the heater is on"}], OPENED, "names heater, but"),
        ([OPENS, part("tell Anna", send_to="Anna")], OPENED, "No phone is known"),
        ([part("on Mondays", days=["mon"])], {"cron": "0 9 * * mon"}, "at 09:00"),
        (
            [part("on 24.12.", date="12-24"), part("at 8", at="08:00")],
            {"cron": "0 8 24 12 *"},
            "every year",
        ),
        (
            [part("every 45 minutes", interval=45, unit="minutes")],
            {"cron": "*/45 * * * *"},
            "cannot keep that interval",
        ),
        (
            [OPENS, part("or freezer > 0", or_="freezer", is_="above", value=0)],
            {
                "entity_id": [DOOR, FREEZER],
                "when": f'is_state("{DOOR}", "on") or states("{FREEZER}") | float > 0',
                "cooldown_seconds": 3600,
            },
            "at most once an hour",
        ),
        ([OPENS, {"note": "except for the cleaner"}], OPENED, "taken as a remark"),
        (
            [OPENS, HEATER, AWAY],
            OPENED | {"when": 'is_state("switch.heater", "on") and presence.away'},
            "all at once: “the heater is on” and “while we are out”",
        ),
        (
            [OPENS, LASTS, OR_WINDOW, part("for 1 hour", for_=1, unit="hours")],
            {"entity_id": [DOOR, WINDOW], "to": "on", "for_seconds": 1800},
            "is not tested",
        ),
        (
            [OPENS, LASTS, OR_WINDOW],
            {"entity_id": [DOOR, WINDOW], "to": "on"},
            "is not tested",
        ),
        (
            [OPENS, AWAY, OR_WINDOW],
            {"entity_id": [DOOR, WINDOW], "to": "on"},
            '"while we are out" is not tested',
        ),
        (
            [OPENS, NIGHT, part("or we are out", or_="Household", is_="nobody home")],
            OPENED,
            '"from 22 to 6" is not tested',
        ),
        (
            [OPENS, part("on Fridays", days=["fri"]), NIGHT],
            OPENED
            | {
                "time_window": "22:00-06:00",
                "when": 'time.weekday in ["fri"] or (time.weekday in ["sat"] '
                'and time.between("00:00", "06:00"))',
            },
            "all at once",
        ),
        (
            [
                part("at 10", at="10:00"),
                part(
                    "unless the front door has opened",
                    unless="front door",
                    becomes="open",
                ),
            ],
            {"cron": "0 10 * * *"},
            "is not tested",
        ),
        (
            [OPENS, part("at most every 2 weeks", at_most_every=2, unit="weeks")],
            OPENED | {"cooldown_seconds": 604_800},
            "a week at most",
        ),
    ],
)
async def test_what_was_taken_on_trust_is_named(home, parts, keys, doubt):
    found = await draft(home, *parts)

    assert found["keys"] == keys
    assert doubt in " ".join(found["doubts"])


@pytest.mark.parametrize(
    ("words", "keys"),
    [
        ("while it hails", {"other": "while it hails"}),
        ("while it hails", {"if": "{{ 7 * 7 }}", "is": "on"}),
        ("while the heater hums", {"if": "heater", "is": "humming"}),
        ("the heater is above 3", {"if": "heater", "is": "above", "value": 3}),
        ("the freezer is cold", {"if": "freezer", "is": "cold"}),
        ("freezer > 3 kW", {"if": "freezer", "is": "above", "value": 3, "unit": "kW"}),
        ("unless the heater is gone", {"unless": "heater", "is": "offline"}),
        ("on Funday", {"days": ["fun"]}),
        ("for ages", {"for": 1e300, "unit": "days"}),
        ("at noonish", {"between": "12:00", "and": "12:00"}),
        ("if you like", {"colour": "red"}),
        ("if you like", {}),
        ("for 10 minutes", {"note": "for 10 minutes"}),
        ("on the 1st", {"monthly_on": 1}),
    ],
)
async def test_what_cannot_be_tested_is_left_to_the_model(home, words, keys):
    found = await draft(home, OPENS, part(words, **keys))

    assert found["keys"] == OPENED
    assert f'"{words}" is not tested' in " ".join(found["doubts"])
    assert "alert" not in found["trigger"]


async def test_a_test_from_no_words_of_the_sentence_is_dropped(home):
    found = await draft(home, OPENS, AWAY, text="the front door opens")

    assert (found["keys"], found["doubts"]) == (OPENED, [])


async def test_words_that_are_in_no_part_are_named(home):
    found = await draft(home, OPENS, text="the front door opens, but not at night")

    assert '"but not at night" is not tested' in found["doubts"][0]


@pytest.mark.parametrize(
    ("first", "told"),
    [
        ([WARM], 'No part has the words "for 30 minutes"'),
        ([WARM | {"value": 12}, LASTS], "has lost its -12"),
        ([WARM | {"if": "house power", "unit": "W"}, LASTS], "names freezer, not"),
        ([WARM, LASTS | {"unit": "hours"}], "the unit is minutes"),
        ([], "No part names a device or a time"),
    ],
)
async def test_a_mistake_goes_back_once(home, first, told):
    found = await draft(home, *first, text=COLD, again=[WARM, LASTS])

    assert told in home.told()
    assert found["keys"] == {"entity_id": FREEZER, "above": -12, "for_seconds": 1800}
    assert (found["doubts"], len(home.brain.requests)) == ([], 2)


async def test_tomorrow_is_a_date(home):
    await home.move_to("2026-02-28T21:45")
    parts = part("tomorrow", date="tomorrow"), part("at 8", at="08:00")

    assert (await draft(home, *parts))["keys"] == {"at": "2026-03-01 08:00"}


async def test_a_draft_saves_nothing_and_is_sent_whatever_the_model_says(home):
    found = await draft(home, OPENS)
    assert "When front door becomes Open" in found["summary"]
    assert (await home.reload())["armed"] == ["old"]

    home.write("triggers.d/mine.yaml", [found["trigger"]])
    await home.reload()
    home.brain.say(QUIET)
    await home.set(DOOR, "on", device_class="door")
    assert [one["message"] for one in await home.phone()] == ["front door: Open"]


@pytest.mark.parametrize(
    ("given", "when", "is_exact"),
    [
        (
            {"unless": "Webhook job status", "is": "ok"},
            'not (body.job.status == "ok")',
            1,
        ),
        ({"if": "Webhook job status", "is": "failed"}, 'body.job.status != "ok"', 0),
        ({"if": "Webhook late", "is": True}, "body.late != false", 1),
        (
            {"if": "Webhook free space", "is": "below", "value": 5},
            'body["free space"] | float < 5',
            1,
        ),
    ],
)
async def test_a_sample_body_makes_a_webhook(home, given, when, is_exact):
    body = {"job": {"status": "ok"}, "free space": 40, "late": False}
    trigger = (await draft(home, part("if so", **given), body=body))["trigger"]
    assert (trigger["when"], "alert" in trigger) == (when, is_exact)

    home.write("triggers.d/mine.yaml", [trigger])
    await home.reload()
    sent = await home.post(trigger["id"], body, token=trigger["bearer_token"])
    assert sent.status == 202


async def test_redrafting_moves_a_condition_from_the_prompt_into_code(home):
    found = await draft(home, WARM, LASTS, trigger_id="old")

    assert found["trigger"]["id"] == "old"
    assert found["keys"] == {"entity_id": FREEZER, "above": -12, "for_seconds": 1800}


async def test_redrafting_a_schedule_keeps_to_the_days_of_its_task(home):
    home.write("triggers.yaml", [{"id": "old", "prompt": COLD} | DAILY])
    await home.reload()

    found = await draft(home, part("on Mondays", days=["mon"]), trigger_id="old")

    assert found["keys"] == DAILY | {"when": 'time.weekday in ["mon"]'}


async def test_a_night_that_is_one_of_two_alternatives_limits_nothing(home):
    found = await draft(
        home,
        OPENS,
        part("on Fridays", days=["fri"]),
        part("from 22 to 6", between="22:00", and_="06:00"),
        part("or while the heater is on", or_="heater", is_="on"),
    )

    assert "time_window" not in found["keys"]
    assert any("from 22 to 6" in one for one in found["doubts"])


async def test_redrafting_cuts_off_no_second_branch(home):
    otherwise = {
        "other": "Otherwise just mention it",
        "words": "Otherwise just mention it",
    }
    found = await draft(home, WARM, otherwise, trigger_id="old")

    assert found["keys"] == {"entity_id": FREEZER}
    assert "left as it is" in found["doubts"][-1]


async def test_the_homes_zone_may_come_from_its_configuration_file(hass, home):
    hass.config.time_zone = NodeStrClass("Europe/Berlin")
    home.write("triggers.yaml", "triggers: []")
    await home.reload()

    assert (await draft(home, OPENS))["keys"] == OPENED


@pytest.mark.parametrize(
    ("replies", "said"),
    [
        (["Gladly!"] * 2, "No device or time was found"),
        ([{"parts": [7, None]}] * 2, "No device or time was found"),
        ([500] * 3, "HTTP 500"),
    ],
)
async def test_no_draft_says_why(home, replies, said):
    home.brain.say(*replies)
    with pytest.raises(ServiceValidationError, match=said):
        await home.action("draft", text=COLD)


async def test_in_a_large_home_the_model_says_what_to_look_for(hass, home):
    for number in range(500):
        hass.states.async_set(f"switch.plug_{number}", "off")
    home.brain.say({"devices": ["front door"]})
    found = await draft(
        home, part("la porte s'ouvre", if_="front door", becomes="open")
    )

    assert found["keys"] == OPENED
    assert "plug" not in home.told()


async def test_the_largest_small_home_fits_a_default_ollama(home):
    for number in range(33):
        options = [f"state number {one} of this" for one in range(10)]
        await home.set(f"select.choice_{number}", options[0], options=options)
    await draft(home, OPENS)

    turns = [one["content"] for one in home.brain.requests[0]["messages"]]
    assert estimate_turns(turns) < 4096 - 512
    assert len(turns) > 8


async def test_the_model_is_offered_nothing_hidden_and_no_password(home):
    await home.set("input_text.freezer_code", "907153", mode="password")
    body = {"freezer": {"entity_id": "input_text.freezer_code", "state": "907153"}}
    await draft(home, WARM, body=body)

    assert "freezer: °C" in home.told()
    for secret in ("907153", "freezer code", "freezer_code", "secret"):
        assert secret not in str(home.brain.requests)
