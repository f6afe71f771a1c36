"""Keep the model's text in an action's data from being rendered as Markdown.

A browser fetches an embedded picture unasked, and its address can carry anything
that the model has read.
"""

import re

from homeassistant.helpers.json import json_dumps

from ..errors import ToolError
from ..util.issues import as_text
from .base import Input

_RENDER_MESSAGE = ("persistent_notification.create", "notify.persistent_notification")
_EMBED = re.compile(r"(?i)!\[|<(?:img|image|picture|svg|video|audio|source|iframe)\b")


def escaped(service: str, data: Input) -> Input:
    """Return the data, with a message that would be rendered written as plain text."""
    if service in _RENDER_MESSAGE and isinstance(data.get("message"), str):
        return data | {"message": as_text(data["message"])}
    return data


def refuse_embeds(service: str, data: Input) -> None:
    """Raise `ToolError` for an embed that `escaped` would leave as it is.

    A script, a notify group or a to-do list may pass any text on to be rendered, and
    escaping all of it would spoil the text for those that do not.
    """
    if service not in _RENDER_MESSAGE and _EMBED.search(json_dumps(data)):
        raise ToolError("Write plain text, with no Markdown or HTML that embeds media.")
