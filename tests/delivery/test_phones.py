"""What the companion app is sent, and which device a name means."""

import asyncio
import html

import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.core import Context
from homeassistant.helpers import entity_registry as er
from testbed.phones import DAILY_QUOTA
from tests.cameras import add_camera
from tests.family import ANNA, BEN, CLEO, EVERYBODY, NAMES
from tests.home import hook, notify
from tests.leaks import SINK, leak, start_dry
from tests.test_panel import ask

WET = "sink leak is wet"


def data(family, name):
    return [push["data"] for push in family.relay.pushes[name]]


async def test_every_push_wakes_a_dozing_android(home, family):
    await start_dry(home, leak({"priority": 3, "clear": True}, recipients=EVERYBODY))
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    assert family.said(BEN) == [WET, "clear_notification"]
    assert [(one["priority"], one["ttl"]) for one in data(family, BEN)] == [
        ("high", 0)
    ] * 2


async def test_android_shows_text_that_looks_like_html(home, family, brain):
    text = r"The pump draws <3 W, so check its fuse & C:\new <b>now</b>"
    await home.start([hook(recipients=EVERYBODY)])
    brain.say(notify(text, title="A <b> & c"), notify("<" * 2000 + " x"))
    await home.post()
    await home.post()
    whole, cut = family.relay.pushes[BEN]
    assert not {"<", "\\"} & {*whole["message"], *whole["title"]}
    assert html.unescape(whole["message"]) == family.said(ANNA)[0] == text
    assert html.unescape(whole["title"]) == "A <b> & c"
    assert {*html.unescape(cut["message"])} == {"<", "…"}
    assert len(cut["message"].encode()) <= 1500


async def test_the_models_words_make_no_second_sound(home, family, brain):
    await start_dry(home, leak(recipients=EVERYBODY))
    brain.say(notify("By the sink"))
    await home.set(SINK, "on")
    levels = [one["push"]["interruption-level"] for one in data(family, ANNA)]
    assert levels == ["critical", "passive"]
    assert [one["alert_once"] for one in data(family, BEN)] == [True, True]


async def test_they_do_sound_where_the_alert_never_arrived(home, family, brain):
    await start_dry(home, leak(recipients=EVERYBODY))
    brain.say(notify("By the sink"))
    family.relay.status[ANNA] = 503
    await home.set(SINK, "on")
    family.relay.status.clear()
    await home.advance(121)
    assert [one["push"]["interruption-level"] for one in data(family, ANNA)] == [
        "critical"
    ]


async def test_an_iphones_alarm_and_clear_pass_the_days_quota(home, family):
    await start_dry(home, leak({"clear": True}, recipients="person.anna"))
    family.relay.counted[ANNA] = DAILY_QUOTA
    await home.set(SINK, "on")
    await home.set(SINK, "off")
    assert family.said(ANNA) == [WET, "clear_notification"]


@pytest.mark.parametrize("cleared", [False, True])
async def test_android_gets_the_words_before_a_slow_picture(
    hass, home, family, cleared
):
    eye, ready = await add_camera(hass), asyncio.Event()

    async def slowly(width=None, height=None):
        await ready.wait()
        return eye.picture

    eye.async_camera_image = slowly
    trigger = leak({"clear": True}, recipients="person.ben", cameras=eye.entity_id)
    await start_dry(home, trigger)
    await home.set(SINK, "on", settle=False)
    await home.until(lambda: family.said(BEN))
    assert "image" not in data(family, BEN)[0]
    if cleared:
        await home.set(SINK, "off", settle=False)
        await home.until(lambda: not family.sees(BEN))
    ready.set()
    await home.settle()

    first, second = data(family, BEN)
    assert second["tag"] == first["tag"]
    assert family.sees(BEN) == ([] if cleared else [WET])
    assert cleared or (second["image"] and second["alert_once"])


async def test_a_picture_does_not_hide_long_text_on_android(hass, home, family, brain):
    eye = await add_camera(hass)
    await home.start([hook(recipients="person.ben", cameras=eye.entity_id)])
    brain.say(notify("word " * 60))
    await home.post()
    assert data(family, BEN)[-1].keys() & {"image", "icon_url"} == {"icon_url"}


async def test_a_recipient_follows_a_renamed_phone(hass, home, family):
    await start_dry(home, leak(recipients=["notify.mobile_app_ben", "notify.cleo"]))
    await family.rename(BEN, "Pixel 12")
    er.async_get(hass).async_update_entity("notify.cleo", new_entity_id="notify.hers")
    await home.restart()
    await home.set(SINK, "on")
    await home.advance(6)
    assert [family.said(name) for name in NAMES] == [[], [WET], [WET]]
    assert data(family, CLEO)[0]["channel"] == "alarm_stream"
    assert home.repairs() == {}
    told = {one["recipient"] for one in home.payloads("notify.called")}
    assert told == {"Pixel 12", CLEO}


async def test_phones_with_one_name_each_ring_and_are_offered_once(
    home, family, hass_ws_client
):
    await family.register(BEN, "tablet", device_name=BEN)
    await start_dry(home, leak(recipients="person.ben"))
    await home.set(SINK, "on")
    assert family.said(BEN) == family.said("tablet") == [WET]

    offered = (await ask(await hass_ws_client(), "choices"))["recipients"]
    labels = [label for name, label in offered.items() if name.startswith("notify.")]
    assert sorted(one for one in labels if not one.startswith("notify.")) == [
        ANNA,
        "ben (notify.ben)",
        "ben (notify.ben_2)",
        CLEO,
    ]
    assert not [one for one in labels if one.startswith(("notify.mob", "notify.anna"))]


async def test_a_name_passes_to_its_owners_new_phone_but_not_a_housemates(home, family):
    await start_dry(home, leak(recipients="notify.mobile_app_ben"))
    await family.register(CLEO, "hers", device_name=BEN)
    await family.register(BEN, "his", device_name=BEN)
    await home.set(SINK, "on")
    assert [family.said(name) for name in (BEN, "his", "hers")] == [[WET], [WET], []]


async def test_a_deleted_phones_name_does_not_pass_to_a_housemate(hass, home, family):
    await start_dry(home, leak(recipients=["notify.mobile_app_ben", "notify.ben"]))
    await family.register(CLEO, "hers", device_name=BEN)
    await home.advance(6)
    await hass.config_entries.async_remove(family.phones[BEN].entry_id)
    await home.set(SINK, "on")
    await home.advance(6)
    assert not any(family.relay.pushes.values())
    assert "Did you mean" not in home.repairs()["missing_entity:trigger leak"]

    await family.register(BEN, "new", device_name=BEN)
    await home.advance(121)
    assert (family.said("new"), family.said("hers")) == ([WET], [])


async def test_a_busy_trigger_does_not_hide_an_outage(home, family, brain):
    family.relay.status[BEN] = 500
    await home.start([hook(recipients="person.ben")])
    for minute in range(6):
        brain.say(notify(f"Minute {minute}"))
        await home.post()
        await home.advance(60)
    assert "delivery_problem:ben" in home.repairs()


async def test_a_fallback_phone_rings_once_and_is_cleared(home, family, brain, away):
    options = {"fallback_notify": "notify.mobile_app_anna"}
    trigger = leak({"clear": True})
    await start_dry(home, trigger, options=options, data={"ntfy_url": away.url})
    brain.say(notify("By the sink"))
    await home.set(SINK, "on")
    levels = [one["push"]["interruption-level"] for one in data(family, ANNA)]
    assert levels == ["critical", "passive"]
    await home.set(SINK, "off")
    assert family.sees(ANNA) == []


async def test_a_dead_phone_costs_one_fallback_message(hass, home, family, brain):
    texted = async_mock_service(hass, "notify", "sms")
    family.relay.status[BEN] = 500
    options = {"fallback_notify": "notify.sms"}
    await start_dry(home, leak(recipients=EVERYBODY), options=options)
    brain.say(notify("By the sink"))
    await home.set(SINK, "on")
    await home.advance(121)
    assert len(texted) == 1


async def test_one_plain_word_is_sent_as_it_is(home, family):
    await start_dry(home, leak({"message": "Leak"}, recipients=EVERYBODY))
    await home.set(SINK, "on")
    assert family.said(ANNA) == family.said(BEN) == ["Leak"]


async def test_a_deleted_phone_gives_no_hint_at_another(hass, home, family):
    await start_dry(home, leak(recipients="notify.mobile_app_ben"))
    await hass.config_entries.async_remove(family.phones[BEN].entry_id)
    await home.advance(6)
    assert "Did you mean" not in home.repairs()["missing_entity:trigger leak"]


async def test_an_old_phone_is_tried_less_and_less_and_is_named(home, family, brain):
    family.relay.status[BEN] = 500
    await home.start([hook(recipients=EVERYBODY)])
    brain.default = notify("Hello all")
    tries = []
    for _ in range(2):
        family.relay.tries.clear()
        await home.post()
        for _ in range(62):
            await home.advance(60)
        tries.append(family.relay.tries[BEN])
    assert tries[0] <= 10
    assert tries[1] <= 3
    repair = home.repairs()["delivery_problem:ben"]
    assert "refuses messages for ben" in repair
    assert "internet" not in repair


async def test_a_relay_that_is_away_is_not_blamed_on_the_phone(home, family, brain):
    await home.start([hook(recipients="person.ben")])
    brain.default = notify("Hello all")
    await family.relay.stop()
    await home.post()
    await home.advance(301)
    assert "internet connection" in home.repairs()["delivery_problem:ben"]


async def test_androids_confirmation_shows_a_true_delivered(hass, home, family, brain):
    await home.start([hook(recipients=EVERYBODY)])
    brain.say(notify("Hello <all> of you"))
    await home.post()
    [push] = family.relay.pushes[BEN]
    assert push["data"]["confirmation"] is True
    received = {"message": push["message"], "device_id": BEN, **push["data"]}
    [run] = home.entry.runtime_data.history.newest()

    for sender, status in ((CLEO, "handed_over"), (BEN, "notified")):
        context = Context(user_id=family.users[sender].id)
        hass.bus.async_fire(
            "mobile_app_notification_received", received, context=context
        )
        await home.settle()
        assert run.status == status
    [reaches] = run.deliveries.values()
    assert reaches == {ANNA: "handed_over", BEN: "delivered", CLEO: "handed_over"}
    assert [one["recipient"] for one in home.payloads("notify.delivered")] == [BEN]
