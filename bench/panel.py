"""Open the panel in Chromium, against a real Home Assistant with a full history."""

import asyncio
from statistics import median

from playwright.async_api import Page

from testbed.browser import PANEL, open_page
from testbed.hass_client import HassClient
from testbed.hass_config import DOMAIN

from .size import sized
from .whole import whole_home

TRIGGERS = 20
RUNS = sized(1000, tiny=60)
REPEATS = sized(3, tiny=1)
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
    triggers = "triggers:\n" + "".join(
        f"  - {{id: t{n}, event_type: never_{n}, prompt: Look.}}\n"
        for n in range(TRIGGERS)
    )
    async with whole_home(triggers) as (hass, client, _):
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
