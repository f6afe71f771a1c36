"""Whether an occurrence is worth a run: tests, then cooldown. Times are epochs."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial

from ..policy.expressions import Evaluator, Expression
from ..policy.facts import ExpressionError, Facts
from ..sources.base import Occurrence, Skipped, Trigger
from ..util.text import truncate
from ..util.words import say

FAILING_SECONDS = 15 * 60


@dataclass(frozen=True, slots=True)
class Cooldown:
    """One cooldown, and what it held back. An edited length applies to it."""

    since: float
    count: int = 0
    first: float = 0
    last: float = 0


@dataclass(frozen=True, slots=True)
class Passed:
    """Only the limits can still stop it."""

    cooldown_key: str
    warning: str | None = None


type Cooldowns = dict[str, Cooldown]


def start_cooldown(running: Cooldowns, key: str, trigger: Trigger, now: float) -> None:
    """Start a cooldown, keeping a count that is not yet reported."""
    if trigger.cooldown_seconds:
        running[key] = replace(running.get(key, Cooldown(now)), since=now)


def remaining(running: Cooldowns, key: str, trigger: Trigger, now: float) -> float:
    """Return the seconds for which `key` is still cooling down."""
    if key not in running:
        return 0
    return max(running[key].since + trigger.cooldown_seconds - now, 0)


def screen(
    trigger: Trigger,
    running: Cooldowns,
    failures: dict[str, float],
    occurrence: Occurrence,
    facts: Facts,
    conditions: Callable[[Occurrence], bool] = lambda _: True,
) -> Passed | Skipped:
    """Judge an occurrence, and count it if a cooldown holds it back.

    A test that fails lets it pass: a missed leak costs more than a model call.
    `failures` has when one last passed so, since each quarter of an hour only one may.
    """
    if occurrence.is_outside_window:
        return Skipped("time_window")
    now = occurrence.at.timestamp()
    warning = None
    tests: dict[str, Callable[[Occurrence], bool]] = {
        "when": partial(_when, trigger, facts),
        "condition": conditions,
    }
    for name, test in tests.items():
        try:
            if not test(occurrence):
                return Skipped(name)
        except ExpressionError as err:
            warning = warning or say("not_evaluated", key=name, reason=err)

    key = occurrence.entity_id or ""
    has_failed = warning is not None
    # Each of an alarm's sensors gets a chance of its own.
    failure_key = key if trigger.critical else ""
    if has_failed and 0 <= now - failures.get(failure_key, 0) < FAILING_SECONDS:
        return Skipped("when_failing", detail=warning)

    try:
        if trigger.cooldown_key:
            key = truncate(str(_value(trigger.cooldown_key, facts, occurrence)), 255)
    except ExpressionError as err:
        warning = warning or say("not_evaluated", key="cooldown_key", reason=err)
    if not (seconds := remaining(running, key, trigger, now)):
        if has_failed:
            failures[failure_key] = now
        return Passed(key, warning)
    held = running[key]
    first = held.first if held.count else now
    running[key] = replace(held, count=held.count + 1, first=first, last=now)
    return Skipped("cooldown", seconds, cooldown_key=key)


def passes_cleanly(
    trigger: Trigger,
    occurrence: Occurrence,
    facts: Facts,
    conditions: Callable[[Occurrence], bool] = lambda _: True,
) -> bool:
    """Whether a match that was turned away is worth offering again."""
    passed = screen(trigger, {}, {}, occurrence, facts, conditions)
    return isinstance(passed, Passed) and not passed.warning


def _value(expression: Expression, facts: Facts, seen: Occurrence) -> object:
    names = {"event": seen.data, "body": seen.data}
    return Evaluator(facts, names).value(expression)


def _when(trigger: Trigger, facts: Facts, seen: Occurrence) -> bool:
    if not trigger.when or _value(trigger.when, facts, seen):
        return True
    reads_keys = (path.startswith(("event.", "body.")) for path in trigger.when.paths)
    if isinstance(seen.data, str) and any(reads_keys):
        raise ExpressionError(say("body_not_json"))
    return False
