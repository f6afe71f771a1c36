"""What is open, what was sent lately, and why."""

from collections.abc import Iterator
from itertools import islice

from ..agent.facts import named
from ..const import HOME
from ..delivery.registrations import phones, phones_of
from ..delivery.sent import MAX_ENTITIES, Item, Sent
from ..hub import Hub
from ..incidents import wording
from ..incidents.facts import Incident
from ..tools.sent_news import is_secret
from ..util.journal import Json
from ..util.text import truncate
from .view import View

_MAX_OPEN = 15
_MAX_SENT = 10
_MAX_BYTES = 600


def news(hub: Hub, view: View) -> Json:
    """Return what this asker may hear. Alarms come first."""
    matters = sorted(hub.incidents.open_matters(), key=lambda i: not i.terms.critical)
    open_ = (
        _told(hub, view, sent)
        | {
            "since": wording.clock(incident.opened_at),
            "is_alarm": incident.terms.critical,
            "answered_by": incident.answer and incident.answer.by,
        }
        for incident in matters
        if (sent := _as_sent(incident)) and _may_hear(hub, view, sent)
    )
    lately = (
        {"sent_at": wording.clock(sent.at)} | _told(hub, view, sent)
        for sent in hub.outbox.sent.newest()
        if not sent.item.answers and _may_hear(hub, view, sent)
    )
    return {
        "open": list(islice(open_, _MAX_OPEN)),
        "sent_lately": list(islice(lately, _MAX_SENT)),
    }


def _as_sent(incident: Incident) -> Sent | None:
    """Return its news. It may be older than the log."""
    if not incident.body:
        return None
    item = wording.as_item(incident, incident.body, incident.trace, "")
    return Sent(item=item, at=incident.opened_at, addresses=incident.told, places=())


def _may_hear(hub: Hub, view: View, sent: Sent) -> bool:
    item = sent.item
    if is_secret(view.home, item) or not all(map(view.sees, item.entity_ids)):
        return False
    if user := view.user:
        is_theirs = {*phones_of(view.hass, user.id)} & {*sent.addresses}
        return bool(user.is_admin or is_theirs)
    # Anybody in the room hears a voice, so what was for one person stays theirs.
    registered = phones(view.hass)
    readers = {
        registered[one].user_id if one in registered else one for one in sent.addresses
    }
    trigger = hub.triggers.find(item.trigger_id)
    is_for_all = trigger and (
        trigger.critical or not trigger.recipients or HOME in trigger.recipients
    )
    return bool(is_for_all or len(readers) > 1)


def _told(hub: Hub, view: View, sent: Sent) -> Json:
    item = sent.item
    home = view.home
    trigger = hub.triggers.find(item.trigger_id)
    told: Json = {"trigger": hub.audit.names.get(item.trigger_id, item.title)}
    # The model's words may tell of whatever its prompt names.
    read = named(home, trigger.prompt).values() if trigger else ()
    is_safe = all(view.sees(state.entity_id) for own in read for state in own)
    words = item.message if is_safe else item.alert
    if words:
        told["message"] = truncate(
            home.without_passwords(home.scrub(words)), _MAX_BYTES
        )
    if states := list(filter(None, map(home.get, item.entity_ids[:MAX_ENTITIES]))):
        told["because_of"] = [
            {"name": state.name, "is_now": home.in_sentence(state)} for state in states
        ]
    if done := list(_done(hub, view, item)):
        told["actions"] = done
    return told


def _done(hub: Hub, view: View, item: Item) -> Iterator[str]:
    run = hub.history.get(item.decision_id)
    for step in run.present if run else ():
        if step.get("entities") and all(map(view.sees, step["entities"])):
            yield step["words"]
