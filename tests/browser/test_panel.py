"""The panel, used as its owner would. The tests share a home but not an order."""

import asyncio
import re

from playwright.async_api import expect
import pytest

from testbed.browser import PANEL
from testbed.hass_config import DOMAIN, LEAK_SENSOR
from tests.browser.conftest import ERROR, PHONE, TOPIC, TRIGGERS, retype
from tests.home import TOKEN

pytestmark = pytest.mark.asyncio(loop_scope="module")

MARKUP = "<img src=x onerror=window.ran=1><b id=bold>hi</b>"


def notify(message):
    return {"check": f"saw {message}", "tool": "notify", "input": {"message": message}}


async def rewrite(site, text):
    (site.hass.config_dir / DOMAIN / "triggers.yaml").write_text(text)
    await site.action("reload")


async def timeline(site, trigger="All", outcome="All", decision_id=""):
    await site.tab("Timeline")
    await site.panel.get_by_label("Trigger").select_option(label=trigger)
    await site.panel.get_by_label("Outcome").select_option(label=outcome)
    await retype(site.panel.get_by_label("Decision id"), decision_id)
    return site.panel.locator(".runs a")


async def test_the_config_flow_leads_to_a_panel_that_lists_the_triggers(site):
    await site.tab("Triggers")
    await expect(site.card("Water leak")).to_contain_text(
        "When Basement Floor Wet becomes Wet"
    )
    await expect(site.card("Morning brief")).to_contain_text(
        re.compile(r"\(Europe/Berlin\).*Next run\s*Feb 29, 20\d\d", re.DOTALL)
    )
    await expect(site.card("Too warm")).to_contain_text(
        re.compile(
            r'Critical.*At once: "It is {state} outside."\s*Tells\s*ntfy', re.DOTALL
        )
    )
    await expect(site.panel.locator("h2")).to_contain_text(
        ["Water leak", "Parcel", "Morning", "Too warm"]
    )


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
    await expect(site.panel.get_by_role("status").first).to_contain_text("Rejected")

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
    await expect(card).to_contain_text(
        "Asks you before “Lock: Unlock lock” on Front Door"
    )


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
    await card.get_by_text("Try it out").click()
    await retype(card.get_by_label("Sample of what is sent"), '{"parcel":7}')
    site.brain.say(notify("Only a rehearsal"))
    await card.get_by_role("button", name="Dry run").click()
    await expect(card.get_by_role("status")).to_contain_text(
        "Would sendParcel at the door: Only a rehearsalTellsntfy"
    )
    assert '"parcel": 7' in str(site.brain.requests[-1]["messages"])
    assert "Only a rehearsal" not in str(await ntfy.messages(TOPIC))

    assert await site.client.post_webhook("door", "not-the-token", {}) == 401
    await expect(card).to_contain_text("A request came with a wrong credential")
    await expect(card.get_by_role("status")).to_contain_text("Only a rehearsal")
    await expect(card.get_by_label("Sample of what is sent")).to_be_visible()
    await expect(card.get_by_label("Sample of what is sent")).to_have_value(
        '{"parcel":7}'
    )
    await expect(card.get_by_role("button", name="Dry run")).to_be_focused()


async def test_a_backtest_draws_fires_per_day_and_a_skip_is_explained(site):
    await site.tab("Triggers")
    card = site.card("Water leak")
    for state in ("on", "off", "on", "off"):
        await site.client.set_state(LEAK_SENSOR, state)
    await expect(card).to_contain_text("It was in its cooldown")
    await card.get_by_text("Try it out").click()
    await card.get_by_role("button", name="Backtest").click()
    await expect(card).to_contain_text("1 skipped: It was in its cooldown")
    await expect(card.get_by_label(": 1 run")).to_have_count(1)
    await expect(card.get_by_label(": 0 runs")).to_have_count(7)

    await rewrite(site, TRIGGERS.replace("cooldown_seconds: 3600", "enabled: true"))
    await expect(card).to_contain_text("It would have run 2 times.")
    await rewrite(site, TRIGGERS)


async def test_the_curl_line_is_copied_without_the_token(site):
    await site.tab("Triggers")
    await site.page.context.grant_permissions(["clipboard-read"])
    await site.card("Parcel").get_by_text("How to send to it").click()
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
        (site.panel.locator(".hub").get_by_role("button"), "All triggers are paused"),
    ):
        await control.press("Space")
        await expect(card).to_contain_text(words)
        await control.press("Space")
        await expect(card.get_by_text("Armed", exact=True)).to_be_visible()
    await rewrite(site, f"{TRIGGERS}  - {{id: typo, cronn: x, prompt: Look.}}\n")
    await expect(site.panel.locator(ERROR)).to_contain_text("cronn")

    await rewrite(site, "triggers: [")
    [found] = await site.client.command("config_entries/get", domain=DOMAIN)
    entry = {"entry_id": found["entry_id"]}
    await site.client.call_service("homeassistant.reload_config_entry", entry)
    await expect(site.panel.locator(".hub")).not_to_contain_text("Nothing is armed")
    await expect(site.card("Water leak")).to_contain_text("Armed")
    await expect(site.panel.locator(ERROR)).to_contain_text("triggers.yaml")
    await rewrite(site, TRIGGERS)


async def test_a_snooze_begins_and_ends_on_the_card(site):
    await site.tab("Triggers")
    card = site.card("Morning brief")
    await card.get_by_text("Snooze", exact=True).click()
    await card.get_by_role("button", name="8 hours").click()
    await expect(card).to_contain_text("Snoozed until")
    await card.get_by_role("button", name="End the snooze").click()
    await expect(card.get_by_text("Armed", exact=True)).to_be_visible()


async def test_a_match_outside_the_window_is_the_last_skip(site):
    await site.tab("Triggers")
    await site.client.set_state("binary_sensor.movement_backyard", "off")
    await expect(site.card("Night motion")).to_contain_text("It was outside its hours")


async def test_a_dry_run_takes_a_state_and_the_real_event_then_opens_an_incident(site):
    await site.tab("Triggers")
    card = site.card("Too warm")
    await card.get_by_text("Try it out").click()
    await retype(card.get_by_label("Takes the state"), "30")
    await card.get_by_role("button", name="Dry run").click()
    await expect(card.get_by_role("status")).to_contain_text(
        "It is 30 outside.Tellsntfy"
    )

    await site.client.set_state("sensor.outside_temperature", "31")
    await site.tab("Timeline")
    await expect(site.card("Open incident")).to_contain_text("It is 31 outside.")
    await site.button("Got it").click()
    await expect(site.card("Open incident")).to_contain_text("Demo has got it.")
    await site.client.set_state("sensor.outside_temperature", "15")
    await expect(site.card("Open incident")).to_have_count(0)
    await site.open_run("heat")
    await expect(site.panel.locator("[data-key=got_it]")).to_contain_text("by Demo")
    await expect(site.panel.locator("[data-key=ended] time")).to_be_visible()


async def test_filters_and_scroll_position_survive_back_and_a_reload(site):
    for _ in range(14):
        await site.action("fire", trigger_id="night")
    runs = await timeline(site, trigger="Night motion")
    await expect(runs).to_have_count(14)
    main = site.panel.locator("main")
    await main.evaluate("main => { main.scrollTop = 300 }")
    await site.page.wait_for_url("**at=300*")
    await runs.nth(6).click()
    await expect(site.panel).to_contain_text("Decision id")
    for come_back in (site.page.go_back, site.page.reload):
        await come_back()
        await expect(site.panel.get_by_label("Trigger")).to_have_value("night")
        await expect(main).to_have_js_property("scrollTop", 300)


async def test_a_link_to_a_forgotten_run_says_so_and_a_phone_fits(site):
    await site.page.set_viewport_size(PHONE)
    await site.page.goto(f"{PANEL}/run/proactive-gone-1")
    await expect(site.panel).to_contain_text("No such run")
    await expect(site.panel.locator("ha-menu-button button")).to_be_visible()
    await site.tab("Triggers")
    await site.card("Parcel").get_by_text("How to send to it").click()
    main = site.panel.locator("main")
    assert await main.evaluate("main => main.scrollWidth") <= 360


def use(service, target=None, check="The courier is here."):
    given = {"service": service} | ({"target": target} if target else {})
    return {"check": check, "tool": "call_service", "input": given}


async def test_a_notification_opens_its_card_and_the_run_then_says_who_approved(
    site, ntfy
):
    site.brain.forget()
    site.brain.say(use("lock.unlock", "lock.poorly_installed_door"))
    await site.tab("Approvals")
    await site.post({})
    await expect(site.button("Approve")).to_be_visible()
    [asked] = (await site.client.command(f"{DOMAIN}/overview"))["approvals"]
    await site.page.goto(f"{PANEL}/approvals/{asked['id']}")
    card = site.panel.locator("ha-card[aria-current]")
    await expect(card).to_contain_text(
        re.compile('own wordsThe courier is here.*"lock.unlock"', re.DOTALL)
    )
    await site.button("Approve").click()
    await expect(card.get_by_role("status")).to_contain_text("Running")
    await expect(card.get_by_role("status")).to_contain_text("Done")
    await card.get_by_role("link", name="Open the run").click()
    await expect(site.card("Calls")).to_contain_text("Answered by Demo.")
    await expect(site.panel.locator(".badge").first).to_have_text("Acted")
    runs = await timeline(site, outcome="Acted")
    await expect(runs.first).to_contain_text(
        "Done: “Unlock lock” on Poorly Installed Door"
    )


async def test_a_blocked_run_is_not_quiet_and_the_models_words_are_its_own(site):
    claim = {"check": "I opened the door.", "tool": "none"}
    site.brain.say(use("lock.open", "lock.openable_lock"), claim)
    await site.action("fire", trigger_id="door")
    runs = await timeline(site, outcome="Blocked")
    await expect(runs).to_contain_text(["Not allowed: “Open lock” on Openable Lock"])
    await runs.click()
    await expect(site.panel).to_contain_text("The model's own words")


async def test_a_running_run_shows_its_calls_and_the_next_one_waits(site):
    site.brain.say(use("script.slow"))
    await site.post({})
    await site.post({})
    runs = await timeline(site, trigger="Parcel at the door")
    await expect(runs.first).to_contain_text("Waiting")
    await runs.nth(1).click()
    await expect(site.card("Calls")).to_contain_text("not yet finished")
    await site.client.request("POST", "/api/events/go_on", {})
    await expect(site.card("Calls")).to_contain_text("Done: “slow”")


async def test_a_failing_model_is_told_with_its_cure_and_a_link(site):
    await site.brain.stop()
    await site.action("fire", trigger_id="night")
    await site.brain.start()
    await site.open_run("night")
    problem = site.panel.locator(ERROR)
    await expect(problem).to_contain_text("Check that it is running")
    await expect(problem.get_by_role("link")).to_have_attribute(
        "href", re.compile(DOMAIN)
    )


async def test_a_message_is_not_delivered_until_the_retry_delivers_it(site, ntfy):
    ntfy.kill()
    site.brain.say(notify("Late news"))
    await site.action("fire", trigger_id="night")
    await site.open_run("night")
    await expect(site.panel).to_contain_text("ntfy: not delivered yet")
    ntfy.start()
    await expect(site.panel).to_contain_text("ntfy: delivered", timeout=40_000)
    await expect(site.panel.locator(".badge").first).to_have_text("Notified")
    sensor = await site.client.request(
        "GET", "/api/states/sensor.caesar_night_last_outcome"
    )
    assert sensor["state"] == "notified"
