"""Read a user's YAML file within limits, keeping every value as it was typed.

Home Assistant's loader turns `on` into True and `7:30` into 450, lets the last of two
equal keys win, expands aliases without bound and logs the line that it fails on, token
and all. So values are built here from the parser's events; `!secret` is still its own.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from annotatedyaml import YAMLException
import yaml

from homeassistant.util.yaml import Secrets

from .errors import FileError
from .text import MAX_DEPTH

MAX_BYTES = 1024 * 1024
MAX_NODES = 100_000
_QUOTE_HINT = "Put the value in quotes if it starts with * & ! % @ or holds a colon."


class Section(dict[str, Any]):
    """A YAML mapping that knows its own line and each key's."""

    def __init__(self, line: int) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}

    def put(self, key: str, value: Any, line: int) -> None:
        """Add a key; a second one with the same name becomes a fault."""
        if key in self:
            value = Fault(f"is given twice, first on line {self.lines[key]}. Keep one.")
        self[key] = value
        self.lines[key] = line


class Items(list[Any]):
    """A YAML list that knows each item's line."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[int] = []


@dataclass(frozen=True, slots=True)
class Fault:
    """Stands in for a bad value, so that only the entry that holds it fails."""

    message: str


def load(path: Path, config_dir: Path) -> Any:
    """Return a file as `Section`, list, str, `Fault` and None. Blocks."""
    try:
        with path.open("rb") as file:
            raw = file.read(MAX_BYTES + 1)
    except OSError as err:
        raise FileError(0, f"The file cannot be read: {err.strerror}.") from err
    if len(raw) > MAX_BYTES:
        raise FileError(0, "The file is over the limit of 1 MiB.")
    try:
        return _Builder(raw, path, Secrets(config_dir)).document()
    except yaml.reader.ReaderError as err:
        raise FileError(
            raw.count(b"\n", 0, err.position) + 1,
            "This is not UTF-8 text. Save the file as UTF-8.",
        ) from None
    except yaml.MarkedYAMLError as err:
        line = err.problem_mark.line if err.problem_mark else 0
        if b"\t" in b"".join(raw.splitlines()[line : line + 1]):
            hint = "Indent with spaces, not tabs."
        else:
            hint = f"Check the indentation. {_QUOTE_HINT}"
        raise FileError(line + 1, f"Not valid YAML ({err.problem}). {hint}") from None


class _Builder:
    def __init__(self, raw: bytes, path: Path, secrets: Secrets) -> None:
        self._events: Iterator[Any] = yaml.parse(raw, yaml.CSafeLoader)
        self._path = path
        self._secrets = secrets
        self._anchors: dict[str, tuple[Any, int]] = {}
        self._nodes = 0

    def document(self) -> Any:
        found = None
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            value = self._value(event, 0)
            if found and value:
                raise FileError(_line(event), "Remove the --- above this line.")
            found = found or value
        return found or None

    def _value(self, event: Any, depth: int) -> Any:
        before = self._nodes
        if isinstance(event, yaml.AliasEvent):
            if event.anchor not in self._anchors:
                raise FileError(_line(event), f"Unknown YAML alias. {_QUOTE_HINT}")
            value, size = self._anchors[event.anchor]
            self._count(event, size)
            return value
        self._count(event, 1)
        if depth > MAX_DEPTH:
            raise FileError(_line(event), f"Nested deeper than {MAX_DEPTH} levels.")
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = Items()
            for item in self._children():
                value.append(self._value(item, depth + 1))
                value.lines.append(_line(item))
        else:
            value = self._section(event, depth + 1)
        if event.anchor:
            self._anchors[event.anchor] = (value, self._nodes - before)
        return value

    def _count(self, event: Any, size: int) -> None:
        self._nodes += size
        if self._nodes > MAX_NODES:
            raise FileError(
                _line(event),
                f"Over the limit of {MAX_NODES:,} values, with aliases expanded.",
            )

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _scalar(self, event: Any) -> Any:
        if event.tag == "!secret":
            return self._secret(event.value)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            return Fault(f"has a YAML tag, and only !secret works here. {_QUOTE_HINT}")
        if not event.style and event.value in ("~", "null", "Null", "NULL"):
            return None
        return event.value

    def _secret(self, name: str) -> str | Fault:
        try:
            value = self._secrets.get(str(self._path), name)
        except YAMLException, ValueError, RecursionError:
            value = None
        if isinstance(value, str | int | float):
            return str(value)
        return Fault("names a secret that secrets.yaml does not give. Add it there.")

    def _section(self, start: Any, depth: int) -> Section:
        section = Section(_line(start))
        merged: list[Any] = []
        for event in self._children():
            key = self._value(event, depth)
            value = self._value(next(self._events), depth)
            if not isinstance(key, str):
                raise FileError(_line(event), "Put text that starts with { in quotes.")
            if key == "<<":
                merged += value if isinstance(value, list) else [value]
            else:
                section.put(key, value, _line(event))
        for other in merged:
            if not isinstance(other, Section):
                raise FileError(section.line, "<< can only merge keys with values.")
            for key, value in other.items():
                if key not in section:
                    section.put(key, value, other.lines[key])
        return section


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
