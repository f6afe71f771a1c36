"""Home Assistant's own entry point, with all that leaves loopback switched off."""

import sys
from typing import Any
from unittest.mock import Mock, patch

import aiohttp

from homeassistant import bootstrap
from homeassistant.__main__ import main
from homeassistant.core import HomeAssistant

from .process import LOOPBACK

_set_up = bootstrap.async_from_config_dict


class _ResolverWithoutZeroconf(aiohttp.ThreadedResolver):
    async def real_close(self) -> None:
        await self.close()


async def _set_up_or_exit(
    config: dict[str, Any], hass: HomeAssistant
) -> HomeAssistant | None:
    # Recovery mode loads the cloud integration and may listen on every interface.
    if hass.config.recovery_mode:
        sys.exit("Home Assistant could not start; the reason is above.")
    return await _set_up(config, hass)


if __name__ == "__main__":
    # Voice assistants import these, and installing them takes a C++ compiler.
    sys.modules.update(pymicro_vad=Mock(), pyspeex_noise=Mock())
    with (
        patch.object(bootstrap, "async_from_config_dict", _set_up_or_exit),
        patch(
            "homeassistant.components.network.util.async_get_source_ip",
            return_value=LOOPBACK,
        ),
        # A browser would have it fetch logos. With no host, each fetch fails at once.
        patch("homeassistant.components.brands.BRANDS_CDN_URL", ""),
        patch(
            "homeassistant.helpers.aiohttp_client._async_make_resolver",
            lambda _: _ResolverWithoutZeroconf(),
        ),
    ):
        sys.exit(main())
