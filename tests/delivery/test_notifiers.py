"""Notify groups, and the notifiers that take only words."""

import pytest
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    MockEntityPlatform,
    async_mock_service,
)

from homeassistant.components.group.notify import GroupNotifyPlatform
from homeassistant.components.notify import (
    BaseNotificationService,
    NotifyEntity,
    NotifyEntityFeature,
)
from homeassistant.setup import async_setup_component
from tests.family import ANNA, BEN, CLEO
from tests.home import hook, notify
from tests.leaks import SINK, leak, start_dry

WET = "sink leak is wet"


async def add_action(hass, name, service):
    await service.async_setup(hass, name, name)
    await service.async_register_services()


async def add_group(hass, name, *members):
    members = [one if isinstance(one, dict) else {"action": one} for one in members]
    await add_action(hass, name, GroupNotifyPlatform(hass, members))


async def add_platform(hass, integration):
    """Stand in for an integration's notify action; return what it is sent."""
    sent = []

    class Service(BaseNotificationService):
        async def async_send_message(self, message, **more):
            sent.append({"message": message, **more})

    Service.__module__ = f"homeassistant.components.{integration}.notify"
    await add_action(hass, integration, Service())
    return sent


class Chat(NotifyEntity):
    _attr_name = "chat"

    def __init__(self, features=0):
        self._attr_supported_features = NotifyEntityFeature(features)
        self.sent = []

    async def async_send_message(self, message, title=None):
        self.sent.append((title, message))


async def add_entity(hass, integration, entity):
    assert await async_setup_component(hass, "notify", {})
    platform = MockEntityPlatform(hass, domain="notify", platform_name=integration)
    await platform.async_add_entities([entity])
    return entity


@pytest.mark.parametrize("group", ["notify.all", "notify.notify", "notify.entities"])
async def test_a_group_of_phones_is_sent_to_as_phones(hass, home, family, group):
    await add_group(hass, "kids", "mobile_app_ben", "mobile_app_cleo", "all")
    await add_group(hass, "all", "mobile_app_anna", "kids")
    entities = ["notify.anna", "notify.ben", "notify.cleo"]
    options = {"group_type": "notify", "entities": entities, "hide_members": False}
    entry = MockConfigEntry(domain="group", title="entities", options=options)
    entry.add_to_hass(hass)
    assert await hass.config_entries.async_setup(entry.entry_id)
    family.relay.status[CLEO] = 500
    await start_dry(home, leak(recipients=[group, "person.ben"], repeat_seconds=9000))

    await home.set(SINK, "on")
    for _ in range(15):
        await home.advance(120)

    assert family.said(ANNA) == family.said(BEN) == [WET]
    [push] = family.relay.pushes[BEN]
    assert push["data"]["channel"] == "alarm_stream"
    assert family.button(BEN, "Got it")
    assert list(home.repairs()) == ["delivery_problem:cleo"]


async def test_each_member_has_its_own_fate_and_its_groups_data(hass, home, brain):
    texted = await add_platform(hass, "twilio_sms")
    async_mock_service(hass, "notify", "broken", raise_exception=OSError())
    numbers = [{"action": "twilio_sms", "data": {"target": [n]}} for n in ("1", "2")]
    await add_group(hass, "family", "broken", *numbers)
    await home.start([hook(recipients="notify.family")])
    brain.say(notify("Hello all"))
    await home.post()
    await home.advance(121)

    assert [one["target"] for one in texted] == [["1"], ["2"]]
    assert {one["delivery"] for one in home.payloads("notify.called")} == {
        "handed_over"
    }
    assert [one["recipient"] for one in home.payloads("notify.failed")] == [
        "notify.broken"
    ]


async def test_telegram_is_sent_plain_text(hass, home, brain):
    calls = async_mock_service(hass, "telegram_bot", "send_message")
    await add_entity(hass, "telegram_bot", Chat(NotifyEntityFeature.TITLE))
    legacy = await add_platform(hass, "telegram")
    await home.start([hook(recipients=["notify.chat", "notify.telegram"])])
    brain.say(notify("sensor.freezer_temp is *up", title="T"))
    await home.post()

    text = "T\nsensor.freezer_temp is *up"
    plain = {"parse_mode": "plain_text"}
    assert [call.data for call in calls] == [
        {"entity_id": "notify.chat", "message": text, **plain}
    ]
    assert legacy == [{"message": text, "data": plain}]


@pytest.mark.parametrize(
    ("features", "sent"), [(0, (None, "Door: It is open")), (1, ("Door", "It is open"))]
)
async def test_the_title_leads_where_there_is_no_other_place(
    hass, home, brain, features, sent
):
    chat = await add_entity(hass, "other", Chat(features))
    await home.start([hook(recipients="notify.chat")])
    brain.say(notify("It is open", title="Door"))
    await home.post()
    assert chat.sent == [sent]


@pytest.mark.parametrize(
    ("integration", "start", "limit"),
    [("pushover", "word", 1024), ("twilio_sms", "Door: word", 1600)],
)
async def test_text_is_cut_to_fit(hass, home, brain, integration, start, limit):
    sent = await add_platform(hass, integration)
    await home.start([hook(recipients=f"notify.{integration}")])
    brain.say(notify("word " * 800, title="Door"))
    await home.post()
    [one] = sent
    assert one["message"].startswith(start)
    assert len(one["message"].encode()) == limit


@pytest.mark.parametrize("to", ["notify.persistent_notification", "notify.wall"])
async def test_home_assistants_own_list_shows_text_as_text(hass, home, brain, to):
    await add_group(hass, "wall", "persistent_notification")
    await home.start([hook(recipients=to)])
    brain.say(notify("![x](//127.0.0.1/x) <img src=x>"))
    await home.post()
    [shown] = hass.data["persistent_notification"].values()
    assert shown["message"].startswith(r"!\[x\](")
    assert r"\<img" in shown["message"]
    assert home.payloads("notify.called")[0]["delivery"] == "delivered"


async def test_its_list_keeps_one_place_for_an_incident(hass, home, brain):
    to = "notify.persistent_notification"
    await start_dry(home, leak({"clear": True}, recipients=to))
    brain.say(notify("By the sink"))
    await home.set(SINK, "on")
    assert len(hass.data["persistent_notification"]) == 1
    await home.set(SINK, "off")
    assert hass.data["persistent_notification"] == {}
