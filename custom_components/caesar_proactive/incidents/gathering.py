"""Make one message of all the news for which one address has waited."""

import asyncio
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
import secrets

from ..audit.bus import Trace
from ..delivery.base import Button, Notification
from ..delivery.outbox import Delivery, Outbox
from ..delivery.pending import Envelope
from ..util.lists import union
from ..util.words import say, some
from . import wording
from .facts import Incident, Report

DIGEST = "digest"
"""Begins the tag of such a message, and the path of its button."""
# A phone shows 1,500 bytes, and Android's escapes need some of them.
_MAX_BYTES = 1400
_LINES_OF_ONE_TRIGGER = 20


@dataclass(frozen=True, slots=True, kw_only=True)
class Entry:
    """An incident's message, as it would go out by itself."""

    incident: Incident
    shown: Notification
    envelope: Envelope
    reports: Sequence[Report]
    has_place: bool
    """Whether the address shows an earlier message of this incident."""
    sendings: list[asyncio.Task[Delivery]]
    """Gets the task that sends it."""

    @property
    def happened_at(self) -> float:
        """The time of its news."""
        return wording.happened_at(self.incident)

    @property
    def message(self) -> str:
        """Its words, with how often it has happened."""
        times = 1 if self.has_place else self.incident.times
        return say("times", name=self.shown.message, count=times)


@dataclass(frozen=True, slots=True)
class _Line:
    """One item of the list. With several entries, it only counts them."""

    entries: list[Entry]

    @property
    def text(self) -> str:
        first, *others = self.entries
        title = first.shown.title
        message = first.message
        if others:
            title = first.incident.terms.name
            names = (one.incident.fills.get("name", title) for one in self.entries)
            names_shown = some(list(dict.fromkeys(names)))
            message = say("storm", count=len(self.entries), names=names_shown)
        time = wording.clock(first.happened_at)
        return say("digest_line", time=time, title=title, message=message)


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

    def send(self) -> list[Report]:
        """Send each address its news, and return the reports that were only counted."""
        counted = []
        while self._entries:
            address, entries = self._entries.popitem()
            lines = _lines(entries)
            self._send_pages(address, list(_pages(lines)), entries)
            rests = (line.entries for line in lines if len(line.entries) > 1)
            counted += [r for rest in rests for entry in rest for r in entry.reports]
        return counted

    def _send_pages(
        self, address: str, pages: list[list[_Line]], entries: list[Entry]
    ) -> None:
        """If it is too long for one message, only the first of them sounds."""
        loudest = max(entry.shown.priority for entry in entries)
        title = say("digest_title", count=len(entries))
        for number, page in enumerate(pages, 1):
            priority = loudest if number == 1 else min(loudest, wording.QUIET)
            held = [entry for line in page for entry in line.entries]
            if len(held) == 1:
                sending = self._send_alone(address, held[0], priority)
            else:
                part = f" ({number}/{len(pages)})" if pages[1:] else ""
                sending = self._send_list(address, page, title + part, priority)
            for entry in held:
                entry.sendings.append(sending)

    def _send_alone(
        self, address: str, entry: Entry, priority: int
    ) -> asyncio.Task[Delivery]:
        told = [address] if entry.has_place else []
        shown = replace(entry.shown, message=entry.message, priority=priority)
        return self._outbox.send(shown, [address], entry.envelope, told=told)

    def _send_list(
        self, address: str, page: list[_Line], title: str, priority: int
    ) -> asyncio.Task[Delivery]:
        entries = [entry for line in page for entry in line.entries]
        for entry in entries:
            if not entry.has_place:
                entry.incident.listed = union(entry.incident.listed, [address])
        tag = f"{DIGEST}-{secrets.token_hex(8)}"
        message = Notification(
            tag=tag,
            title=title,
            message="\n".join(line.text for line in page),
            priority=priority,
            buttons=_got_it(tag, entries),
        )
        whole = (line.entries[0] for line in page if len(line.entries) == 1)
        envelope = Envelope(
            trace=Trace(),
            keep=True,
            rings=True,
            is_awaited=True,
            items=[item for entry in whole for item in entry.envelope.items],
        )
        return self._outbox.send(message, [address], envelope)


def _lines(entries: list[Entry]) -> list[_Line]:
    """Return them in order of time. A trigger's storm ends in one line for the rest."""
    lines = []
    by_trigger: defaultdict[str, list[_Line]] = defaultdict(list)
    for entry in sorted(entries, key=lambda one: one.happened_at):
        own = by_trigger[entry.incident.trigger_id]
        if len(own) > _LINES_OF_ONE_TRIGGER:
            own[-1].entries.append(entry)
        else:
            own.append(line := _Line([entry]))
            lines.append(line)
    return lines


def _pages(lines: list[_Line]) -> Iterator[list[_Line]]:
    page: list[_Line] = []
    size = 0
    for line in lines:
        length = len(line.text.encode(errors="replace")) + 1
        if page and size + length > _MAX_BYTES:
            yield page
            page = []
            size = 0
        page.append(line)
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
