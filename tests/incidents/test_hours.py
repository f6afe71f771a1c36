"""News at each person's own time: their quiet hours, and digests."""

import json

import pytest

from testbed.phones import buttons
from tests.acting import ASK, act, furnish, run
from tests.family import ANNA, BEN, CLEO, EVERYBODY
from tests.home import hook, notify
from tests.leaks import BATH, SINK, flap, leak, start_dry, texts

# It is noon.
NIGHT_WORKER = {"person.ben": {"quiet_hours": "09:00-16:00"}}
WET = "sink leak is wet"


def file(*triggers, people=NIGHT_WORKER, **top):
    return json.dumps({"people": people, "triggers": triggers, **top})


def news(**more):
    return leak({"priority": 3, **more.pop("alert", {})}, recipients=EVERYBODY, **more)


async def start(home, *triggers, **top):
    await start_dry(home)
    home.write("triggers.yaml", file(*triggers, **top))
    assert (await home.reload())["errors"] == []


@pytest.mark.parametrize("restart", [False, True])
async def test_one_who_works_nights_is_told_on_waking(home, family, restart):
    await start(home, news())
    await home.set(SINK, "on")
    assert [family.said(one) for one in (ANNA, BEN)] == [[WET], []]

    if restart:
        await home.restart()
    await home.move_to("2026-01-14T16:00:01")

    assert family.said(BEN) == [f"{WET}\nThis is from 12:00."]
    assert family.said(ANNA) == [WET]


async def test_one_got_it_serves_for_those_who_sleep(home, family):
    await start(home, news(ring_seconds=600))
    await home.set(SINK, "on")
    await family.tap(ANNA, "Got it")
    await home.move_to("2026-01-14T16:00:01")

    assert family.said(BEN) == []
    assert family.sees(CLEO) == [f"Anna has got it.\n{WET}"]


@pytest.mark.parametrize(("clear", "told"), [(True, 0), (False, 1)])
async def test_what_is_over_by_then_is_news_unless_it_clears(home, family, clear, told):
    await start(home, news(alert={"clear": clear}))
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    await home.move_to("2026-01-14T16:00:01")

    assert len(family.said(BEN)) == told
    assert not home.entry.runtime_data.incidents.register.incidents


async def test_own_hours_replace_the_homes_and_hold_no_alarm(home, family):
    people = {
        "person.ben": {"quiet_hours": "21:00-09:00"},
        "person.cleo": {"quiet_hours": False},
    }
    alarm = news(id="alarm", entity_id=BATH, critical=True)
    await start(
        home, news(entity_id=SINK), alarm, people=people, quiet_hours="11:00-13:00"
    )
    await home.set(SINK, "on")
    assert [len(family.said(one)) for one in (ANNA, BEN, CLEO)] == [0, 1, 1]

    await home.set(BATH, "on")
    assert family.said(ANNA) == ["bath leak is wet"]


async def test_a_step_to_one_who_sleeps_holds_up_no_later_step(home, family):
    steps = [
        {"after_seconds": 60, "recipients": "person.ben"},
        {"after_seconds": 120, "recipients": "person.cleo"},
    ]
    await start(home, news(escalate=steps) | {"recipients": "person.anna"})
    await home.set(SINK, "on")
    for _ in range(2):
        await home.advance(61)
    assert [len(family.said(one)) for one in (BEN, CLEO)] == [0, 1]

    await home.move_to("2026-01-14T16:00:01")
    await family.tap(BEN, "Got it")
    assert family.sees(ANNA) == [f"Ben has got it.\n{WET}"]


async def test_a_questions_time_starts_when_an_admin_is_awake(home, family):
    trigger = hook(allowed_services=["input_boolean.turn_on"], recipients=EVERYBODY)
    people = {"person.anna": {"quiet_hours": "09:00-16:00"}}
    await furnish(home, ASK, triggers=file(trigger, people=people))
    await run(home, act())
    await home.move_to("2026-01-14T16:00:01")
    await family.tap(ANNA, "Approve")

    assert home.hass.states.get("input_boolean.door").state == "on"


async def test_all_that_one_slept_through_is_one_message_with_one_got_it(home, family):
    await start(home, news(repeat_seconds=86400), hook(recipients=EVERYBODY))
    await home.set(SINK, "on")
    await home.advance(3600)
    home.brain.say(notify("A parcel has come"))
    await home.post()
    await home.move_to("2026-01-14T16:00:01")

    [push] = family.relay.pushes[BEN]
    assert push["title"] == "2 things have happened"
    assert push["message"] == f"12:00 Leak: {WET}\n13:00 Hook: A parcel has come"
    assert buttons(push) == ["Got it"]
    await family.tap(BEN, "Got it")
    assert f"Ben has got it.\n{WET}" in family.sees(ANNA)
    assert len(family.relay.pushes[BEN]) == 1
    [hooks] = [
        one for one in home.entry.runtime_data.history.newest() if one.notifications
    ]
    assert hooks.deliveries["words-0"]["ben"] == "handed_over"


def chores(**more):
    low = {"id": "low", "entity_id": "sensor.*_battery", "below": 20}
    gone = {"id": "gone", "entity_id": "switch.plug", "to": "unavailable"}
    return [one | {"digest": "18:00", **more} for one in (low, gone)]


async def set_batteries(home, level, *names):
    for name in names:
        await home.set(f"sensor.{name}_battery", level, unit_of_measurement="%")


@pytest.mark.parametrize("restart", [False, True])
async def test_a_digest_is_one_message_at_six_with_no_model(home, restart):
    await set_batteries(home, 50, "door", "remote")
    await home.set("switch.plug", "on")
    await home.start(chores())
    await set_batteries(home, 9, "door", "remote")
    await home.advance(3600)
    await home.set("switch.plug", "unavailable")
    await set_batteries(home, 100, "remote")
    await home.move_to("2026-01-14T17:59:50")
    if restart:
        await home.restart()
    assert await home.phone() == []

    await home.advance(11)
    await home.advance(24 * 3600)

    assert texts(await home.phone()) == [
        "12:00 Low: door battery is 9 %.\n13:00 Gone: plug is unavailable."
    ]
    assert home.brain.requests == []


async def test_a_digest_that_was_missed_comes_after_the_restart(home):
    await set_batteries(home, 50, "door", "remote")
    await home.start(chores()[:1])
    await set_batteries(home, 9, "door", "remote")
    await home.stop()
    await home.move_to("2026-01-14T20:00")
    assert await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.settle()

    [message] = await home.phone()
    assert message["title"] == "2 things have happened"


async def test_a_digest_keeps_what_has_recovered_if_it_is_told_to(home):
    await start_dry(home, leak({"clear": False}, digest="18:00"))
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    await home.move_to("2026-01-14T18:00:01")

    assert texts(await home.phone()) == [f"{WET}\nThis is from 12:00."]


async def test_a_digest_waits_for_each_persons_hours(home, family):
    await start(home, news(digest="14:00"))
    for sensor in (SINK, BATH):
        await home.set(sensor, "on")
    await home.move_to("2026-01-14T14:00:01")
    assert [len(family.said(one)) for one in (ANNA, BEN)] == [1, 0]

    await home.move_to("2026-01-14T16:00:01")
    assert family.said(BEN) == family.said(ANNA)


async def test_a_long_digest_loses_no_word_and_sounds_once(home):
    await home.start([hook(digest="18:00", alert={"message": "{body.text}"})])
    for letter in "abcdefgh":
        await home.post(body={"text": letter * 200})
    await home.move_to("2026-01-14T18:00:01")

    pages = await home.phone()
    assert sorted(page.get("priority", 3) for page in pages) == [2, 3]
    assert all(letter * 200 in str(pages) for letter in "abcdefgh")


async def test_a_test_waits_for_no_digest(home):
    await start_dry(home, leak(digest="18:00"))
    await home.action("fire", trigger_id="leak", test=True)
    assert len(await home.phone()) == 1


@pytest.mark.parametrize(
    ("text", "said"),
    [
        (file(hook(digest="6pm")), "digest must be a time of day"),
        (file(hook(digest="18:00", critical=True)), "An alarm cannot wait"),
        (file(people={"ben": {"quiet_hours": "09:00-16:00"}}), "such as person.anna"),
        (file(people={"person.ben": "09:00-16:00"}), "such as quiet_hours"),
        (file(people={"person.ben": {"quiet_hours": "9-16"}}), "must look like"),
        (file(people=["person.ben"]), "people must hold keys"),
    ],
)
async def test_a_mistake_is_named(home, text, said):
    await home.start(text)
    assert said in (await home.reload())["errors"][0]


async def test_hours_that_would_change_nothing_get_a_repair(home, family):
    home.write("triggers.d/more.yaml", file())
    await home.start(file(people=NIGHT_WORKER | {"person.bem": {"quiet_hours": False}}))

    repairs = str(home.repairs())
    assert "Did you mean person.ben?" in repairs
    assert "has quiet hours in triggers.yaml already" in repairs


async def test_the_panel_sets_hours_and_leaves_those_in_a_file(home, family, admin):
    await start(home, news())
    ask = await admin()
    shown = await ask("set_hours", person="person.cleo", quiet_hours="11:00-13:00")
    await home.set(SINK, "on")

    hours = {one["name"]: (one["quiet_hours"], one["file"]) for one in shown["people"]}
    assert hours == {
        "Anna": (None, None),
        "Ben": ("09:00-16:00", "triggers.yaml"),
        "Cleo": ("11:00-13:00", None),
    }
    assert family.said(CLEO) == []
    with pytest.raises(Exception, match="invalid"):
        await ask("set_hours", person="person.cleo", quiet_hours="11:00-11:00")
    await ask("set_hours", person="person.anna", quiet_hours=False)
    for person in ("person.cleo", "person.anna"):
        await ask("set_hours", person=person, quiet_hours=None)
    await home.settle()
    assert family.said(CLEO) == [WET]
    assert list(home.folder.glob("triggers.d/*")) == []


async def test_a_slip_in_somebodys_hours_disarms_no_alarm(home, family):
    await home.set(SINK, "off")
    people = {"person.ben": {"quiet_hours": "9-16"}}
    await home.start(file(news(critical=True), people=people))
    await home.set(SINK, "on")

    assert family.said(BEN) == [WET]
    assert "must look like" in str(home.repairs())


@pytest.mark.parametrize("recipients", [EVERYBODY, ["person.ben"]])
async def test_one_who_slept_through_it_learns_that_it_is_over(
    home, family, recipients
):
    await start(home, news(alert={"recovered": "Dry"}) | {"recipients": recipients})
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    await home.move_to("2026-01-14T16:00:01")

    assert family.said(BEN) == [f"{WET}\nDry\nThis is from 12:00."]


@pytest.mark.parametrize("recipients", [EVERYBODY, ["person.ben"]])
async def test_a_deleted_triggers_news_waits_no_longer(home, family, recipients):
    await start(home, news() | {"recipients": recipients})
    await home.set(SINK, "on")
    home.write("triggers.yaml", file())
    await home.reload()
    await home.move_to("2026-01-14T16:00:01")

    assert family.said(BEN) == []


async def test_what_comes_back_in_a_cooldown_is_in_the_digest(home):
    await start_dry(home, leak(digest="18:00", cooldown_seconds=86400))
    await flap(home, 2)
    await home.move_to("2026-01-14T18:00:01")

    assert texts(await home.phone()) == [f"{WET}\nThis is from 12:00."]


async def test_a_digest_counts_what_happened_again(home):
    await start_dry(home, leak({"clear": False}, digest="18:00"))
    await flap(home, 3)
    await home.move_to("2026-01-14T18:00:01")

    assert texts(await home.phone()) == [f"{WET} (3 times)\nThis is from 12:00."]


async def test_a_digest_counts_and_names_only_what_still_holds(home):
    names = [f"b{number}" for number in range(30)]
    await set_batteries(home, 50, *names)
    await start_dry(home, chores()[0], leak(digest="18:00", group_seconds=5))
    await set_batteries(home, 9, *names)
    for sensor in (SINK, BATH):
        await home.set(sensor, "on")
    await home.advance(10)
    await set_batteries(home, 50, *names[25:])
    await set_batteries(home, 2, "b0")
    await home.set(SINK, "off")
    await home.move_to("2026-01-14T18:00:01")

    [said] = texts(await home.phone())
    lines = said.split("\n")
    assert lines[0] == "12:00 Low: b0 battery is 2 %."
    assert lines[-2].startswith("12:00 Low: 5 more alerts: b20 battery, ")
    assert lines[-1] == "12:00 Leak: bath leak is wet"


@pytest.mark.parametrize("recipients", [EVERYBODY, ["person.ben"]])
async def test_a_pause_holds_what_was_held(hass, home, family, recipients):
    await start(home, news() | {"recipients": recipients})
    await home.set(SINK, "on")
    hub = {"entity_id": "switch.caesar_proactive"}
    await hass.services.async_call("switch", "turn_off", hub, blocking=True)
    await home.move_to("2026-01-14T16:00:01")
    assert family.said(BEN) == []

    await hass.services.async_call("switch", "turn_on", hub, blocking=True)
    await home.settle()
    assert family.said(BEN) == [f"{WET}\nThis is from 12:00."]


async def test_a_snooze_is_on_the_record_and_a_filter_finds_an_alert(
    home, family, admin
):
    await start(home, news(critical=True))
    await home.set(SINK, "on")
    await family.tap(BEN, "Snooze 1 h")
    await home.action("snooze", trigger_id="leak", duration=60)
    ask = await admin()

    assert home.payloads("incident.snoozed")[0]["by"] == "Ben"
    assert home.payloads("trigger.snoozed")[0]["user"] == "An automation"
    for status, count in (("notified", 1), ("alerted", 1), ("acted", 0)):
        assert (await ask("runs", status=status))["total"] == count
