"""Whether a one-off trigger still waits. That is kept across restarts."""

from typing import Any

from ..sources.base import MAX_WAIT_DAYS, Trigger
from ..util.clock import now
from ..util.store import Table

DONE = "done"
LAPSED = "lapsed"
_DAY = 24 * 3600


class Once:
    """One trigger id's wait. An edit of what it waits for begins a new one."""

    def __init__(self, settings: Table[Any]) -> None:
        self._settings = settings

    @property
    def ending(self) -> str | None:
        """`done` or `lapsed`, once it waits no longer."""
        wait = self._settings.get("once")
        return wait["ending"] if wait else None

    @property
    def lapses_at(self) -> float | None:
        """When its wait is given up."""
        wait = self._settings.get("once")
        return wait["since"] + MAX_WAIT_DAYS * _DAY if wait else None

    def use(self, trigger: Trigger) -> None:
        """Take a new reading of the trigger."""
        about = trigger.source.memory_key
        wait = self._settings.get("once")
        if not trigger.once:
            self.forget()
        elif not wait or wait["about"] != about:
            self._settings["once"] = {"about": about, "since": now(), "ending": None}

    def end(self, ending: str | None) -> None:
        """Note why it waits no longer, or with None that it does after all."""
        if wait := self._settings.get("once"):
            self._settings["once"] = wait | {"ending": ending}

    def forget(self) -> None:
        """Let the next trigger with this id begin afresh."""
        if "once" in self._settings:
            del self._settings["once"]
