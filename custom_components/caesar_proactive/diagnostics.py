"""What a bug report needs: no secret, topic, address, prompt or body."""

from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.core import HomeAssistant

from . import const
from .hub import CaesarConfigEntry, Hub
from .panel.views import trigger_card
from .sources.base import Trigger

_PRIVATE = {
    const.CONF_BRAIN_TOKEN,
    const.CONF_BRAIN_URL,
    const.CONF_DEFAULT_RECIPIENTS,
    const.CONF_HEARTBEAT_URL,
    const.CONF_NTFY_TOKEN,
    const.CONF_NTFY_TOPIC,
    const.CONF_NTFY_URL,
    const.CONF_SEARXNG_URL,
}


async def async_get_config_entry_diagnostics(
    hass: HomeAssistant, entry: CaesarConfigEntry
) -> dict[str, Any]:
    """Return the settings, and how each trigger stands."""
    hub = entry.runtime_data
    return {
        "config": async_redact_data(hub.config, _PRIVATE),
        "problems": list(map(str, hub.folder.problems)),
        "brain_error": hub.model.outage.error,
        "today": hub.budget.today(),
        "rules": [rule.name for rule in hub.folder.policy.rules],
        "open_approvals": len(hub.questions.pending),
        "open_incidents": len(hub.incidents.open_news()),
        "delivery_problems": list(hub.reports.problems.values()),
        "notifications_waiting": len(hub.outbox.pending),
        "triggers": {
            trigger.id: _trigger_diagnostics(hub, trigger)
            for trigger in hub.triggers.loaded.values()
        },
    }


def _trigger_diagnostics(hub: Hub, trigger: Trigger) -> dict[str, Any]:
    card = trigger_card(hub, trigger)
    return {
        "source": trigger.source.summary(),
        "status": card["status"],
        "waiting": card["waiting"],
        "last_skip": card["last_skip"],
        "runs_today": hub.budget.today(trigger.id).runs,
        "last_outcome": card["last_run"] and card["last_run"]["outcome"],
    }
