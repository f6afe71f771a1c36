"""What was sent to the phones, as the model may see it."""

from homeassistant.helpers.json import json_dumps
from homeassistant.util import dt as dt_util

from ..delivery.sent import Item, Sent
from ..util.clock import local
from ..util.text import truncate
from .home import Home

_MAX_BYTES = 1500


def is_secret(home: Home, item: Item) -> bool:
    """Whether a hidden entity set it off, or is named in it."""
    words = f"{item.title} {item.message}"
    return (
        any(map(home.is_hidden, item.entity_ids)) or home.without_hidden(words) != words
    )


def sent_words(home: Home, item: Item) -> str:
    """Return an item's title and message, as one quoted line."""
    if is_secret(home, item):
        return "(a message about something that you cannot see)"
    words = home.without_passwords(home.scrub(f"{item.title}: {item.message}"))
    return json_dumps(truncate(words, _MAX_BYTES))


def sent_line(home: Home, sent: Sent) -> str:
    """Return the time at which something happened, and what was sent about it."""
    time = local(dt_util.utc_from_timestamp(sent.item.happened_at))
    return f"{time} {sent_words(home, sent.item)}"
