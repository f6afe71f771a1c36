"""Our tools, as Home Assistant's own Assist API hands them to a model."""

import pytest

from homeassistant.components.homeassistant.exposed_entities import async_expose_entity
from homeassistant.core import Context
from homeassistant.helpers import llm
from homeassistant.setup import async_setup_component
from tests.family import ANNA, BEN
from tests.home import DOMAIN, POLICY, hook, notify
from tests.leaks import BATH, SINK, leak, texts
from tests.runs.test_fixed_actions import shutting

WASHER, DOOR, POWER = "sensor.washer", "binary_sensor.door", "sensor.power"
UNEXPOSED, HIDDEN = "sensor.unexposed", "sensor.hidden"
PAIR = ["person.anna", "person.ben"]


@pytest.fixture
async def assist(hass, home, family):
    """Return a way to call a tool: as one of the family, or with no name as a voice."""
    for domain in ("homeassistant", "llm", "binary_sensor"):
        assert await async_setup_component(hass, domain, {})
    await home.set(WASHER, "running", device_class="enum", options=["running", "done"])
    await home.set(DOOR, "off", device_class="door", friendly_name="Back door")
    await home.set(POWER, "300", unit_of_measurement="W")
    for entity_id in (SINK, BATH, UNEXPOSED, HIDDEN):
        await home.set(entity_id, "off")
    for entity_id in (WASHER, DOOR, POWER, SINK, HIDDEN, BATH, UNEXPOSED):
        is_exposed = entity_id not in (BATH, UNEXPOSED)
        async_expose_entity(hass, "conversation", entity_id, is_exposed)

    async def use(name, tool, **given):
        context = llm.LLMContext(
            platform="test",
            context=Context(user_id=family.users[name].id if name else None),
            language="en",
            assistant="conversation",
            device_id=None,
        )
        api = await llm.async_get_api(hass, llm.LLM_API_ASSIST, context)
        result = await api.async_call_tool(llm.ToolInput(f"{DOMAIN}__{tool}", given))
        await home.settle()
        assert result.error == ("error" in result.data)
        return result.data

    return use


async def start(home, *triggers, **more):
    policy = f"{POLICY}\nhidden_entities: [{HIDDEN}]"
    await home.start(list(triggers), policy, secrets="pin: '907153'", **more)


async def test_why_did_you_wake_me(home, family, assist, valve):
    async_expose_entity(home.hass, "conversation", "valve.mains", True)
    await start(home, shutting(recipients=PAIR))
    await home.set(SINK, "on")
    await family.tap(ANNA, "Got it")

    news = await assist(None, "news")

    [open_] = news["open"]
    assert (open_["since"], open_["answered_by"]) == ("12:00", "Anna")
    assert open_["because_of"] == [{"name": "sink leak", "is_now": "on"}]
    assert "sink leak" in open_["message"]
    assert "Mains" in open_["actions"][0]
    assert news["sent_lately"][0]["sent_at"] == "12:00"


async def test_news_leaves_out_what_is_hidden_or_not_exposed(home, assist):
    watch = {"id": "watch", "entity_id": HIDDEN, "to": "on"}
    await start(home, leak(prompt=f"Compare with {UNEXPOSED}."), watch)
    home.brain.default = notify("The unexposed one is off")
    for entity_id in (SINK, BATH, HIDDEN):
        await home.set(entity_id, "on")

    news = await assist(ANNA, "news")

    assert [one["message"] for one in news["sent_lately"]] == ["sink leak is wet"]
    for word in ("bath", "hidden", "unexposed"):
        assert word not in str(news).lower()


async def test_what_was_for_one_person_stays_theirs(home, assist):
    await start(home, hook(recipients="person.anna", alert={"message": "A ring"}))
    await home.post()

    for name, knows in ((ANNA, True), (BEN, False), (None, False)):
        assert ("A ring" in str(await assist(name, "news"))) == knows


async def test_remind_me_when_the_washer_is_done(home, family, assist):
    await start(home)
    told = await assist(
        BEN, "remind", message="Hang it up", entity_id=WASHER, to="done"
    )
    assert (told["goes_to"], told["is_now"]) == ("Ben", "running")
    await home.restart()
    for state in ("done", "running", "done"):
        await home.set(WASHER, state)
    await home.advance(6)

    assert (family.said(BEN), family.said(ANNA)) == (["Hang it up"], [])
    assert list(home.folder.glob("triggers.d/*")) == []
    requests = [one.request for one in home.entry.runtime_data.history.newest()]
    assert {"kind": "assist_remind", "text": "Hang it up", "by": "Ben"} in requests


async def test_a_voice_reminds_the_default_recipients_tomorrow(home, assist):
    await start(home)
    await assist(None, "remind", message="Dentist", at="2026-01-15T15:00:00", to=None)
    await home.move_to("2026-01-15T15:00:01")
    await home.move_to("2026-01-16T15:00:01")

    assert texts(await home.phone()) == ["Dentist"]


async def test_a_name_and_a_spoken_state_will_do(home, family, assist):
    await start(home)
    await assist(BEN, "remind", message="Cat", entity_id="back door", to="Open")
    told = await assist(BEN, "remind", message="Hot", entity_id=POWER, above="100")
    await home.set(DOOR, "on", device_class="door")

    assert family.said(BEN) == ["Cat"]
    assert "That is so already" in told["note"]


@pytest.mark.parametrize("message", ["!secret pin", "{{ states }} {name} {body.a}"])
async def test_the_message_stays_text(home, assist, message):
    await start(home)
    await assist(None, "remind", message=message, at="2026-01-14 13:00")
    await home.move_to("2026-01-14T13:00:01")

    [said] = texts(await home.phone())
    assert said in ("secret pin", "(( states )) (name) (body.a)")


@pytest.mark.parametrize(
    ("given", "said"),
    [
        ({"message": None, "at": "2026-01-15 15:00"}, "message"),
        ({}, "Give either at"),
        ({"entity_id": WASHER}, "Give either at"),
        ({"at": "2026-01-15 15:00", "entity_id": WASHER, "to": "done"}, "Give either"),
        ({"at": "tomorrow at three"}, "Now is 2026-01-14 12:00"),
        ({"at": "2025-01-15 15:00"}, "has passed"),
        ({"at": "2027-01-15 15:00"}, "more than 90 days"),
        ({"entity_id": WASHER, "to": "finished"}, "done, running"),
        ({"entity_id": WASHER, "to": "!secret pin"}, "secret pin"),
        ({"entity_id": WASHER, "above": 3}, "a number"),
        ({"entity_id": POWER, "above": "hot"}, "above"),
        ({"entity_id": POWER, "above": "nan"}, "above"),
        ({"entity_id": POWER, "above": 9, "below": 1}, "above"),
        ({"entity_id": "sensor.*", "to": "on"}, "No exposed entity"),
        ({"entity_id": UNEXPOSED, "to": "on"}, "No exposed entity"),
        ({"entity_id": HIDDEN, "to": "on"}, "No exposed entity"),
        ({"entity_id": [WASHER], "to": "done"}, "entity_id"),
        ({"at": "2026-01-15 15:00", "critical": True}, "critical"),
        ({"at": "2026-01-15 15:00", "message": "x" * 1001}, "longer than 1,000"),
    ],
)
async def test_a_wrong_call_saves_nothing_and_says_why(home, assist, given, said):
    await start(home)
    error = (await assist(BEN, "remind", **{"message": "Hello"} | given))["error"]

    assert said in error
    assert "907153" not in error
    assert list(home.folder.glob("triggers.d/*")) == []


async def test_it_counts_toward_the_homes_limit(home, assist):
    await start(home, options={"daily_run_limit": 1})
    assert await assist(None, "news") == {"open": [], "sent_lately": []}
    assert "used up its runs" in (await assist(None, "news"))["error"]


async def test_with_the_integration_off_there_are_no_tools(home, assist):
    await start(home)
    await home.stop()
    with pytest.raises(Exception, match="not found"):
        await assist(None, "news")


async def test_an_alert_that_names_a_hidden_entity_from_its_body(home, family, assist):
    await start(home, hook(recipients=PAIR, alert={"message": "Open: {body.ids}"}))
    await home.post(body={"ids": [DOOR, HIDDEN]})
    home.brain.say("I cannot see that.")
    await family.reply(BEN, "which?")

    assert family.said(BEN)[0] == "Open: Back door, hidden"
    assert "Open: " not in str([await assist(ANNA, "news"), home.told()])


async def test_a_reminder_that_could_never_come_is_refused(hass, home, assist):
    await start(home)
    await home.set(WASHER, "run")
    told = await assist(BEN, "remind", message="Hi", entity_id=WASHER, above=5)
    assert "not a number" in told["error"]

    hub = {"entity_id": "switch.caesar_proactive"}
    await hass.services.async_call("switch", "turn_off", hub, blocking=True)
    told = await assist(BEN, "remind", message="Hi", entity_id=WASHER, to="done")
    assert "paused" in told["error"]
