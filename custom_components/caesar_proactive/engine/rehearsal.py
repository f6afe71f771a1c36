"""The event that a dry run stands in for."""

from collections.abc import Mapping
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.util import dt as dt_util

from ..audit.history import History
from ..errors import invalid
from ..sources.base import MANUAL, Occurrence, Trigger
from ..util.text import plain


async def sample(
    hass: HomeAssistant, history: History, trigger: Trigger, given: Mapping[str, Any]
) -> Occurrence:
    """Return a past run's event, or one that the trigger's source makes up."""
    now = dt_util.utcnow()
    if past := given.get("decision_id"):
        details = await history.details(past)
        if "data" not in details or not past.startswith(f"proactive-{trigger.id}-"):
            raise invalid("event_not_kept")
        cause = {k: v for k, v in details["cause"].items() if k != "warning"}
        return Occurrence(now, cause, details["data"])
    made = trigger.source.sample(hass, given)
    return made or Occurrence(now, {"source_kind": MANUAL}, plain(given.get("body")))
