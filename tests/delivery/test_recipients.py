"""Who is told, and how each phone is told."""

import pytest

from testbed.ntfy import Ntfy
from tests.family import ANNA, BEN, CLEO, EVERYBODY, NAMES
from tests.home import DOMAIN, hook, notify
from tests.leaks import SINK, leak, start_dry, texts

PROBLEM = "binary_sensor.caesar_proactive_delivery_problem"
WET = "sink leak is wet"
LATE = f"{WET}\nThis is from 12:00."


def unheard(hass):
    return [n["message"] for n in hass.data.get("persistent_notification", {}).values()]


async def test_each_kind_of_recipient_is_reached_once(home, family, brain, ntfy):
    to = ["person.anna", "notify.mobile_app_anna", "Notify.mobile_app_ben", "ntfy"]
    await home.start([hook(recipients=[*to, f"ntfy/{home.topic}-X"])])
    brain.say(notify("Hello all"))
    await home.post()

    assert [family.said(name) for name in NAMES] == [["Hello all"], ["Hello all"], []]
    assert texts(await home.phone()) == ["Hello all"]
    assert texts(await ntfy.messages(f"{home.topic}-X")) == ["Hello all"]
    sent = {one["recipient"]: one["delivery"] for one in home.payloads("notify.called")}
    assert (sent[ANNA], sent["ntfy"]) == ("handed_over", "delivered")
    assert home.topic not in str(home.events())
    assert home.repairs() == {}


@pytest.mark.parametrize(
    ("places", "told"),
    [
        (("home", "not_home", "Work"), [ANNA]),
        (("home", "not_home", "unknown"), [ANNA, CLEO]),
        (("not_home",) * 3, [*NAMES]),
        (("unknown", "not_home", "not_home"), [*NAMES]),
    ],
)
async def test_home_is_whoever_may_be_there_or_else_all(home, family, places, told):
    for name, place in zip(NAMES, places, strict=True):
        await family.go(name, place)
    await start_dry(home, leak(), options={"default_recipients": ["home"]})
    await home.set(SINK, "on")
    assert [name for name in NAMES if family.said(name)] == told


async def test_priority_5_rings_through_on_both_kinds_of_phone(home, family):
    await start_dry(home, leak(recipients=EVERYBODY, click="https://home.example/a"))
    await home.set(SINK, "on")
    [apple], [android] = (family.relay.pushes[name] for name in (ANNA, BEN))
    assert apple["data"]["push"]["interruption-level"] == "critical"
    wanted = {"ttl": 0, "priority": "high", "channel": "alarm_stream"}
    assert wanted.items() <= android["data"].items()
    assert apple["data"]["url"] == android["data"]["clickAction"]


async def test_a_word_of_the_model_is_no_command_for_the_phone(home, family, brain):
    await home.start([hook(recipients=["person.ben"])])
    brain.say(notify("clear_notification", title="T"))
    await home.post()
    assert family.said(BEN) == ["T: clear_notification"]


async def test_a_dead_phone_delays_nobody_and_is_tried_alone(home, family, hass):
    family.relay.status[BEN] = 500
    await start_dry(home, leak(recipients=EVERYBODY, critical=True, ring_seconds=0))
    await home.set(SINK, "on")
    assert [family.said(name) for name in NAMES] == [[WET], [], [WET]]
    await home.advance(301)
    assert hass.states.get(PROBLEM).state == "on"
    assert (list(home.repairs()), unheard(hass)) == (["delivery_problem:ben"], [])

    family.relay.status.clear()
    await home.advance(121)
    assert [family.said(name) for name in NAMES] == [[WET], [LATE], [WET]]
    assert (hass.states.get(PROBLEM).state, home.repairs()) == ("off", {})


async def test_a_fallback_phone_ends_no_retries(home, family, brain, proxy):
    options = {"fallback_notify": "notify.mobile_app_ben"}
    await home.start([hook()], options=options, data={"ntfy_url": proxy.url})
    brain.default, proxy.status = notify("Hello there"), 503
    await home.post()
    await family.relay.stop()
    await home.post()
    ends = home.payloads("trigger.completed")
    assert [end["status"] for end in ends] == ["handed_over", "undelivered"]
    assert home.outcomes() == ["notified", "undelivered"]
    proxy.status = None
    await home.advance(121)
    assert texts(await home.phone()) == ["Hello there"]


@pytest.mark.parametrize("status", [503, 401, 400])
async def test_critical_news_outlasts_any_outage_and_is_seen(home, hass, proxy, status):
    proxy.status = status
    await start_dry(home, leak(critical=True), data={"ntfy_url": proxy.url})
    await home.set(SINK, "on")
    assert WET in unheard(hass)[0]
    for _ in range(2):
        await home.advance(26 * 3600)
        await home.restart()
    await home.advance(6)
    assert hass.states.get(PROBLEM).state == "on"
    assert str(status) in home.repairs()["delivery_problem:ntfy"]

    proxy.status = None
    await home.advance(121)
    [sent] = (one for one in await home.phone() if "message" in one)
    assert sent["message"] == f"{WET}\nThis is from Wed 2026-01-14 12:00."
    assert (sent["priority"], unheard(hass)) == (5, [])


async def test_a_person_with_no_phone_is_a_repair_until_they_have_one(home, family):
    await home.set("person.dan", "home", friendly_name="Dan")
    to = ["person.dan", "notify.mobile_app_bem"]
    await start_dry(home, leak(recipients=to, critical=True))
    await home.set(SINK, "on")
    repair = home.repairs()["missing_entity:trigger leak"]
    assert "person.dan does not exist, or has no user" in repair
    assert "Did you mean notify.mobile_app_ben?" in repair

    await family.move_in(["dan"])
    await home.advance(121)
    assert family.said("dan") == [WET]


async def test_a_fifth_of_the_quota_is_left_to_critical_news(home, brain, tmp_path):
    with Ntfy(tmp_path / "ntfy", quota=10) as ntfy:
        triggers = (leak(critical=True), hook(), hook("alarm", critical=True))
        await start_dry(home, *triggers, data={"ntfy_url": ntfy.url})
        for _ in range(11):
            brain.say(notify("Chatter"))
            await home.post()
        assert "last fifth" in home.repairs()["quota_reached:ntfy"]
        await home.set(SINK, "on")
        assert texts(await ntfy.messages(home.topic)) == ["Chatter"] * 8 + [WET]

        brain.default = notify("Alarm")
        for _ in range(2):
            await home.post("alarm")
        assert "used up" in home.repairs()["quota_reached:ntfy"]


async def test_another_topics_refusal_asks_for_no_token(home, hass, private_ntfy):
    data = {"ntfy_url": private_ntfy.url, "ntfy_token": private_ntfy.token}
    await start_dry(home, leak(recipients="ntfy/closed"), data=data)
    await home.set(SINK, "on")
    assert "403" in home.repairs()["delivery_problem:ntfy/closed"]
    assert hass.config_entries.flow.async_progress_by_handler(DOMAIN) == []


QUIET = """
quiet_hours: "12:00-13:00"
triggers:
  - {id: door, entity_id: binary_sensor.*_door, to: "on", prompt: Look.,
     alert: {message: "{name} is open", clear: true}}
  - {id: leak, entity_id: binary_sensor.sink_leak, to: "on", prompt: Look.,
     critical: true, ring_seconds: 0, alert: {message: "{name} is wet"}}
"""


async def test_quiet_hours_hold_all_but_critical_news(home, hass):
    doors = [f"binary_sensor.{name}_door" for name in ("front", "back", "side")]
    for entity_id in (SINK, *doors):
        await home.set(entity_id, "off")
    await home.start(QUIET)
    for entity_id in (*doors, SINK):
        await home.set(entity_id, "on")
    await home.set(doors[1], "off")
    await home.restart()
    await home.move_to("2026-01-14T12:59:50")
    assert texts(await home.phone()) == [WET]
    assert hass.states.get(PROBLEM).state == "off"

    await home.advance(11)
    assert texts(await home.phone())[1:] == [
        "12:00 Door: front door is open\n12:00 Door: side door is open"
    ]


async def test_taking_quiet_hours_away_lets_held_news_go(home):
    await home.set("binary_sensor.front_door", "off")
    await home.start(QUIET)
    await home.set("binary_sensor.front_door", "on")
    home.write("triggers.yaml", QUIET.replace("quiet_hours", "# "))
    await home.reload()
    await home.settle()
    assert texts(await home.phone()) == ["front door is open"]
