"""Play an event to a drafted trigger.

An event is "[DAY] [HH:MM] [states before >] [change] [for MINUTES] [again MINUTES]",
with entities by object id. DAY is a weekday, "+1" for tomorrow or "day15" of a month,
and by default it is noon on a Wednesday. With "again", the same change came that long
before as well. A mapping is a webhook's body.
"""

from datetime import UTC, date, datetime, time, timedelta
from fnmatch import fnmatch
import re

from custom_components.caesar_proactive.engine.admission import Passed, screen
from custom_components.caesar_proactive.engine.backtest import replay
from custom_components.caesar_proactive.policy.facts import WEEKDAYS, Facts
from custom_components.caesar_proactive.sources.base import (
    Occurrence,
    ReplayHistory,
    Trigger,
)
from homeassistant.core import State

from ..cases import Json

_EVENT = re.compile(
    r"(?:(?P<day>[a-z]{3}|\+\d+|day\d+) )?(?P<clock>\d\d:\d\d)? ?(?:(?P<before>.*)>)?"
    r"(?P<change>.*?)(?: ?\bfor (?P<minutes>\d+))?(?: again (?P<again>\d+))?"
)
_USUAL_MINUTES = 45
_MOMENT = timedelta(seconds=5)


def wakes(
    trigger: Trigger, event: str | Json, states: dict[str, Json], today: date
) -> bool:
    """Whether a trigger that was drafted `today` would start a run."""
    if isinstance(event, dict):
        now = datetime.combine(today, time(12), UTC)
        facts = Facts(now, trigger.id, lambda _: None, list)
        seen = Occurrence(now, {}, event)
        return isinstance(screen(trigger, {}, {}, seen, facts), Passed)
    found = _EVENT.fullmatch(event)
    assert found
    clock = time.fromisoformat(found["clock"] or "12:00")
    at = datetime.combine(_date(found["day"] or "wed", today), clock, UTC)
    ids = {key.partition(".")[2]: key for key in states}
    before = {key: states[ids[key]]["state"] for key in ids}
    before |= _pairs(found["before"] or "")
    change = _pairs(found["change"])
    steps = [(at, change)]
    if found["again"]:
        earlier = at - timedelta(minutes=int(found["again"]))
        undone = {key: before[key] for key in change}
        steps = [(earlier, change), (earlier + timedelta(minutes=1), undone), *steps]
    start = steps[0][0] - _MOMENT
    changes = [
        State(ids[key], value, states[ids[key]]["attributes"], when, when, when)
        for when, values in [(start, before), *steps]
        for key, value in values.items()
    ]
    end = at + timedelta(minutes=int(found["minutes"] or _USUAL_MINUTES))
    past = ReplayHistory(start, end, changes)
    fires = replay(trigger, _watched(trigger, states), set(), past).fires
    return any(fire >= at for fire in fires)


def _date(day: str, today: date) -> date:
    if day.startswith("+"):
        return today + timedelta(days=int(day))
    later = today + timedelta(weeks=5)
    if day.startswith("day"):
        return later.replace(day=int(day.removeprefix("day")))
    return later + timedelta(days=WEEKDAYS.index(day) - later.weekday())


def _pairs(text: str) -> dict[str, str]:
    return dict(re.findall(r"(\w+)=(\S+)", text))


def _watched(trigger: Trigger, states: dict[str, Json]) -> set[str]:
    patterns = getattr(trigger.source, "entity_id", ()) or ("*",)
    classes = getattr(trigger.source, "device_class", ())
    return {
        key
        for key, one in states.items()
        if any(fnmatch(key, pattern) for pattern in patterns)
        and (not classes or one["attributes"].get("device_class") in classes)
    }
