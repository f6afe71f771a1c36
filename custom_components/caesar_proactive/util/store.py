"""Tables that save themselves, in a store that says whether a write is on disk."""

import asyncio
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from datetime import datetime
from functools import partial
import logging
from pathlib import Path
from typing import Any

from homeassistant.core import CALLBACK_TYPE, HassJob, HomeAssistant, callback
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.event import async_call_later
from homeassistant.helpers.json import json_bytes
from homeassistant.helpers.storage import STORAGE_DIR
from homeassistant.util import dt as dt_util

from ..const import DOMAIN
from . import issues
from .journal import Journal, Migration
from .text import plain

_LOGGER = logging.getLogger(__name__)

STATE = "state"
RETRY_SECONDS = 30
# Long enough for the changes of one step to share a write.
_SOON = 0.05
# A lazy row waits a little; one that keeps changing waits a quarter of an hour.
_LAZY = 5
_RESTLESS = 900
_WRITES_UNTIL_RESTLESS = 3


def folder(hass: HomeAssistant) -> Path:
    """Return where all the stores are."""
    return Path(hass.config.path(STORAGE_DIR, DOMAIN))


def is_in_doubt(hass: HomeAssistant) -> bool:
    """Whether a switch may have been lost with a damaged store, and nobody knows."""
    return issues.is_open(hass, "store_damaged", STATE)


class Format[T]:
    """The attributes of an object that are stored; with none, the value itself."""

    def __init__(
        self, make: Callable[..., T], *names: str, **nested: Format[Any]
    ) -> None:
        self._make = make
        self._fields = dict.fromkeys(names) | nested

    def dump(self, value: Any) -> Any:
        """Return the JSON of a value, or of a list of them."""
        if value is None or not self._fields:
            return value
        if isinstance(value, list | tuple):
            return list(map(self.dump, value))
        return {
            name: inner.dump(getattr(value, name)) if inner else getattr(value, name)
            for name, inner in self._fields.items()
        }

    def load(self, row: Any) -> Any:
        """Return what `dump` was given."""
        if row is None or not self._fields:
            return row and self._make(row)
        if isinstance(row, list):
            return tuple(map(self.load, row))
        fields = self._fields.items()
        return self._make(**{n: f.load(row[n]) if f else row[n] for n, f in fields})


class Table[T](dict[str, T]):
    """Setting or deleting a key saves it. After changing a value, call `save`."""

    def __init__(self, save: Callable[[str], None]) -> None:
        super().__init__()
        self.save = save

    def __setitem__(self, key: str, value: T) -> None:
        super().__setitem__(key, value)
        self.save(key)

    def __delitem__(self, key: str) -> None:
        super().__delitem__(key)
        self.save(key)

    def clear(self) -> None:
        """Delete every key."""
        for key in list(self):
            del self[key]


class ConfirmedStore:
    """One private file. Each write holds every change so far, so its tables agree."""

    def __init__(
        self,
        hass: HomeAssistant,
        name: str,
        formats: Mapping[str, Format[Any]],
        migrations: Sequence[Migration],
        lazy: Sequence[str] = (),
    ) -> None:
        """Take each kind of table; those in `lazy` may lag behind."""
        self.was_damaged = False
        self._hass = hass
        self._name = name.partition("/")[0]
        self._formats = formats
        self._lazy = lazy
        self._new_journal = partial(Journal, folder(hass) / name, migrations)
        self._journal = self._new_journal()
        self._tables: dict[tuple[str, str], Table[Any]] = {}
        self._dirty: dict[tuple[str, str, str], None] = {}
        self._lazy_writes: Counter[tuple[str, str, str]] = Counter()
        self._quarter = self._due = 0.0
        self._lock = asyncio.Lock()
        self._next: asyncio.Task[bool] | None = None
        self._cancel_timer: CALLBACK_TYPE | None = None
        self._closed = False

    @property
    def is_clean(self) -> bool:
        """Whether every change is on disk."""
        return not (self._cancel_timer or self._next or self._lock.locked())

    def table(self, kind: str, owner: str = "") -> Table[Any]:
        """Return one of the tables of a kind."""
        if (kind, owner) not in self._tables:
            self._tables[kind, owner] = Table(lambda key: self._save(kind, owner, key))
        return self._tables[kind, owner]

    def owners(self, kind: str) -> list[str]:
        """Return who has rows of this kind."""
        return [
            who for (one, who), rows in self._tables.items() if one == kind and rows
        ]

    async def load(self) -> None:
        """Fill the tables with all that can be read. A damaged file is copied aside."""
        try:
            rows = await self._hass.async_add_executor_job(self._read)
        except Exception:
            _LOGGER.exception("The store %s cannot be read", self._name)
            rows = []
            self._journal = self._new_journal()
            self._journal.is_damaged = True
        for kind, owner, key, value in rows:
            self.table(kind, owner).update({key: value})
        if self._journal.is_damaged:
            aside = f"{self._journal.path}.damaged.{dt_util.utcnow():%Y%m%d%H%M%S}"
            await self._hass.async_add_executor_job(self._journal.path.rename, aside)
            issues.async_report(self._hass, "store_damaged", self._name, detail=aside)
            self.was_damaged = True
            await self.commit()

    async def commit(self) -> bool:
        """Write now, and return whether it is on disk. Callers share a write."""
        if self._closed:
            return False
        if not self._next:
            self._next = self._hass.async_create_task(self._write(), eager_start=False)
        return await asyncio.shield(self._next)

    async def flush(self, _now: datetime | None = None) -> None:
        """Write now, if anything is outstanding."""
        if not self.is_clean:
            await self.commit()

    async def close(self, *, remove: bool = False) -> None:
        """Write what is outstanding, and then nothing more."""
        await self.flush()
        self._closed = True
        self._plan(None)
        if remove:
            with suppress(OSError):
                await self._hass.async_add_executor_job(self._journal.path.unlink)

    def _read(self) -> list[tuple[str, str, str, Any]]:
        found = []
        for name, row in self._journal.read().items():
            try:
                kind, owner, key = name.split("/", 2)
                found.append((kind, owner, key, self._formats[kind].load(row)))
            except KeyError, TypeError, ValueError:
                self._journal.drop(name)
        return found

    @callback
    def _save(self, kind: str, owner: str, key: str) -> None:
        name = (kind, owner, key)
        seconds = _SOON
        now = self._hass.loop.time()
        if self._closed or name in self._dirty:
            return
        self._dirty[name] = None
        if kind in self._lazy:
            if now - self._quarter > _RESTLESS:
                self._quarter = now
                self._lazy_writes = Counter()
            self._lazy_writes[name] += 1
            is_restless = self._lazy_writes[name] > _WRITES_UNTIL_RESTLESS
            seconds = _RESTLESS if is_restless else _LAZY
        if not self._cancel_timer or now + seconds < self._due:
            self._plan(seconds)

    def _plan(self, seconds: float | None) -> None:
        if self._cancel_timer:
            self._cancel_timer()
            self._cancel_timer = None
        if seconds and not self._closed:
            self._due = self._hass.loop.time() + seconds
            job = HassJob(self.flush, cancel_on_shutdown=True)
            self._cancel_timer = async_call_later(self._hass, seconds, job)

    def _row(self, kind: str, owner: str, key: str) -> bytes | None:
        if key not in (table := self._tables[kind, owner]):
            return None
        row = self._formats[kind].dump(table[key])
        try:
            return json_bytes(row)
        except TypeError:
            # One entity with half an emoji in its state must not stop every write.
            return json_bytes(plain(row))

    async def _write(self) -> bool:
        async with self._lock:
            self._next = None
            self._plan(None)
            rows = {"/".join(name): self._row(*name) for name in self._dirty}
            self._dirty = {}
            try:
                await self._hass.async_add_executor_job(self._journal.write, rows)
            except (OSError, HomeAssistantError) as err:
                _LOGGER.error("The store %s was not written: %s", self._name, err)
                issues.async_report(self._hass, "disk_refused", self._name)
                self._plan(RETRY_SECONDS)
                return False
            issues.async_clear(self._hass, "disk_refused", self._name)
            return True
