"""The files of triggers, as one whole. A broken file keeps its last good ones."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import tzinfo
from pathlib import Path
from typing import Any

from homeassistant.util import dt as dt_util

from ..config import yaml_files
from ..config.fields import Mistake
from ..config.names import Name
from ..config.writing import HEADER
from ..config.yaml_files import Problem
from ..errors import FileError
from ..sources import schema
from ..sources.base import Trigger
from ..sources.schema import MAX_TRIGGERS, TriggerFile
from ..util.words import say
from . import named
from .last_good import LastGood
from .named import Placed

MAIN = "triggers.yaml"
LEGACY = "schedules.yaml"
PARTS = "triggers.d"


def problem(name: str, document: object, err: FileError | Mistake) -> Problem:
    """Return an error with its place."""
    if isinstance(err, FileError):
        return Problem(name, err.line, str(err))
    return Problem(name, yaml_files.line_of(document, err.path), err.msg)


@dataclass
class Reading:
    """Every trigger that loaded, where it stands, and what is wrong."""

    triggers: TriggerFile = field(default_factory=TriggerFile)
    files: dict[str, str] = field(default_factory=dict)
    """By trigger id."""
    contents: dict[str, bytes] = field(default_factory=dict)
    """What each file holds, if it could be used."""
    failed: dict[str, dict[str, Any]] = field(default_factory=dict)
    """By file, the entries that did not load, by their id or number."""
    unusable: list[bytes] = field(default_factory=list)
    """What each file holds that could not be used."""
    stand_ins: set[str] = field(default_factory=set)
    """The alarms that have a mistake, and are armed as they last loaded."""
    editors: set[str] = field(default_factory=set)
    """The ids of those that have a file of the editor's to themselves."""
    people_files: dict[str, str] = field(default_factory=dict)
    """By person, the file that has their hours."""
    zones: dict[str, tzinfo] = field(default_factory=dict)
    """By file, the zone that it gives."""
    broken: Problem | None = None
    """Why the main file cannot be read."""
    problems: list[Problem] = field(default_factory=list)
    names: list[Placed] = field(default_factory=list)
    renames: list[str] = field(default_factory=list)

    @property
    def mistakes(self) -> list[Any]:
        """Each entry that did not load and each such file, as it was written."""
        entries = (one for found in self.failed.values() for one in found.values())
        return [*entries, *self.unusable]

    def refuse(self, trigger_id: str, line: int, why: str) -> None:
        """Take out a trigger that had loaded."""
        file = self.files[trigger_id]
        self.problems.append(Problem(file, line, why, f"trigger {trigger_id}"))
        self.failed[file][trigger_id] = self.triggers.entries[trigger_id]
        del self.triggers.triggers[trigger_id]


class TriggerFiles:
    """Reads them. It blocks."""

    def __init__(self, folder: Path, config_dir: Path) -> None:
        self._folder = folder
        self._config_dir = config_dir
        self._good: dict[str, Any] = {}
        """Each file's last document that could be used."""
        self._copies = LastGood(folder, "triggers")

    def read(self, parts: Iterable[Path]) -> Reading:
        """Return what the files hold now."""
        whole = Reading()
        main = self._main_file(whole)
        names = [main, *(f"{PARTS}/{path.name}" for path in parts)]
        for name in self._good.keys() - {*names, MAIN, LEGACY}:
            del self._good[name]
        paths = (self._folder / name for name in names)
        self._copies.forget_all_but(list(filter(Path.exists, paths)))
        whole.broken = self._add(whole, main)
        if main not in self._good:
            # The zone that it gives is not known, and the home's is the best guess.
            whole.triggers.top["timezone"] = dt_util.get_default_time_zone()
        for name in names[1:]:
            if broken := self._add(whole, name):
                whole.problems.append(replace(broken, subject=None))
        return whole

    def _main_file(self, whole: Reading) -> str:
        """Return its name. CAESAR's own name for it is read too."""
        if not (self._folder / LEGACY).exists():
            return MAIN
        if (self._folder / MAIN).exists():
            whole.renames.append(say("legacy_ignored", old=LEGACY, new=MAIN))
            return MAIN
        whole.renames.append(say("legacy_file", old=LEGACY, new=MAIN))
        return LEGACY

    def _add(self, whole: Reading, name: str) -> Problem | None:
        """Add a file, or else its last good contents. Return why it is broken."""
        raw = b""
        document = None
        broken = None
        defaults = whole.triggers.top
        path = self._folder / name
        try:
            raw = yaml_files.read(path)
            document = yaml_files.from_bytes(raw, path, self._config_dir)
            found = schema.parse(document, defaults)
            self._good[name] = document
            self._copies.keep(path, raw)
            whole.contents[name] = raw
        except (FileError, Mistake) as err:
            broken = problem(name, document, err)
            whole.unusable.append(raw)
            if name not in self._good and not self._recall(name):
                return broken
            document = self._good[name]
            found = schema.parse(document, defaults)
        whole.failed[name] = found.failed
        if "/" not in name:
            defaults.update(found.top)
        if document.get("timezone"):
            whole.zones[name] = found.top["timezone"]
        if "schedules" in document:
            whole.renames.append(say("legacy_key", name=name))
        if not broken:
            for label, mistake in found.mistakes:
                place = problem(name, document, mistake)
                whole.problems.append(replace(place, subject=f"trigger {label}"))
        self._merge(whole, name, found)
        self._merge_people(whole, name, found, document)
        whole.names += [
            (doubt, Problem(name, yaml_files.line_of(document, path), "", name))
            for path, doubt in named.doubts(document)
        ]
        return broken

    def _recall(self, name: str) -> bool:
        """Take up a file as it last parsed before the restart, if it ever did."""
        path = self._folder / name
        with suppress(FileError, Mistake):
            if raw := self._copies.recall(path):
                document = yaml_files.from_bytes(raw, path, self._config_dir)
                schema.parse(document)
                self._good[name] = document
        return name in self._good

    def _merge_people(
        self, whole: Reading, name: str, found: TriggerFile, document: Any
    ) -> None:
        for mistake in found.people_mistakes:
            whole.problems.append(
                replace(problem(name, document, mistake), subject=None)
            )
        for person, hours in found.people.items():
            line = yaml_files.line_of(document, ["people", person])
            if first := whole.people_files.get(person):
                doubt = Name("doubt", say("hours_twice", person=person, file=first))
            else:
                whole.triggers.people[person] = hours
                whole.people_files[person] = name
                # Only a phone is known to be somebody's.
                doubt = Name("recipient", person)
            whole.names.append((doubt, Problem(name, line, "", name)))

    def _merge(self, whole: Reading, name: str, found: TriggerFile) -> None:
        merged = whole.triggers
        for key, trigger in found.triggers.items():
            entry = found.entries[key]
            if why := _no_room(merged, trigger):
                whole.problems.append(Problem(name, entry.line, why, f"trigger {key}"))
                whole.failed[name][key] = entry
                continue
            merged.triggers[key] = trigger
            merged.entries[key] = entry
            whole.files[key] = name
            if trigger.enabled:
                whole.names += named.in_trigger(name, entry, trigger)
            has_own_file = name == f"{PARTS}/{key}.yaml" and found.ids == {key}
            if has_own_file and is_editors(self._folder / name):
                whole.editors.add(key)
        merged.ids.update(found.ids)


def _no_room(known: TriggerFile, trigger: Trigger) -> str | None:
    if trigger.id in known.ids:
        return say("id_used")
    if len(known.triggers) == MAX_TRIGGERS:
        return say("too_many_triggers", limit=f"{MAX_TRIGGERS:,}")
    return None


def is_editors(path: Path) -> bool:
    """Whether the editor wrote a file, and so may write it again. Blocks."""
    try:
        with path.open(encoding="utf-8-sig", errors="replace") as file:
            return file.readline(200) == HEADER
    except OSError:
        return False
