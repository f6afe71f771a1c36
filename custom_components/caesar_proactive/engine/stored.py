"""The format of the engine's store. A row is named kind/trigger/key."""

from datetime import datetime
from typing import Any

from homeassistant.core import HomeAssistant

from .. import migrations
from ..audit.bus import TRACE
from ..brains.reply import Call
from ..incidents.stored import INCIDENT
from ..runs.read_back import Check
from ..runs.run import Run, Talk
from ..sources.base import Occurrence
from ..sources.matching import Watch
from ..util.store import STATE, ConfirmedStore, Format
from .admission import Cooldown
from .budget import Tally

_AS_IT_IS = Format(lambda value: value)
_TIMES = dict.fromkeys(("at", "since"), Format(datetime.fromisoformat))
_OCCURRENCE = Format(
    Occurrence, "cause", "delivery_id", "picture", "is_reminder", **_TIMES
)
_FORMATS: dict[str, Format[Any]] = {
    # paused, stopped_by, folders
    "home": _AS_IT_IS,
    # switched_on, snoozed_until, absent_since;
    # is_alarm, name, recipients, stopped_by, stop, told_blind, found_names,
    # found_recipients, wrong_since; once
    "setting": _AS_IT_IS,
    # about, next_fire, last_skip
    "memory": _AS_IT_IS,
    "tried": _AS_IT_IS,
    "watch": Format(
        Watch,
        *("value", "before", "since", "fired_at", "restored", "stamp"),
        *("apart", "apart_since", "is_deferred", "blind_since"),
    ),
    "cooldown": Format(Cooldown, "since", "count", "first", "last"),
    "delivery": Format(float),
    "incident": INCIDENT,
    "sounded": _AS_IT_IS,
    "recovered": Format(float),
    "dropped": Format(float),
    "snooze": Format(float),
    "tally": Format(Tally, "day", "runs", "tokens"),
    "job": Format(
        Run,
        *("cooldown_key", "gathers_until", "fired", "reported", "caused", "acts"),
        *("fixed", "acts_at", "refusal"),
        owed=Format(Call, "tool", "input"),
        trace=TRACE,
        occurrence=_OCCURRENCE,
    ),
    "talk": Format(
        Run,
        "acts",
        talk=Format(Talk, "kind", "text", "by", "phone"),
        trace=TRACE,
        occurrence=_OCCURRENCE,
    ),
    "check": Format(
        Check,
        *("service", "call", "subject", "wanted", "since", "status", "words"),
        *("approval_id", "again"),
        trace=TRACE,
    ),
    "body": _AS_IT_IS,
    "member": Format(Occurrence, "cause", "data", "is_reminder", **_TIMES),
    "renamed": Format(str),
    "moved": Format(str),
}


def engine_store(hass: HomeAssistant) -> ConfirmedStore:
    """Return the store, not yet loaded."""
    lazy = ("memory", "watch", "cooldown", "recovered", "dropped")
    return ConfirmedStore(hass, STATE, _FORMATS, migrations.STATE, lazy)


async def async_take_over_approvals(hass: HomeAssistant, store: ConfirmedStore) -> None:
    """Move in the questions that release 0.1 kept in a store of their own."""
    old = ConfirmedStore(
        hass, "approvals", {"incident": INCIDENT}, migrations.APPROVALS
    )
    await old.load()
    for key, incident in old.table("incident").items():
        store.table("incident")[key] = incident
    if not old.table("incident") or await store.commit():
        await old.close(remove=True)
