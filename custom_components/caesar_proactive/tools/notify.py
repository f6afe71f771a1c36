"""Send a notification to the phone."""

import voluptuous as vol

from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.json import json_dumps
from homeassistant.util import dt as dt_util

from ..const import CONF_DEFAULT_PRIORITY, TITLE
from ..delivery.base import Notification
from ..delivery.outbox import Delivery
from ..errors import RunError
from ..policy.model import Kind
from ..sources.base import Trigger
from ..util.words import say
from . import inputs
from .base import Input, RunContext, Tool, ToolContext

MAX_PER_RUN = 5
_WORDS = ("min silent", "low", "default normal medium", "high important", "max urgent")
_PRIORITIES = {word: n for n, words in enumerate(_WORDS, 1) for word in words.split()}


async def _run(_context: ToolContext, run: RunContext, given: Input) -> str:
    words = (given["title"], given["message"])
    if words in run.notified:
        return "This was sent already."
    if len(run.notified) == MAX_PER_RUN:
        raise RunError(say("run_notifications", limit=MAX_PER_RUN))
    notification = Notification(
        run.trace.tag(len(run.notified) or run.first_slot),
        *words,
        given["priority"],
        tuple(given.get("tags", ())),
        link=run.trigger.click,
        picture=None if run.notified else run.picture,
    )
    assert run.tell
    # Noted first: it is on its way even if the run is cut off now.
    run.notified[words] = Delivery(delivered=False)
    sent = run.notified[words] = await run.tell(notification, len(run.notified) - 1)
    if not sent.delivered:
        return "Not delivered yet. Do not send it again."
    now = dt_util.now().isoformat(timespec="seconds")
    return json_dumps({"delivered_at": now, "id": sent.id})


async def _rehearse(_context: ToolContext, run: RunContext, given: Input) -> str:
    run.notified[given["title"], given["message"]] = Delivery(delivered=True)
    return "This is a dry run, so it was not sent. Do not send it again."


def _by_word(priority: object) -> object:
    return _PRIORITIES.get(str(priority).lower(), priority)


def _defaults(context: ToolContext, trigger: Trigger | None) -> Input:
    priority = context.config.get(CONF_DEFAULT_PRIORITY, 3)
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
    has_effect=True,
    defaults=_defaults,
    rehearse=_rehearse,
)
