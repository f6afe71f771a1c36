"""The only run of a tool: resolve, judge, audit, execute."""

import asyncio
from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import islice

import voluptuous as vol

from homeassistant.core import Event, State, callback
from homeassistant.helpers.entity_registry import EventEntityRegistryUpdatedData

from ..audit.bus import Audit, Trace
from ..brains.reply import Call
from ..delivery.base import Notification
from ..errors import Refusal, ToolError
from ..policy import renames, targets
from ..policy.evaluate import evaluate
from ..policy.facts import Facts
from ..policy.model import Action, Decision, Kind, Policy, Verdict
from ..sources.base import Trigger
from ..util.loop import finish
from ..util.text import clamp, did_you_mean, matches
from .base import Input, Request, Result, RunContext, Status, Tool, ToolContext
from .call_descriptions import describe
from .table import TOOLS

MAX_RESULT_BYTES = 16 * 1024
MAX_FETCHED, FETCH_SECONDS = 8, 10
TOOL_INPUTS = {name: list(map(str, tool.schema.schema)) for name, tool in TOOLS.items()}
_DENIALS = {
    "echo": "it repeats a call in the data",
    "target": "its target has changed",
    "disk": "the disk refuses",
    "trigger_stopped": "the trigger was switched off, removed or broken during the run",
    "restored": "it may have been done already, after the backup that was restored",
    "too_many_approvals": "too many approvals are waiting already",
}


def _denial(rule: str) -> Decision:
    return Decision(Verdict.DENY, rule, _DENIALS[rule])


async def _pretend(_context: ToolContext, _run: RunContext, _given: Input) -> str:
    return "This is a dry run, so nothing happened. Go on as if it had worked."


def _was_done(given: Input, run: RunContext) -> bool:
    """Whether the run has carried this action out, on these entities at least."""
    same = [
        done.call.input["target"].get("entity_id", ())
        for done in run.service_calls
        if done.status in (Status.DONE, Status.FAILED)
        and all(done.call.input[key] == given[key] for key in ("service", "data"))
    ]
    return bool(same) and set().union(*same) >= {*given["target"].get("entity_id", ())}


class Gate:
    """Stands between the brain and everything else."""

    def __init__(
        self, context: ToolContext, audit: Audit, renamed: dict[str, str] | None = None
    ) -> None:
        """Keep in `renamed` the old ids that the policy still restricts."""
        self._renamed = {} if renamed is None else renamed
        self._context = context
        self._audit = audit
        self._policy = Policy()

    def use(self, policy: Policy) -> None:
        """Judge by this policy from now on."""
        self._policy = policy
        renames.prune(self._renamed, policy)
        self._context.home.hide(renames.hidden(self._renamed, policy))

    def supposing(self, policy: Policy) -> Gate:
        """Return a gate that judges by a policy which is not in force."""
        gate = Gate(self._context, self._audit, dict(self._renamed))
        gate._policy = policy
        return gate

    @callback
    def follow(self, event: Event[EventEntityRegistryUpdatedData]) -> None:
        """Take a change of the entity registry, which may be a rename."""
        if old := event.data.get("old_entity_id"):
            renames.note(self._renamed, self._policy, str(old), event.data["entity_id"])
            self.use(self._policy)

    async def offered(self, trigger: Trigger) -> dict[str, str]:
        """Return the tools that a trigger's runs may use, each with its usage."""
        context, policy = self._context, self._policy
        granted = policy.granted()
        wanted = {Kind.READ: True, Kind.SERVICE: bool(trigger.allowed_services)}
        tools = {}
        for tool in TOOLS.values():
            is_wanted = wanted.get(tool.kind, matches(tool.name, granted))
            if is_wanted and tool.available(context):
                more = tool.describe and await tool.describe(context, policy, trigger)
                tools[tool.name] = "\n".join([tool.usage, *(more or ())])
        return tools

    async def fetch(
        self, run: RunContext, named: Mapping[str, Sequence[State]]
    ) -> list[str]:
        """Read what the prompt plainly needs, which saves a model call for each."""
        states = list({s.entity_id: s for own in named.values() for s in own}.values())
        calls = (
            Call(tool.name, given)
            for tool in TOOLS.values()
            for given in tool.ahead(run.trigger.prompt.lower(), states)
        )
        reads = [self._fetch(call, run) for call in islice(calls, MAX_FETCHED)]
        return list(filter(None, await asyncio.gather(*reads))) if reads else []

    async def _fetch(self, call: Call, run: RunContext) -> str | None:
        try:
            request, decision = await self.judge(call, run.trigger)
            if decision.verdict is not Verdict.ALLOW:
                return None
            async with asyncio.timeout(FETCH_SECONDS):
                text = await TOOLS[call.tool].run(self._context, run, request.input)
        except (ToolError, TimeoutError) as err:
            text = str(err) or "No answer in time."
        return f"Result of {call.tool} (data):\n{clamp(text, MAX_RESULT_BYTES)}"

    async def judge(
        self, call: Call, trigger: Trigger | None
    ) -> tuple[Request, Decision]:
        """Say what would become of a call. Bad input raises `ToolError`."""
        request, refusal = await self._resolve(call, trigger)
        return request, refusal or self._evaluate(request.actions, trigger)

    async def call(
        self, call: Call, run: RunContext, *, echo: bool = False, approved: bool = False
    ) -> Result:
        """Carry a call out if the policy allows it, and note the result for the run."""
        result, context = Result(call), self._context
        run.results.append(result)
        try:
            request, refusal = await self._resolve(call, run.trigger)
        except ToolError as err:
            return result.end(Status.INVALID, str(err))
        tool = TOOLS[call.tool]
        if tool.kind is Kind.SERVICE and _was_done(request.input, run):
            return result.end(
                Status.INVALID, "This was done already, so it was not run again."
            )
        if echo:
            refusal = _denial("echo")
        elif approved and request.input != call.input:
            refusal = _denial("target")
        result.call = replace(call, input=request.input)
        result.entities, result.is_action = request.entities, tool.kind is Kind.SERVICE
        decision = result.decision = refusal or self._decide(request, run, approved)
        has_effect = tool.has_effect or result.is_pending
        if has_effect and run.intend and decision.verdict is not Verdict.DENY:
            acts = result.is_action and not result.is_pending
            act = describe(context.home, result.call, result.entities) if acts else None
            # The trigger or the policy may change while the disk is at work.
            stored = await run.intend(act)
            decision = result.decision = (
                self._decide(request, run, approved) if stored else _denial("disk")
            )
        if result.is_pending:
            asked = "would be asked" if run.dry_run else "has been asked"
            return result.end(Status.PENDING, f"The owner {asked}. Do not ask again.")
        if not run.dry_run:
            self._record(result.call, decision, run.trace)
        if decision.verdict is Verdict.DENY:
            why = f": {decision.reason}" if decision.reason else "."
            return result.end(Status.DENIED, f"Denied by the rule {decision.rule}{why}")
        result.status = Status.RUNNING
        run.changed()
        work = self._carry_out(tool, result, run)
        # It outlives the run: a script must not stop halfway with the valve open.
        return await (finish(context.hass, work) if result.is_action else work)

    async def _carry_out(self, tool: Tool, result: Result, run: RunContext) -> Result:
        pretends = run.dry_run and tool.kind is not Kind.READ
        try:
            carry_out = (tool.rehearse or _pretend) if pretends else tool.run
            text = await carry_out(self._context, run, result.call.input)
        except ToolError as err:
            return result.end(Status.FAILED, str(err))
        finally:
            self._context.hass.loop.call_soon(run.changed)
        if (cut := clamp(text, MAX_RESULT_BYTES)) != text:
            text = f"{cut}\nThe result was cut here. Ask for less."
        return result.end(Status.DONE, text)

    def refuse(self, result: Result, trace: Trace, rule: str) -> None:
        """Deny a pending call that cannot be put to the owner."""
        result.decision = _denial(rule)
        self._record(result.call, result.decision, trace)
        result.end(Status.DENIED, f"Denied: {_DENIALS[rule]}.")

    def allows_notice(self, title: str, trace: Trace) -> bool:
        """Judge a receipt or a question. These are made by code, so no rule applies."""
        if matches("notify", (grant.name for grant in self._policy.allowed_tools)):
            return True
        reason = "the policy's allowed_tools does not list notify"
        decision = Decision(Verdict.DENY, "default", reason)
        self._record(Call("notify", {"title": title}), decision, trace)
        return False

    def allows_alert(
        self, alert: Notification, trigger: Trigger, trace: Trace | None
    ) -> bool:
        """Judge a fixed alert: only a deny rule that really holds stops it."""
        given = {key: getattr(alert, key) for key in ("title", "message", "priority")}
        action = Action("notify", Kind.ALERT, given, is_critical=trigger.critical)
        decision = self._evaluate([action], trigger)
        if trace:
            self._record(Call("notify", given), decision, trace)
        return decision.verdict is Verdict.ALLOW

    async def _resolve(
        self, call: Call, trigger: Trigger | None
    ) -> tuple[Request, Decision | None]:
        """Return what a call amounts to, and its denial if no rule need be asked."""
        context = self._context
        if not (tool := TOOLS.get(call.tool)) or not tool.available(context):
            raise ToolError(f"There is no such tool.{did_you_mean(call.tool, TOOLS)}")
        # Models write null or "" for what they mean to leave out.
        given = {k: value for k, value in call.input.items() if value not in (None, "")}
        try:
            given = tool.schema(tool.defaults(context, trigger) | given)
        except (vol.Invalid, OverflowError) as err:
            raise ToolError(f"Bad input: {clamp(str(err), 300)}") from None
        try:
            return await tool.request(context, given), None
        except Refusal as err:
            return Request(given, ()), Decision(Verdict.DENY, err.rule, str(err))

    def _decide(self, request: Request, run: RunContext, approved: bool) -> Decision:
        """Judge by the policy and the trigger as they are now."""
        trigger = run.present() if run.present else run.trigger
        if any(action.kind is Kind.SERVICE for action in request.actions):
            if not trigger:
                return _denial("trigger_stopped")
            if run.may_repeat:
                return _denial("restored")
        decision = self._evaluate(request.actions, trigger or run.trigger)
        if approved and decision.verdict is Verdict.REQUIRE_CONFIRM:
            return replace(decision, verdict=Verdict.ALLOW, reason="approved")
        return decision

    def _evaluate(self, actions: Sequence[Action], trigger: Trigger | None) -> Decision:
        hass, renamed = self._context.hass, self._renamed
        facts = Facts.live(hass, trigger.id if trigger else None)
        return evaluate(
            self._policy,
            [renames.with_former_names(renamed, action) for action in actions],
            replace(facts, get=lambda id_: hass.states.get(renamed.get(id_, id_))),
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
