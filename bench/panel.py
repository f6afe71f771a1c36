"""Open the panel in Chromium, against a real Home Assistant with a full history."""

import asyncio
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

from playwright.async_api import Page

from testbed.brain import ScriptedBrain
from testbed.browser import PANEL, open_page
from testbed.hass import Hass
from testbed.hass_client import HassClient
from testbed.hass_config import DOMAIN
from testbed.ntfy import Ntfy

TRIGGERS, RUNS, REPEATS = 20, 1000, 3
# Timed in the page, from the click to the frame after the rows are there.
_OPEN = """async ([path, words]) => {
  const find = (root) => root.querySelector("caesar-proactive-panel") ??
    [...root.querySelectorAll("*")].map((e) => e.shadowRoot && find(e.shadowRoot))
      .find(Boolean);
  const link = Object.assign(document.createElement("a"), {href: path});
  document.body.append(link);
  const start = performance.now();
  link.click();
  do await new Promise(requestAnimationFrame);
  while (!find(document)?.shadowRoot?.textContent.includes(words));
  await new Promise(requestAnimationFrame);
  return performance.now() - start;
}"""


async def run() -> None:
    """Print the figures."""
    with (
        TemporaryDirectory() as folder,
        Ntfy(Path(folder, "ntfy")) as ntfy,
        Hass(Path(folder, "config")) as hass,
    ):
        (hass.config_dir / DOMAIN).mkdir()
        (hass.config_dir / DOMAIN / "triggers.yaml").write_text(
            "triggers:\n"
            + "".join(
                f"  - {{id: t{n}, event_type: never_{n}, prompt: Look.}}\n"
                for n in range(TRIGGERS)
            )
        )
        async with ScriptedBrain() as brain, hass.connect() as client:
            brain.default = {"check": "All is as it should be.", "tool": "none"}
            await client.add_brain(brain.url, None, ntfy.url, "panel")
            await asyncio.gather(*(_fire(client, f"t{n}") for n in range(TRIGGERS)))
            async with open_page(hass, "/profile") as page:
                times = [await _open(page) for _ in range(REPEATS)]
    print(
        f"  {RUNS} runs, {TRIGGERS} triggers, {REPEATS} openings: first "
        f"{times[0]:.0f} ms, median {median(times):.0f} ms, worst {max(times):.0f} ms"
    )


async def _fire(client: HassClient, trigger_id: str) -> None:
    for _ in range(RUNS // TRIGGERS):
        data = {"trigger_id": trigger_id}
        await client.call_service(f"{DOMAIN}.fire", data, response=True)


async def _open(page: Page) -> float:
    """Return the milliseconds, in a page that has not yet run the panel's code."""
    await page.goto("/profile", wait_until="networkidle")
    async with asyncio.timeout(30):
        arguments = [f"{PANEL}/timeline", f"of {RUNS:,} runs"]
        return float(await page.evaluate(_OPEN, arguments))
