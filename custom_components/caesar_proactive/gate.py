"""The only caller of a tool: resolve, judge, audit, execute."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import partial

import voluptuous as vol

from .audit.bus import Audit, Trace
from .brains.reply import Call
from .delivery.ntfy import Notification
from .errors import EndpointError, Refusal, ToolError
from .expressions.facts import Facts
from .policy import targets
from .policy.evaluate import evaluate
from .policy.model import Action, Decision, Kind, Policy, Verdict
from .text import clamp, did_you_mean, matches
from .tools import call_service
from .tools.base import Caller, Input, Kit, Request, Result, Status, Tool
from .tools.table import TOOLS
from .triggers.model import Trigger

MAX_RESULT_BYTES = 16 * 1024
TOOL_INPUTS = {name: list(map(str, tool.schema.schema)) for name, tool in TOOLS.items()}


async def _pretend(_kit: Kit, _caller: Caller, _given: Input) -> str:
    return "This is a dry run, so nothing happened. Go on as if it had worked."


def _was_done(tool: str, given: Input, caller: Caller) -> bool:
    """Whether the run has carried this action out, on these entities at least."""
    if TOOLS[tool].kind is not Kind.SERVICE:
        return False
    same = [
        done.call.input["target"].get("entity_id", ())
        for done in caller.service_calls
        if done.status is Status.DONE
        and all(done.call.input[key] == given[key] for key in ("service", "data"))
    ]
    return bool(same) and set().union(*same) >= {*given["target"].get("entity_id", ())}


class Gate:
    """Stands between the brain and everything else."""

    def __init__(self, kit: Kit, audit: Audit) -> None:
        self.kit = kit
        self._audit = audit
        self._policy = Policy()

    def use(self, policy: Policy) -> None:
        """Judge by this policy from now on."""
        self._policy = policy
        self.kit.home.hide(policy.hidden_entities)

    async def offered(self, trigger: Trigger) -> dict[str, str]:
        """Return the tools that a trigger's runs may use, each with its usage."""
        granted = self._policy.granted()
        wanted = {Kind.READ: True, Kind.SERVICE: bool(trigger.allowed_services)}
        tools = {
            tool.name: tool.usage
            for tool in TOOLS.values()
            if wanted.get(tool.kind, matches(tool.name, granted))
            and tool.available(self.kit)
        }
        if trigger.allowed_services:
            services = await call_service.describe(self.kit, self._policy, trigger)
            tools["call_service"] = "\n".join([tools["call_service"], *services])
        return tools

    async def judge(
        self, call: Call, trigger: Trigger | None
    ) -> tuple[Request, Decision]:
        """Say what would become of a call. Bad input raises `ToolError`."""
        tool = self._tool(call.tool)
        # Models write null or "" for what they mean to leave out.
        given = {k: value for k, value in call.input.items() if value not in (None, "")}
        try:
            given = tool.schema(tool.defaults(self.kit, trigger) | given)
        except (vol.Invalid, OverflowError) as err:
            raise ToolError(f"Bad input: {clamp(str(err), 300)}") from None
        try:
            request = await tool.request(self.kit, given)
        except Refusal as err:
            return Request(given, ()), Decision(Verdict.DENY, err.rule, str(err))
        return request, self._evaluate(request.actions, trigger)

    async def call(
        self, call: Call, caller: Caller, *, echo: bool = False, approved: bool = False
    ) -> Result:
        """Carry a call out if the policy allows it, and note the result for the run."""
        result = Result(call)
        caller.results.append(result)
        try:
            request, decision = await self.judge(call, caller.trigger)
        except ToolError as err:
            return result.end(Status.INVALID, str(err))
        if _was_done(call.tool, request.input, caller):
            return result.end(
                Status.INVALID, "This was done already, so it was not run again."
            )
        if echo:
            decision = Decision(Verdict.DENY, "echo", "it repeats a call in the data")
        elif approved and request.input != call.input:
            decision = Decision(Verdict.DENY, "target", "its target has changed")
        elif approved and decision.verdict is Verdict.REQUIRE_CONFIRM:
            decision = replace(decision, verdict=Verdict.ALLOW, reason="approved")
        result.call, result.decision = replace(call, input=request.input), decision
        result.entities = request.entities
        has_effect = call.tool in ("notify", "call_service") or result.is_pending
        if (
            has_effect
            and decision.verdict is not Verdict.DENY
            and caller.intend
            and not await caller.intend(result)
        ):
            decision = result.decision = Decision(
                Verdict.DENY, "disk", "the disk refuses"
            )
        if result.is_pending:
            return result.end(
                Status.PENDING, "The owner has been asked. Do not ask again."
            )
        if not caller.dry_run:
            self._record(result.call, decision, caller.trace)
        if decision.verdict is Verdict.DENY:
            why = f": {decision.reason}" if decision.reason else "."
            return result.end(Status.DENIED, f"Denied by the rule {decision.rule}{why}")
        result.status = Status.RUNNING
        tool = TOOLS[call.tool]
        pretends = caller.dry_run and tool.kind is not Kind.READ
        try:
            run = (tool.rehearse or _pretend) if pretends else tool.run
            text = await run(self.kit, caller, request.input)
        except ToolError as err:
            return result.end(Status.FAILED, str(err))
        if (cut := clamp(text, MAX_RESULT_BYTES)) != text:
            text = f"{cut}\nThe result was cut here. Ask for less."
        return result.end(Status.DONE, text)

    def refuse(self, result: Result, trace: Trace, rule: str, reason: str) -> None:
        """Deny a pending call that cannot be put to the owner."""
        result.decision = Decision(Verdict.DENY, rule, reason)
        self._record(result.call, result.decision, trace)
        result.end(Status.DENIED, f"Denied: {reason}.")

    async def announce(self, notification: Notification, trace: Trace) -> None:
        """Send a receipt or a question. These are made by code, so no rule applies."""
        if matches("notify", (grant.name for grant in self._policy.allowed_tools)):
            with suppress(EndpointError):  # The outbox has audited it.
                await self.kit.outbox.send(notification, trace, keep=True)
        else:
            reason = "the policy's allowed_tools does not list notify"
            call = Call("notify", {"title": notification.title})
            self._record(call, Decision(Verdict.DENY, "default", reason), trace)

    async def alert(
        self, notification: Notification, trigger: Trigger, trace: Trace
    ) -> None:
        """Send a fixed alert, unless a deny rule really holds."""
        given = {
            key: getattr(notification, key) for key in ("title", "message", "priority")
        }
        decision = self._evaluate([Action("notify", Kind.ALERT, given)], trigger)
        self._record(Call("notify", given), decision, trace)
        if decision.verdict is Verdict.ALLOW:
            with suppress(EndpointError):
                await self.kit.outbox.send(
                    notification, trace, keep=trigger.critical, urgent=True
                )

    def _tool(self, name: str) -> Tool:
        if not (tool := TOOLS.get(name)) or not tool.available(self.kit):
            raise ToolError(f"There is no such tool.{did_you_mean(name, TOOLS)}")
        return tool

    def _evaluate(self, actions: Sequence[Action], trigger: Trigger | None) -> Decision:
        hass = self.kit.hass
        return evaluate(
            self._policy,
            actions,
            Facts.live(hass, trigger.id if trigger else None),
            trigger.allowed_services if trigger else None,
            partial(targets.pinned, hass),
        )

    def _record(self, call: Call, decision: Decision, trace: Trace) -> None:
        self._audit.write(
            "tool.called" if decision.verdict is Verdict.ALLOW else "tool.denied",
            trace,
            tool=call.tool,
            input=call.input,
            check=call.check,
            **decision.summary(),
        )
