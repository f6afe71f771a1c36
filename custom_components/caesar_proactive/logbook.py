"""One plain sentence for each audit event.

Every user can read the logbook, so none holds a body, a state or a model's words.
"""

from collections import defaultdict
from collections.abc import Callable

from homeassistant.components.logbook.const import (
    LOGBOOK_ENTRY_ENTITY_ID,
    LOGBOOK_ENTRY_ICON,
    LOGBOOK_ENTRY_MESSAGE,
    LOGBOOK_ENTRY_NAME,
)
from homeassistant.components.logbook.models import LazyEventPartialState
from homeassistant.core import HomeAssistant, callback

from .const import DOMAIN, EVENT_AUDIT, TITLE

# Keyed by type, or by type and the payload's outcome, reason or source.
_SENTENCES = {
    "trigger.scheduled": "was scheduled",
    "trigger.subscribed": "started to watch for its event",
    "ha.subscription.opened": "started to listen for events",
    "ha.subscription.closed": "stopped listening for events",
    "trigger.fired": "woke the brain",
    "trigger.fired schedule": "woke the brain on schedule",
    "trigger.fired ha_event": "woke the brain after an event",
    "trigger.fired webhook": "woke the brain after a webhook",
    "trigger.fired manual": "woke the brain on request",
    "trigger.completed notified": "finished with a notification",
    "trigger.completed acted": "finished after acting on the house",
    "trigger.completed quiet": "finished with nothing to report",
    "trigger.completed undelivered": "finished, but its notification has not arrived",
    "trigger.timeout": "ran out of time",
    "trigger.error": "failed: {error}",
    "trigger.skipped": "was skipped ({reason})",
    "trigger.suppressed": "held back {count} more during its cooldown",
    "tool.called": "used {tool}",
    "tool.denied": "was denied {tool} by the rule {rule}",
    "notify.called": "sent a notification",
    "notify.failed": "could not send a notification: {error}",
    "approval.requested": "asked for approval",
    "approval.approved": "had its request approved",
    "approval.rejected": "had its request rejected",
    "approval.expired": "withdrew its request ({reason})",
    "webhook.received": "accepted a webhook",
    "webhook.unauthorized": "refused a webhook that lacked the right secret",
    "webhook.unknown_trigger": "refused a webhook for a trigger that is not armed",
}

type _Describer = Callable[[LazyEventPartialState], dict[str, str]]


@callback
def async_describe_events(
    hass: HomeAssistant, async_describe_event: Callable[[str, str, _Describer], None]
) -> None:
    """Teach the logbook the audit event."""
    async_describe_event(DOMAIN, EVENT_AUDIT, _describe)


@callback
def _describe(event: LazyEventPartialState) -> dict[str, str]:
    kind, trigger_id = event.data.get("type", ""), event.data.get("trigger_id")
    payload = defaultdict(str, event.data.get("payload", {}))
    variant = payload["outcome"] or payload["source_kind"]
    sentence = _SENTENCES.get(f"{kind} {variant}") or _SENTENCES.get(kind, "did a step")
    message = sentence.format_map(payload)
    if kind != "trigger.suppressed" and payload.get("count", 1) > 1:
        message += f", {payload['count']} times"
    return {
        LOGBOOK_ENTRY_NAME: f"Trigger {trigger_id}" if trigger_id else TITLE,
        LOGBOOK_ENTRY_MESSAGE: message,
        LOGBOOK_ENTRY_ICON: "mdi:brain",
        LOGBOOK_ENTRY_ENTITY_ID: event.data.get("entity_id", ""),
    }
