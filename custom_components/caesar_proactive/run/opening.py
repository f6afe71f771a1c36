"""The run's first message: enough to decide in one call, in a home of any size."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from itertools import islice
import json
import re

from homeassistant.util import dt as dt_util

from ..text import clamp, is_glob, quote
from ..tools.base import Kit
from ..tools.home import Home, local
from ..triggers.model import MANUAL, HaEvent, Occurrence, Trigger
from ..triggers.selection import selected

MAX_NAMED = 30
MAX_PER_GLOB = 12
MAX_EARLIER = 3
MAX_BODY_BYTES = 128 * 1024
_NAMED = re.compile(r"(?<![\w.*])[a-z][a-z0-9_]*+\.[a-z0-9_*]++")


@dataclass(frozen=True, slots=True)
class Opening:
    """The message in parts: the task is the user's, and the rest is untrusted."""

    facts: str
    task: str
    body: str

    @property
    def text(self) -> str:
        """The whole message. The body is last, so it cannot pose as anything else."""
        body = f"\n\nEvent body:\n{self.body}" if self.body else ""
        return f"{self.facts}\n\nTask: {self.task}{body}"


def opening(kit: Kit, trigger: Trigger, occurrence: Occurrence) -> Opening:
    """Return what the brain is told first."""
    home = kit.home
    facts = [f"Now: {dt_util.now():%A %Y-%m-%d %H:%M}"]
    if event := _event(home, occurrence):
        facts.append(f"Event (data): {event}")
    if warning := occurrence.cause.get("warning"):
        facts.append(f"Note: the trigger's {warning}.")
    states = list(_named_states(home, trigger.prompt))
    if occurrence.cause["source_kind"] == MANUAL:
        states += _watched_states(kit, trigger)
    if states:
        facts += ["States (data):", *states]
    if sent := list(islice(_sent_before(kit, trigger), MAX_EARLIER)):
        facts += ["You sent earlier, newest first (data):", *sent]
    return Opening("\n".join(facts), trigger.prompt, _body(home, occurrence))


def _event(home: Home, occurrence: Occurrence) -> str | None:
    cause, at = occurrence.cause, local(occurrence.at)
    if not (entity_id := cause.get("entity_id")):
        kind = cause.get("event_type")
        return f"{quote(kind)} at {at}" if kind else None
    if home.is_hidden(entity_id):
        return f"an entity that the trigger watches changed at {at}"
    attributes = occurrence.data["new_state"]["attributes"]
    old, new = (
        home.value(entity_id, cause[k] or "unknown", attributes) for k in ("from", "to")
    )
    title, details = home.title(entity_id, attributes), home.details(attributes)
    if (held := cause.get("held_seconds")) is not None:
        return (
            f"{title} is {new}, and has matched for {timedelta(seconds=held)}{details}"
        )
    return f"{title} changed from {old} to {new} at {at}{details}"


def _named_states(home: Home, prompt: str) -> Iterator[str]:
    patterns = dict.fromkeys(_NAMED.findall(prompt.lower()))
    # A name such as e.g or notes.txt belongs to no domain of this home.
    named = [name for name in patterns if home.has_domain(name.partition(".")[0])]
    for pattern in named[:MAX_NAMED]:
        states = home.find(pattern)
        for state in states[:MAX_PER_GLOB]:
            yield home.line(state, details=not is_glob(pattern))
        if len(states) > MAX_PER_GLOB:
            yield f"{pattern}: more match; the state tool lists them"
        elif not states:
            yield f"{pattern}: no such entity"
    if len(named) > MAX_NAMED:
        yield "The Task names more; the state tool reads them"


def _watched_states(kit: Kit, trigger: Trigger) -> list[str]:
    """Stand in for the event that a run by hand lacks; those that match come first."""
    if not (isinstance(spec := trigger.source, HaEvent) and spec.watches_states):
        return []
    seen = [s for s in selected(kit.hass, spec) if not kit.home.is_hidden(s.entity_id)]
    seen.sort(key=lambda state: not spec.holds(state.state))
    return list(map(kit.home.line, seen[:MAX_PER_GLOB]))


def _sent_before(kit: Kit, trigger: Trigger) -> Iterator[str]:
    for run in kit.history.newest():
        if (
            run.notifications
            and run.trigger_id == trigger.id
            and not (run.dry_run or kit.home.is_hidden(run.entity_id or ""))
        ):
            at = local(dt_util.utc_from_timestamp(run.ended_at))
            for words in reversed(run.notifications):
                yield f"{at} {quote(kit.home.without_hidden(words))}"


def _body(home: Home, occurrence: Occurrence) -> str:
    if occurrence.data is None or "entity_id" in occurrence.cause:
        return ""
    body = occurrence.data
    from_home = occurrence.cause["source_kind"] == "ha_event"
    body = home.scrub(body) if from_home else home.without_hidden(body)
    if not isinstance(body, str):
        body = json.dumps(body, sort_keys=True, indent=2, ensure_ascii=False)
    return clamp(body, MAX_BODY_BYTES) or "(empty)"
