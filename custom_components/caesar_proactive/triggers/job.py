"""An accepted occurrence, on its way to exactly one ending."""

from dataclasses import dataclass, field, replace
from datetime import datetime
import secrets
from typing import Any, Self

from homeassistant.core import Context

from ..audit.bus import Trace
from .model import Occurrence


# No slots here or in its parts: they would slow the writing of a long queue.
@dataclass(eq=False)
class Job:
    """One run that is owed. It is stored until its ending is."""

    trace: Trace
    occurrence: Occurrence
    cooldown_key: str = ""
    fired: bool = False
    alerted: bool = False
    """Whether its alert is in the outbox's hands."""
    caused: bool = False
    """Whether it has begun to notify, ask or act, so that it must not run again."""
    acts: list[str] = field(default_factory=list)
    """The service calls that it has begun, in words."""

    @classmethod
    def new(cls, trigger_id: str, occurrence: Occurrence, cooldown_key: str) -> Self:
        """Give an occurrence its decision id, and a context that names its cause."""
        decision_id = f"proactive-{trigger_id}-{secrets.token_hex(8)}"
        parent = occurrence.context.id if occurrence.context else None
        trace = Trace(trigger_id, decision_id, Context(parent_id=parent))
        return cls(trace, replace(occurrence, context=None), cooldown_key)

    @classmethod
    def from_json(cls, stored: dict[str, Any]) -> Self:
        """Return a stored job."""
        seen = stored["occurrence"]
        parts: dict[str, Any] = {
            "trace": Trace.from_json(stored["trace"]),
            "occurrence": Occurrence(
                **seen | {"at": datetime.fromisoformat(seen["at"])}
            ),
        }
        return cls(**stored | parts)

    @property
    def decision_id(self) -> str:
        """The id that every audit event of this run carries."""
        return str(self.trace.decision_id)
