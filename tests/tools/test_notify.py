"""The `notify` tool."""

import pytest

from tests.home import call, hook, notify


async def test_every_field_reaches_the_phone_as_text(home, brain):
    fields = {
        "title": "Tür <b>offen</b> 🚪",
        "message": "Line one\n{{ 1 + 1 }} **two**",
        "priority": 5,
        "tags": ["warning", "door"],
    }
    await home.start([hook()])
    brain.say(notify(**fields))
    await home.post()

    [sent] = await home.phone()
    assert {key: sent[key] for key in fields} == fields
    assert "content_type" not in sent
    [audited] = home.payloads("notify.called")
    for key in ("id", "title", "message", "priority"):
        assert audited[key] == sent[key]


async def test_defaults_are_the_triggers_name_and_the_chosen_priority(home, brain):
    await home.start([hook("water_leak")], data={"default_priority": 2})
    brain.say(notify())
    await home.post("water_leak")

    [sent] = await home.phone()
    assert (sent["title"], sent["priority"]) == ("Water leak", 2)
    assert home.payloads("tool.called")[0]["input"]["priority"] == 2


async def test_result_gives_the_id_and_the_time(home, brain):
    await home.start([hook()])
    brain.say([notify(), call("state", entity_id="sun.*")])
    await home.post()

    [sent] = await home.phone()
    assert sent["id"] in home.told()
    assert "delivered_at" in home.told()


@pytest.mark.parametrize(
    ("field", "value"),
    [
        ("message", ""),
        ("message", "x" * 4097),
        ("message", {"not": "text"}),
        ("title", "x" * 201),
        ("priority", 0),
        ("priority", 6),
        ("tags", list("abcdefghijk")),
    ],
    ids=lambda value: str(value)[:10],
)
async def test_bad_input_is_explained_and_sends_nothing(home, brain, field, value):
    await home.start([hook(alert=False)])
    brain.say(notify(**{field: value}))
    await home.post()

    assert await home.phone() == []
    assert len(brain.requests) == 2
    assert field in home.told()


async def test_model_cannot_choose_topic_link_or_buttons(home, brain, ntfy):
    await home.start([hook()])
    link = f"{ntfy.url}/link"
    brain.say(notify(topic=f"{home.topic}-2", click=link), notify())
    await home.post()

    assert await ntfy.messages(f"{home.topic}-2") == []
    [sent] = await home.phone()
    assert "click" not in sent
