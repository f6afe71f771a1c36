"""A trigger in words, made by code from what will really run."""

from ..config.naming import Naming
from ..delivery.recipients import Recipients
from ..policy.expression_words import in_words
from ..sources.base import Trigger
from ..util.words import every, say, span


def summary(trigger: Trigger, naming: Naming, recipients: Recipients) -> dict[str, str]:
    """Return a line for each thing that is set, by the key of its label."""
    tests = []
    if trigger.when:
        tests.append(in_words(trigger.when, naming))
    if trigger.conditions:
        tests.append(say("test_conditions", count=len(trigger.conditions)))
    steps = [
        say(
            "escalates_to" if step.recipients else "escalates",
            span=span(step.after_seconds),
            names=every(map(recipients.name, step.recipients)),
        )
        for step in trigger.escalate
    ]
    if trigger.ring_seconds:
        steps.append(say("rings_again", span=span(trigger.ring_seconds)))
    calm = {"cooldown": trigger.cooldown_seconds, "group": trigger.group_seconds}
    lines = {
        "starts": trigger.source.describe(naming),
        "only_if": every(tests),
        "cameras": every(map(naming.name, trigger.cameras)),
        "alert": _alert(trigger),
        "recipients": every(
            map(recipients.name, trigger.recipients or recipients.default)
        ),
        "escalate": " ".join(steps),
        "calm": " ".join(say(f"calm_{k}", span=span(n)) for k, n in calm.items() if n),
    }
    return {key: line for key, line in lines.items() if line}


def _alert(trigger: Trigger) -> str | None:
    if alert := trigger.alert:
        return say(f"alert_{alert.send}", message=alert.message)
    return (
        say("alert_default") if trigger.critical and trigger.has_default_alert else None
    )
