"""The panel, used as its owner would. The tests share a home but not an order."""

import asyncio

from playwright.async_api import expect
import pytest

from testbed.browser import PANEL
from testbed.hass_config import DOMAIN, LEAK_SENSOR
from tests.browser.conftest import TOPIC, TRIGGERS
from tests.home import TOKEN

pytestmark = pytest.mark.asyncio(loop_scope="module")

MARKUP = "<img src=x onerror=window.ran=1><b id=bold>hi</b>"


def notify(message):
    return {"check": f"saw {message}", "tool": "notify", "input": {"message": message}}


async def timeline(site, trigger="All", outcome="All", decision_id=""):
    await site.tab("Timeline")
    await site.panel.get_by_label("Trigger").select_option(label=trigger)
    await site.panel.get_by_label("Outcome").select_option(label=outcome)
    await site.panel.get_by_label("Decision id").fill(decision_id)
    return site.panel.locator(".runs a")


async def test_the_config_flow_leads_to_a_panel_that_lists_the_triggers(site):
    await site.tab("Triggers")
    await expect(site.card("Water leak")).to_contain_text(f"entity_id: {LEAK_SENSOR}")
    await expect(site.card("Morning brief")).to_contain_text("Next runFeb 29")


async def test_a_run_arrives_live_and_leaves_the_focus_alone(site):
    runs = await timeline(site, decision_id="door")
    thought = asyncio.Event()

    async def slowly(_):
        await thought.wait()
        return notify("The parcel is here")

    site.brain.say(slowly)
    await site.post({})
    await expect(runs.first).to_contain_text("Running")
    thought.set()
    await expect(runs.first).to_contain_text("The parcel is here")
    await site.page.keyboard.type("-")
    await expect(site.panel.get_by_label("Decision id")).to_have_value("door-")


async def test_the_timeline_filters_by_trigger_outcome_and_decision_id(site):
    site.brain.say({"tool": "none"}, notify("Sunny"))
    fire = f"{DOMAIN}.fire", {"trigger_id": "brief"}
    quiet = await site.client.call_service(*fire, response=True)
    await site.client.call_service(*fire, response=True)
    for filters, shown in (
        ({"trigger": "Morning brief"}, ["Sunny", "Quiet"]),
        ({"trigger": "Morning brief", "outcome": "Notified"}, ["Sunny"]),
        ({"decision_id": quiet["decision_id"]}, ["Quiet"]),
        ({"outcome": "Timed out"}, []),
    ):
        runs = await timeline(site, **filters)
        await expect(runs).to_have_count(len(shown))
        await expect(runs).to_contain_text(shown)
    await expect(site.panel).to_contain_text("No run matches")


async def test_a_call_runs_only_once_approved_by_keyboard(site):
    async def lock():
        state = await site.client.request("GET", "/api/states/lock.front_door")
        return state["state"]

    call = {"service": "lock.unlock", "target": {"entity_id": "lock.front_door"}}
    await site.tab("Approvals")
    for answer, result, state in (
        ("Reject", "Rejected", "locked"),
        ("Approve", "Done", "unlocked"),
    ):
        await expect(site.panel).to_contain_text("Nothing is waiting for you")
        site.brain.say({"tool": "call_service", "input": call})
        await site.post({"courier": "expected"})
        await expect(site.panel).to_contain_text("ask-before-unlocking")
        assert await lock() == "locked"
        await site.panel.get_by_role("button", name=answer).press("Enter")
        await expect(site.panel.get_by_role("status")).to_contain_text(result)
        assert await lock() == state
        await site.panel.get_by_role("button", name="Close").press("Enter")


async def test_an_ended_card_stays_and_a_button_that_moved_ignores_the_click(site):
    await site.tab("Approvals")
    for lock in ("lock.kitchen_door", "lock.openable_lock"):
        call = {"service": "lock.unlock", "target": lock}
        site.brain.say({"tool": "call_service", "input": call}, {"tool": "none"})
        await site.post({})
    approve = site.panel.get_by_role("button", name="Approve")
    await expect(approve).to_have_count(2)
    first, _ = (await site.client.command(f"{DOMAIN}/overview"))["approvals"]
    await site.client.call_service(f"{DOMAIN}.reject", {"approval_id": first["id"]})
    await expect(site.panel.get_by_role("status").first).to_have_text("Rejected.")

    await site.panel.get_by_role("button", name="Close").click()
    await approve.click(force=True)
    await site.panel.get_by_role("button", name="Reject").click()
    await expect(site.panel.get_by_role("status")).to_contain_text("Rejected")
    lock = await site.client.request("GET", "/api/states/lock.openable_lock")
    assert lock["state"] == "locked"
    await site.panel.get_by_role("button", name="Close").click()


async def test_a_card_says_what_its_trigger_can_do(site):
    await site.tab("Triggers")
    await expect(site.card("Water leak")).to_contain_text("but not act")
    card = site.card("Parcel at the door")
    await card.get_by_text("Show on what").click()
    await expect(card).to_contain_text("Asks you before lock.unlock on Front Door")


async def test_markup_in_a_body_or_a_reply_stays_text(site):
    runs = await timeline(site)
    site.brain.say(notify(f"reply {MARKUP}"))
    await site.post({"note": f"body {MARKUP}"})
    planted = site.page.locator("#bold, img[src=x]")
    await expect(runs.first).to_contain_text(f"reply {MARKUP}")
    await expect(planted).to_have_count(0)
    await runs.first.click()
    await expect(site.card("Exchange")).to_contain_text(f"body {MARKUP}")
    await expect(site.card("Calls")).to_contain_text(f"saw reply {MARKUP}")
    await expect(planted).to_have_count(0)
    await site.tab("Triggers")
    await expect(site.card("Parcel")).to_contain_text(f"reply {MARKUP}")
    await expect(planted).to_have_count(0)
    assert await site.page.evaluate("window.ran") is None


async def test_a_dry_run_shows_its_calls_sends_nothing_and_outlasts_a_refresh(
    site, ntfy
):
    await site.tab("Triggers")
    card = site.card("Parcel")
    await card.get_by_text("Sample event for the dry run").click()
    await card.get_by_label("Sample event").fill('{"parcel":7}')
    site.brain.say(notify("Only a rehearsal"))
    await card.get_by_role("button", name="Dry run").click()
    await expect(card.get_by_role("status")).to_contain_text("VerdictAllow")
    assert '"parcel": 7' in str(site.brain.requests[-1]["messages"])
    assert "Only a rehearsal" not in str(await ntfy.messages(TOPIC))

    assert await site.client.post_webhook("door", "not-the-token", {}) == 401
    await expect(card).to_contain_text("A request came with a wrong credential")
    await expect(card.get_by_role("status")).to_contain_text("Only a rehearsal")
    await expect(card.get_by_label("Sample event")).to_be_visible()
    await expect(card.get_by_label("Sample event")).to_have_value('{"parcel":7}')
    await expect(card.get_by_role("button", name="Dry run")).to_be_focused()


async def test_a_backtest_draws_fires_per_day_and_a_skip_is_explained(site):
    await site.tab("Triggers")
    card = site.card("Water leak")
    for state in ("on", "off", "on", "off"):
        await site.client.set_state(LEAK_SENSOR, state)
    await expect(card).to_contain_text("It was in its cooldown")
    await card.get_by_role("button", name="Backtest").click()
    await expect(card).to_contain_text("1 fire, 1 suppressed")
    await expect(card.get_by_label(": 1 fire")).to_have_count(1)
    await expect(card.get_by_label(": 0 fires")).to_have_count(10)


async def test_the_curl_line_is_copied_without_the_token(site):
    await site.tab("Triggers")
    await site.page.context.grant_permissions(["clipboard-read"])
    await site.card("Parcel").get_by_text("Send with curl").click()
    await site.card("Parcel").get_by_role("button", name="Copy").click()
    line = await site.page.evaluate("navigator.clipboard.readText()")
    assert f"{site.hass.url}/api/webhook/{DOMAIN}_door" in line
    assert "Bearer YOUR_TOKEN" in line
    assert TOKEN not in await site.panel.locator("main").text_content()


async def test_switches_and_file_errors_say_why_nothing_fires(site):
    await site.tab("Triggers")
    card = site.card("Morning brief")
    for control, words in (
        (card.get_by_role("switch"), "It is switched off"),
        (site.panel.locator(".hub button"), "All triggers are paused"),
    ):
        await control.press("Space")
        await expect(card).to_contain_text(words)
        await control.press("Space")
        await expect(card.get_by_text("Armed", exact=True)).to_be_visible()
    file = site.hass.config_dir / DOMAIN / "triggers.yaml"
    file.write_text(f"{TRIGGERS}  - {{id: typo, cronn: x, prompt: Look.}}\n")
    await site.client.call_service(f"{DOMAIN}.reload", response=True)
    await expect(site.panel.get_by_role("alert")).to_contain_text("cronn")


async def test_a_link_to_a_forgotten_run_says_so_and_a_phone_fits(site):
    await site.page.set_viewport_size({"width": 360, "height": 740})
    await site.page.goto(f"{PANEL}/run/proactive-gone-1")
    await expect(site.panel).to_contain_text("No such run")
    await expect(site.panel.locator("ha-menu-button button")).to_be_visible()
    await site.tab("Triggers")
    await site.card("Parcel").get_by_text("Send with curl").click()
    main = site.panel.locator("main")
    assert await main.evaluate("main => main.scrollWidth") <= 360
