"""The user's folder: its last good contents, and what is wrong with it now."""

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
import re

from ..config import yaml_files
from ..config.fields import Mistake
from ..errors import FileError, Problem
from ..policy import schema as policy_schema
from ..policy.model import Policy
from ..sources import schema as trigger_schema
from ..sources.schema import TriggerFile
from ..tools.gate import TOOL_INPUTS

TRIGGERS, LEGACY_TRIGGERS, POLICY = "triggers.yaml", "schedules.yaml", "policy.yaml"


class Folder:
    """Reads the files. `changed` and `read` block."""

    def __init__(self, config_dir: str, name: str) -> None:
        self._config_dir = Path(config_dir)
        self.path = self._config_dir / name
        self.triggers = TriggerFile()
        self.policy = Policy()
        self.file_problem: Problem | None = None
        self.trigger_problems: list[Problem] = []
        self.policy_problems: list[Problem] = []
        self.renames: list[str] = []
        self._signature: object = None
        self._last_good: Policy | None = None

    @property
    def problems(self) -> list[Problem]:
        """Every mistake in the files."""
        broken = [self.file_problem] if self.file_problem else self.trigger_problems
        return broken + self.policy_problems

    @property
    def is_sound(self) -> bool:
        """Whether every trigger loaded, so that one that is absent is meant to be."""
        return not (self.file_problem or self.trigger_problems)

    def changed(self) -> bool:
        """Whether a file differs from when it was last read."""
        return self._stat() != self._signature

    def read(self) -> None:
        """Read every file, keeping the last good contents of one that is broken."""
        self._signature = self._stat()
        self._read_triggers()
        self._read_policy()

    def _stat(self) -> dict[Path, tuple[int, int, int]]:
        found = {}
        parts = self.path / "policy.d"
        for path in (
            *(
                folder / yaml_files.SECRETS
                for folder in (parts, *parts.parents)
                if folder.is_relative_to(self._config_dir)
            ),
            *(self.path / name for name in (TRIGGERS, LEGACY_TRIGGERS, POLICY)),
            *self._policy_parts(),
        ):
            with suppress(OSError):
                stat = path.stat()
                found[path] = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
        return found

    def _read_triggers(self) -> None:
        name, self.renames = TRIGGERS, []
        if (self.path / LEGACY_TRIGGERS).exists():
            if (self.path / TRIGGERS).exists():
                self.renames.append(
                    f"{LEGACY_TRIGGERS} is ignored. Move its triggers into {TRIGGERS}."
                )
            else:
                name = LEGACY_TRIGGERS
                self.renames.append(f"Rename {LEGACY_TRIGGERS} to {TRIGGERS}.")
        document = None
        try:
            document = yaml_files.load(self.path / name, self._config_dir)
            self.triggers = trigger_schema.parse(document)
        except (FileError, Mistake) as err:
            self.file_problem = _problem(name, document, err)
            return
        self.file_problem = None
        self.trigger_problems = [
            replace(_problem(name, document, err), subject=f"trigger {label}")
            for label, err in self.triggers.mistakes
        ]
        if "schedules" in document:
            self.renames.append(f"In {name}, rename the key schedules: to triggers:.")

    def _read_policy(self) -> None:
        paths = self._policy_parts()
        if (self.path / POLICY).exists() or not paths:
            paths.insert(0, self.path / POLICY)
        policy, self.policy_problems = Policy(), []
        for path in paths:
            document = None
            try:
                document = yaml_files.load(path, self._config_dir)
                if document is not None or path.name == POLICY:
                    policy = policy_schema.parse(document, TOOL_INPUTS, policy)
            except (FileError, Mistake) as err:
                name = path.relative_to(self.path).as_posix()
                self.policy_problems.append(_problem(name, document, err))
        if not self.policy_problems:
            self.policy = self._last_good = policy
        elif self._last_good:
            self.policy = replace(self._last_good, broken=True)
        else:
            # What the user meant to hide is not known, so it may be anything.
            hidden = ("*",) if any(map(_may_hide, paths)) else ()
            self.policy = Policy(hidden_entities=hidden, broken=True)

    def _policy_parts(self) -> list[Path]:
        # A rule in a file named .yml or .YAML is no less meant; dot files are editors'.
        return sorted(
            path
            for path in self.path.glob("policy.d/[!.]*")
            if path.suffix.lower() in (".yaml", ".yml")
        )


def _problem(name: str, document: object, err: FileError | Mistake) -> Problem:
    if isinstance(err, FileError):
        return Problem(name, err.line, str(err))
    return Problem(name, yaml_files.line_of(document, err.path), err.msg)


def _may_hide(path: Path) -> bool:
    try:
        with path.open("rb") as file:
            return bool(
                re.search(rb"(?m)^[^#\n]*hidden", file.read(yaml_files.MAX_BYTES))
            )
    except OSError as err:
        return not isinstance(err, FileNotFoundError)
