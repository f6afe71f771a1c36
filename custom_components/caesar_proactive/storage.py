"""A store that says whether a write reached the disk, and batches its writes."""

import asyncio
from collections.abc import Callable
from contextlib import suppress
from datetime import datetime
import logging
from pathlib import Path
from typing import Any

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.storage import STORAGE_DIR, Store
from homeassistant.util import dt as dt_util

from . import issues
from .const import DOMAIN

_LOGGER = logging.getLogger(__name__)

VERSION = 1
RETRY_SECONDS = 30
# Long enough for the changes of one step to share a write.
SOON = 0.05

type Json = dict[str, Any]


def folder(hass: HomeAssistant) -> Path:
    """Return where all the stores are."""
    return Path(hass.config.path(STORAGE_DIR, DOMAIN))


class _ConfirmedStore(Store[Json]):
    """`async_save` returns alike whether it wrote, failed or put the write off."""

    written: bool | None = None

    async def _async_write_data(self, data: Json) -> None:
        self.written = False
        await super()._async_write_data(data)
        self.written = True


class Vault:
    """Keeps what `snapshot` returns in one private file.

    Dataclasses are stored by their field names, so those are part of the format.
    """

    def __init__(
        self, hass: HomeAssistant, name: str, snapshot: Callable[[], Json]
    ) -> None:
        self._hass = hass
        self._name = name.partition("/")[0]
        self._snapshot = snapshot
        self._store = _ConfirmedStore(
            hass, VERSION, f"{DOMAIN}/{name}", private=True, atomic_writes=True
        )
        self._lock = asyncio.Lock()
        self._next: asyncio.Task[bool] | None = None
        self._cancel_timer: CALLBACK_TYPE | None = None
        self._due = 0.0
        self._closed = False

    async def load[T](self, parse: Callable[[Json], T]) -> T | None:
        """Return what was stored. A file that cannot be used is set aside."""
        try:
            stored = await self._store.async_load()
            return None if stored is None else parse(stored)
        except Exception:
            _LOGGER.exception("The store %s is damaged", self._name)
        path = Path(self._store.path)
        aside = path.with_name(f"{path.name}.damaged.{dt_util.utcnow():%Y%m%d%H%M%S}")
        await self._hass.async_add_executor_job(path.rename, aside)
        issues.async_report(self._hass, "store_damaged", self._name, detail=str(aside))
        return None

    @callback
    def touch(self, seconds: float = 1) -> None:
        """Write within `seconds`, however many changes follow."""
        due = self._hass.loop.time() + seconds
        if self._closed or (self._cancel_timer and self._due <= due):
            return
        self._stop_timer()
        self._due = due
        job = HassJob(self._timer_rang, cancel_on_shutdown=True)
        self._cancel_timer = async_call_later(self._hass, seconds, job)

    async def commit(self) -> bool:
        """Write now, and return whether it is on disk. Callers share a write."""
        if self._closed:
            return False
        if not self._next:
            self._next = self._hass.async_create_task(self._write(), eager_start=False)
        return await asyncio.shield(self._next)

    async def flush(self) -> None:
        """Write now, if anything is outstanding."""
        if self._cancel_timer or self._next or self._lock.locked():
            await self.commit()

    async def close(self) -> None:
        """Write what is outstanding, and then nothing more."""
        await self.flush()
        self._closed = True
        self._stop_timer()

    async def remove(self) -> None:
        """Delete the file, for good."""
        self._closed = True
        self._stop_timer()
        with suppress(OSError):
            await self._store.async_remove()

    async def _timer_rang(self, _now: datetime) -> None:
        await self.commit()

    def _stop_timer(self) -> None:
        if self._cancel_timer:
            self._cancel_timer()
            self._cancel_timer = None

    async def _write(self) -> bool:
        async with self._lock:
            self._next = self._store.written = None
            self._stop_timer()
            try:
                await self._store.async_save(self._snapshot())
            except (OSError, HomeAssistantError) as err:
                _LOGGER.error("The store %s was not written: %s", self._name, err)
            if self._store.written is False:
                issues.async_report(self._hass, "disk_refused", self._name)
                self.touch(RETRY_SECONDS)
            else:
                issues.async_clear(self._hass, "disk_refused", self._name)
            return bool(self._store.written)
