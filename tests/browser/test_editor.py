"""Making and changing triggers on screen."""

from playwright.async_api import expect
import pytest

from testbed.browser import PANEL
from testbed.hass_config import DOMAIN
from tests.browser.conftest import ERROR, WARNING, retype

pytestmark = pytest.mark.asyncio(loop_scope="module")


def field(site, key):
    return site.panel.locator(f".field[data-key='{key}']")


async def choose(site, key, option):
    await field(site, key).locator("ha-form").click()
    await site.page.get_by_text(option, exact=True).last.click()


async def begin(site, name, kind):
    await site.page.goto(f"{PANEL}/new")
    await site.button("Start with an empty form").click()
    await retype(field(site, "name").locator("input"), name)
    await choose(site, "kind", kind)


async def save(site):
    await site.panel.get_by_role("button", name="Check and save").click()
    await site.button("Save").click()


async def stored(site, trigger_id):
    return await site.client.command(f"{DOMAIN}/open", trigger_id=trigger_id)


async def test_a_schedule_is_made_without_cron_then_edited_as_yaml_and_deleted(site):
    await begin(site, "Bins", "A schedule")
    await field(site, "days").get_by_text("Sunday").click()
    await retype(field(site, "prompt").locator("textarea"), "Remind me of the bins.")
    await save(site)
    await expect(site.card("Bins")).to_contain_text("Friday and Saturday, at 07:00")

    await site.card("Bins").get_by_role("link", name="Edit").click()
    await site.button("Show as YAML").click()
    text = site.panel.get_by_label("YAML")
    before = await text.input_value()
    await retype(text, f"{before}model: [")
    await site.button("Show the form").click()
    await expect(site.panel.locator(ERROR)).to_contain_text("Not valid YAML")
    await retype(text, f"{before}model: large")
    await site.button("Show the form").click()
    await retype(field(site, "name").locator("input"), "Rubbish")
    await save(site)
    await site.card("Rubbish").get_by_role("link", name="Edit").click()
    assert (await stored(site, "bins"))["trigger"]["model"] == "large"

    await site.button("Delete").click()
    await site.answer("Delete")
    await expect(site.card("Water leak")).to_be_visible()
    await expect(site.card("Rubbish")).to_have_count(0)


async def test_a_webhook_may_act_after_asking_and_its_token_is_shown_once(site):
    await begin(site, "Garden", "A webhook")
    await retype(
        field(site, "prompt").locator("textarea"), "Close the valve if it rains."
    )
    await site.button("Next").click()
    await site.button("Allow an action").click()
    await field(site, "action").locator("ha-form").click()
    await retype(site.page.locator("ha-picker-combo-box input"), "Close valve")
    await site.page.get_by_text("Valve: Close valve").click()
    await field(site, "targets").locator("ha-entity-picker").click()
    await site.page.get_by_text("Front Garden").click()
    await site.button("Next").click()
    await expect(site.panel).to_contain_text(
        "Asks you before “Valve: Close valve” on Front Garden"
    )
    await site.button("Save").click()
    token = await site.panel.locator("[data-key=bearer_token] code").text_content()
    assert await site.client.post_webhook("garden", token, {}) == 202
    await site.button("Done").click()
    await site.card("Garden").get_by_role("link", name="Edit").click()
    await site.button("Show as YAML").click()
    assert token not in await site.panel.get_by_label("YAML").input_value()


async def test_a_sentence_that_cannot_be_drafted_opens_the_form(site):
    await site.page.goto(f"{PANEL}/new")
    site.brain.say({"devices": []}, "Gladly!", "Gladly!")
    await site.panel.get_by_label("What do you want").press_sequentially("Mind the cat")
    await site.button("Draft it").click()
    await expect(site.panel).to_contain_text("choose what starts the trigger yourself")
    await expect(site.panel.get_by_role("textbox", name="Name")).to_have_value(
        "Mind the cat"
    )


async def test_a_sentence_is_drafted_and_shown_before_anything_is_saved(site):
    await site.page.goto(f"{PANEL}/new")
    cold = {"if": "Outside Temperature", "is": "below", "value": 3, "unit": "°C"}
    parts = [
        cold | {"words": "Tell me if the outside temperature is below 3"},
        {"between": "22:00", "and": "06:00", "words": "at night"},
    ]
    site.brain.say({"devices": ["outside temperature"]}, {"parts": parts})
    await retype(
        site.panel.get_by_label("What do you want"),
        "Tell me if the outside temperature is below 3 at night",
    )
    await site.button("Draft it").click()
    await expect(site.panel).to_contain_text("When Outside Temperature goes below 3 °C")
    await expect(site.panel.locator(WARNING)).to_contain_text("22:00 and 06:00")
    await expect(site.panel).to_contain_text(
        "Stays quietOn Monday at 12:00, Outside Temperature becomes 2 °C"
    )
    await expect(site.panel).to_contain_text("It would have run 0 times.")
    assert not list((site.hass.config_dir / DOMAIN).glob("triggers.d/tell*"))

    await site.tab("Timeline")
    await site.tab("Triggers")
    await site.button("Discard").click()
    await site.answer("Keep it")
    await site.panel.get_by_role("link", name="Continue").click()
    await site.button("Save").click()
    await expect(site.card("Tell me if the outside")).to_contain_text("Armed")


async def test_a_copy_of_a_hand_written_trigger_is_edited_by_two_who_lose_nothing(site):
    await site.page.goto(PANEL)
    await site.card("Too warm").get_by_role("link", name="View").click()
    await expect(site.panel).to_contain_text("triggers.yaml was written by hand")
    await site.panel.get_by_role("link", name="Duplicate").click()
    await retype(field(site, "above").locator("input"), "28")
    await save(site)
    await site.card("Too warm (copy)").get_by_role("link", name="Edit").click()
    await retype(field(site, "above").locator("input"), "29")

    theirs = await stored(site, "too_warm_copy")
    work = {key: theirs[key] for key in ("trigger_id", "revision")}
    await site.client.command(
        f"{DOMAIN}/save", trigger=theirs["trigger"] | {"above": 35}, **work
    )
    await save(site)
    await site.button("Save mine as a copy").click()

    await expect(site.card("Too warm (copy) (copy)")).to_contain_text("above 29")
    assert (await stored(site, "too_warm_copy"))["trigger"]["above"] == 35


async def test_home_assistants_own_forms_and_editors_load(site):
    """`loadForms` in `selectors.js` gets them through the front end's router."""
    await begin(site, "Hens", "Any Home Assistant trigger")
    await site.panel.get_by_text("Only if", exact=True).click()
    await expect(site.button("Add trigger")).to_be_visible()
    assert await site.page.evaluate("!!customElements.get('ha-menu-button')")
    await expect(site.button("Add condition")).to_be_visible()
    await site.button("Cancel").click()
    await site.answer("Discard")
    await expect(site.card("Water leak")).to_be_visible()
