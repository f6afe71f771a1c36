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
_MAX_CACHED = 1000
# The names in a `when` that make it depend on the data, the time or the home.
_PATHS_BY_CAUSE = {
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

    A service must be allowed by both the policy and the trigger's `allowed_services`.
    With None for `trigger_services`, only the policy is asked.
    """
    decisions = [
        _denial_before_rules(policy, action)
        or _Case(policy, action, facts, reach).decide(trigger_services)
        for action in actions
    ]
    dry_run = sorted({name for decision in decisions for name in decision.dry_run})
    worst = max(decisions, key=lambda decision: _SEVERITY.index(decision.verdict))
    return replace(worst, dry_run=tuple(dry_run))


def depends_on(
    policy: Policy, actions: Sequence[Action], decision: Decision
) -> list[str]:
    """Return what the verdict depends on: any of `data`, `time` and `home`."""
    found: set[str] = set()
    for action in actions:
        names = _names(action)
        data_effects = effects_by_data(action.name)
        for rule in policy.rules:
            covers_by_name = _covers(rule.actions, [action.name])
            covers_by_data = not covers_by_name and _covers(rule.actions, data_effects)
            if not (covers_by_data or _covers(rule.actions, names)):
                continue
            causes = _causes(rule)
            if covers_by_data:
                causes.add("data")
            if rule.name in decision.dry_run:
                causes.add("time")
            has_denied = rule.name == decision.rule and rule.verdict is Verdict.DENY
            if has_denied and not causes:
                return []
            found |= causes
        pinned = [grant.name for grant in policy.allowed_services if grant.pins]
        if not action.is_fixed and _covers(pinned, names):
            found.add("data")
    return sorted(found)


def may_stop_alert(rule: Rule, trigger_id: str, priority: int | None) -> bool:
    """Whether a rule could deny a trigger's alert, at some time or in some state."""
    if rule.verdict is not Verdict.DENY or not _covers(rule.actions, ["notify"]):
        return False
    if not rule.when:
        return True
    action = {
        "name": "notify",
        "input": {"priority": priority} if priority else {},
        "entities": [],
        "scope": "one",
        "is_fixed": False,
    }
    facts = Facts(dt_util.utcnow(), trigger_id, get=lambda _: None, people=list)
    try:
        # Whatever it reads of the time or the home is unknown, and so fails.
        return bool(Evaluator(facts, {"time": {}, "action": action}).value(rule.when))
    except ExpressionError:
        return True


def _names(action: Action) -> tuple[str, ...]:
    """Return every name by which a rule's `actions` can cover an action."""
    names = (action.name, *action.other_names)
    return names + action.entities if action.needs_grant_by_id else names


def _covers(patterns: Sequence[str], names: Sequence[str]) -> bool:
    return any(matches(name, patterns) for name in names)


def _causes(rule: Rule) -> set[str]:
    """Return what a rule's `when` depends on."""
    used = rule.when.paths if rule.when else frozenset()
    return {cause for cause, paths in _PATHS_BY_CAUSE.items() if paths & used}


def _denial_before_rules(policy: Policy, action: Action) -> Decision | None:
    if action.kind is not Kind.SERVICE:
        return None
    if matches(action.name, _ALWAYS_DENIED):
        return Decision(Verdict.DENY, "always_denied", "no policy can allow this")
    if policy.is_unknown or (policy.broken and not action.is_fixed):
        return Decision(Verdict.DENY, "broken_policy", "a policy file has a mistake")
    return None


class _Case:
    """Judges one action by the policy."""

    def __init__(
        self, policy: Policy, action: Action, facts: Facts, reach: Reach
    ) -> None:
        self._policy = policy
        self._action = action
        self._reach = reach
        self._facts = facts
        self._evaluator = Evaluator(facts, {})
        self._today = dt_util.as_local(facts.now).date()
        self._view = cache(partial(_view, action))
        self._whole = self._view(None)
        self._dry_run: list[str] = []

    def decide(self, trigger_services: Sequence[str] | None) -> Decision:
        decision = self._decision(trigger_services)
        return replace(decision, dry_run=tuple(self._dry_run))

    def _decision(self, trigger_services: Sequence[str] | None) -> Decision:
        action = self._action
        variants = [
            _Case(self._policy, variant, self._facts, self._reach)
            for variant in action.variants
        ]
        cases = [self, *variants]
        denials = _restrictions_of(cases, Verdict.DENY)
        if action.kind is Kind.ALERT:
            return denials[0] if denials else Decision(Verdict.ALLOW, "alert")
        # Even a denied call is put to every rule, to note those that are in a dry run.
        confirmations = _restrictions_of(cases, Verdict.REQUIRE_CONFIRM)
        permission = self._permission()
        self._dry_run += [name for variant in variants for name in variant._dry_run]
        if denials:
            return denials[0]
        if action.is_fixed:
            permission = Decision(Verdict.ALLOW, "fixed")
        elif permission.is_allowed:
            permission = self._denial_by_trigger(trigger_services) or permission
        if confirmations and permission.is_allowed:
            return min(confirmations, key=lambda one: one.expires_seconds)
        return permission

    def _rules(self) -> list[Rule]:
        """Return the rules that cover the action, in the order of their names."""
        cached = self._policy.rule_cache
        names = _names(self._action)
        if names not in cached:
            if len(cached) == _MAX_CACHED:
                cached.clear()
            cached[names] = [
                rule
                for rule in sorted(self._policy.rules, key=lambda rule: rule.name)
                if _covers(rule.actions, names)
            ]
        return cached[names]

    def _holds(self, rule: Rule, view: dict[str, Any]) -> bool:
        if not rule.when:
            return True
        self._evaluator.names["action"] = view
        if not isinstance(value := self._evaluator.value(rule.when), bool):
            raise ExpressionError("its value is neither true nor false")
        return value

    def _entities_to_check(self, rule: Rule) -> Sequence[str]:
        """Return the entities to put to a rule one by one, and groups that it names."""
        if not (when := rule.when) or not _sees_entities(when.text):
            return ()
        parts = self._action.entities if len(self._action.entities) > 1 else ()
        for group in self._action.groups:
            if f"'{group}'" in when.text or f'"{group}"' in when.text:
                parts += (group,)
        return parts

    def _is_enforced(self, rule: Rule) -> bool:
        """Whether a rule is in force. One that is still in its dry run is noted."""
        if rule.dry_run_until and self._today < rule.dry_run_until:
            self._dry_run.append(rule.name)
            return False
        return True

    def _restrictions(self, verdict: Verdict) -> list[Decision]:
        """Return the rules that hold for the call, or for any entity or group in it."""
        action = self._action
        found = []
        for rule in self._rules():
            is_spared = action.is_critical and rule.stops_critical_alerts is False
            if rule.verdict is not verdict or is_spared:
                continue
            reason = None
            try:
                applies = self._holds(rule, self._whole)
                for one in self._entities_to_check(rule):
                    applies = applies or self._holds(rule, self._view(one))
            except ExpressionError as err:
                applies = action.kind is not Kind.ALERT
                reason = f"the rule cannot be evaluated: {err}"
            if applies and self._is_enforced(rule):
                seconds = rule.expires_seconds
                found.append(
                    Decision(verdict, rule.name, reason, expires_seconds=seconds)
                )
        return found

    def _permission(self) -> Decision:
        """Allow the call if each of its entities is allowed by something."""
        action = self._action
        # None stands for the call itself, if it has no entities.
        uncovered: set[str | None] = set(action.entities) or {None}
        allowed_by = None
        for name, covered in self._allowances(tuple(uncovered)):
            if covered and not allowed_by:
                allowed_by = name
            uncovered -= covered
        if allowed_by and not uncovered:
            return Decision(Verdict.ALLOW, allowed_by)
        if action.kind is Kind.READ:
            return Decision(Verdict.ALLOW, "default")
        key = "allowed_services" if action.kind is Kind.SERVICE else "allowed_tools"
        reason = f"the policy's {key} does not cover this call of {action.name}"
        if action.needs_grant_by_id or action.needs_exact_grant:
            reason += ", which must be allowed by its own id, not by a glob"
        return Decision(Verdict.DENY, "default", reason)

    def _allowances(
        self, entities: tuple[str | None, ...]
    ) -> Iterator[tuple[str, set[str | None]]]:
        """Yield each rule and list, with the entities that it allows."""
        for rule in self._rules():
            if rule.verdict is Verdict.ALLOW and self._surely_holds(rule, self._whole):
                parts = self._entities_to_check(rule)
                covered = {
                    one
                    for one in entities
                    if self._is_named_in(rule.actions, one)
                    and (one not in parts or self._surely_holds(rule, self._view(one)))
                }
                if covered and self._is_enforced(rule):
                    yield rule.name, covered
        if self._action.kind is Kind.SERVICE:
            for grant in self._policy.allowed_services:
                yield "allowed_services", self._covered_by(grant, entities)
        else:
            for grant in self._policy.allowed_tools:
                yield "allowed_tools", self._covered_by(grant, entities)

    def _surely_holds(self, rule: Rule, view: dict[str, Any]) -> bool:
        try:
            return self._holds(rule, view)
        except ExpressionError:
            return False

    def _is_named_in(self, patterns: Sequence[str], entity_id: str | None) -> bool:
        """Whether a rule's or a list's names can allow the action for this entity."""
        action = self._action
        if action.needs_grant_by_id:
            return entity_id in patterns
        if action.needs_exact_grant:
            return action.name in patterns
        return matches(action.name, patterns)

    def _covered_by(
        self, grant: Grant, entities: tuple[str | None, ...]
    ) -> set[str | None]:
        action = self._action
        target = grant.target
        covered: set[str | None]
        if action.needs_grant_by_id and target and matches(action.name, [grant.name]):
            covered = {one for one in entities if one in target.get("entity_id", ())}
        else:
            covered = {one for one in entities if self._is_named_in([grant.name], one)}
            if covered and target:
                covered.intersection_update(self._reach(target))
        return covered if covered and _fits_pins(grant.pins, action) else set()

    def _denial_by_trigger(self, services: Sequence[str] | None) -> Decision | None:
        action = self._action
        if services is None or action.kind is not Kind.SERVICE:
            return None
        if action.needs_grant_by_id and all(
            matches(entity_id, services) for entity_id in action.entities
        ):
            return None
        if matches(action.name, services):
            return None
        reason = f"the trigger's own allowed_services does not list {action.name}"
        return Decision(Verdict.DENY, "trigger.allowed_services", reason)


def _restrictions_of(cases: Sequence[_Case], verdict: Verdict) -> list[Decision]:
    return [decision for case in cases for decision in case._restrictions(verdict)]


@lru_cache(maxsize=_MAX_CACHED)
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


def _fits_pins(pins: Pins | None, action: Action) -> bool:
    """Whether each pinned key is given, with none but its pinned values."""
    if pins is None:
        return True
    given = action.input["data"] if action.kind is Kind.SERVICE else action.input
    # Another key could undo a pinned one, as brightness does brightness_pct.
    if action.kind is Kind.SERVICE and given.keys() != pins.keys():
        return False
    for key, allowed in pins.items():
        value = given.get(key, [])
        values = value if isinstance(value, list) else [value]
        if not values or not all(_is_among(one, allowed) for one in values):
            return False
    return True


def _is_among(value: Any, allowed: Sequence[str]) -> bool:
    return any(same_state(str(value), one) for one in allowed)
