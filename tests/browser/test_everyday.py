"""Everyday jobs in the form and on the cards, typed key by key."""

from playwright.async_api import expect
import pytest

from testbed.browser import PANEL
from testbed.hass_config import DOMAIN, LEAK_SENSOR
from tests.browser.conftest import ERROR, WARNING, retype
from tests.browser.test_editor import choose, field, save, stored

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def make(site, name, **keys):
    saved = await site.client.command(f"{DOMAIN}/save", trigger={"name": name, **keys})
    return saved["trigger_id"]


async def edit(site, name, **keys):
    await site.page.goto(f"{PANEL}/edit/{await make(site, name, **keys)}")


async def remove(site, trigger_id):
    revision = (await stored(site, trigger_id))["revision"]
    await site.client.command(
        f"{DOMAIN}/delete", trigger_id=trigger_id, revision=revision
    )


async def test_plain_choices_are_added_to_an_expression_and_keep_the_hours(site):
    await edit(
        site,
        "Cellar",
        entity_id=LEAK_SENSOR,
        to="on",
        time_window="22:00-06:00",
        when="time.hour > 22 or time.hour < 6",
    )
    await expect(field(site, "to")).to_be_visible()
    await expect(field(site, "above")).to_have_count(0)
    await site.panel.get_by_text("Nobody is home", exact=True).click()
    await field(site, "only_days").get_by_text("Sunday").click()
    await choose(site, "kind", "An event")
    await field(site, "event_type").locator("input").press_sequentially("cat_flap")
    await save(site)
    await expect(site.card("Cellar")).to_contain_text("Armed")

    trigger = (await stored(site, "cellar"))["trigger"]
    assert trigger["when"] == (
        'presence.away and time.weekday in ["mon", "tue", "wed", "thu", "fri", "sat"]'
        " and (time.hour > 22 or time.hour < 6)"
    )
    assert (trigger["event_type"], trigger["time_window"]) == (
        "cat_flap",
        "22:00-06:00",
    )
    await remove(site, "cellar")


async def test_a_thermometer_has_limits_and_no_state(site):
    await edit(site, "Frost", entity_id="sensor.outside_temperature", below=1)
    await expect(field(site, "below").locator("input")).to_have_value("1")
    await expect(field(site, "to")).to_have_count(0)
    await remove(site, "frost")


async def test_back_keeps_the_sentence(site):
    await site.page.goto(f"{PANEL}/new")
    sentence = site.panel.get_by_label("What do you want")
    await sentence.press_sequentially("Mind the cat")
    await site.tab("Timeline")
    await site.page.go_back()
    await expect(sentence).to_have_value("Mind the cat")


async def test_a_card_runs_a_test_and_deletes_its_trigger(site, ntfy):
    await make(site, "Gong", manual=True, alert={"message": "Dinner is ready"})
    await site.page.goto(PANEL)
    card = site.card("Gong")
    await card.get_by_role("button", name="Run", exact=True).click()
    await expect(card).to_contain_text("Alert sent")
    assert "Dinner is ready" in str(await ntfy.messages("browser"))
    await card.get_by_role("button", name="Delete").click()
    await site.answer("Delete")
    await expect(card).to_have_count(0)


async def test_a_runs_page_answers_its_question_and_says_whom_it_reached(site):
    call = {"service": "lock.unlock", "target": "lock.front_door"}
    site.brain.say({"tool": "call_service", "input": call}, {"tool": "none"})
    await site.post({})
    await site.open_run("door")
    await expect(site.panel).to_contain_text("ntfy: delivered")
    await site.button("Approve").press("Enter")
    await expect(site.card("Calls")).to_contain_text("Answered by Demo.")


async def test_many_triggers_are_searched_and_their_incidents_fold_away(site):
    made = []
    for room in ("Attic", "Barn", "Den", "Hall"):
        sensor = f"binary_sensor.{room.lower()}"
        await site.client.set_state(sensor, "off")
        alert = {"message": f"{room} is open", "clear": True}
        made.append(await make(site, room, entity_id=sensor, to="on", alert=alert))
        await site.client.set_state(sensor, "on")
    await site.page.goto(PANEL)
    await site.panel.get_by_label("Search the triggers").press_sequentially("barn")
    await expect(site.card("Attic")).to_have_count(0)
    await expect(site.card("Barn").get_by_role("link", name="Edit")).to_have_count(0)
    await site.button("Barn").press("Enter")
    await expect(site.card("Barn").get_by_role("link", name="Edit")).to_be_visible()

    await site.tab("Timeline")
    await expect(site.card("Open incident")).to_have_count(0)
    await site.panel.get_by_text("4 ordinary incidents are open").click()
    await expect(site.card("Open incident")).to_have_count(4)
    for trigger_id in made:
        await remove(site, trigger_id)


async def test_a_mistake_stands_beside_its_field_and_uses_its_label(site):
    await edit(site, "Slip", entity_id=LEAK_SENSOR, alert={"message": "Wet"})
    message = field(site, "alert.message")
    await retype(message.locator("textarea"), "Wet in {room}")
    await site.button("Next").click()
    await expect(message.locator(ERROR)).to_contain_text("“Fixed alert”")
    await site.page.keyboard.press("Tab")
    await expect(message.locator("textarea")).to_be_focused()
    await site.button("Cancel").click()
    await site.answer("Discard")
    await remove(site, "slip")


async def test_another_sort_of_device_drops_the_old_ones_state(site):
    await edit(site, "Swap", entity_id=LEAK_SENSOR, to="on")
    await field(site, "entity_id").locator("ha-entity-picker").first.click()
    await site.page.locator("ha-picker-combo-box input").press_sequentially(
        "Outside Temp"
    )
    picker = site.page.locator("ha-picker-combo-box")
    await picker.get_by_text("Outside Temperature", exact=True).first.click()
    await field(site, "below").locator("input").press_sequentially("2")
    await save(site)
    await expect(site.card("Swap")).to_contain_text("Armed")
    assert "to" not in (await stored(site, "swap"))["trigger"]
    await remove(site, "swap")


async def test_a_save_after_another_tab_deleted_it_says_so_and_loses_nothing(site):
    await edit(site, "Gone", manual=True)
    await field(site, "alert.message").locator("textarea").press_sequentially("Mine")
    await remove(site, "gone")
    await site.button("Next").click()
    await expect(site.panel.locator(ERROR)).to_contain_text("Somebody deleted")
    await site.button("Save it as a new trigger").click()
    await expect(site.card("Gone")).to_contain_text("Armed")
    assert (await stored(site, "gone"))["trigger"]["alert"] == {"message": "Mine"}
    await remove(site, "gone")


async def test_home_assistants_blocks_are_in_words_and_their_rows_are_whole(site):
    sun = {"trigger": "sun", "event": "sunset", "offset": {"minutes": -30}}
    locked = {"condition": "state", "entity_id": "lock.front_door", "state": "locked"}
    await edit(site, "Hens", triggers=[sun], conditions=[locked])
    row = site.panel.locator("ha-automation-trigger-row")
    await row.get_by_text("When the sun sets").click()
    editor = row.locator("ha-automation-trigger-editor .card-content")
    await expect(editor).to_be_visible()
    assert (await editor.bounding_box())["x"] > (await row.bounding_box())["x"] + 8
    values = await row.locator("input").evaluate_all("all => all.map((i) => i.value)")
    assert any("30" in value for value in values)
    await site.tab("Triggers")
    await expect(site.card("Hens")).to_contain_text("At sunset, 30 minutes ahead")
    await expect(site.card("Hens")).to_contain_text("Front Door is Locked")
    await remove(site, "hens")


async def test_a_rehearsal_takes_the_cards_words_and_knows_of_a_snooze(site):
    await site.client.set_state("person.cat", "home")
    await make(site, "Out", entity_id="person.cat", to="not_home")
    await make(site, "Ice", entity_id="sensor.outside_temperature", below=1)
    await site.page.goto(PANEL)
    ice, out = site.card("Ice"), site.card("Out")
    for card in (ice, out):
        await card.get_by_text("Try it out").click()
    await ice.get_by_role("button", name="Dry run").click()
    await expect(ice.get_by_role("status")).to_contain_text("Outside Temperature")
    await site.action("snooze", trigger_id="out", duration=600)
    await retype(out.get_by_label("Takes the state"), "Away")
    await out.get_by_role("button", name="Dry run").click()
    await expect(out.locator(WARNING)).to_contain_text("snoozed")
    for trigger_id in ("ice", "out"):
        await remove(site, trigger_id)


async def test_a_new_question_comes_before_one_that_has_ended(site):
    await site.tab("Approvals")
    for lock in ("lock.kitchen_door", "lock.openable_lock"):
        call = {"service": "lock.unlock", "target": lock}
        site.brain.say({"tool": "call_service", "input": call}, {"tool": "none"})
        await site.post({})
        await expect(site.button("Reject")).to_be_visible()
        first = site.card("Parcel at the door").first
        await first.get_by_role("button", name="Reject").press("Enter")
        await expect(first.get_by_role("status")).to_contain_text("Rejected")
    await expect(first).to_contain_text("“Unlock lock” on Openable Lock")


async def test_hours_become_a_condition_and_what_is_missing_is_named(site):
    await edit(site, "Late", entity_id=LEAK_SENSOR, time_window="22:00-06:00")
    await choose(site, "kind", "Any Home Assistant trigger")
    await site.button("Next").click()
    await expect(field(site, "triggers").locator(ERROR)).to_have_text(
        "Fill in “Triggers”."
    )
    await choose(site, "kind", "An automation or a script")
    await save(site)
    await expect(site.card("Late")).to_contain_text("it is between 22:00 and 06:00")
    await remove(site, "late")

    zone = {"trigger": "zone", "entity_id": "person.ada"}
    checked = await site.client.command(f"{DOMAIN}/check", trigger={"triggers": [zone]})
    assert checked["error"]["message"] == "triggers lacks “zone” in its entry number 1."
