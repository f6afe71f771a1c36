"""Work that must not stop halfway."""

import asyncio
from collections.abc import Coroutine
from typing import Any

from homeassistant.core import HomeAssistant


async def finish[T](hass: HomeAssistant, work: Coroutine[Any, Any, T]) -> T:
    """Await work that goes on to its end even if the caller is cancelled."""
    return await asyncio.shield(hass.async_create_task(work))
