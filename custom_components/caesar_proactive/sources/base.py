"""What a source is handed, and what it offers."""

from typing import Any, Protocol

from homeassistant.core import CALLBACK_TYPE

from ..triggers.admission import Admission
from ..triggers.model import Occurrence, Trigger


class Inlet(Protocol):
    """One trigger, as its source sees it."""

    trigger: Trigger

    @property
    def armed(self) -> bool:
        """Whether it may fire now."""

    def submit(self, occurrence: Occurrence) -> Admission:
        """Offer an occurrence."""


class Source(Protocol):
    """Serves every trigger of one kind."""

    def attach(self, inlet: Inlet, spec: Any) -> CALLBACK_TYPE | None:
        """Feed a trigger until the returned function is called.

        A trigger is attached anew whenever its `spec` or `armed` changes.
        """
