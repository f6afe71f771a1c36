"""A new user, who has only the companion app."""

from playwright.async_api import expect
import pytest

from testbed.brain import ScriptedBrain
from testbed.browser import CHROMIUM, NO_CHROMIUM, open_page
from testbed.hass import Hass
from testbed.phones import Relay
from tests.browser.conftest import ADD_INTEGRATION, choose_model

pytestmark = pytest.mark.skipif(not CHROMIUM, reason=NO_CHROMIUM)


async def test_set_up_offers_the_phone_and_sends_it_a_test_message(tmp_path):
    with Hass(tmp_path) as hass:
        async with ScriptedBrain() as brain, Relay() as relay, hass.connect() as client:
            await client.add_phone(relay.registration("pixel"))
            async with open_page(hass, ADD_INTEGRATION) as page:
                await choose_model(page, brain)
                await expect(page.get_by_text("pixel").first).to_be_visible()
                await page.get_by_role("button", name="Submit").click()
                await page.get_by_role("button", name="finish").click()
            [push] = relay.pushes["pixel"]
            assert "test" in push["message"]
