"""A file of named rows: its version, then a line for each row or batch of changes.

Home Assistant's `Store` rewrites everything for each change, and hides a failure.
"""

from collections.abc import Callable, Mapping, Sequence
import json
import os
from pathlib import Path
import re
from typing import Any
from zlib import crc32

from homeassistant.helpers.json import json_bytes
from homeassistant.util.file import write_utf8_file_atomic

type Json = dict[str, Any]
type Migration = Callable[[Json], Json]

_MIB = 1024 * 1024
_LARGE_ROW = 4096
# A line ends in the checksum of what comes before, since a wrong byte may still parse.
_SUM = "#"
_SUMMED = re.compile(rf'(.*),"{_SUM}":(\d+)}}')
_VERSION = re.compile(r'"version":\s*(\d+)')


class Journal:
    """Every method blocks. The format's version is one more than its migrations."""

    def __init__(self, path: Path, migrations: Sequence[Migration]) -> None:
        self.path = path
        self.is_damaged = False
        """Whether a part of it could not be read."""
        self._migrations = migrations
        self._version = len(migrations) + 1
        self._rows: dict[str, bytes] = {}
        self._size: int | None = None
        """None while the file cannot be appended to."""

    def read(self) -> Json:
        """Return the rows that can be read, in the present format."""
        if not self.path.exists():
            return {}
        text = self.path.read_text(encoding="utf-8", errors="replace")
        version, rows, rest = self._head(text)
        if not 1 <= version <= self._version:
            raise ValueError("It was written by a later release")
        # A last line with no end was cut off, so nobody was told that it is safe.
        *lines, torn = rest.split("\n")
        for line in filter(None, lines):
            rows |= self._changes(line)
        rows = {name: row for name, row in rows.items() if row is not None}
        migrations = self._migrations[version - 1 :]
        for migrate in migrations:
            rows = migrate(rows)
        self._rows = {name: json_bytes(row) for name, row in rows.items()}
        needs_rewrite = not lines or torn or migrations or self.is_damaged
        self._size = None if needs_rewrite else len(text)
        return rows

    def drop(self, name: str) -> None:
        """Forget a row that was read, but makes no sense."""
        self.is_damaged = True
        self._size = None
        del self._rows[name]

    def write(self, rows: Mapping[str, bytes | None]) -> None:
        """Put rows safely on disk; None deletes one.

        If this fails, the next write makes up for it by rewriting the whole file.
        """
        changes = {key: row for key, row in rows.items() if row != self._rows.get(key)}
        for name, row in changes.items():
            if row is None:
                del self._rows[name]
            else:
                self._rows[name] = row
        size = self._size
        self._size = None
        if size is None or self._is_bloated(size) or not self.path.exists():
            size = self._rewrite()
        elif changes:
            with self.path.open("ab") as file:
                size += file.write(_line(changes))
                file.flush()
                os.fsync(file.fileno())
        self._size = size

    def _rewrite(self) -> int:
        """Replace the file with one that holds each row once, and return its size."""
        head = _line({"version": b"%d" % self._version, "data": b"{}"})
        whole = head + b"".join(_line({name: row}) for name, row in self._rows.items())
        self.path.parent.mkdir(parents=True, exist_ok=True)
        write_utf8_file_atomic(str(self.path), whole, private=True, mode="wb")
        return len(whole)

    def _head(self, text: str) -> tuple[int, Json, str]:
        """Return the version, the rows that stand with it, and the further lines."""
        first, _, rest = text.partition("\n")
        if _has_wrong_checksum(first):
            self.is_damaged = True
            return self._version, {}, rest
        try:
            head, end = json.JSONDecoder().raw_decode(text)
            return head["version"], head["data"], text[end:]
        except ValueError, KeyError, TypeError:
            self.is_damaged = True
            named = _VERSION.search(first)
            version = int(named[1]) if named else self._version
            return version, {}, rest

    def _changes(self, line: str) -> Json:
        try:
            if _has_wrong_checksum(line):
                raise ValueError("Its checksum is wrong")
            changes = dict(json.loads(line))
        except ValueError, TypeError:
            self.is_damaged = True
            return {}
        changes.pop(_SUM, None)
        return changes

    def _is_bloated(self, size: int) -> bool:
        if size < _MIB:
            return False
        live = [len(name) + len(row) for name, row in self._rows.items()]
        # A large row is a body that will soon be gone, and is not worth copying.
        slack = 64 * _MIB if max(live, default=0) > _LARGE_ROW else 0
        return size > 4 * sum(live) + slack


def _has_wrong_checksum(line: str) -> bool:
    summed = _SUMMED.fullmatch(line)
    return bool(summed and crc32(summed[1].encode()) != int(summed[2]))


def _line(rows: Mapping[str, bytes | None]) -> bytes:
    pairs = (b"%s:%s" % (json_bytes(key), row or b"null") for key, row in rows.items())
    start = b"{" + b",".join(pairs)
    return b'%s,"%s":%d}\n' % (start, _SUM.encode(), crc32(start))
