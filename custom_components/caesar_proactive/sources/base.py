"""What a source is handed, and what it offers."""

from dataclasses import dataclass, field
from typing import Any, Protocol

from homeassistant.core import CALLBACK_TYPE, Context

from ..triggers.admission import Admission
from ..triggers.matching import Watch
from ..triggers.model import Occurrence, Trigger


@dataclass(slots=True)
class Memory:
    """What a source knows of one trigger across restarts, while it is armed."""

    about: str = ""
    watches: dict[str, Watch] = field(default_factory=dict)
    next_fire: float | None = None

    def keep_if(self, about: str) -> None:
        """Forget everything, unless it was learnt under the same settings."""
        if about != self.about:
            self.about, self.watches, self.next_fire = about, {}, None


class Inlet(Protocol):
    """One trigger, as its source sees it."""

    trigger: Trigger
    memory: Memory

    @property
    def armed(self) -> bool:
        """Whether it may fire now."""

    def remember(self) -> None:
        """Have the memory stored before long."""

    def caused(self, context: Context) -> bool:
        """Whether one of the trigger's own runs is behind this."""

    def submit(self, occurrence: Occurrence) -> Admission:
        """Offer an occurrence."""

    async def submit_stored(self, occurrence: Occurrence) -> Admission:
        """Offer an occurrence, which is accepted only once it is on disk."""


class Source(Protocol):
    """Serves every trigger of one kind."""

    def attach(self, inlet: Inlet, spec: Any) -> CALLBACK_TYPE | None:
        """Feed a trigger until the returned function is called.

        A trigger is attached anew whenever its `spec` or `armed` changes.
        """
