"""What the model writes is shown as text, wherever Home Assistant renders Markdown."""

import pytest
from pytest_homeassistant_custom_component.common import async_mock_service

from homeassistant.components import persistent_notification
from homeassistant.setup import async_setup_component
from tests.acting import act, asked, furnish, rule, run

PICTURE = "![x](//a.invalid/x)"
ESCAPED = r"!\[x\](//a.invalid/x)"


async def allow(home, service, rules=""):
    """Let the brain call a service; return the messages that Home Assistant shows."""
    shown = []
    for domain in ("persistent_notification", "notify"):
        assert await async_setup_component(home.hass, domain, {})
    persistent_notification.async_register_callback(
        home.hass, lambda _, new: shown.extend(n["message"] for n in new.values())
    )
    policy = f"allowed_services: [{service}]\n{rules}"
    await furnish(home, policy, allowed_services=[service])
    return shown


@pytest.mark.parametrize(
    "service", ["persistent_notification.create", "notify.persistent_notification"]
)
async def test_a_persistent_notification_shows_it_as_written(home, service):
    shown = await allow(home, service)
    await run(home, act(service, {}, message=PICTURE))
    await run(home, act(service, {}, message=7))
    assert shown == [ESCAPED, "7"]


async def test_an_approved_message_is_escaped_once(home):
    service = "persistent_notification.create"
    rules = f"rules:\n{rule('require_confirm', actions=service)}"
    shown = await allow(home, service, rules)
    await run(home, act(service, {}, message=PICTURE))
    await home.action("approve", approval_id=asked(home))
    assert shown == [ESCAPED]


@pytest.mark.parametrize("embed", [PICTURE, "![x]", "<IMG\nsrc=x>", "<video src=x>"])
async def test_no_other_action_is_given_an_embed(home, embed):
    calls = async_mock_service(home.hass, "notify", "family")
    await allow(home, "notify.family")
    told = await run(home, act("notify.family", {}, data={"more": [embed]}))
    assert "Write plain text" in told
    await run(home, act("notify.family", {}, message="It draws <3 W! [pump_1]"))
    assert [call.data for call in calls] == [{"message": "It draws <3 W! [pump_1]"}]
