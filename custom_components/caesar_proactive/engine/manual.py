"""Runs that a person or an automation asks for, real or dry."""

from typing import Any

from homeassistant.core import Context, callback
from homeassistant.exceptions import ServiceValidationError
from homeassistant.util import dt as dt_util

from ..agent.result import Ending
from ..const import DOMAIN
from ..expressions.facts import Facts
from ..text import plain
from ..triggers.admission import Passed, Skipped, screen
from ..triggers.cooldowns import Cooldowns
from ..triggers.job import Job
from ..triggers.model import MANUAL, Occurrence, Trigger
from .lane import Lane
from .shared import Shared


def occurrence(body: Any, context: Context | None) -> Occurrence:
    """Return the occurrence of a run by hand."""
    return Occurrence(dt_util.utcnow(), {"source_kind": MANUAL}, plain(body), context)


@callback
def fire(lane: Lane, cause: Occurrence) -> Job:
    """Queue a run, armed or not, past `when` and the cooldown but not the limits."""
    if isinstance(job := lane.intake.submit_by_hand(cause), Skipped):
        raise _refused(job.reason)
    return job


async def rehearse(shared: Shared, trigger: Trigger, cause: Occurrence) -> Ending:
    """Ask the real brain, and send and change nothing. It costs, so it counts."""
    if limit := shared.budget.refusal(trigger):
        raise _refused(limit)
    shared.budget.spend(trigger, runs=1)
    ending = await shared.runner.rehearse(trigger, Job.new(trigger.id, cause, ""))
    shared.budget.spend(trigger, tokens=ending.tokens)
    await shared.gate.kit.history.add(ending.summary(), ending.details())
    return ending


def when_holds(shared: Shared, trigger: Trigger, cause: Occurrence) -> bool | None:
    """Whether `when` would let this through; None if it has no answer."""
    facts = Facts.live(shared.hass, trigger.id)
    match screen(trigger, Cooldowns(), cause, facts):
        case Skipped():
            return False
        case Passed(warning=None) if trigger.when:
            return True
    return None


def _refused(reason: str) -> ServiceValidationError:
    return ServiceValidationError(
        translation_domain=DOMAIN,
        translation_key="run_refused",
        translation_placeholders={"reason": reason},
    )
