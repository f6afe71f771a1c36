"""Send a notification to the phone."""

import voluptuous as vol

from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.json import json_dumps
from homeassistant.util import dt as dt_util

from ..const import CONF_DEFAULT_PRIORITY, TITLE
from ..delivery.ntfy import Notification
from ..delivery.outbox import Delivery
from ..errors import RunError
from ..policy.model import Kind
from ..triggers.model import Trigger
from . import inputs
from .base import Caller, Input, Kit, Tool

MAX_PER_RUN = 5
_PRIORITIES = {
    "min": 1,
    "silent": 1,
    "low": 2,
    "default": 3,
    "normal": 3,
    "medium": 3,
    "high": 4,
    "important": 4,
    "max": 5,
    "urgent": 5,
    "critical": 5,
}


async def _run(kit: Kit, caller: Caller, given: Input) -> str:
    words = (given["title"], given["message"])
    if words in caller.notified:
        return "This was sent already."
    if len(caller.notified) == MAX_PER_RUN:
        raise RunError(f"The run reached its limit of {MAX_PER_RUN} notifications")
    notification = Notification(
        caller.trace.sequence_id(len(caller.notified) or caller.first_slot),
        *words,
        max(given["priority"], 1 if caller.notified else caller.first_priority),
        tuple(given.get("tags", ())),
        click=caller.trigger.click,
    )
    sent = await kit.outbox.send(
        notification, caller.trace, keep=caller.trigger.critical
    )
    caller.notified[words] = sent
    if not sent.delivered:
        return "Not delivered yet. Do not send it again."
    now = dt_util.now().isoformat(timespec="seconds")
    return json_dumps({"delivered_at": now, "id": sent.id})


async def _rehearse(_kit: Kit, caller: Caller, given: Input) -> str:
    caller.notified[given["title"], given["message"]] = Delivery(delivered=True)
    return "This is a dry run, so it was not sent. Do not send it again."


def _by_word(priority: object) -> object:
    return _PRIORITIES.get(str(priority).lower(), priority)


def _defaults(kit: Kit, trigger: Trigger | None) -> Input:
    priority = kit.config.get(CONF_DEFAULT_PRIORITY, 3)
    return {"title": trigger.name if trigger else TITLE, "priority": priority}


NOTIFY = Tool(
    "notify",
    '{"title", "message", "priority"}: tell the owner, on their phone. priority is '
    "3 for normal, 4 for important, 5 for urgent",
    vol.Schema(
        {
            vol.Required("title"): inputs.text(200),
            vol.Required("message"): inputs.text(4096),
            vol.Required("priority"): vol.All(_by_word, inputs.whole(1, 5)),
            "tags": vol.All(cv.ensure_list_csv, vol.Length(max=10), [inputs.text(64)]),
        }
    ),
    _run,
    Kind.TOOL,
    defaults=_defaults,
    rehearse=_rehearse,
)
