"""An alarm whose own entry has a mistake stays armed as it last loaded."""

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
    failed_then: Collection[str]
    """The labels of the entries in its file that had a mistake at that time."""

    def is_needed(self, reading: Reading) -> bool:
        """Whether the alarm is missing through a mistake, and not on purpose."""
        trigger_id = self.trigger.id
        if trigger_id in reading.triggers.triggers:
            return False
        for failed in reading.failed.values():
            if trigger_id in failed:
                return not _is_disabled(failed[trigger_id])
        # The mistake may be in its id.
        failed_now = reading.failed.get(self.file, {})
        return any(label not in self.failed_then for label in failed_now)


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
            has_mistakes = any(reading.failed.values())
            self._known = list(self._recall(reading)) if has_mistakes else []
        needed = [one for one in self._known if one.is_needed(reading)]
        self._known = [*needed, *_loaded(reading)]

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
                    yield _stand_in(trigger, found, name, found.failed)


def _loaded(reading: Reading) -> Iterator[StandIn]:
    for trigger in filter(_is_alarm, reading.triggers.triggers.values()):
        name = reading.files[trigger.id]
        yield _stand_in(trigger, reading.triggers, name, reading.failed[name])


def _stand_in(
    trigger: Trigger, found: schema.TriggerFile, file: str, failed: Collection[str]
) -> StandIn:
    return StandIn(
        # The edit that went wrong may have been meant to take an action from the model.
        trigger=replace(trigger, allowed_services=()),
        entry=found.entries[trigger.id],
        file=file,
        failed_then=failed,
    )


def _is_alarm(trigger: Trigger) -> bool:
    return trigger.critical and trigger.enabled


def _is_disabled(entry: Any) -> bool:
    with suppress(vol.Invalid, KeyError):
        return not fields.boolean(entry["enabled"])
    return False
