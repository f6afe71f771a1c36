"""A bare Home Assistant in a process of its own, which runs the jobs that it is sent.

It has only what a benchmark sets up, so that nothing else dilutes a ratio.
"""

import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager
import logging
from multiprocessing import get_context
from multiprocessing.connection import Connection
from pathlib import Path
import sys
from tempfile import TemporaryDirectory
from typing import Any, Concatenate
from unittest.mock import AsyncMock, Mock, patch

from homeassistant import bootstrap, config_entries, core_config, loader
from homeassistant.auth import auth_manager_from_config
from homeassistant.core import HomeAssistant
from homeassistant.setup import async_setup_component
from testbed.hass_config import write_config
from testbed.process import LOOPBACK, TestbedError, free_port

# HA imports its voice stack to describe services, and these two need a compiler.
sys.modules.update(pymicro_vad=Mock(), pyspeex_noise=Mock())

_PRELOADED = ("automation", "button", "recorder", "sensor", "switch", "webhook")


class Home:
    """The handle that a benchmark holds."""

    def __init__(self, url: str, pipe: Connection) -> None:
        """Take the address of its HTTP server, and the way to its process."""
        self.url = url
        self._pipe = pipe

    async def do[**P, T](
        self,
        job: Callable[Concatenate[HomeAssistant, P], Awaitable[T]],
        *args: P.args,
        **kwargs: P.kwargs,
    ) -> T:
        """Run a module's function in Home Assistant's loop, and return its result."""
        self._pipe.send((job, args, kwargs))
        result: T = await _receive(self._pipe)
        return result


@asynccontextmanager
async def bare_home() -> AsyncIterator[Home]:
    """Start a Home Assistant that has only its HTTP server, and kill it afterwards."""
    context = get_context("forkserver")
    port = free_port()
    context.set_forkserver_preload(
        [__name__, *(f"homeassistant.components.{name}" for name in _PRELOADED)]
    )
    near, far = context.Pipe()
    with TemporaryDirectory() as folder, near:
        write_config(Path(folder), port, "", None)
        child = context.Process(target=_main, args=(folder, far), daemon=True)
        with far:
            child.start()
        try:
            await _receive(near)
            yield Home(f"http://{LOOPBACK}:{port}", near)
        finally:
            child.kill()
            child.join()


async def set_up(hass: HomeAssistant, domain: str, config: object = None) -> None:
    """Set an integration up, as if `config` were its YAML."""
    if not await async_setup_component(
        hass, domain, {domain: config} if config else {}
    ):
        raise TestbedError(f"Could not set up {domain}.")
    await hass.async_block_till_done()


async def _receive(pipe: Connection) -> Any:
    # With no thread, which would compete with the loop that is being timed.
    loop = asyncio.get_running_loop()
    ready = asyncio.Event()
    loop.add_reader(pipe, ready.set)
    try:
        await ready.wait()
    finally:
        loop.remove_reader(pipe)
    return pipe.recv()


def _main(folder: str, pipe: Connection) -> None:
    logging.basicConfig(level=logging.ERROR)
    logging.getLogger("homeassistant.components.camera").setLevel(logging.CRITICAL)
    # These two would probe a public address and start zeroconf.
    with (
        patch(
            "homeassistant.components.network.util.async_get_source_ip",
            return_value=LOOPBACK,
        ),
        patch(
            "homeassistant.helpers.aiohttp_client._async_make_resolver",
            return_value=AsyncMock(),
        ),
    ):
        asyncio.new_event_loop().run_until_complete(_serve(folder, pipe))


async def _serve(folder: str, pipe: Connection) -> None:
    hass = HomeAssistant(folder)
    hass.config.skip_pip = True
    loader.async_setup(hass)
    hass.config_entries = config_entries.ConfigEntries(hass, {})
    await bootstrap.async_load_base_functionality(hass)
    hass.auth = await auth_manager_from_config(hass, [], [])
    await core_config.async_process_ha_core_config(hass, {"time_zone": "UTC"})
    await set_up(hass, "http")
    await hass.async_start()
    pipe.send(None)
    while True:
        job, args, kwargs = await _receive(pipe)
        pipe.send(await job(hass, *args, **kwargs))
