"""Judge a call. Pure, and the same whatever the order of the rules and files."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import replace
from functools import cache, lru_cache, partial
from typing import Any

from homeassistant.util import dt as dt_util

from ..util.text import matches
from .effects import effects_by_data
from .expressions import Evaluator
from .facts import ExpressionError, Facts, same_state
from .model import Action, Decision, Grant, Kind, Pins, Policy, Rule, Verdict

type Reach = Callable[[Pins], Collection[str]]
"""Gives the entities that a pinned target stands for."""

_ALWAYS_DENIED = ("caesar_proactive.*", "scene.apply", "scene.create")
_SEVERITY = list(Verdict)
_MAX_INDEXED = 1000
_SIGNS = {
    "data": {"action.scope", "action.input.data"},
    "time": {"time"},
    "home": {"presence", "states", "is_state", "state_attr"},
}


def evaluate(
    policy: Policy,
    actions: Sequence[Action],
    facts: Facts,
    trigger_services: Sequence[str] | None,
    reach: Reach,
) -> Decision:
    """Return the strictest verdict on a call's actions.

    Without `trigger_services`, only the policy's key is asked for.
    """
    decisions = [
        _barred(policy, action)
        or _Case(policy, action, facts, reach).decide(trigger_services)
        for action in actions
    ]
    dry_run = sorted({name for decision in decisions for name in decision.dry_run})
    worst = max(decisions, key=lambda decision: _SEVERITY.index(decision.verdict))
    return replace(worst, dry_run=tuple(dry_run))


def hangs_on(
    policy: Policy, actions: Sequence[Action], decision: Decision
) -> list[str]:
    """Return what could make the verdict another: `data`, `time` or the `home`."""
    found: set[str] = set()
    for action in actions:
        names, by_data = _names(action), effects_by_data(action.name)
        for rule in policy.rules:
            own = _reads(rule) | ({"time"} if rule.name in decision.dry_run else set())
            if _covers(rule.actions, by_data) and not _covers(rule.actions, names[:1]):
                own.add("data")
            elif not _covers(rule.actions, names):
                continue
            if not own and (rule.name, Verdict.DENY) == (decision.rule, rule.verdict):
                return []
            found |= own
        grants = () if action.is_fixed else policy.allowed_services
        if any(g.pins and _covers([g.name], names) for g in grants):
            found.add("data")
    return sorted(found)


def may_stop_alert(rule: Rule, trigger_id: str, priority: int | None) -> bool:
    """Whether a rule could deny a trigger's alert, at some time or in some state."""
    if rule.verdict is not Verdict.DENY or not _covers(rule.actions, ["notify"]):
        return False
    if not rule.when:
        return True
    given = {"priority": priority} if priority else {}
    action: dict[str, Any] = {
        "name": "notify",
        "input": given,
        "entities": [],
        "scope": "one",
    }
    action["is_fixed"] = False
    facts = Facts(dt_util.utcnow(), trigger_id, lambda _: None, list)
    try:
        # Whatever it reads of the time or the home is unknown, and so fails.
        return bool(Evaluator(facts, {"time": {}, "action": action}).value(rule.when))
    except ExpressionError:
        return True


def _names(action: Action) -> tuple[str, ...]:
    return (action.name, *action.also, *(action.entities if action.by_own_id else ()))


def _covers(patterns: Sequence[str], names: Sequence[str]) -> bool:
    return any(matches(name, patterns) for name in names)


def _reads(rule: Rule) -> set[str]:
    paths = rule.when.paths if rule.when else frozenset()
    return {what for what, signs in _SIGNS.items() if signs & paths}


def _barred(policy: Policy, action: Action) -> Decision | None:
    if action.kind is not Kind.SERVICE:
        return None
    if matches(action.name, _ALWAYS_DENIED):
        return Decision(Verdict.DENY, "always_denied", "no policy can allow this")
    if policy.is_unknown or (policy.broken and not action.is_fixed):
        return Decision(Verdict.DENY, "broken_policy", "a policy file has a mistake")
    return None


class _Case:
    """One action before the policy."""

    def __init__(
        self, policy: Policy, action: Action, facts: Facts, reach: Reach
    ) -> None:
        self._policy = policy
        self._action = action
        self._reach = reach
        self._like = partial(_Case, policy, facts=facts, reach=reach)
        self._evaluator = Evaluator(facts, {})
        self._today = dt_util.as_local(facts.now).date()
        self._view = cache(partial(_view, action))
        self._whole = self._view(None)
        self._dry_run: list[str] = []

    def decide(self, trigger_services: Sequence[str] | None) -> Decision:
        action, rules = self._action, self._rules()
        cases = [self, *(self._like(variant) for variant in action.variants)]
        denials = [d for case in cases for d in case._restrictions(Verdict.DENY)]
        if action.kind is Kind.ALERT:
            decision = denials[0] if denials else Decision(Verdict.ALLOW, "alert")
        else:
            asking = Verdict.REQUIRE_CONFIRM
            questions = [d for case in cases for d in case._restrictions(asking)]
            decision = self._permission(rules)
            if denials:
                decision = denials[0]
            elif action.is_fixed:
                decision = Decision(Verdict.ALLOW, "fixed")
            elif decision.verdict is Verdict.ALLOW:
                decision = self._second_key(trigger_services) or decision
            if questions and decision.verdict is Verdict.ALLOW:
                decision = min(questions, key=lambda one: one.expires_seconds)
        return replace(decision, dry_run=tuple(self._dry_run))

    def _rules(self) -> list[Rule]:
        index, names = self._policy.index, _names(self._action)
        if names not in index:
            if len(index) == _MAX_INDEXED:
                index.clear()
            index[names] = [
                rule
                for rule in sorted(self._policy.rules, key=lambda rule: rule.name)
                if _covers(rule.actions, names)
            ]
        return index[names]

    def _holds(self, rule: Rule, view: dict[str, Any]) -> bool:
        if not rule.when:
            return True
        self._evaluator.names["action"] = view
        if not isinstance(value := self._evaluator.value(rule.when), bool):
            raise ExpressionError("its value is neither true nor false")
        return value

    def _parts(self, rule: Rule) -> Sequence[str]:
        """Return the entities to put to a rule one by one, and groups that it names."""
        if not (when := rule.when) or not _sees_entities(when.text):
            return ()
        parts = self._action.entities if len(self._action.entities) > 1 else ()
        for group in self._action.groups:
            if f"'{group}'" in when.text or f'"{group}"' in when.text:
                parts += (group,)
        return parts

    def _enforced(self, rule: Rule) -> bool:
        if rule.dry_run_until and self._today < rule.dry_run_until:
            self._dry_run.append(rule.name)
            return False
        return True

    def _restrictions(self, verdict: Verdict) -> list[Decision]:
        """Return the rules that hold for the call, or for any entity or group in it."""
        action, found = self._action, []
        for rule in self._rules():
            is_spared = action.is_critical and rule.stops_critical_alerts is False
            if rule.verdict is not verdict or is_spared:
                continue
            reason = None
            try:
                applies = self._holds(rule, self._whole)
                for one in self._parts(rule):
                    applies = applies or self._holds(rule, self._view(one))
            except ExpressionError as err:
                applies = action.kind is not Kind.ALERT
                reason = f"the rule cannot be evaluated: {err}"
            if applies and self._enforced(rule):
                found.append(
                    Decision(verdict, rule.name, reason, (), rule.expires_seconds)
                )
        return found

    def _permission(self, rules: list[Rule]) -> Decision:
        """Allow the call if each of its entities is allowed by something."""
        action = self._action
        waiting: set[str | None] = set(action.entities) or {None}
        first = None
        for name, covered in self._allowances(rules, tuple(waiting)):
            first = first or (name if covered else None)
            waiting -= covered
        if first and not waiting:
            return Decision(Verdict.ALLOW, first)
        if action.kind is Kind.READ:
            return Decision(Verdict.ALLOW, "default")
        key = "allowed_services" if action.kind is Kind.SERVICE else "allowed_tools"
        reason = f"the policy's {key} does not cover this call of {action.name}"
        if action.by_own_id or action.by_own_name:
            reason += ", which must be allowed by its own id, not by a glob"
        return Decision(Verdict.DENY, "default", reason)

    def _allowances(
        self, rules: list[Rule], entities: tuple[str | None, ...]
    ) -> Iterator[tuple[str, set[str | None]]]:
        """Yield each rule and list, with the entities that it allows."""
        for rule in rules:
            if rule.verdict is Verdict.ALLOW and self._grants(rule, self._whole):
                parts = self._parts(rule)
                covered = {
                    one
                    for one in entities
                    if self._names(rule.actions, one)
                    and (one not in parts or self._grants(rule, self._view(one)))
                }
                if covered and self._enforced(rule):
                    yield rule.name, covered
        is_service = self._action.kind is Kind.SERVICE
        key = "allowed_services" if is_service else "allowed_tools"
        for grant in getattr(self._policy, key):
            yield key, self._covered_by(grant, entities)

    def _grants(self, rule: Rule, view: dict[str, Any]) -> bool:
        try:
            return self._holds(rule, view)
        except ExpressionError:
            return False

    def _names(self, patterns: Sequence[str], entity_id: str | None) -> bool:
        """Whether a rule's or a list's names can allow the action for this entity."""
        action = self._action
        if action.by_own_id:
            return entity_id in patterns
        if action.by_own_name:
            return action.name in patterns
        return matches(action.name, patterns)

    def _covered_by(
        self, grant: Grant, entities: tuple[str | None, ...]
    ) -> set[str | None]:
        action, target = self._action, grant.target
        covered: set[str | None]
        if action.by_own_id and target and matches(action.name, [grant.name]):
            covered = {one for one in entities if one in target.get("entity_id", ())}
        else:
            covered = {one for one in entities if self._names([grant.name], one)}
            if covered and target:
                covered.intersection_update(self._reach(target))
        return covered if covered and _pinned(grant.pins, action) else set()

    def _second_key(self, services: Sequence[str] | None) -> Decision | None:
        action = self._action
        if services is None or action.kind is not Kind.SERVICE:
            return None
        by_id = action.by_own_id and all(matches(e, services) for e in action.entities)
        if by_id or matches(action.name, services):
            return None
        reason = f"the trigger's own allowed_services does not list {action.name}"
        return Decision(Verdict.DENY, "trigger.allowed_services", reason)


@lru_cache(maxsize=_MAX_INDEXED)
def _sees_entities(when: str) -> bool:
    # Data is the same for every entity; any other use of the input may not be.
    return "entities" in when or when.count("input") != when.count("input.data")


def _view(action: Action, entity_id: str | None) -> dict[str, Any]:
    """Return `action` as rules see it: whole, or as if it had one entity."""
    entities = [entity_id] if entity_id else list(action.entities)
    given = action.input
    if entity_id and action.kind is Kind.SERVICE:
        given = {**given, "target": {"entity_id": entities}}
    return {
        "name": action.name,
        "input": given,
        "entities": entities,
        "scope": action.scope,
        "is_fixed": action.is_fixed,
    }


def _pinned(pins: Pins | None, action: Action) -> bool:
    """Whether each pinned key is given, with none but its pinned values."""
    if pins is None:
        return True
    given = action.input["data"] if action.kind is Kind.SERVICE else action.input
    # Another key could undo a pinned one, as brightness does brightness_pct.
    if action.kind is Kind.SERVICE and given.keys() != pins.keys():
        return False
    for key, allowed in pins.items():
        values = given.get(key, [])
        values = values if isinstance(values, list) else [values]
        if not values or not all(
            any(same_state(str(value), one) for one in allowed) for value in values
        ):
            return False
    return True
