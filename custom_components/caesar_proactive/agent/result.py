"""How a job ended, for the history and the audit."""

from dataclasses import dataclass
from typing import Any

from homeassistant.helpers.json import json_bytes
from homeassistant.util import dt as dt_util

from ..audit.bus import Trace
from ..audit.history import History
from ..audit.record import RUNNING, Record
from ..brains.reply import NOTIFY
from ..sources.base import Occurrence
from ..tools.base import Status
from ..tools.call_descriptions import step_of
from ..tools.home import Home
from ..util.text import clamp, plain
from .conversation import Conversation

_KINDS = {name: f"trigger.{name}" for name in ("error", "timeout", "skipped")}
_IN_RECORD = ("output", "outcome", "status")
_MAX_KEPT_EVENT = 4096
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
    status: str | None = None
    """What the screens say of it, which is more exact than its outcome."""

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
    def is_unheard(self) -> bool:
        """Whether the model had no say, or was kept from sending what it meant to."""
        results = self.talk.run.results if self.talk else ()
        stopped = (Status.DENIED, Status.INVALID)
        return self.failed or any(
            one.call.tool == NOTIFY and one.status in stopped for one in results
        )

    def payload(self) -> dict[str, Any]:
        """Return the audit event's payload."""
        if self.outcome == "skipped":
            return {"reason": self.reason}
        talk = self.talk
        return {
            **({"error": self.reason} if self.failed else {"outcome": self.outcome}),
            "status": self.status or self.outcome,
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

    def write(self, history: History, home: Home) -> Record:
        """Bring the run's record up to date; what it holds already is kept."""
        trace, talk, now = self.trace, self.talk, dt_util.utcnow().timestamp()
        run = history.begin(Record(trace.decision_id, trace.trigger_id, now, RUNNING))
        is_known, run.entity_id = (
            bool(run.tokens or run.steps),
            self.occurrence.entity_id,
        )
        if run.outcome == RUNNING and self.outcome != RUNNING:
            run.outcome, run.reason, run.ended_at = self.outcome, self.reason, now
            run.duration_seconds = round(self.seconds, 3)
        if talk:
            run.check, run.tokens, run.dry_run = (
                talk.check,
                self.tokens,
                talk.run.dry_run,
            )
            run.notifications = [
                clamp(": ".join(one), 400) for one in talk.run.notified
            ]
            run.steps = [step_of(home, result) for result in talk.run.results]
        history.save(run, self._details() if talk or not is_known else None)
        return run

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

    def _details(self) -> dict[str, Any]:
        figures = {key: n for key, n in self.payload().items() if key not in _IN_RECORD}
        details = {
            "at": self.occurrence.at,
            "cause": self.occurrence.cause,
            "entities": self.occurrence.entity_ids,
            "messages": self.talk.messages if self.talk else [],
            "calls": self.calls(),
        }
        # A small event is kept, so that a dry run can play it again.
        if len(json_bytes(self.occurrence.data)) <= _MAX_KEPT_EVENT:
            details["data"] = self.occurrence.data
        return figures | dict(plain(details, _MAX_STORED_STRING))
