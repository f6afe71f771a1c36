"""Fetch an address while all is well, so that another service notices a silence."""

from datetime import timedelta

from aiohttp import ClientError, ClientTimeout

from homeassistant.core import HomeAssistant
from homeassistant.helpers.aiohttp_client import async_get_clientsession

from ..util import issues
from ..util.words import say

INTERVAL = timedelta(minutes=5)
_TIMEOUT = ClientTimeout(total=10)
_FAILURES_FOR_REPAIR = 3


class Heartbeat:
    """The address is a secret, so no log or Repair holds it."""

    def __init__(self, hass: HomeAssistant, url: str) -> None:
        self._hass = hass
        self._url = url
        self._failures = 0

    async def beat(self) -> None:
        """Fetch it once."""
        fault = None
        try:
            session = async_get_clientsession(self._hass)
            async with session.get(self._url, timeout=_TIMEOUT) as response:
                if not response.ok:
                    fault = say("fault_http", status=response.status)
        except ClientError, TimeoutError:
            fault = say("heartbeat_unreachable")
        self._failures = self._failures + 1 if fault else 0
        if not fault:
            issues.async_clear(self._hass, "heartbeat_failing")
        elif self._failures >= _FAILURES_FOR_REPAIR:
            issues.async_report(self._hass, "heartbeat_failing", detail=fault)
