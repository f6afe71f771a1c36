"""Home Assistant's notifiers stand in for ntfy."""

import json

from pytest_homeassistant_custom_component.common import async_mock_service

from tests.home import hook, notify
from tests.leaks import BATH, SINK, leak, start_dry, texts

ROOMS = ("sink", "bath")
OPTIONS = {"fallback_notify": "notify.phone"}


async def test_action_is_used_at_once_and_only_when_ntfy_fails(
    home, hass, brain, proxy
):
    calls = async_mock_service(hass, "notify", "phone")
    await start_dry(home, hook(), leak(), options=OPTIONS, data={"ntfy_url": proxy.url})
    brain.say(notify("All well"), notify("Sum {{ 1 }}"), notify("reboot", title="T"))
    await home.post()
    proxy.status = 503
    await home.post()
    await home.post()
    await home.set(SINK, "on")
    await home.advance(121)
    said = [call.data["message"] for call in calls]
    assert said == ["Hook: Sum { { 1 }}", "T: reboot", "Leak: sink leak is wet"]
    assert home.outcomes() == ["notified"] * 3 + ["quiet"]
    assert home.payloads("notify.called")[-1]["via"] == "notify.phone"
    assert texts(await home.phone()) == ["All well"]


async def test_entity_is_used_unless_missing_or_unavailable(home, hass, brain, away):
    calls = async_mock_service(hass, "notify", "send_message")
    brain.default = notify("Hello there", title="T")
    await home.start([hook()], options=OPTIONS, data={"ntfy_url": away.url})
    await home.post()
    for state in ("unavailable", "unknown"):
        await home.set("notify.phone", state, supported_features=1)
        await home.post()
    assert home.outcomes() == ["undelivered", "undelivered", "notified"]
    assert [call.data for call in calls] == [
        {"entity_id": "notify.phone", "title": "T", "message": "Hello there"}
    ]


async def test_failing_fallback_leaves_the_retries_to_deliver(home, hass, brain, proxy):
    async_mock_service(hass, "notify", "phone", raise_exception=OSError("no signal"))
    proxy.status = 503
    await home.start([hook()], options=OPTIONS, data={"ntfy_url": proxy.url})
    brain.say(notify())
    await home.post()
    proxy.status = None
    await home.advance(6)
    assert (home.outcomes(), texts(await home.phone())) == (["undelivered"], ["Hello"])


async def test_it_gets_what_quiet_hours_held(home, hass, proxy):
    calls = async_mock_service(hass, "notify", "phone")
    for sensor in (SINK, BATH):
        await home.set(sensor, "off")
    triggers = [leak(id=name, entity_id=f"binary_sensor.{name}_leak") for name in ROOMS]
    file = json.dumps({"quiet_hours": "12:00-13:00", "triggers": triggers})
    await home.start(file, options=OPTIONS, data={"ntfy_url": proxy.url})
    proxy.status = 503
    for sensor in (SINK, BATH):
        await home.set(sensor, "on")
    assert calls == []
    for seconds in (3600, 10, 121):
        await home.advance(seconds)
        await home.restart()
    said = [call.data["message"] for call in calls]
    assert said == [
        "2 things have happened: "
        "12:00 Sink: sink leak is wet\n12:00 Bath: bath leak is wet"
    ]


async def test_option_takes_only_a_notifier_that_exists(home, hass):
    async_mock_service(hass, "notify", "phone")
    async_mock_service(hass, "notify", "send_message")
    await home.set("notify.tablet", "unknown")
    await home.start([hook()])
    flows = hass.config_entries.options
    for name, exists in (
        ("notify.nobody", False),
        ("notify.send_message", False),
        ("notify.phone", True),
        ("notify.tablet", True),
    ):
        form = await flows.async_init(home.entry.entry_id)
        answers = {"folder": "caesar_proactive", "max_concurrent_runs": 2}
        result = await flows.async_configure(
            form["flow_id"], answers | {"fallback_notify": name}
        )
        await home.settle()
        if exists:
            assert home.entry.options["fallback_notify"] == name
        else:
            assert result["errors"] == {"fallback_notify": "unknown_notifier"}
