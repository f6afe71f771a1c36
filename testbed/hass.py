"""A real Home Assistant process."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
import re
import secrets
import sys
from typing import override
from uuid import uuid4

import aiohttp

from .deprecations import is_our_deprecation
from .hass_client import HassClient
from .hass_config import DOMAIN, write_config
from .hass_login import log_in
from .process import ROOT, ServerProcess, TestbedError

_READY_SECONDS = 120
_PATIENCE = aiohttp.ClientTimeout(total=900)
"""A draft by a large model on a small machine takes minutes."""
# Until logging is set up, Python writes its warnings with no time before them.
_LOG_RECORD = re.compile(
    r"^(?=\d{4}-\d\d-\d\d \d|\S+\.py:\d+: \w+Warning)", re.MULTILINE
)
_ALWAYS_SAID = f"We found a custom integration {DOMAIN}"
# Home Assistant lets most blocking calls pass if unittest was imported before this.
_LAUNCH = """\
import homeassistant.block_async_io, runpy
runpy.run_module("testbed.hass_main", run_name="__main__")
"""


class Hass(ServerProcess):
    """Home Assistant on loopback, with demo devices and the integration."""

    username = "demo"

    def __init__(
        self,
        config_dir: Path,
        extra_yaml: str = "",
        source: Path | None = None,
        language: str = "en",
    ) -> None:
        """Write the configuration, ending it with `extra_yaml`.

        The integration is this checkout's, or a copy from the zip or clone `source`.
        """
        super().__init__(config_dir / "hass.log")
        self.config_dir = config_dir.absolute()
        self.password = secrets.token_hex(6)
        write_config(self.config_dir, self.port, extra_yaml, source, language)

    @override
    def __exit__(self, *exception: object) -> None:
        """Stop, and fail if the integration used something deprecated."""
        self.stop()
        deprecations = list(filter(is_our_deprecation, self.complaints()))
        if deprecations and not any(exception):
            raise TestbedError("\n".join(["Deprecated:", *deprecations]))

    @override
    def command(self) -> list[str]:
        options = ["--config", str(self.config_dir), "--skip-pip", "--log-no-color"]
        return [sys.executable, "-c", _LAUNCH, *options]

    @override
    def environment(self) -> dict[str, str]:
        return {
            "PYTHONPATH": str(ROOT),
            "PYTHONWARNINGS": (
                "default::DeprecationWarning,default::PendingDeprecationWarning"
            ),
        }

    def complaints(self) -> list[str]:
        """Return the logged warnings and errors that name the integration."""
        return [
            record.rstrip()
            for record in _LOG_RECORD.split(self.log.read_text(errors="replace"))
            if DOMAIN in record and _ALWAYS_SAID not in record
        ]

    @asynccontextmanager
    async def connect(self) -> AsyncIterator[HassClient]:
        """Log in as the owner and wait for start-up to finish.

        The client lasts as long as the process: connect again after a restart.
        """
        async with aiohttp.ClientSession(self.url, timeout=_PATIENCE) as session:
            try:
                async with asyncio.timeout(_READY_SECONDS):
                    token = await log_in(session, self.username, self.password)
                    client = HassClient(session, token)
                    await client.wait_until_running()
            except (TimeoutError, aiohttp.ClientError) as err:
                raise self.failure(f"did not finish starting ({err!r})") from err
            # A login's token expires after half an hour.
            client.token = await client.command(
                "auth/long_lived_access_token", client_name=uuid4().hex, lifespan=1
            )
            yield client
