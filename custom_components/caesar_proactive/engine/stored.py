"""The format of the engine's store. A row is named kind/trigger/key."""

from datetime import datetime

from homeassistant.core import HomeAssistant

from ..audit.bus import TRACE
from ..const import HUB_ID
from ..incidents.incident import INCIDENT, from_standing_alert
from ..sources.base import Occurrence
from ..sources.matching import Watch
from ..util.journal import Json
from ..util.store import ConfirmedStore, Format
from .admission import Cooldown
from .budget import Tally
from .jobs import Job

_AS_IT_IS = Format(lambda value: value)
_TIMES = dict.fromkeys(("at", "since"), Format(datetime.fromisoformat))
_OCCURRENCE = Format(Occurrence, "cause", "delivery_id", "picture", **_TIMES)
_FORMATS: dict[str, Format[object]] = {
    # paused, folders
    "home": _AS_IT_IS,
    # switched_on, snoozed_until, absent_since
    "setting": _AS_IT_IS,
    # about, next_fire, last_skip
    "memory": _AS_IT_IS,
    "watch": Format(
        Watch,
        "value",
        "before",
        "since",
        "fired_at",
        "restored",
        "stamp",
        "apart",
        "apart_since",
    ),
    "cooldown": Format(Cooldown, "since", "count", "first", "last"),
    "delivery": Format(float),
    "incident": INCIDENT,
    "recovered": Format(float),
    "snooze": Format(float),
    "tally": Format(Tally, "day", "runs", "tokens"),
    "job": Format(
        Job,
        *("cooldown_key", "fired", "alerted", "caused", "acts"),
        *("counted", "gathers_until"),
        trace=TRACE,
        occurrence=_OCCURRENCE,
    ),
    "body": _AS_IT_IS,
    "member": Format(Occurrence, "cause", "data", **_TIMES),
    "renamed": Format(str),
}


def _from_version_1(old: Json) -> Json:
    rows = {f"home//{key}": old[key] for key in ("paused", "folders")}
    rows[f"tally//{HUB_ID}"] = old["tally"]
    unknown = {"restored": False, "stamp": None, "apart": 0, "apart_since": None}
    for owner, record in old["triggers"].items():
        memory, jobs = record["memory"], record["jobs"]
        tables = {
            "setting": {key: record[key] for key in ("switched_on", "snoozed_until")},
            "memory": {key: memory[key] for key in ("about", "next_fire")},
            "watch": {k: w | unknown for k, w in memory["watches"].items()},
            "cooldown": record["cooldowns"],
            "delivery": record["deliveries"],
            "incident": {
                tag: from_standing_alert(owner, entity_id, tag)
                for entity_id, tags in record["alerts"].items()
                for tag in tags
            },
            "job": {job["trace"]["decision_id"]: job for job in jobs},
        }
        for key, job in tables["job"].items():
            rows[f"body//{key}"] = job["occurrence"].pop("data")
            job["occurrence"] |= {"since": None, "picture": None}
            job |= {"counted": False, "gathers_until": None}
        for kind, table in tables.items():
            rows |= {f"{kind}/{owner}/{key}": row for key, row in table.items()}
        rows[f"tally//{owner}"] = record["tally"]
    return rows


def engine_store(hass: HomeAssistant) -> ConfirmedStore:
    """Return the store, not yet loaded."""
    lazy = ("memory", "watch", "cooldown", "recovered")
    return ConfirmedStore(hass, "state", _FORMATS, [_from_version_1], lazy)
