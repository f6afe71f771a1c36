"""The run's first message: enough to decide in one call, in a home of any size."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice
import re
from typing import Any

from homeassistant.core import HomeAssistant, State
from homeassistant.util import dt as dt_util

from ..audit.history import History
from ..audit.record import Step
from ..sources.base import Occurrence, Trigger
from ..tools.finder import is_password
from ..tools.home import Home
from ..tools.reading import counted, unusual_first
from ..util.clock import local
from ..util.people import is_home, is_location_unknown, is_tracked
from ..util.text import is_glob, quote
from .fitting import Data, Turn
from .prompt import OLD_MESSAGES

MAX_NAMED = 30
MAX_PER_GLOB = 12
MAX_EARLIER = 3
_IN_EVENT_LINE = ("description", "entity_id", "old_state", "new_state", "now")
_UNTESTED = "Note: the trigger's filter or condition could not be evaluated."
_ENDINGS = {"running": "started", "pending": "waits for approval"}
BODY = "\n\nEvent body:\n"
NAMED = re.compile(r"(?<![\w.*])[a-z][a-z0-9_]*+\.[a-z0-9_*]++")


def opening(
    hass: HomeAssistant,
    home: Home,
    history: History,
    trigger: Trigger,
    occurrence: Occurrence,
    fetched: Sequence[str] = (),
) -> Turn:
    """Return the first message. The body is last, so it can pose as nothing else."""
    task = trigger.prompt
    parts: list[str | Data] = []
    earlier = islice(_sent_before(home, history, trigger), MAX_EARLIER)
    if trigger.remember and (sent := "\n".join(earlier)):
        parts += [OLD_MESSAGES, Data(sent), "\n\n"]
    # A small model takes what it read last for the facts.
    parts.append(f"Task: {task}\n\n")
    facts = [f"Now: {dt_util.now():%A %Y-%m-%d %H:%M}"]
    events = filter(
        None, (event_of(home, one) for one in (occurrence, *occurrence.others))
    )
    facts += [f"Event (data): {event}" for event in events]
    if occurrence.others:
        facts.append(f"These {len(occurrence.others) + 1} events came together.")
    if occurrence.cause.get("warning"):
        # Its reason is for the owner: Home Assistant's errors quote what they read.
        facts.append(_UNTESTED)
    found = named(home, task)
    states = list(_named_states(home, found))
    if occurrence.by_hand:
        # These stand in for the event that it lacks.
        seen = (s for s in trigger.source.watched(hass) if home.get(s.entity_id))
        states += map(home.line, islice(seen, MAX_PER_GLOB))
    if states:
        facts += ["States (data):", *states, *_presence(home, found)]
    body = body_of(home, occurrence)
    if occurrence.others and body is not None:
        body = [body, *(body_of(home, one) for one in occurrence.others)]
    parts.append(Data("\n".join(facts)))
    for text in fetched:
        parts += ["\n\n", Data(text)]
    if body is not None:
        parts += [BODY, Data(body if body != "" else "(empty)")]
    return Turn("user", parts)


def done_already(home: Home, fixed: Sequence[Step], present: Sequence[Step]) -> str:
    """Return what became of the owner's own calls, less what is hidden."""
    lines = ["The trigger has run these actions itself. Do not repeat them (data):"]
    for step, now in zip(fixed, present, strict=False):
        ending = _ENDINGS.get(now["status"], now["status"])
        lines.append(f"{home.without_hidden_ids(step['service'])}: {ending}")
        entity_ids = step.get("entities", ())
        if any(map(home.is_hidden, entity_ids)):
            # Whether it has reached its state would give that state away.
            lines[-1] = "An action on something that you cannot see."
        states = filter(None, map(home.get, entity_ids))
        lines += map(home.line, islice(states, MAX_PER_GLOB))
    return "\n".join(lines)


def event_of(home: Home, occurrence: Occurrence) -> str | None:
    """Return what happened, as one line."""
    cause = occurrence.cause
    at = local(occurrence.at)
    if not (entity_id := cause.get("entity_id")):
        if "trigger" in cause:
            told = home.without_hidden(occurrence.data)
            return f"{home.quoted(told.get('description', 'a trigger fired'))} at {at}"
        kind = cause.get("event_type")
        return f"{quote(kind)} at {at}" if kind else None
    if _is_hidden(home, occurrence):
        return f"an entity that the trigger watches changed at {at}"
    attributes = occurrence.data["new_state"]["attributes"]
    old, new = (
        home.value(entity_id, cause[k] or "unknown", attributes) for k in ("from", "to")
    )
    title = home.title(entity_id, attributes)
    details = home.details(attributes)
    if (held := cause.get("held_seconds")) is not None:
        return (
            f"{title} is {new}, and has matched for {timedelta(seconds=held)}{details}"
        )
    return f"{title} changed from {old} to {new} at {at}{details}"


def _is_hidden(home: Home, occurrence: Occurrence) -> bool:
    """Whether the entity that changed is hidden now, or held a password then."""
    attributes = occurrence.data["new_state"]["attributes"]
    return home.is_hidden(occurrence.entity_id or "") or is_password(attributes)


def named(home: Home, prompt: str) -> dict[str, list[State]]:
    """Return the entities behind the ids and globs that a prompt names."""
    patterns = dict.fromkeys(NAMED.findall(prompt.lower()))
    # A name such as e.g or notes.txt belongs to no domain of this home.
    ids = (name for name in patterns if home.has_domain(name.partition(".")[0]))
    ids = (name for name in ids if home.get(name) or not home.has_service(name))
    found = {name: home.find(name) for name in islice(ids, MAX_NAMED + 1)}
    return {
        k: unusual_first(own) if own[MAX_PER_GLOB:] else own for k, own in found.items()
    }


def _named_states(home: Home, named: dict[str, list[State]]) -> Iterator[str]:
    for pattern, states in islice(named.items(), MAX_NAMED):
        for state in states[:MAX_PER_GLOB]:
            yield home.line(state, details=not is_glob(pattern))
        if len(states) > MAX_PER_GLOB:
            rest = counted(home, states[MAX_PER_GLOB:])
            yield f"{pattern}: more match ({rest}); the state tool lists them"
        elif not states:
            yield f"{pattern}: no such entity"
    if len(named) > MAX_NAMED:
        yield "The Task names more; the state tool reads them"


def _presence(home: Home, named: dict[str, list[State]]) -> Iterator[str]:
    """Say who is in, where the prompt names several people."""
    people = {
        state.entity_id: state
        for states in named.values()
        for state in states[:MAX_PER_GLOB]
        if state.domain == "person" and is_tracked(state)
    }
    if len(people) < 2:
        return
    inside: list[str] = []
    out: list[str] = []
    lost: list[str] = []
    for entity_id, state in people.items():
        place = (
            inside if is_home(state) else lost if is_location_unknown(state) else out
        )
        place.append(home.quoted(home.name(entity_id)))
    if not (inside or lost):
        yield f"None of them is at home: {', '.join(out)} are all out."
    elif not (out or lost):
        yield f"All of them are at home: {', '.join(inside)}."
    else:
        places = {"Somebody is at home": inside, "Out": out, "Not known": lost}
        yield " ".join(
            f"{key}: {', '.join(own)}." for key, own in places.items() if own
        )


def _sent_before(home: Home, history: History, trigger: Trigger) -> Iterator[str]:
    for run in history.newest():
        if run.trigger_id != trigger.id or not run.notifications:
            continue
        is_own = not (run.dry_run or run.request)
        if is_own and run.was_told and not home.is_hidden(run.entity_id or ""):
            at = local(dt_util.utc_from_timestamp(run.ended_at))
            for words in reversed(run.notifications):
                yield f"{at} {quote(home.without_hidden(words))}"


def body_of(home: Home, occurrence: Occurrence) -> Any:
    """Return the data that came with it, less what is hidden."""
    cause = occurrence.cause
    data = occurrence.data
    if occurrence.entity_id and _is_hidden(home, occurrence):
        return None
    if "trigger" in cause:
        told = home.data(home.without_passwords(data))
        return {key: told[key] for key in told if key not in _IN_EVENT_LINE} or None
    if occurrence.entity_id:
        return None
    if "event_type" in cause:
        return home.without_passwords(home.scrub(data))
    return home.without_hidden(data)
