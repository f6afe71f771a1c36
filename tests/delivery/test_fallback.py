"""Home Assistant's notifiers stand in for ntfy."""

from pytest_homeassistant_custom_component.common import async_mock_service

from tests.home import hook, notify
from tests.leaks import SINK, leak, start_dry, texts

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
    assert said == ["Sum { { 1 }}", "T: reboot", "sink leak is wet"]
    assert home.outcomes() == ["notified"] * 3 + ["quiet"]
    assert home.payloads("notify.called")[-1]["via"] == "notify.phone"
    assert texts(await home.phone()) == ["All well"]


async def test_entity_is_used_unless_missing_or_unavailable(home, hass, brain, away):
    calls = async_mock_service(hass, "notify", "send_message")
    brain.default = notify("Hello there", title="T")
    await home.start([hook()], options=OPTIONS, data={"ntfy_url": away.url})
    await home.post()
    for state in ("unavailable", "unknown"):
        await home.set("notify.phone", state)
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
