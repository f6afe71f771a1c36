"""Reminders, people's hours and digests on screen, typed key by key."""

from datetime import UTC, datetime, timedelta

from playwright.async_api import expect
import pytest

from testbed.browser import PANEL
from testbed.hass_config import DOMAIN
from testbed.phones import Relay
from tests.browser.test_editor import choose, field, save, stored

pytestmark = pytest.mark.asyncio(loop_scope="module")


async def type_time(site, where, keys):
    """Type hours, minutes and am or pm, moving on with Tab."""
    hours, minutes, half = keys.split()
    await where.locator("input[name=hours]").click()
    for text in (hours, minutes):
        await site.page.keyboard.press("Control+a")
        await site.page.keyboard.type(text)
        await site.page.keyboard.press("Tab")
    await where.locator("ha-select").click()
    await where.get_by_text(half, exact=True).last.click()


async def test_a_digest_is_set_with_no_yaml(site):
    await site.page.goto(f"{PANEL}/new")
    await site.button("Start with an empty form").click()
    await field(site, "name").locator("input").press_sequentially("Chores")
    await choose(site, "kind", "An automation or a script")
    await site.panel.locator("details[data-key=calm] summary").click()
    await type_time(site, field(site, "digest"), "6 30 PM")
    await save(site)

    await expect(site.card("Chores")).to_contain_text("Armed")
    await expect(site.card("Chores")).to_contain_text("Its news waits until 18:30")
    assert (await stored(site, "chores"))["trigger"]["digest"] == "18:30"


async def test_a_waiting_reminder_is_listed_and_cancelled(site):
    at = f"{datetime.now(UTC) + timedelta(days=1):%Y-%m-%d} 15:00"
    await site.client.command(f"{DOMAIN}/save", trigger={"name": "Dentist", "at": at})
    await site.page.goto(PANEL)
    reminder = site.card("Reminders").get_by_role("group", name="Dentist")
    await expect(reminder).to_contain_text("at 15:00")
    await reminder.get_by_role("link", name="Edit").click()
    await type_time(site, field(site, "time"), "4 15 PM")
    await save(site)
    await expect(reminder).to_contain_text("at 16:15")

    await reminder.get_by_role("button", name="Cancel").press("Enter")
    await expect(site.card("Reminders")).to_have_count(0)
    assert not (site.hass.config_dir / DOMAIN / "triggers.d/dentist.yaml").exists()


async def test_a_persons_hours_are_set_with_no_yaml(site):
    await site.client.add_phone(Relay().registration("pixel"))
    await site.page.goto(PANEL)
    await site.tab("People")
    await expect(site.card("Ada")).to_contain_text("No phone")
    card = site.card("Demo")
    await card.get_by_text("Their own").click()
    await type_time(site, card.locator("[data-key=hours_start]"), "9 00 AM")
    await type_time(site, card.locator("[data-key=hours_end]"), "4 30 PM")
    await card.get_by_role("button", name="Save").click()
    await expect(card.get_by_role("button", name="Save")).to_have_count(0)

    people = (await site.client.command(f"{DOMAIN}/people"))["people"]
    assert [one["quiet_hours"] for one in people] == [None, None, "09:00-16:30"]


async def test_a_phones_snooze_is_on_the_card_and_is_ended_there(site):
    async with Relay() as relay:
        await site.client.add_phone(relay.registration("pager"))
        trigger = {"name": "Shed", "entity_id": "binary_sensor.shed", "to": "on"}
        trigger |= {"critical": True, "recipients": "person.demo"}
        await site.client.set_state("binary_sensor.shed", "off")
        await site.client.command(f"{DOMAIN}/save", trigger=trigger)
        await site.page.goto(PANEL)
        await site.client.set_state("binary_sensor.shed", "on")
        card = site.card("Shed")
        await expect(card).to_contain_text("Handed over")
        actions = relay.pushes["pager"][0]["data"]["actions"]
        [snooze] = [one["action"] for one in actions if "Snooze" in one["title"]]
        await site.client.press(snooze)

        await expect(card).to_contain_text("Partly snoozed")
        await expect(card).to_contain_text("shed, until")
        await card.get_by_role("button", name="End the snooze").click()
        await expect(card.get_by_text("Armed", exact=True)).to_be_visible()
        await expect(site.card("Open incident")).to_contain_text("Nobody has answered")
