"""How a job ended, for the history and the audit."""

from dataclasses import dataclass
from typing import Any

from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..audit.history import Summary
from ..sources.base import Occurrence
from ..tools.base import RunContext, Status
from ..util.text import clamp, plain
from .conversation import Conversation

_KINDS = {name: f"trigger.{name}" for name in ("error", "timeout", "skipped")}
_MAX_STORED_STRING = 160 * 1024


@dataclass(frozen=True, slots=True)
class RunResult:
    """The one outcome of a job."""

    trace: Trace
    occurrence: Occurrence
    outcome: str
    reason: str | None = None
    talk: Conversation | None = None
    seconds: float = 0

    @property
    def kind(self) -> str:
        """The audit event's type."""
        return _KINDS.get(self.outcome, "trigger.completed")

    @property
    def failed(self) -> bool:
        """Whether the brain's word was wanted and did not come."""
        return self.outcome in ("error", "timeout")

    @property
    def tokens(self) -> int:
        """Input plus output."""
        asker = self.talk and self.talk.asker
        return asker.input_tokens + asker.output_tokens if asker else 0

    @property
    def notifications(self) -> list[str]:
        """What the brain sent, in short."""
        words = self.talk.run.notified if self.talk else ()
        return [clamp(f"{title}: {message}", 400) for title, message in words]

    def payload(self) -> dict[str, Any]:
        """Return the audit event's payload."""
        if self.outcome == "skipped":
            return {"reason": self.reason}
        talk = self.talk
        return {
            **({"error": self.reason} if self.failed else {"outcome": self.outcome}),
            "duration_seconds": round(self.seconds, 3),
            "model_calls": talk.asker.calls if talk else 0,
            "tool_calls": len(talk.run.results) if talk else 0,
            "input_tokens": talk.asker.input_tokens if talk else 0,
            "output_tokens": talk.asker.output_tokens if talk else 0,
            "tokens": self.tokens,
            "output": talk.last.text if talk else "",
            "answered_by": talk and talk.asker.answered_by,
            "fallback_reason": (talk and str(talk.asker.first_failure or "")) or None,
        }

    def summary(self) -> Summary:
        """Return what the history keeps at hand."""
        return Summary(
            self.trace.decision_id,
            self.trace.trigger_id,
            dt_util.utcnow().timestamp(),
            self.outcome,
            self.reason,
            self.occurrence.entity_id,
            self.talk.check if self.talk else None,
            self.notifications,
            self.tokens,
            round(self.seconds, 3),
            bool(self.talk and self.talk.run.dry_run),
        )

    def calls(self) -> list[dict[str, Any]]:
        """Return each call with its verdict."""
        return [
            {
                "tool": result.call.tool,
                "input": result.call.input,
                "check": result.call.check,
                "status": result.status.value,
                "result": clamp(result.text, 500),
                **(result.decision.summary() if result.decision else {}),
            }
            for result in (self.talk.run.results if self.talk else ())
        ]

    def details(self) -> dict[str, Any]:
        """Return the whole exchange."""
        figures = {key: n for key, n in self.payload().items() if key != "output"}
        details = {
            "at": self.occurrence.at,
            "cause": self.occurrence.cause,
            "messages": self.talk.messages if self.talk else [],
            "calls": self.calls(),
        }
        return figures | dict(plain(details, _MAX_STORED_STRING))


def outcome_of(run: RunContext) -> str:
    """Return the outcome of a run that came to its own end."""
    if not all(sent.delivered for sent in run.notified.values()):
        return "undelivered"
    if any(call.status is Status.DONE for call in run.service_calls):
        return "acted"
    return "notified" if run.notified else "quiet"
