"""The only way to a tool: resolve it, judge it, carry it out."""

import asyncio
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import chain, islice

import voluptuous as vol

from homeassistant.core import Event, State, callback
from homeassistant.helpers.entity_registry import EventEntityRegistryUpdatedData

from ..audit.bus import Audit, Trace
from ..brains.reply import NOTIFY, Call
from ..delivery.base import Notification
from ..errors import Refusal, ToolError
from ..policy import renames, targets
from ..policy.evaluate import evaluate
from ..policy.facts import Facts
from ..policy.model import Action, Decision, Kind, Policy, Verdict
from ..sources.base import Trigger
from ..util.text import did_you_mean, matches, truncate
from .base import Caller, Input, Request, Tool, ToolContext
from .home import Home
from .table import TOOLS

MAX_RESULT_BYTES = 16 * 1024
MAX_FETCHED = 8
FETCH_SECONDS = 10
TOOL_INPUTS = {name: list(map(str, tool.schema.schema)) for name, tool in TOOLS.items()}
_DENIALS = {
    "echo": "it repeats a call in the data",
    "target": "its target has changed",
    "disk": "the disk refuses",
    "only_reads": "nothing can be changed or sent from here",
    "trigger_stopped": "the trigger was switched off, removed or broken during the run",
    "restored": "it may have been done already, after the backup that was restored",
    "too_many_approvals": "too many approvals are waiting already",
    "store_damaged": "a store was damaged, and the owner has not yet looked",
}
_NOT_LISTED = Decision(
    Verdict.DENY, "default", "the policy's allowed_tools does not list notify"
)


def denial(rule: str) -> Decision:
    """Return the verdict on a call that no policy is asked about."""
    return Decision(Verdict.DENY, rule, _DENIALS[rule])


@dataclass(frozen=True, slots=True)
class Resolved:
    """What a call amounts to."""

    tool: Tool
    request: Request
    refusal: Decision | None = None
    """Its denial, if no rule need be asked."""
    is_fixed: bool = False
    """Whether the owner wrote it."""


class Gate:
    """Stands between the brain and everything else."""

    def __init__(
        self, context: ToolContext, audit: Audit, renamed: dict[str, str] | None = None
    ) -> None:
        """Keep in `renamed` the old ids that the policy still restricts."""
        self._renamed = {} if renamed is None else renamed
        self._context = context
        self._fixed_context = replace(context, home=Home(context.hass), is_fixed=True)
        self._audit = audit
        self._policy = Policy()

    def use(self, policy: Policy) -> None:
        """Judge by this policy from now on."""
        self._policy = policy
        renames.prune(self._renamed, policy)
        self._context.home.hide(renames.hidden_entities(self._renamed, policy))

    def supposing(self, policy: Policy) -> Gate:
        """Return a gate that judges by a policy which is not in force."""
        gate = Gate(self._context, self._audit, dict(self._renamed))
        gate._policy = policy
        return gate

    @callback
    def follow(self, event: Event[EventEntityRegistryUpdatedData]) -> None:
        """Keep the restrictions on an entity whose id has changed."""
        if old := event.data.get("old_entity_id"):
            renames.record(
                self._renamed, self._policy, str(old), event.data["entity_id"]
            )
            self.use(self._policy)

    async def offered(self, trigger: Trigger) -> dict[str, str]:
        """Return the tools that a trigger's runs may use, each with its usage."""
        granted = self._policy.granted()
        tools = {}
        for tool in TOOLS.values():
            if _is_wanted(tool, trigger, granted) and tool.available(self._context):
                lines = [tool.usage]
                if tool.describe:
                    lines += await tool.describe(self._context, self._policy, trigger)
                tools[tool.name] = "\n".join(lines)
        return tools

    async def fetch(
        self, caller: Caller, named: Mapping[str, Sequence[State]]
    ) -> list[str]:
        """Read what the prompt plainly needs, which saves a model call for each."""
        by_id = {s.entity_id: s for s in chain.from_iterable(named.values())}
        states = list(by_id.values())
        calls = (
            Call(tool.name, given)
            for tool in TOOLS.values()
            for given in tool.prefetch(caller.trigger.prompt.lower(), states)
        )
        return await self.read(caller, calls)

    async def read(self, caller: Caller, calls: Iterable[Call]) -> list[str]:
        """Return the results of those of these reads that the policy allows."""
        reads = [self._fetch(call, caller) for call in islice(calls, MAX_FETCHED)]
        if not reads:
            return []
        return [text for text in await asyncio.gather(*reads) if text]

    async def _fetch(self, call: Call, caller: Caller) -> str | None:
        try:
            resolved = await self.resolve(call, caller.trigger)
            if not self.decide(resolved, caller.trigger).is_allowed:
                return None
            async with asyncio.timeout(FETCH_SECONDS):
                text = await self.carry_out(resolved, caller)
        except (ToolError, TimeoutError) as err:
            text = str(err) or "No answer in time."
        return f"Result of {call.tool} (data):\n{text}"

    async def judge(
        self, call: Call, trigger: Trigger | None, *, is_fixed: bool = False
    ) -> tuple[Request, Decision]:
        """Say what would become of a call. Bad input raises `ToolError`."""
        resolved = await self.resolve(call, trigger, is_fixed=is_fixed)
        return resolved.request, self.decide(resolved, trigger)

    async def resolve(
        self, call: Call, trigger: Trigger | None, *, is_fixed: bool = False
    ) -> Resolved:
        """Return what a call amounts to. Bad input raises `ToolError`."""
        context = self._fixed_context if is_fixed else self._context
        tool = TOOLS.get(call.tool)
        if not tool or not tool.available(context):
            raise ToolError(f"There is no such tool.{did_you_mean(call.tool, TOOLS)}")
        # Models write null or "" for what they mean to leave out.
        given = {k: value for k, value in call.input.items() if value not in (None, "")}
        if trigger:
            given |= tool.overrides(trigger)
        try:
            given = tool.schema(tool.defaults(context, trigger) | given)
        except (vol.Invalid, OverflowError) as err:
            raise ToolError(f"Bad input: {truncate(str(err), 300)}") from None
        try:
            request = await tool.request(context, given)
        except Refusal as err:
            refusal = Decision(Verdict.DENY, err.rule, str(err))
            return Resolved(tool, Request(given, ()), refusal)
        if is_fixed:
            actions = tuple(replace(one, is_fixed=True) for one in request.actions)
            request = replace(request, actions=actions)
        return Resolved(tool, request, is_fixed=is_fixed)

    def decide(self, resolved: Resolved, trigger: Trigger | None) -> Decision:
        """Judge by the policy and the home as they are now."""
        return resolved.refusal or self._evaluate(
            resolved.request.actions,
            trigger.id if trigger else None,
            trigger.allowed_services if trigger else None,
        )

    async def carry_out(self, resolved: Resolved, caller: Caller) -> str:
        """Run a call that was allowed; return its result, or raise `ToolError`."""
        assert resolved.tool.run
        context = self._fixed_context if resolved.is_fixed else self._context
        text = await resolved.tool.run(context, caller, resolved.request.input)
        if (cut := truncate(text, MAX_RESULT_BYTES)) != text:
            return f"{cut}\nThe result was cut here. Ask for less."
        return text

    def allows_notice(self, title: str, trace: Trace) -> bool:
        """Judge a receipt or a question. These are made by code, so no rule applies."""
        if matches(NOTIFY, (grant.name for grant in self._policy.allowed_tools)):
            return True
        self.record(Call(NOTIFY, {"title": title}), _NOT_LISTED, trace)
        return False

    @property
    def grants_notify(self) -> bool:
        """Whether the policy allows `notify`, at least at times."""
        return matches(NOTIFY, self._policy.granted())

    def judge_notification(
        self,
        news: Notification,
        trigger_id: str,
        *,
        is_critical: bool = False,
        needs_grant: bool = False,
        is_from_model: bool = False,
    ) -> Decision:
        """Judge a notification just before it is sent.

        A fixed alert is stopped only by a deny rule that is known to hold. The model's
        notification was allowed or approved before, so it needs no second approval.
        """
        given = _notify_input(news)
        if is_from_model:
            if news.labels:
                given["tags"] = list(news.labels)
            decision = self._evaluate(
                [Action(NOTIFY, Kind.TOOL, given)], trigger_id, ()
            )
            if decision.verdict is Verdict.REQUIRE_CONFIRM:
                return replace(decision, verdict=Verdict.ALLOW)
            return decision
        # With no policy to go by, a typo in it must not silence a fixed alert.
        if needs_grant and not (self.grants_notify or self._policy.broken):
            return _NOT_LISTED
        action = Action(NOTIFY, Kind.ALERT, given, is_critical=is_critical)
        return self._evaluate([action], trigger_id, ())

    def record_notification(
        self, news: Notification, decision: Decision, trace: Trace
    ) -> None:
        """Write the verdict on a fixed alert into the audit."""
        self.record(Call(NOTIFY, _notify_input(news)), decision, trace)

    def _evaluate(
        self,
        actions: Sequence[Action],
        trigger_id: str | None,
        trigger_services: Sequence[str] | None,
    ) -> Decision:
        hass = self._context.hass
        renamed = self._renamed
        facts = Facts.live(hass, trigger_id)
        return evaluate(
            self._policy,
            [renames.with_former_names(renamed, action) for action in actions],
            replace(facts, get=lambda id_: hass.states.get(renamed.get(id_, id_))),
            trigger_services,
            partial(targets.pinned, hass),
        )

    def record(self, call: Call, decision: Decision, trace: Trace) -> None:
        """Write a verdict into the audit."""
        self._audit.write(
            "tool.called" if decision.verdict is Verdict.ALLOW else "tool.denied",
            trace,
            tool=call.tool,
            input=call.input,
            check=call.check,
            **decision.summary(),
        )


def _is_wanted(tool: Tool, trigger: Trigger, granted: Sequence[str]) -> bool:
    """Whether a call of this tool has any chance of being allowed."""
    if tool.kind is Kind.READ:
        return True
    if tool.kind is Kind.SERVICE:
        return bool(trigger.allowed_services)
    return matches(tool.name, granted)


def _notify_input(news: Notification) -> Input:
    return {"title": news.title, "message": news.message, "priority": news.priority}
