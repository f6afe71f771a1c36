"""Make one message of all the news for which one address has waited."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
import secrets

from ..audit.bus import Trace
from ..delivery.base import Button, Notification
from ..delivery.outbox import Delivery, Outbox
from ..delivery.pending import Envelope
from ..util.words import say
from . import wording
from .facts import Incident
from .situation import union

DIGEST = "digest"
"""Begins the tag of such a message, and the path of its button."""
# A phone shows 1,500 bytes, and Android's escapes need some of them.
_MAX_BYTES = 1400


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """An incident's message, as it would go out by itself."""

    incident: Incident
    shown: Notification
    envelope: Envelope
    happened_at: float
    has_place: bool
    """Whether the address shows an earlier message of this incident."""
    sendings: list[asyncio.Task[Delivery]]
    """Gets the task that sends it."""

    @property
    def line(self) -> str:
        """It as one item of a list."""
        return say(
            "digest_line",
            time=wording.clock(self.happened_at),
            title=self.shown.title,
            message=self.shown.message,
        )


class Gathering:
    """Collects what falls due at one moment."""

    def __init__(self, outbox: Outbox) -> None:
        self._outbox = outbox
        self._entries: defaultdict[str, list[Entry]] = defaultdict(list)

    @property
    def has_entries(self) -> bool:
        """Whether anything is still to be sent."""
        return bool(self._entries)

    def add(self, address: str, entry: Entry) -> None:
        """Take news for an address."""
        self._entries[address].append(entry)

    def send(self) -> None:
        """Send each address its news. If that is too long, only the start sounds."""
        while self._entries:
            address, entries = self._entries.popitem()
            loudest = max(entry.shown.priority for entry in entries)
            for number, page in enumerate(_pages(entries)):
                priority = min(loudest, wording.QUIET) if number else loudest
                sending = self._send(address, page, priority)
                for entry in page:
                    entry.sendings.append(sending)

    def _send(
        self, address: str, page: list[Entry], priority: int
    ) -> asyncio.Task[Delivery]:
        if len(page) == 1:
            [only] = page
            told = [address] if only.has_place else []
            shown = replace(only.shown, priority=priority)
            return self._outbox.send(shown, [address], only.envelope, told=told)
        for entry in page:
            if not entry.has_place:
                entry.incident.listed = union(entry.incident.listed, [address])
        tag = f"{DIGEST}-{secrets.token_hex(8)}"
        message = Notification(
            tag=tag,
            title=say("digest_title", count=len(page)),
            message="\n".join(entry.line for entry in page),
            priority=priority,
            buttons=_got_it(tag, page),
        )
        envelope = Envelope(
            trace=Trace(),
            keep=True,
            rings=True,
            is_awaited=True,
            items=[item for entry in page for item in entry.envelope.items],
        )
        return self._outbox.send(message, [address], envelope)


def _pages(entries: list[Entry]) -> Iterator[list[Entry]]:
    page: list[Entry] = []
    size = 0
    for entry in sorted(entries, key=lambda one: one.happened_at):
        length = len(entry.line.encode(errors="replace")) + 1
        if page and size + length > _MAX_BYTES:
            yield page
            page = []
            size = 0
        page.append(entry)
        size += length
    yield page


def _got_it(tag: str, page: list[Entry]) -> list[Button]:
    """Return one button that answers every item that waits for an answer."""
    waiting = [entry.incident for entry in page if entry.shown.buttons]
    if not waiting:
        return []
    token = waiting[0].new_token()
    for incident in waiting[1:]:
        incident.add_token(token)
    return [Button(say("button_acknowledge"), f"{DIGEST}/{tag}/acknowledge", token)]
