"""Whether an occurrence is worth a run: `when`, then the cooldown. Times are epochs."""

from dataclasses import dataclass, replace

from ..policy.expressions import Evaluator
from ..policy.facts import ExpressionError, Facts
from ..sources.base import Occurrence, Skipped, Trigger
from ..util.text import clamp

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
) -> Passed | Skipped:
    """Judge an occurrence, and count it if a cooldown holds it back.

    An expression that fails lets it pass: a missed leak costs more than a model call.
    `failures` has when one last passed so, since each quarter of an hour only one may.
    """
    key, warning, failing = occurrence.entity_id or "", None, None
    now = occurrence.at.timestamp()
    if trigger.expressions:
        evaluator = Evaluator(facts, dict.fromkeys(("event", "body"), occurrence.data))
        try:
            if trigger.when and not evaluator.value(trigger.when):
                return Skipped("when")
        except ExpressionError as err:
            warning = f"when could not be evaluated: {err}"
            failing = key if trigger.critical else ""
            if 0 <= now - failures.get(failing, 0) < FAILING_SECONDS:
                return Skipped("when_failing", detail=warning)
        try:
            if trigger.cooldown_key:
                key = clamp(str(evaluator.value(trigger.cooldown_key)), 255)
        except ExpressionError as err:
            warning = warning or f"cooldown_key could not be evaluated: {err}"
    if not (seconds := remaining(running, key, trigger, now)):
        if failing is not None:
            failures[failing] = now
        return Passed(key, warning)
    held = running[key]
    first = held.first if held.count else now
    running[key] = Cooldown(held.since, held.count + 1, first, now)
    return Skipped("cooldown", seconds)
