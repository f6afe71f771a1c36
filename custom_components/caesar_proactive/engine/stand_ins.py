"""An alarm stays armed as it last loaded, if the edit that changed it went wrong."""

from collections.abc import Collection, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import voluptuous as vol

from ..config import fields, yaml_files
from ..config.fields import Mistake
from ..errors import FileError
from ..sources import schema
from ..sources.base import Trigger
from .last_good import LastGood
from .trigger_files import Reading


@dataclass(frozen=True, slots=True, kw_only=True)
class StandIn:
    """An alarm as it last loaded."""

    trigger: Trigger
    entry: Any
    file: str
    mistakes_then: Collection[Any]
    """The entries and the files that could not be used at that time."""

    def is_needed(self, reading: Reading) -> bool:
        """Whether a mistake may have taken the alarm away, or a part of it."""
        key = self.trigger.id
        loaded = []
        if key in reading.triggers.triggers:
            loaded.append(reading.triggers.entries[key])
        if self.entry in loaded:
            return False
        failed = [found[key] for found in reading.failed.values() if key in found]
        if loaded + failed and all(map(_is_disabled, loaded + failed)):
            return False
        if failed:
            return True
        if not loaded:
            # The mistake may be in its id, or in a file that it was moved to.
            is_new = any(one not in self.mistakes_then for one in reading.mistakes)
            return is_new and not self._is_renamed(reading)
        # A stray dash or indent cuts lines off into an entry of their own.
        nearby = reading.failed.get(self.file, {}).values()
        return any(not (_has_id(one) or one in self.mistakes_then) for one in nearby)

    def _is_renamed(self, reading: Reading) -> bool:
        entries = reading.triggers.entries
        others = (_nameless(entries[key]) for key in reading.triggers.triggers)
        return _nameless(self.entry) in others


class StandIns:
    """Remembers every alarm, across restarts too. It blocks."""

    def __init__(self, folder: Path, config_dir: Path) -> None:
        self._folder = folder
        self._config_dir = config_dir
        self._copies = LastGood(folder, "alarms")
        """Each file as it was when none of its alarms needed a stand-in."""
        self._known: list[StandIn] | None = None

    def review(self, reading: Reading) -> list[StandIn]:
        """Take a new reading, and return the stand-ins that it needs."""
        if self._known is None:
            self._known = list(self._recall(reading)) if reading.mistakes else []
        needed = [one for one in self._known if one.is_needed(reading)]
        standing = {one.trigger.id for one in needed}
        sound = (one for one in _loaded(reading) if one.trigger.id not in standing)
        self._known = [*needed, *sound]

        files = {one.file for one in self._known}
        for name in files - {one.file for one in needed}:
            if name in reading.contents:
                self._copies.keep(self._folder / name, reading.contents[name])
        self._copies.forget_all_but([self._folder / name for name in files])
        return needed

    def _recall(self, reading: Reading) -> Iterator[StandIn]:
        for path in self._copies.paths():
            with suppress(FileError, Mistake):
                raw = self._copies.recall(path) or b""
                document = yaml_files.from_bytes(raw, path, self._config_dir)
                found = schema.parse(document, reading.triggers.top)
                name = path.relative_to(self._folder).as_posix()
                for trigger in filter(_is_alarm, found.triggers.values()):
                    yield _stand_in(trigger, found, name, found.failed.values())


def _loaded(reading: Reading) -> Iterator[StandIn]:
    mistakes = reading.mistakes
    for trigger in filter(_is_alarm, reading.triggers.triggers.values()):
        name = reading.files[trigger.id]
        yield _stand_in(trigger, reading.triggers, name, mistakes)


def _stand_in(
    trigger: Trigger, found: schema.TriggerFile, file: str, mistakes: Collection[Any]
) -> StandIn:
    return StandIn(
        # The edit that went wrong may have been meant to take an action from the model.
        trigger=replace(trigger, allowed_services=()),
        entry=found.entries[trigger.id],
        file=file,
        mistakes_then=mistakes,
    )


def _is_alarm(trigger: Trigger) -> bool:
    return trigger.critical and trigger.enabled


def _nameless(entry: Any) -> dict[str, Any]:
    return {key: value for key, value in entry.items() if key not in ("id", "name")}


def _has_id(entry: Any) -> bool:
    return isinstance(entry, dict) and "id" in entry


def _is_disabled(entry: Any) -> bool:
    with suppress(vol.Invalid, KeyError):
        return not fields.boolean(entry["enabled"])
    return False
