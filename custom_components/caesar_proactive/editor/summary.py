"""A trigger in words, made by code from what will really run."""

from ..config.naming import Naming
from ..delivery.recipients import Recipients
from ..incidents.facts import Terms
from ..policy.expression_words import in_words
from ..sources.base import Trigger
from ..sources.block_words import condition_words
from ..util.words import every, say, span


def summary(
    trigger: Trigger,
    naming: Naming,
    recipients: Recipients,
    *,
    has_model: bool,
) -> dict[str, str]:
    """Return a line for each thing that is set, by the key of its label."""
    tests = []
    if trigger.when:
        tests.append(in_words(trigger.when, naming))
    tests += condition_words(trigger.conditions, naming)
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
    buttons = [
        say("button_runs", title=one.title, call=naming.call(one.action, one.target))
        for one in (trigger.alert.buttons if trigger.alert else ())
    ]
    lines = {
        "starts": trigger.source.describe(naming),
        "once": say("once_only")
        if trigger.once and not trigger.source.is_one_moment
        else None,
        "only_if": every(tests),
        "cameras": every(map(naming.name, trigger.cameras)),
        "actions": "\n".join(
            naming.call(one.action, one.target) for one in trigger.actions
        ),
        "alert": _alert(trigger, has_model=has_model),
        "buttons": "\n".join(buttons),
        "recipients": every(
            map(recipients.name, trigger.recipients or recipients.default)
        ),
        "digest": _digest(trigger),
        "escalate": " ".join(steps),
        "calm": " ".join(say(f"calm_{k}", span=span(n)) for k, n in calm.items() if n),
        "model": _model(trigger, has_model=has_model),
    }
    return {key: line for key, line in lines.items() if line}


def _alert(trigger: Trigger, *, has_model: bool) -> str | None:
    asks = bool(trigger.prompt) and has_model
    if alert := trigger.alert:
        send = alert.send if asks else "first"
        send = "digest" if send == "first" and trigger.digest else send
        return say(f"alert_{send}", message=alert.message)
    if not trigger.has_default_alert:
        return None if asks else say("alert_none")
    if not trigger.prompt:
        has_entity = trigger.source.watches_entities
        key = "alert_default_state" if has_entity else "alert_default_event"
        return say("alert_default_digest" if trigger.digest else key)
    if not has_model:
        return say("alert_default_unjudged")
    return say("alert_default") if trigger.critical else None


def _digest(trigger: Trigger) -> str | None:
    if not trigger.digest:
        return None
    is_cleared = trigger.source.match and Terms.of(trigger).clear
    return say("digest_clears" if is_cleared else "digest_at", time=trigger.digest.time)


def _model(trigger: Trigger, *, has_model: bool) -> str | None:
    if not trigger.prompt:
        return say("asks_no_model")
    return None if has_model else say("prompt_is_unread")
