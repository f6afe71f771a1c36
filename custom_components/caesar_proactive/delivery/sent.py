"""What was sent lately, and to whom. A reply and a question about the news go by it."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from ..util.clock import now
from ..util.lists import union
from ..util.store import Format, Table

MAX_KEPT = 300
KEEP_SECONDS = 7 * 24 * 3600
MAX_ENTITIES = 20
_MAX_NAMED = 250
_MAX_PLACES = 10


@dataclass(frozen=True, slots=True, kw_only=True)
class Item:
    """One piece of news. A message holds one, or after a wait several."""

    tag: str
    """Its incident's."""
    trigger_id: str
    decision_id: str
    about: str
    """Its name in the run's record."""
    happened_at: float
    title: str
    message: str
    """The alert's words and the model's, without the lines that code has added."""
    alert: str = ""
    """The alert's alone."""
    entity_ids: Sequence[str] = ()
    """What set it off."""
    answers: Sequence[str] = ()
    """If it answers a reply, the tags of the news that this was about."""


@dataclass(frozen=True, slots=True, kw_only=True)
class Sent:
    """An item in its latest words."""

    item: Item
    at: float
    """When it last sounded."""
    addresses: Sequence[str]
    places: Sequence[str]
    """The tags of the messages that have held it."""


ITEM = Format(
    Item,
    *("tag", "trigger_id", "decision_id", "about", "happened_at", "title", "message"),
    *("alert", "entity_ids", "answers"),
)
SENT = Format(Sent, "at", "addresses", "places", item=ITEM)


class SentLog:
    """The last 300 items, of at most a week."""

    def __init__(self, table: Table[Sent]) -> None:
        self._table = table

    def note(
        self, item: Item, *, place: str, address: str, sounded: bool, is_over: bool
    ) -> None:
        """Take an item that has reached an address."""
        sent = Sent(item=item, at=now(), addresses=[address], places=[place])
        if known := self._table.get(item.tag):
            # That it is over must not hide what it was.
            item = known.item if is_over else item
            # An entity that has recovered is still named in the words.
            entity_ids = union(known.item.entity_ids, item.entity_ids)
            sent = Sent(
                item=replace(item, entity_ids=entity_ids[-_MAX_NAMED:]),
                at=sent.at if sounded else known.at,
                addresses=union(known.addresses, sent.addresses),
                places=union(known.places, sent.places)[-_MAX_PLACES:],
            )
        if sent != known:
            self._table[item.tag] = sent
        if len(self._table) > MAX_KEPT:
            del self._table[min(self._table, key=lambda tag: self._table[tag].at)]

    def newest(self, addresses: Collection[str] | None = None) -> Iterator[Sent]:
        """Yield the items, the newest first; with `addresses`, only theirs."""
        oldest = now() - KEEP_SECONDS
        for sent in sorted(self._table.values(), key=lambda one: -one.at):
            is_theirs = addresses is None or {*sent.addresses} & {*addresses}
            if is_theirs and sent.at > oldest:
                yield sent
