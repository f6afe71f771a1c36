"""The user's folder: its last good contents, and what is wrong with it now."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from homeassistant.core import HomeAssistant

from ..config import yaml_files
from ..config.fields import Mistake
from ..config.yaml_files import Problem
from ..policy.model import Policy
from ..sources import schema as trigger_schema
from ..sources.base import MAX_ONE_OFFS
from ..sources.schema import TriggerFile
from ..util.words import say
from . import named
from .named import Placed
from .policy_files import PolicyFiles
from .stand_ins import StandIns
from .trigger_files import LEGACY, MAIN, PARTS, Reading, TriggerFiles

POLICY = "policy.yaml"
POLICY_PARTS = "policy.d"
_DEPTH = 3


class Folder:
    """Reads the files. `changed` and `read` block."""

    def __init__(self, config_dir: str, name: str) -> None:
        self._config_dir = Path(config_dir)
        self.path = self._config_dir / name
        self.reading = Reading()
        self.policy = Policy()
        self.policy_problems: list[Problem] = []
        self.unread: list[str] = []
        """YAML files that lie where nothing reads them."""
        self.policy_names: list[Placed] = []
        self.one_offs: Mapping[str, bool] = {}
        """By id, whether each one-off that is known from before still waits."""
        self._files = TriggerFiles(self.path, self._config_dir)
        self._stand_ins = StandIns(self.path, self._config_dir)
        self._policy_files = PolicyFiles(self.path, self._config_dir)
        self._signature: object = None

    @property
    def triggers(self) -> TriggerFile:
        """Those of all the files."""
        return self.reading.triggers

    @property
    def problems(self) -> list[Problem]:
        """Every mistake in the files."""
        reading = self.reading
        return [
            *filter(None, [reading.broken]),
            *reading.problems,
            *self.policy_problems,
        ]

    @property
    def is_sound(self) -> bool:
        """Whether every trigger loaded, so that one that is absent is meant to be."""
        return not (self.reading.broken or self.reading.problems)

    def changed(self) -> bool:
        """Whether a file differs from when it was last read."""
        return self._stat() != self._signature

    def read(self) -> None:
        """Read every file, keeping the last good contents of one that is broken."""
        self._signature = self._stat()
        self.reading = self._files.read(self._parts(PARTS))
        self._read_policy()
        self.unread = [
            path.relative_to(self.path).as_posix() for path in self._strays()
        ]

    async def check(self, hass: HomeAssistant) -> None:
        """Take out the triggers that Home Assistant refuses, and surplus one-offs.

        An alarm that has a mistake gets its stand-in.
        """
        found = self.triggers
        for key, trigger in list(found.triggers.items()):
            try:
                await trigger_schema.check(hass, trigger)
            except Mistake as err:
                entry = found.entries[key]
                (first, *path) = err.path
                first = named.conditions_key(entry) if first == "conditions" else first
                line = yaml_files.line_of(entry, [first, *path])
                self.reading.refuse(key, line, err.msg)
        await self._add_stand_ins(hass)
        # Those that wait already keep their places.
        waiting = sorted(self.waiting_one_offs(), key=lambda k: k not in self.one_offs)
        for key in waiting[MAX_ONE_OFFS:]:
            why = say("too_many_one_offs", limit=MAX_ONE_OFFS)
            self.reading.refuse(key, found.entries[key].line, why)

    def waiting_one_offs(self) -> list[str]:
        """Return the ids of those in the files that are not over."""
        triggers = self.triggers.triggers.values()
        return [t.id for t in triggers if t.once and self.one_offs.get(t.id, True)]

    def is_editors(self, trigger_id: str) -> bool:
        """Whether the editor may write a trigger's file."""
        return trigger_id in self.reading.editors

    async def _add_stand_ins(self, hass: HomeAssistant) -> None:
        reading = self.reading
        for one in await hass.async_add_executor_job(self._stand_ins.review, reading):
            with suppress(Mistake):
                await trigger_schema.check(hass, one.trigger)
                key = one.trigger.id
                reading.triggers.triggers[key] = one.trigger
                reading.triggers.entries[key] = one.entry
                reading.triggers.ids.add(key)
                reading.files[key] = one.file
                reading.stand_ins.add(key)

    def _stat(self) -> dict[Path, tuple[int, int, int]]:
        found = {}
        parts = self.path / POLICY_PARTS
        for path in (
            *(
                folder / yaml_files.SECRETS
                for folder in (self.path / PARTS, parts, *parts.parents)
                if folder.is_relative_to(self._config_dir)
            ),
            *(self.path / name for name in (MAIN, LEGACY, POLICY)),
            *self._parts(PARTS, POLICY_PARTS),
            *self._strays(),
        ):
            with suppress(OSError):
                stat = path.stat()
                found[path] = (stat.st_mtime_ns, stat.st_ctime_ns, stat.st_size)
        return found

    def _read_policy(self) -> None:
        paths = self._parts(POLICY_PARTS)
        if (self.path / POLICY).exists() or not paths:
            paths.insert(0, self.path / POLICY)
        reading = self._policy_files.read(paths)
        self.policy = reading.policy
        self.policy_problems = reading.problems
        self.policy_names = reading.names

    def _strays(self) -> list[Path]:
        read = (MAIN, LEGACY, POLICY)
        known = {
            *self._parts(PARTS, POLICY_PARTS),
            *(self.path / name for name in read),
        }
        return sorted(
            path
            for depth in range(_DEPTH)
            for path in self.path.glob("[!.]*/" * depth + "[!.]*")
            if path.name.lower().endswith((".yaml", ".yml", ".yaml.txt", ".yml.txt"))
            and path.name != yaml_files.SECRETS
            and path not in known
        )

    def _parts(self, *folders: str) -> list[Path]:
        # A rule in a file named .yml or .YAML is no less meant; dot files are editors'.
        return sorted(
            path
            for folder in folders
            for path in self.path.glob(f"{folder}/[!.]*")
            if path.suffix.lower() in (".yaml", ".yml")
        )
