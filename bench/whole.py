"""A whole Home Assistant, as a user runs it, with the integration set up."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from testbed.hass import Hass
from testbed.hass_client import HassClient
from testbed.hass_config import DOMAIN
from testbed.ntfy import Ntfy

from .sides import TOPIC, servers


@asynccontextmanager
async def whole_home(triggers: str) -> AsyncIterator[tuple[Hass, HassClient, Ntfy]]:
    """Start one with this `triggers.yaml`, and a brain that always stays quiet."""
    with TemporaryDirectory() as folder, Hass(Path(folder)) as hass:
        (hass.config_dir / DOMAIN).mkdir()
        (hass.config_dir / DOMAIN / "triggers.yaml").write_text(triggers)
        async with servers() as (brain, ntfy), hass.connect() as client:
            brain.default = {"check": "All is as it should be.", "tool": "none"}
            await client.add_brain(brain.url, None, ntfy.url, TOPIC)
            yield hass, client, ntfy
