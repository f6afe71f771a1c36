"""A new user, who has only the companion app and reads no English."""

import json
import re

from playwright.async_api import expect
import pytest

from testbed.brain import ScriptedBrain
from testbed.browser import CHROMIUM, NO_CHROMIUM, open_page
from testbed.hass import Hass
from testbed.hass_config import LEAK_SENSOR
from testbed.phones import Relay
from tests.browser.conftest import ADD_INTEGRATION, PHONE, retype
from tests.test_translations import EN, GERMAN, flat

pytestmark = pytest.mark.skipif(not CHROMIUM, reason=NO_CHROMIUM)

DE = json.loads(GERMAN)
# The longest stretch of each English text that the German has nowhere.
ENGLISH = {
    part
    for text in flat(EN).values()
    if " " in (part := max(re.split(r"{\w+}", text), key=len).strip())
    and len(part) > 8
    and part not in GERMAN
}


async def assert_german(panel):
    shown = await panel.locator("main").text_content()
    assert not [part for part in ENGLISH if part in shown]
    assert not re.findall(r"\b(?:ui|label|status|field)_\w+", shown)
    assert await panel.locator("main").evaluate("m => m.scrollWidth <= m.clientWidth")


@pytest.mark.parametrize(
    "size", [{"width": 1280, "height": 720}, PHONE], ids=["desk", "phone"]
)
async def test_from_an_empty_home_to_a_notification(tmp_path, size):
    expect.set_options(timeout=15_000)
    with Hass(tmp_path, language="de") as hass:
        async with ScriptedBrain() as brain, Relay() as relay, hass.connect() as client:
            await client.add_phone(relay.registration("pixel"))
            async with open_page(
                hass, ADD_INTEGRATION, locale="de-DE", viewport=size
            ) as page:
                await page.get_by_role("button", name="OK", exact=True).click()
                kinds = DE["config"]["step"]["user"]["menu_option_descriptions"]
                await page.get_by_text(kinds["openai"]).dispatch_event("click")
                await retype(page.locator("input[name=brain_url]"), f"{brain.url}/v1")
                await page.get_by_role("button", name="Weiter").click()
                await expect(page.get_by_text("pixel").first).to_be_visible()
                await (
                    page.get_by_role("button", name="OK", exact=True)
                    .or_(page.get_by_role("button", name="senden"))
                    .click()
                )
                await page.get_by_role("link", name="Panel").click()

                panel = page.locator("caesar-proactive-panel")
                leak = panel.locator("[data-key=leak]")
                await expect(leak).to_be_visible()
                await assert_german(panel)
                await leak.get_by_role("button").click()
                for step in ("Ändern", "Weiter", "Weiter", "Speichern"):
                    await expect(
                        button := panel.get_by_role("button", name=step, exact=True)
                    ).to_be_enabled()
                    await assert_german(panel)
                    await button.click()
                await expect(leak).to_contain_text("Aktiv")

                brain.say(
                    {"tool": "notify", "input": {"message": "Der Keller ist nass."}}
                )
                await client.set_state(LEAK_SENSOR, "on")
                await expect(leak).to_contain_text("Der Keller ist nass.")
                await assert_german(panel)
                await leak.locator("dd a").click()
                await expect(panel).to_contain_text("pixel: übergeben")
                await assert_german(panel)
                await panel.get_by_role("link", name="Verlauf").click()
                await expect(panel).to_contain_text("Noch keine Antwort")
                await assert_german(panel)

    test, alert, words = relay.pushes["pixel"]
    assert test["message"] == DE["common"]["test_message"]
    assert alert["message"] == "Basement Floor Wet ist nass."
    assert words["data"]["actions"][0]["title"] == DE["common"]["button_acknowledge"]
