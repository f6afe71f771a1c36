"""The policy's files, as one whole. While one is broken, the last good whole stands."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
import re

from ..config import yaml_files
from ..config.fields import Mistake
from ..config.yaml_files import Problem
from ..errors import FileError
from ..policy import schema
from ..policy.model import Policy
from ..tools.gate import TOOL_INPUTS
from ..util.words import say
from . import named
from .last_good import LastGood
from .named import Placed
from .trigger_files import problem


@dataclass
class PolicyReading:
    """The policy that is in force, and what is wrong with its files."""

    policy: Policy = field(default_factory=Policy)
    problems: list[Problem] = field(default_factory=list)
    names: list[Placed] = field(default_factory=list)


class PolicyFiles:
    """Reads them. It blocks."""

    def __init__(self, folder: Path, config_dir: Path) -> None:
        self._folder = folder
        self._config_dir = config_dir
        self._good: Policy | None = None
        self._copies = LastGood(folder, "policy")

    def read(self, paths: Sequence[Path]) -> PolicyReading:
        """Return what the files hold now."""
        reading = PolicyReading()
        contents: dict[Path, bytes] = {}
        for path in paths:
            try:
                contents[path] = yaml_files.read(path)
            except FileError as err:
                reading.problems.append(problem(self._name(path), None, err))
            else:
                self._add(reading, path, contents[path])

        if not reading.problems:
            self._good = reading.policy
            self._copies.forget_all_but(paths)
            for path, raw in contents.items():
                self._copies.keep(path, raw)
        elif self._good:
            reading.policy = replace(self._good, broken=True)
        else:
            reading.policy = self._from_before_restart()
            if any(_may_hide(path, contents.get(path)) for path in paths):
                # What the user means to hide now is not known, so it may be anything.
                reading.policy = replace(reading.policy, hidden_entities=("*",))
        return reading

    def _add(self, reading: PolicyReading, path: Path, raw: bytes) -> None:
        name = self._name(path)
        document = None
        try:
            document = yaml_files.from_bytes(raw, path, self._config_dir)
            if document is not None:
                own = schema.parse(document, TOOL_INPUTS, reading.policy.rules)
                reading.policy += own
                reading.names += named.in_policy(name, document, own)
            elif _is_blank(raw):
                # An editor may have emptied it on the way to saving it.
                raise FileError(0, say("file_empty"))
        except (FileError, Mistake) as err:
            reading.problems.append(problem(name, document, err))

    def _from_before_restart(self) -> Policy:
        reading = PolicyReading()
        paths = self._copies.paths()
        for path in paths:
            self._add(reading, path, self._copies.recall(path) or b"")
        if reading.problems or not paths:
            return Policy(broken=True, is_unknown=True)
        return replace(reading.policy, broken=True)

    def _name(self, path: Path) -> str:
        return path.relative_to(self._folder).as_posix()


def _is_blank(raw: bytes) -> bool:
    return not raw.strip(b"\xef\xbb\xbf \t\r\n")


def _may_hide(path: Path, raw: bytes | None) -> bool:
    if raw is None or _is_blank(raw):
        return path.exists()
    return bool(re.search(rb"(?m)^[^#\n]*hidden", raw))
