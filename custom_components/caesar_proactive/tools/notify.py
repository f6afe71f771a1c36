"""Send a notification to the phone."""

import voluptuous as vol

from homeassistant.helpers import config_validation as cv

from ..const import CONF_DEFAULT_PRIORITY, TITLE
from ..delivery.base import Notification
from ..policy.model import Kind
from ..sources.base import ALARM_PRIORITY, Trigger
from . import inputs
from .base import Input, Tool, ToolContext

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
}


def _message(given: Input) -> Notification:
    return Notification(
        tag="",
        title=given["title"],
        message=given["message"],
        priority=given["priority"],
        labels=tuple(given.get("tags", ())),
    )


def _by_word(priority: object) -> object:
    return _PRIORITIES.get(str(priority).lower(), priority)


def _defaults(context: ToolContext, trigger: Trigger | None) -> Input:
    priority = context.config.get(CONF_DEFAULT_PRIORITY, 3)
    if trigger and trigger.critical:
        priority = ALARM_PRIORITY
    return {"title": trigger.name if trigger else TITLE, "priority": priority}


def _overrides(trigger: Trigger) -> Input:
    return {"priority": trigger.priority} if trigger.priority else {}


NOTIFY = Tool(
    name="notify",
    usage='{"title", "message", "priority"}: tell the owner, on their phone. '
    "priority is 3 for normal, 4 for important, 5 for urgent",
    schema=vol.Schema(
        {
            vol.Required("title"): inputs.text(200),
            vol.Required("message"): inputs.text(4096),
            vol.Required("priority"): vol.All(_by_word, inputs.whole(1, 5)),
            "tags": vol.All(cv.ensure_list_csv, vol.Length(max=10), [inputs.text(64)]),
        }
    ),
    run=None,
    kind=Kind.TOOL,
    has_effect=True,
    defaults=_defaults,
    overrides=_overrides,
    message=_message,
)
