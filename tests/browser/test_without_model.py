"""A home with no model: actions, buttons and alarms, typed and clicked on screen."""

from playwright.async_api import expect
import pytest
import pytest_asyncio

from testbed.browser import CHROMIUM, NO_CHROMIUM, PANEL, open_page
from testbed.hass import Hass
from testbed.hass_config import DOMAIN, LEAK_SENSOR
from tests.browser.conftest import ERROR, WARNING, Site
from tests.browser.test_editor import begin, field, save, stored
from tests.conftest import allow_loopback

pytestmark = pytest.mark.asyncio(loop_scope="module")

TOPIC = "no-model"
CLOSE = {"action": "cover.close_cover", "target": {"entity_id": "cover.garage_door"}}


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def site(tmp_path_factory, ntfy):
    if not CHROMIUM:
        pytest.skip(NO_CHROMIUM)
    allow_loopback()
    expect.set_options(timeout=15_000)
    with Hass(tmp_path_factory.mktemp("no_model")) as hass:
        async with hass.connect() as client:
            await client.add_integration(
                {"next_step_id": "none"}, {"ntfy_url": ntfy.url, "ntfy_topic": TOPIC}
            )
            size = {"width": 1100, "height": 1700}
            async with open_page(hass, PANEL, viewport=size) as page:
                faults = []
                page.on("pageerror", lambda error: faults.append(error.stack or ""))
                yield Site(page, client, None, hass)
                assert [fault for fault in faults if DOMAIN in fault] == []


async def type_into(place, text):
    await place.locator("input, textarea").first.click()
    await place.page.keyboard.type(text, delay=20)


async def add_action(site, place, name):
    await place.get_by_role("button", name="Add action").click()
    dialog = site.page.locator("add-automation-element-dialog")
    await dialog.locator("input").first.press_sequentially(name, delay=20)
    await dialog.get_by_text(name).first.click()
    await expect(dialog.locator("input")).to_have_count(0)


async def edit(site, trigger):
    await site.client.command(f"{DOMAIN}/save", trigger=trigger)
    await site.page.goto(f"{PANEL}/edit/{trigger['id']}")


async def test_a_leak_closes_the_chosen_valve_and_heads_the_page_until_answered(
    site, ntfy
):
    await site.page.goto(f"{PANEL}/new")
    leak = site.panel.locator("li[data-key=leak]")
    await leak.get_by_label("Also close this valve").select_option(label="Front Garden")
    await expect(site.button("Draft it")).to_have_count(0)
    await leak.get_by_role("button").click()
    await expect(site.panel).to_contain_text(
        "Does at once“Close valve” on Front Garden"
    )
    await expect(site.panel).to_contain_text("It asks no model.")
    await site.button("Save").click()

    card = site.card("Water leak")
    await card.get_by_text("Try it out").click()
    await site.button("Dry run").click()
    await expect(card.get_by_role("status")).to_contain_text("Would run")
    await card.get_by_text("Show whether they may").click()
    await expect(card).to_contain_text("The button “Open the water” runs")
    await site.button("Send a test").click()
    await expect(card.get_by_role("status")).to_contain_text("A test says so")
    assert (await ntfy.messages(TOPIC))[-1]["title"] == "Test: Water leak"
    valve = await site.client.request("GET", "/api/states/valve.front_garden")
    assert valve["state"] == "open"

    await site.client.set_state(LEAK_SENSOR, "on")
    hub = site.panel.locator(".hub")
    await expect(hub).to_contain_text("An alarm is waiting for an answer")
    await expect(site.card("Open incident")).to_contain_text("Front Garden is closed.")
    await site.button("Got it").press("Enter")
    await expect(hub).to_contain_text("An alarm is answered, but not over")
    await site.client.set_state(LEAK_SENSOR, "off")
    await expect(hub).to_contain_text("Watching your home")
    await site.open_run("leak")
    await expect(site.card("Calls")).to_contain_text("Front Garden is closed.")
    await expect(site.panel).to_contain_text("ModelNone was asked.")


async def test_actions_and_a_button_are_made_in_home_assistants_editor(site):
    await begin(site, "Backup", "An automation or a script")
    await expect(field(site, "prompt")).to_have_count(0)
    await type_into(field(site, "alert.message"), "Failed: {body.why}")
    await site.panel.get_by_text("Buttons on the alert").click()
    await site.button("Add a button").click()
    await add_action(site, field(site, "button_action"), "Close cover")
    await type_into(field(site, "button_title"), "Close it")
    await field(site, "button_action").get_by_role("button", name="Add target").click()
    # The entity comes before its device, which has the same name.
    await (
        site.page.locator("ha-picker-combo-box")
        .get_by_text("Garage Door", exact=True)
        .first.click()
    )
    await site.panel.get_by_text("Actions that run at once").click()
    await add_action(site, field(site, "actions"), "Close valve")
    await site.button("Next").click()
    await expect(site.panel.locator(WARNING)).to_contain_text("reaches nothing")
    await site.button("Save").click()
    await expect(site.card("Backup")).to_contain_text("Armed")
    await expect(site.card("Backup")).to_contain_text("“Close it” runs")
    assert (await stored(site, "backup"))["trigger"] == {
        "id": "backup",
        "name": "Backup",
        "manual": True,
        "alert": {
            "message": "Failed: {body.why}",
            "buttons": [{"title": "Close it", **CLOSE}],
        },
        "actions": [{"action": "valve.close_valve"}],
    }


async def test_retyping_the_message_drops_nothing_of_the_alert(site):
    alert = {
        "message": "Old",
        "title": "T",
        "priority": 4,
        "buttons": [{"title": "Go", **CLOSE}],
    }
    trigger = {"id": "kept", "manual": True, "actions": [CLOSE], "alert": alert}
    await edit(site, trigger)
    message = field(site, "alert.message")
    for key in ("End", "Backspace", "Backspace", "Backspace"):
        await message.locator("textarea").press(key)
    await site.button("Next").click()
    await expect(message.locator(ERROR)).to_contain_text("missing")
    await type_into(message, "New")
    await save(site)
    await expect(site.card("Kept")).to_contain_text('"New"')
    saved = (await stored(site, "kept"))["trigger"]
    assert saved == trigger | {"alert": alert | {"message": "New"}}


async def test_a_second_action_on_a_button_is_refused_and_not_dropped(site):
    alert = {"message": "Open", "buttons": [{"title": "Go", **CLOSE}]}
    await edit(site, {"id": "two", "manual": True, "alert": alert})
    place = field(site, "button_action")
    await add_action(site, place, "Close valve")
    await expect(site.panel.locator(ERROR)).to_contain_text("runs one action")
    await site.button("Next").click()
    await expect(place).to_contain_text("runs one action")
    await expect(site.button("Save")).to_have_count(0)
    await expect(place.locator("ha-automation-action-row")).to_have_count(2)


async def test_an_alarm_that_cannot_ring_shows_in_the_headline(site):
    alarm = {"id": "odd", "entity_id": LEAK_SENSOR, "to": "wet", "critical": True}
    await site.client.command(f"{DOMAIN}/save", trigger=alarm)
    await site.page.goto(PANEL)
    await expect(site.panel.locator(".hub")).to_contain_text("an alarm has a warning")
