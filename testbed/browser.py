"""Chromium, logged in to a real Home Assistant."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
import shutil
from typing import Any

from playwright.async_api import Page, async_playwright

from .hass import Hass
from .process import LOOPBACK, TestbedError

CHROMIUM = shutil.which("chromium")
NO_CHROMIUM = "There is no `chromium` on PATH"
PANEL = "/caesar-proactive"


@asynccontextmanager
async def open_page(hass: Hass, path: str, **options: Any) -> AsyncIterator[Page]:
    """Log in as the owner at `path`, in a browser that can reach only loopback."""
    if not CHROMIUM:
        raise TestbedError(NO_CHROMIUM)
    only_loopback = f"--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE {LOOPBACK}"
    async with (
        async_playwright() as playwright,
        await playwright.chromium.launch(
            executable_path=CHROMIUM, args=[only_loopback, "--no-proxy-server"]
        ) as browser,
    ):
        options = {"locale": "en-US", "service_workers": "block"} | options
        page = await browser.new_page(base_url=hass.url, **options)
        await page.goto(path)
        await page.fill("input[name=username]", hass.username)
        await page.fill("input[name=password]", hass.password)
        await page.keyboard.press("Enter")
        await page.wait_for_selector("home-assistant-main", state="attached")
        yield page
