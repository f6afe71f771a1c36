"""How a run ended, for the history and the audit."""

from dataclasses import dataclass
from typing import Any, Self

from homeassistant.helpers.json import json_bytes

from ..audit.history import History
from ..audit.record import ALERT, RUNNING, Record, Request
from ..brains.reply import NOTIFY
from ..tools.base import Status
from ..tools.call_descriptions import step_of
from ..tools.home import Home
from ..util.clock import now
from ..util.text import plain, truncate
from .run import Run

_KINDS = {name: f"trigger.{name}" for name in ("error", "timeout", "skipped")}
_IN_RECORD = ("output", "outcome", "status")
_MAX_KEPT_EVENT = 4096
_MAX_STORED_STRING = 160 * 1024


@dataclass(frozen=True, slots=True)
class RunResult:
    """The one outcome of a run."""

    run: Run
    outcome: str
    reason: str | None = None
    seconds: float = 0
    status: str | None = None
    """What the screens say of it, which is more exact than its outcome."""
    has_model: bool = True

    @classmethod
    def abandoned(cls, run: Run, reason: str) -> Self:
        """Return the ending of a run that will not start, or not again."""
        if run.fixed and not run.caused:
            return cls.without_model(run, reason)
        if run.fired:
            return cls(run, outcome="error", reason="interrupted")
        return cls(run, outcome="skipped", reason=reason)

    @classmethod
    def without_model(cls, run: Run, reason: str | None = None) -> Self:
        """Return the ending of a run that was code's alone. Its record says which."""
        run.has_begun = True
        return cls(run, outcome="quiet", reason=reason, has_model=False)

    @property
    def kind(self) -> str:
        """The audit event's type."""
        return _KINDS.get(self.outcome, "trigger.completed")

    @property
    def failed(self) -> bool:
        """Whether the model's word was wanted and did not come."""
        return self.outcome in ("error", "timeout")

    @property
    def is_unheard(self) -> bool:
        """Whether the model had no say, or was kept from sending what it meant to."""
        if self.run.notified:
            return False
        stopped = (Status.DENIED, Status.INVALID)
        return self.failed or any(
            one.call.tool == NOTIFY and one.status in stopped
            for one in self.run.results
        )

    def payload(self) -> dict[str, Any]:
        """Return the audit event's payload."""
        if self.outcome == "skipped":
            return {"reason": self.reason}
        exchange = self.run.exchange
        return {
            **({"error": self.reason} if self.failed else {"outcome": self.outcome}),
            "status": self.status or self.outcome,
            "duration_seconds": round(self.seconds, 3),
            "model_calls": exchange.calls,
            "tool_calls": len(self.run.fixed) + len(self.run.results),
            "input_tokens": exchange.input_tokens,
            "output_tokens": exchange.output_tokens,
            "tokens": exchange.tokens,
            "output": exchange.output,
            "answered_by": exchange.answered_by,
            "fallback_reason": exchange.fallback_reason,
        }

    def write(self, history: History, home: Home) -> Record:
        """Bring the run's record up to date; what it holds already is kept."""
        run = self.run
        record = history.begin(Record(run.id, run.trigger_id, now(), RUNNING))
        is_known = bool(record.tokens or record.steps)
        record.entity_id = run.occurrence.entity_id
        if talk := run.talk:
            record.request = Request(kind=talk.kind, text=talk.text, by=talk.by)
        if record.outcome == RUNNING and self.outcome != RUNNING:
            record.outcome = self.outcome
            record.reason = self.reason
            record.ended_at = now()
            record.duration_seconds = round(self.seconds, 3)
        if run.has_begun:
            record.check = run.exchange.check
            record.tokens = run.exchange.tokens
            record.dry_run = run.dry_run
            record.notifications = [
                truncate(message if talk else f"{title}: {message}", 400)
                for title, message in run.notified
            ]
            record.steps = run.fixed + [
                step_of(home, one, dry_run=run.dry_run) for one in run.results
            ]
        if not self.has_model:
            record.outcome = record.completion_by(ALERT)
        history.save(record, self._details() if run.has_begun or not is_known else None)
        return record

    def calls(self) -> list[dict[str, Any]]:
        """Return each call with its verdict."""
        return [
            {
                "tool": result.call.tool,
                "input": result.call.input,
                "check": result.call.check,
                "status": result.status.value,
                "result": truncate(result.text, 500),
                **(result.decision.summary() if result.decision else {}),
            }
            for result in self.run.results
        ]

    def _details(self) -> dict[str, Any]:
        seen = self.run.occurrence
        figures = {key: n for key, n in self.payload().items() if key not in _IN_RECORD}
        details = {
            "at": seen.at,
            "cause": seen.cause,
            "entities": seen.entity_ids,
            "messages": self.run.exchange.messages,
            "calls": self.calls(),
        }
        # A small event is kept, so that a dry run can play it again.
        if len(json_bytes(seen.data)) <= _MAX_KEPT_EVENT:
            details["data"] = seen.data
        return figures | dict(plain(details, _MAX_STORED_STRING))
