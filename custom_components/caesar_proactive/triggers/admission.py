"""Whether an occurrence is worth a run: `when`, then the cooldown."""

from dataclasses import dataclass

from ..expressions.facts import ExpressionError, Facts
from ..expressions.sandbox import Evaluator
from ..text import clamp
from .cooldowns import Cooldowns
from .model import Occurrence, Trigger


@dataclass(frozen=True, slots=True)
class Accepted:
    """A run will follow."""

    decision_id: str


@dataclass(frozen=True, slots=True)
class Suppressed:
    """The trigger is cooling down."""

    retry_after: float
    first: bool = False


@dataclass(frozen=True, slots=True)
class Skipped:
    """No run follows. With `retry_after`, the sender should try again."""

    reason: str
    retry_after: float | None = None


@dataclass(frozen=True, slots=True)
class Passed:
    """Only the limits can still stop it."""

    cooldown_key: str
    warning: str | None = None


type Admission = Accepted | Suppressed | Skipped


def screen(
    trigger: Trigger, cooldowns: Cooldowns, occurrence: Occurrence, facts: Facts
) -> Passed | Suppressed | Skipped:
    """Judge an occurrence, and count it if it is suppressed.

    An expression that fails lets it pass: a missed leak costs more than a model call.
    """
    key, warning = occurrence.entity_id or "", None
    if trigger.when or trigger.cooldown_key:
        evaluator = Evaluator(facts, dict.fromkeys(("event", "body"), occurrence.data))
        try:
            if trigger.when and not evaluator.value(trigger.when):
                return Skipped("when")
        except ExpressionError as err:
            warning = f"when could not be evaluated: {err}"
        try:
            if trigger.cooldown_key:
                key = clamp(str(evaluator.value(trigger.cooldown_key)), 255)
        except ExpressionError as err:
            warning = warning or f"cooldown_key could not be evaluated: {err}"
    now = occurrence.at.timestamp()
    if remaining := cooldowns.remaining(key, trigger, now):
        return Suppressed(remaining, cooldowns.suppress(key, now))
    return Passed(key, warning)
