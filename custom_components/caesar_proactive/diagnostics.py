"""What a bug report needs: no secret, topic, address, prompt or body."""

from typing import Any

from homeassistant.components.diagnostics import async_redact_data
from homeassistant.core import HomeAssistant

from . import const
from .engine.hub import CaesarConfigEntry

_PRIVATE = {
    const.CONF_BRAIN_TOKEN,
    const.CONF_BRAIN_URL,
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
    shared = hub.shared
    return {
        "config": async_redact_data(shared.gate.kit.config, _PRIVATE),
        "problems": list(map(str, hub.folder.problems)),
        "brain_error": shared.runner.health.error,
        "today": shared.budget.today(),
        "rules": [rule.name for rule in hub.folder.policy.rules],
        "open_approvals": len(hub.approvals.pending),
        "notifications_waiting": len(shared.gate.kit.outbox),
        "triggers": {
            trigger_id: {
                "source": lane.trigger.source.summary(),
                "status": lane.status,
                "waiting": len(lane.intake.queue.waiting),
                "runs_today": shared.budget.today(trigger_id).runs,
                "last_outcome": lane.last_run and lane.last_run.outcome,
                "last_skip": shared.audit.last_skips.get(trigger_id),
            }
            for trigger_id, lane in hub.lanes.items()
        },
    }
