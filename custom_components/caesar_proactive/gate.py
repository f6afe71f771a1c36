"""The only caller of a tool: validate, judge, audit, execute."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any

import voluptuous as vol

from .audit.bus import Audit
from .errors import ToolError
from .policy.evaluate import evaluate
from .policy.model import Decision, Policy, Verdict
from .text import clamp, did_you_mean
from .tools.base import Caller, Input, Kit, Tool
from .tools.table import TOOLS

MAX_RESULT_BYTES = 16 * 1024


@dataclass(frozen=True, slots=True)
class Call:
    """A request for a tool, as the brain wrote it."""

    tool: str
    input: dict[str, Any]
    check: str | None = None


class Status(StrEnum):
    """What became of a call."""

    DONE = "done"
    DENIED = "denied"
    INVALID = "invalid"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class Result:
    """What became of a call, and what the brain is told."""

    call: Call
    status: Status
    text: str


class Gate:
    """Stands between the brain and everything else."""

    def __init__(self, kit: Kit, audit: Audit) -> None:
        self.kit = kit
        self.policy = Policy()
        self._audit = audit

    def offered(self) -> list[str]:
        """Describe the tools that a run may use."""
        return [
            f"{tool.name} {tool.usage}"
            for tool in TOOLS.values()
            if tool.available(self.kit) and self._judge(tool).verdict is Verdict.ALLOW
        ]

    async def call(self, call: Call, caller: Caller, *, echo: bool = False) -> Result:
        """Carry a call out if the policy allows it."""
        try:
            tool, given = self._validate(call, caller)
        except ToolError as err:
            return Result(call, Status.INVALID, str(err))
        decision = Decision(Verdict.DENY, "echo") if echo else self._judge(tool)
        allowed = decision.verdict is Verdict.ALLOW
        self._audit.write(
            "tool.called" if allowed else "tool.denied",
            caller.trace,
            tool=tool.name,
            input=given,
            verdict=decision.verdict,
            rule=decision.rule,
            dry_run=[],
            check=call.check,
        )
        if not allowed:
            return Result(call, Status.DENIED, f"Denied by the rule {decision.rule}.")
        try:
            return Result(
                call, Status.DONE, _bound(await tool.run(self.kit, caller, given))
            )
        except ToolError as err:
            return Result(call, Status.FAILED, _bound(str(err)))

    def _validate(self, call: Call, caller: Caller) -> tuple[Tool, Input]:
        if not (tool := TOOLS.get(call.tool)) or not tool.available(self.kit):
            raise ToolError(f"There is no such tool.{did_you_mean(call.tool, TOOLS)}")
        # Models write null or "" for what they mean to leave out.
        given = {k: value for k, value in call.input.items() if value not in (None, "")}
        try:
            return tool, tool.schema(tool.defaults(self.kit, caller) | given)
        except (vol.Invalid, OverflowError) as err:
            raise ToolError(f"Bad input: {clamp(str(err), 300)}") from None

    def _judge(self, tool: Tool) -> Decision:
        return evaluate(self.policy, tool.name, read_only=tool.allowed_by_default)


def _bound(text: str) -> str:
    if (cut := clamp(text, MAX_RESULT_BYTES)) == text:
        return text
    return f"{cut}\nThe result was cut here. Ask for less."
