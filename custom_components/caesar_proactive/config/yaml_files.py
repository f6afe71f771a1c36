"""Read a user's YAML file within limits, keeping every value as it was typed.

Home Assistant's loader turns `on` into True and `7:30` into 450, lets the last of two
equal keys win, expands aliases without bound and logs the text that it fails on, token
and all. So values are built here from the parser's events, those of secrets.yaml too.
"""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
import os
from pathlib import Path
import re
from typing import Any, NamedTuple, Self

import yaml

from ..errors import FileError
from ..util.text import MAX_DEPTH
from ..util.words import say, subject_words

MAX_BYTES = 1024 * 1024
MAX_NODES = 100_000
# Few aliases of one long text fill the memory as well as many of a short one.
MAX_EXPANDED_TEXT = 16 * MAX_BYTES
SECRETS = "secrets.yaml"
_FIRST_KEYS = ("id", "name", "service", "tool")
_KEY_LINE = re.compile(r"([ -]*)\w+:(?: |$)")
_HASH = re.compile(r" +#[^\s#]")

type _Tags = Mapping[str, Callable[[str], str | Fault]]


class Section(dict[str, Any]):
    """A YAML mapping that knows its own line and each key's."""

    def __init__(self, line: int) -> None:
        super().__init__()
        self.line = line
        self.lines: dict[str, int] = {}
        self.before_hash: set[str] = set()
        """The keys whose values end at a # that does not look like a comment's."""

    def put(self, key: str, value: Any, line: int) -> None:
        """Add a key; a second one with the same name becomes a fault."""
        if key in _FIRST_KEYS and key == next(iter(self), None):
            value = Fault(say("yaml_needs_dash"))
        elif key in self:
            value = Fault(say("yaml_twice", line=self.lines[key]))
        self[key] = value
        self.lines[key] = line


class Items(list[Any]):
    """A YAML list that knows each item's line."""

    def __init__(self) -> None:
        super().__init__()
        self.lines: list[int] = []


class Bare(str):
    """Text that stood without quotes, and so may be a number to Home Assistant."""

    __slots__ = ()

    def typed(self) -> Any:
        """Return what Home Assistant's own loader makes of it."""
        loader = yaml.SafeLoader("")
        tag = loader.resolve(yaml.ScalarNode, self, (True, False))  # type: ignore[no-untyped-call]
        try:
            return loader.construct_object(yaml.ScalarNode(tag, str(self)))
        except ValueError, yaml.YAMLError:
            return str(self)


class Secret(str):
    """Text from secrets.yaml, which the editor shows by its name."""

    __slots__ = ("name",)

    name: str

    def __new__(cls, text: str, name: str) -> Self:
        """Keep both."""
        secret = super().__new__(cls, text)
        secret.name = name
        return secret


@dataclass(frozen=True, slots=True)
class Fault:
    """Stands in for a bad value, so that only the entry that holds it fails."""

    message: str


@dataclass(frozen=True, slots=True)
class Problem:
    """A mistake in a user's file: where it is and what to do."""

    file: str
    line: int
    message: str
    subject: str | None = None

    def __str__(self) -> str:
        place = [self.file]
        if self.line:
            place.append(say("line", line=self.line))
        if self.subject:
            place.append(subject_words(self.subject))
        return f"{', '.join(part for part in place if part)}: {self.message}"


def load(path: Path, config_dir: Path) -> Any:
    """Return a file as `Section`, list, str, `Fault` and None. Blocks."""
    return from_bytes(read(path), path, config_dir)


def loads(text: str, path: Path, config_dir: Path) -> Any:
    """Return what `load` would, if the file held this text. Blocks."""
    return from_bytes(text.encode(errors="replace"), path, config_dir)


def from_bytes(raw: bytes, path: Path, config_dir: Path) -> Any:
    """Return what `load` would, if the file held these bytes. Blocks."""
    return _parse(raw, {"!secret": _Secrets(path, config_dir).get})


def read(path: Path) -> bytes:
    """Return a file, but only one byte more than its limit. Blocks."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_BYTES + 1)
    except OSError as err:
        raise FileError(0, say("file_unreadable", reason=err.strerror)) from err


def line_of(document: Any, path: Sequence[str | int]) -> int:
    """Return the line of a value; for a key that is missing, that of its section."""
    line = getattr(document, "line", 1)
    for step in path:
        if isinstance(document, Section) and step == 0:
            continue  # One block may stand for a list of one.
        if isinstance(document, Section) and step not in document:
            return document.line
        is_item = isinstance(document, Items) and step in range(len(document))
        if not (is_item or isinstance(document, Section)):
            break
        line = document.lines[step]
        document = document[step]
    return line


def _parse(raw: bytes, tags: _Tags) -> Any:
    if len(raw) > MAX_BYTES:
        raise FileError(0, say("file_too_large"))
    try:
        # Text pasted from a web page has no-break spaces, which nobody can see.
        raw = raw.decode().replace("\xa0", " ").encode()
        return _Builder(raw, tags).document()
    except UnicodeDecodeError as err:
        line = raw.count(b"\n", 0, err.start) + 1
        raise FileError(line, say("file_not_utf8")) from None
    except yaml.reader.ReaderError as err:
        line = raw.count(b"\n", 0, err.position) + 1
        raise FileError(line, say("yaml_control")) from None
    except yaml.MarkedYAMLError as err:
        raise _syntax_error(err, raw) from None


def _syntax_error(err: Any, raw: bytes) -> FileError:
    """Explain the C parser's error, whose own words never quote the file."""
    context = err.context or ""
    # An open quote or a missing colon is noticed only on a later line.
    late = context.endswith(("quoted scalar", "simple key"))
    line = (err.context_mark if late else err.problem_mark).line
    text = b"".join(raw.splitlines()[line : line + 1])
    if text.lstrip().startswith(b"```"):
        hint = say("yaml_markdown")
    elif "quoted scalar" in context:
        hint = say("yaml_close_quote")
    elif b"\t" in text:
        hint = say("yaml_tabs")
    elif late:
        hint = say("yaml_colon")
    elif "expected '-'" in err.problem and _KEY_LINE.match(text.decode()):
        hint = say("yaml_dashes")
    elif "a flow" in context:
        hint = say("yaml_brackets", line=err.context_mark.line + 1)
    else:
        hint = say("yaml_indentation", hint=say("yaml_quote_hint"))
    return FileError(line + 1, say("yaml_invalid", problem=err.problem, hint=hint))


class _Secrets:
    """Looks where Home Assistant does: beside the file, then in each folder above."""

    def __init__(self, path: Path, config_dir: Path) -> None:
        self._paths = [
            folder / SECRETS
            for folder in path.parents
            if folder.is_relative_to(config_dir) and (folder / SECRETS).exists()
        ]
        self._read: dict[Path, Any] = {}

    def get(self, name: str) -> str | Fault:
        for path in self._paths:
            if isinstance(found := self._file(path), Fault):
                return found
            if not isinstance(found, Section) or name not in found:
                continue
            if isinstance(value := found[name], str):
                return Secret(value, name)
            return Fault(say("secret_unclear", line=found.lines[name], secrets=SECRETS))
        return Fault(say("secret_missing", secrets=SECRETS))

    def _file(self, path: Path) -> Any:
        if path not in self._read:
            try:
                self._read[path] = _parse(read(path), {"!env_var": _env_var})
            except FileError as err:
                place = Problem(SECRETS, err.line, str(err))
                self._read[path] = Fault(say("secret_broken", place=place))
        return self._read[path]


def _env_var(text: str) -> str | Fault:
    name, _, default = text.partition(" ")
    return os.environ.get(name, default.strip()) or Fault(say("is_not_set"))


class _Anchor(NamedTuple):
    """A value that aliases repeat, and what each adds to the document's size."""

    value: Any
    nodes: int
    characters: int


class _Builder:
    """Builds one document from the parser's events, and counts its size."""

    def __init__(self, raw: bytes, tags: _Tags) -> None:
        self._events: Iterator[Any] = yaml.parse(raw, yaml.CSafeLoader)
        self._tags = tags
        self._lines = re.split("\r\n|[\r\n\x85\u2028\u2029]", raw.decode("utf-8-sig"))
        self._anchors: dict[str, _Anchor] = {}
        self._nodes = 0
        self._characters = 0

    def document(self) -> Any:
        found = None
        for event in self._events:
            if not isinstance(event, yaml.NodeEvent):
                continue
            value = self._value(event, 0)
            if found and value:
                raise FileError(_line(event), say("yaml_second_document"))
            found = found or value
        return found or None

    def _value(self, event: Any, depth: int) -> Any:
        if isinstance(event, yaml.AliasEvent):
            return self._alias(event)
        nodes_before = self._nodes
        characters_before = self._characters
        if depth > MAX_DEPTH:
            raise FileError(_line(event), say("yaml_too_deep", limit=MAX_DEPTH))
        if isinstance(event, yaml.ScalarEvent):
            value = self._scalar(event)
        elif isinstance(event, yaml.SequenceStartEvent):
            value = Items()
            for item in self._children():
                value.append(self._value(item, depth + 1))
                value.lines.append(_line(item))
        else:
            value = self._section(event, depth + 1)
        characters = len(value) if isinstance(value, str) else 0
        self._count(event, nodes=1, characters=characters)
        if event.anchor:
            self._anchors[event.anchor] = _Anchor(
                value,
                nodes=self._nodes - nodes_before,
                characters=self._characters - characters_before,
            )
        return value

    def _alias(self, event: Any) -> Any:
        if event.anchor not in self._anchors:
            hint = say("yaml_quote_hint")
            raise FileError(_line(event), say("yaml_alias", hint=hint))
        anchor = self._anchors[event.anchor]
        self._count(event, anchor.nodes, anchor.characters)
        return anchor.value

    def _count(self, event: Any, nodes: int, characters: int) -> None:
        self._nodes += nodes
        self._characters += characters
        if self._characters > MAX_EXPANDED_TEXT:
            raise FileError(_line(event), say("yaml_too_much_text"))
        if self._nodes > MAX_NODES:
            raise FileError(
                _line(event),
                say("yaml_too_many", limit=f"{MAX_NODES:,}"),
            )

    def _children(self) -> Iterator[Any]:
        while not isinstance(event := next(self._events), yaml.CollectionEndEvent):
            yield event

    def _scalar(self, event: Any) -> Any:
        if event.style in ("'", '"') and self._swallows_keys(event):
            raise FileError(_line(event), say("yaml_open_quote"))
        if event.tag in self._tags:
            return self._tags[event.tag](event.value)
        if event.tag not in (None, "tag:yaml.org,2002:str"):
            return Fault(say("yaml_tag", hint=say("yaml_quote_hint")))
        if not event.style and event.value in ("~", "null", "Null", "NULL"):
            return None
        return event.value if event.style or event.tag else Bare(event.value)

    def _swallows_keys(self, quoted: Any) -> bool:
        """Whether a quote runs on over keys beside its own, to be closed by another."""
        first, *rest = self._lines[quoted.start_mark.line : quoted.end_mark.line + 1]
        own = _KEY_LINE.match(first)
        keys = filter(None, map(_KEY_LINE.match, rest))
        return bool(own and any(len(key[1]) <= len(own[1]) for key in keys))

    def _ends_at_hash(self, scalar: Any) -> bool:
        end = scalar.end_mark
        # A blank value at the very end of a file lies past its last line.
        line = "".join(self._lines[end.line : end.line + 1])
        is_plain = isinstance(scalar, yaml.ScalarEvent) and not scalar.style
        return bool(is_plain and _HASH.match(line, end.column))

    def _section(self, start: Any, depth: int) -> Section:
        section = Section(_line(start))
        merged: list[Any] = []
        for event in self._children():
            key = self._value(event, depth)
            value_event = next(self._events)
            value = self._value(value_event, depth)
            if not isinstance(key, str):
                raise FileError(_line(event), say("yaml_brace"))
            if key == "<<":
                merged += value if isinstance(value, list) else [value]
            else:
                section.put(key, value, _line(event))
                if isinstance(value, str) and self._ends_at_hash(value_event):
                    section.before_hash.add(key)
        for other in merged:
            _merge(section, other)
        return section


def _merge(section: Section, other: Any) -> None:
    """Add the keys of what follows `<<`, less those that the section has."""
    if not isinstance(other, Section):
        raise FileError(section.line, say("yaml_merge"))
    for key, value in other.items():
        if key not in section:
            section.put(key, value, other.lines[key])


def _line(event: Any) -> int:
    return int(event.start_mark.line) + 1
