"""A file of named rows: one whole copy, then a line for each batch of changes.

Home Assistant's `Store` rewrites everything for each change, and hides a failure.
"""

from collections.abc import Callable, Mapping, Sequence
import json
import os
from pathlib import Path
from typing import Any

from homeassistant.helpers.json import json_bytes
from homeassistant.util.file import write_utf8_file_atomic

type Json = dict[str, Any]
type Migration = Callable[[Json], Json]

_MIB = 1024 * 1024
_LARGE_ROW = 4096


class Journal:
    """Every method blocks. The format's version is one more than its migrations."""

    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self.path = path
        self._migrations = migrations
        self._rows: dict[str, bytes] = {}
        self._size: int | None = None
        """None while the file cannot be appended to."""

    def read(self) -> Json:
        """Return the rows, in the present format."""
        if not self.path.exists():
            return {}
        text = self.path.read_text(encoding="utf-8", errors="replace")
        head, end = json.JSONDecoder().raw_decode(text)
        if not 1 <= head["version"] <= len(self._migrations) + 1:
            raise ValueError("It was written by a later release")
        # A last line with no end was cut off, so nobody was told that it is safe.
        *lines, torn = text[end:].split("\n")
        rows: Json = head["data"]
        for line in filter(None, lines):
            rows |= json.loads(line)
        rows = {name: row for name, row in rows.items() if row is not None}
        for migrate in (steps := self._migrations[head["version"] - 1 :]):
            rows = migrate(rows)
        self._rows = {name: json_bytes(row) for name, row in rows.items()}
        self._size = None if torn or steps or not lines else len(text)
        return rows

    def write(self, rows: Mapping[str, bytes | None]) -> None:
        """Put rows safely on disk, None to delete one. A failed write is kept owed."""
        changes = {key: row for key, row in rows.items() if row != self._rows.get(key)}
        for name, row in changes.items():
            if row is None:
                del self._rows[name]
            else:
                self._rows[name] = row
        size, self._size = self._size, None
        if size is None or self._is_bloated(size) or not self.path.exists():
            version = len(self._migrations) + 1
            whole = b'{"version":%d,"data":%s}\n' % (version, _object(self._rows))
            self.path.parent.mkdir(parents=True, exist_ok=True)
            write_utf8_file_atomic(str(self.path), whole, private=True, mode="wb")
            size = len(whole)
        elif changes:
            with self.path.open("ab") as file:
                size += file.write(_object(changes) + b"\n")
                file.flush()
                os.fsync(file.fileno())
        self._size = size

    def _is_bloated(self, size: int) -> bool:
        if size < _MIB:
            return False
        live = [len(name) + len(row) for name, row in self._rows.items()]
        # A large row is a body that will soon be gone, and is not worth copying.
        patience = 64 * _MIB if max(live, default=0) > _LARGE_ROW else 0
        return size > 4 * sum(live) + patience


def _object(rows: Mapping[str, bytes | None]) -> bytes:
    pairs = (b"%s:%s" % (json_bytes(key), row or b"null") for key, row in rows.items())
    return b"{%s}" % b",".join(pairs)
