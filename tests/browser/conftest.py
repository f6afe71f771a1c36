"""One real Home Assistant process and one browser, set up through the config flow."""

from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from playwright.async_api import Page, expect
import pytest
import pytest_asyncio

from testbed.brain import ScriptedBrain
from testbed.browser import CHROMIUM, NO_CHROMIUM, PANEL, open_page
from testbed.hass import Hass
from testbed.hass_client import HassClient
from testbed.hass_config import DOMAIN, LEAK_SENSOR
from tests.conftest import allow_loopback
from tests.home import TOKEN

ADD_INTEGRATION = f"/config/integrations/dashboard/add?domain={DOMAIN}"
ERROR = "ha-alert[alert-type=error]"
WARNING = "ha-alert[alert-type=warning]"
TOPIC = "browser"
PHONE = {"width": 360, "height": 740}
LATER = datetime.now(UTC) + timedelta(hours=3)
TRIGGERS = f"""\
timezone: UTC
triggers:
  - id: leak
    name: Water leak
    entity_id: {LEAK_SENSOR}
    to: "on"
    cooldown_seconds: 3600
    prompt: Tell me where the water is and who is home.
  - id: door
    name: Parcel at the door
    bearer_token: {TOKEN}
    allowed_services: [lock.unlock, lock.lock, lock.open, script.slow]
    prompt: If the courier is expected, offer to unlock the front door.
  - id: brief
    name: Morning brief
    cron: "0 7 29 2 *"
    timezone: Europe/Berlin
    prompt: Sum up the weather and my calendar.
  - id: heat
    name: Too warm
    entity_id: sensor.outside_temperature
    above: 25
    critical: true
    max_runs_per_day: 1
    alert: {{message: "It is {{state}} outside."}}
    prompt: Tell me to close the blinds.
  - id: night
    name: Night motion
    entity_id: binary_sensor.movement_backyard
    time_window: "{LATER:%H:00}-{LATER:%H:30}"
    prompt: Tell me.
"""
POLICY = """\
allowed_tools: [notify]
allowed_services: [lock.unlock, lock.lock, script.slow]
rules:
  - {name: ask-before-unlocking, actions: [lock.unlock], verdict: require_confirm}
"""
SLOW_SCRIPT = """\
script:
  slow: {sequence: [wait_for_trigger: [{trigger: event, event_type: go_on}]]}
"""


@dataclass
class Site:
    page: Page
    client: HassClient
    brain: ScriptedBrain
    hass: Hass

    @property
    def panel(self):
        return self.page.locator("caesar-proactive-panel")

    def card(self, name):
        return self.panel.get_by_role("region", name=name)

    async def tab(self, name):
        await self.panel.locator("nav").get_by_role("link", name=name).click()

    def button(self, name):
        return self.panel.get_by_role("button", name=name, exact=True)

    async def answer(self, name):
        """Press a button of Home Assistant's own dialog."""
        dialog = self.page.locator("dialog-box")
        await dialog.get_by_role("button", name=name).click()
        await expect(dialog.locator("ha-button")).to_have_count(0)

    async def action(self, name, **data):
        return await self.client.call_service(f"{DOMAIN}.{name}", data, response=True)

    async def open_run(self, trigger_id):
        await self.page.goto(f"{PANEL}/timeline?trigger_id={trigger_id}")
        await self.panel.locator(".runs a").first.click()

    async def post(self, body):
        assert await self.client.post_webhook("door", TOKEN, body) == 202


async def retype(place, text):
    """Replace a field's text, key by key."""
    await place.press("Control+a")
    await place.page.keyboard.press("Backspace")
    await place.page.keyboard.type(text)


@pytest.fixture
def verify_cleanup():
    """Replace the plugin's check: the browser's tasks are meant to outlive a test."""


async def choose_model(page, brain):
    await page.get_by_role("button", name="OK", exact=True).click()
    # In some frontends the menu's item covers its own text.
    await page.get_by_text("A CAESAR server that you run.").dispatch_event("click")
    await retype(page.locator("input[name=brain_url]"), brain.url)
    await page.get_by_role("button", name="Next").click()


async def add_integration(page, brain, ntfy):
    await choose_model(page, brain)
    await retype(page.locator("input[name=ntfy_url]"), ntfy.url)
    await retype(page.locator("input[name=ntfy_topic]"), TOPIC)
    await expect(page.locator("input[name=ntfy_url]")).to_have_value(ntfy.url)
    await page.get_by_role("button", name="Submit").click()
    await page.get_by_role("button", name="finish").click()


@pytest_asyncio.fixture(scope="module", loop_scope="module")
async def site(tmp_path_factory, ntfy):
    if not CHROMIUM:
        pytest.skip(NO_CHROMIUM)
    allow_loopback()
    expect.set_options(timeout=15_000)
    hass = Hass(tmp_path_factory.mktemp("browser"), SLOW_SCRIPT)
    (folder := hass.config_dir / DOMAIN).mkdir()
    (folder / "triggers.yaml").write_text(TRIGGERS)
    (folder / "policy.yaml").write_text(POLICY)
    with hass:
        async with (
            ScriptedBrain() as brain,
            hass.connect() as client,
            open_page(hass, ADD_INTEGRATION) as page,
        ):
            await add_integration(page, brain, ntfy)
            await page.locator(f"ha-sidebar a[href='{PANEL}']").click()
            faults = []
            page.on("pageerror", lambda error: faults.append(error.stack or ""))
            yield Site(page, client, brain, hass)
            assert [fault for fault in faults if DOMAIN in fault] == []
    assert [record for record in hass.complaints() if "Traceback" in record] == []
