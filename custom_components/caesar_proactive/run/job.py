"""An accepted occurrence, on its way to exactly one ending."""

from dataclasses import dataclass
import secrets
from typing import Self

from homeassistant.core import Context

from ..audit.bus import Trace
from ..triggers.model import Occurrence


@dataclass(slots=True, eq=False)
class Job:
    """One run that is owed."""

    trace: Trace
    occurrence: Occurrence

    @classmethod
    def new(cls, trigger_id: str, occurrence: Occurrence) -> Self:
        """Give an occurrence its decision id, and a context that names its cause."""
        decision_id = f"proactive-{trigger_id}-{secrets.token_hex(8)}"
        parent = occurrence.context.id if occurrence.context else None
        return cls(
            Trace(trigger_id, decision_id, Context(parent_id=parent)), occurrence
        )

    @property
    def decision_id(self) -> str:
        """The id that every audit event of this run carries."""
        return str(self.trace.decision_id)
