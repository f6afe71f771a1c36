"""Write a wish as a trigger's keys.

A test that is wrong silences a trigger for ever, and one that is missing costs a model
call. So whatever is in doubt is left out, and the whole sentence stays the prompt.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from datetime import time
import json

from homeassistant.helpers.config_validation import ensure_list

from ...config.fields import WEEK
from ...policy.facts import WEEKDAYS
from ...util.journal import Json
from ...util.words import every, say
from .wish import Condition, Wish

_SELECTS = ("entity_id", "device_class", "label")
_TIMES = ("cron", "at")
_MATCHES = ("to", "from", "above", "below")
_OTHER_STARTS = ("manual", "triggers", "event_type", "bearer_token", "hmac_secret")
_USUAL_TIME = time(9)
_HOUR = 3600
_DAY = 24 * _HOUR


@dataclass(kw_only=True)
class Built:
    """A trigger's keys, and where they fall short of the wish."""

    entry: Json
    left_out: list[str] = field(default_factory=list)
    """The words that it does not test."""
    doubts: list[str] = field(default_factory=list)

    @property
    def has_start(self) -> bool:
        """Whether anything would start it."""
        return not self.entry.keys().isdisjoint((*_TIMES, *_SELECTS, *_OTHER_STARTS))

    @property
    def is_timed(self) -> bool:
        """Whether the clock starts it."""
        return not self.entry.keys().isdisjoint(_TIMES)


def build(wish: Wish, entry: Json) -> Built:
    """Return `entry` with a wish's tests. What starts it already stays."""
    built = Built(entry=dict(entry))
    is_new = not built.has_start
    conditions = list(wish.conditions)
    expressions: list[str] = []
    if is_new and _is_schedule(wish):
        _schedule(built, wish)
    elif start := _start(conditions, entry, is_new=is_new):
        conditions.remove(start)
        has_more = bool(conditions or wish.hours)
        expressions += _watch(built, start, has_more=has_more)
    elif is_new and wish.limits_weekdays:
        _schedule(built, wish)
    if not (is_new and built.is_timed):
        expressions += _days(built, wish)
    for condition in conditions:
        if condition.is_change and (condition.is_exception or built.is_timed):
            # That it has happened cannot be seen from how things are now.
            built.left_out.append(condition.words)
        else:
            expressions += _expression(built, condition)
    expressions += _hours(built, wish)
    if len(limits := _limits(built, wish, conditions)) > 1:
        built.doubts.append(say("doubt_together", words=every(limits)))
    _add_to_when(built.entry, expressions)
    if wish.cooldown_seconds:
        pause = min(wish.cooldown_seconds, WEEK)
        built.entry["cooldown_seconds"] = entry.get("cooldown_seconds", pause)
    if wish.cooldown_seconds > WEEK:
        built.doubts.append(say("doubt_cooldown"))
    if wish.urgency and is_new:
        built.entry["critical"] = True
        built.doubts.append(say("doubt_alarm", words=wish.urgency))
    return built


def _limits(built: Built, wish: Wish, conditions: Sequence[Condition]) -> list[str]:
    """Return the words that each narrow it, which the sentence may join by an "or"."""
    words = [one.words for one in conditions if one.words not in built.left_out]
    if not built.is_timed:
        of_time = {
            p.limits_time: p.words for p in wish.parts if p.limits_time and p.is_tested
        }
        words += of_time.values()
    return [say("quoted", words=one) for one in words]


def _is_schedule(wish: Wish) -> bool:
    has_day = bool(wish.day or wish.month_days or wish.every_seconds)
    is_watching = any(one.is_change or one.seconds for one in wish.conditions)
    return bool(wish.times) or (has_day and not is_watching)


def _schedule(built: Built, wish: Wish) -> None:
    entry = built.entry
    if wish.day and wish.is_once and len(wish.times) <= 1 and not wish.every_seconds:
        minute, hour = map(int, _clock(built, wish).split())
        entry["at"] = f"{wish.day} {hour:02}:{minute:02}"
        return
    day = ",".join(map(str, sorted(set(wish.month_days)))) or "*"
    month = "*"
    if wish.day:
        day = str(wish.day.day)
        month = str(wish.day.month)
        built.doubts.append(say("doubt_yearly"))
    weekdays = ",".join(wish.weekdays)
    if wish.day or not wish.limits_weekdays:
        weekdays = "*"
    elif day != "*":
        # Cron would fire on either.
        entry["when"] = _on(wish.weekdays)
        weekdays = "*"
    entry["cron"] = f"{_clock(built, wish)} {day} {month} {weekdays}"
    is_daily = day == weekdays == "*"
    if wish.every_seconds > _DAY and is_daily and wish.every_seconds <= WEEK:
        # A little less, for the day on which the clocks change.
        entry["cooldown_seconds"] = wish.every_seconds - 2 * _HOUR
    elif wish.every_seconds > WEEK and day == "*":
        built.doubts.append(say("doubt_interval"))


def _clock(built: Built, wish: Wish) -> str:
    """Return cron's minute and hour."""
    seconds = wish.every_seconds
    if 0 < seconds < _DAY and not wish.times:
        size, whole = (60, _HOUR) if seconds < _HOUR else (_HOUR, _DAY)
        step = max(seconds // size, 1)
        if whole % seconds or seconds % size:
            built.doubts.append(say("doubt_interval"))
        return f"*/{step} *" if size == 60 else f"0 */{step}"
    if not wish.times:
        built.doubts.append(say("doubt_no_time", time=f"{_USUAL_TIME:%H:%M}"))
    times = sorted(set(wish.times)) or [_USUAL_TIME]
    minutes = sorted({one.minute for one in times})
    hours = sorted({one.hour for one in times})
    if len(wish.times) == len(wish.day_groups) > 1:
        pairs = zip(wish.times, wish.day_groups, strict=True)
        each = (f"({_at(one)} and {_on(days)})" for one, days in pairs)
        _add_to_when(built.entry, [" or ".join(each)])
    elif len(minutes) * len(hours) > len(times):
        # Cron fires at each minute of each hour.
        _add_to_when(built.entry, [" or ".join(map(_at, times))])
    return f"{','.join(map(str, minutes))} {','.join(map(str, hours))}"


def _start(
    conditions: Sequence[Condition], entry: Json, *, is_new: bool
) -> Condition | None:
    """Return the condition whose coming true is to start a run."""
    usable = [one for one in conditions if all(test.selection for test in one.tests)]
    if not is_new:
        watched = {key: ensure_list(entry[key]) for key in _SELECTS if key in entry}
        is_free = entry.keys().isdisjoint(_MATCHES)
        usable = [one for one in usable if is_free and _selection(one) == watched]
    return min(
        usable,
        key=lambda one: (
            not one.seconds,
            one.is_exception,
            not one.is_change,
            one.is_of_people,
        ),
        default=None,
    )


def _selection(condition: Condition) -> Json:
    tests = condition.tests
    if len({"device_class" in test.selection for test in tests}) > 1:
        # A class would narrow the entities that are named beside it.
        return {"entity_id": _unique(one for t in tests for one in t.entity_ids)}
    return {
        key: _unique(one for test in tests for one in test.selection[key])
        for key in tests[0].selection
    }


def _watch(built: Built, start: Condition, *, has_more: bool) -> list[str]:
    """Watch a condition. Return its expression, if the match keys do not say it all."""
    match = _match(start)
    keys = _selection(start) | (match or {})
    built.entry |= {key: _one_or_all(value) for key, value in keys.items()}
    if match and start.seconds:
        built.entry["for_seconds"] = start.seconds
    elif match and has_more and not (start.is_change or start.is_of_people):
        # With a wait, the other tests are made again for as long as the match holds.
        built.entry.setdefault("for_seconds", 1)
    if not start.has_one_wait:
        built.left_out.append(start.words)
    if match is None:
        # Or else each reading beyond a limit would be told.
        built.entry.setdefault("cooldown_seconds", _HOUR)
        built.doubts.append(say("doubt_any_change"))
        return _expression(built, start)
    if all(test.match_is_enough for test in start.tests):
        return []
    return _expression(built, replace(start, waits=[0]))


def _match(condition: Condition) -> Json | None:
    """Return the match keys that serve all of its tests, if there are such."""
    matches = condition.matches
    if all(one == matches[0] for one in matches):
        return matches[0]
    for key in ("to", "from"):
        if all(one.keys() == {key} for one in matches) and _can_share(condition, key):
            return {key: _unique(value for one in matches for value in one[key])}
    return None


def _can_share(condition: Condition, key: str) -> bool:
    """Whether one list of values would mean for each entity what its own test does."""
    wanted: dict[str, set[str]] = {}
    for test, match in zip(condition.tests, condition.matches, strict=True):
        for entity_id in test.entity_ids:
            wanted.setdefault(entity_id, set()).update(match[key])
    by_domain: dict[str, set[str]] = {}
    return all(
        by_domain.setdefault(entity_id.partition(".")[0], values) == values
        for entity_id, values in wanted.items()
    )


def _expression(built: Built, condition: Condition) -> list[str]:
    tests = condition.tests
    is_exact = all(test.is_exact for test in tests)
    is_whole = all(test.expression for test in tests)
    if condition.seconds or not (is_exact and is_whole):
        built.left_out.append(condition.words)
    expression = " or ".join(test.expression for test in tests)
    if not condition.is_exception:
        return [expression] if is_whole else []
    is_sure = is_whole and is_exact and not condition.seconds
    return [f"not ({expression})"] if is_sure else []


def _days(built: Built, wish: Wish) -> list[str]:
    if not built.is_timed:
        built.left_out += [one.words for one in wish.parts if one.is_of_schedule]
    if not wish.limits_weekdays:
        return []
    night = next((one for one in wish.hours if one.is_night), None)
    if not (night and wish.day_groups):
        return [_on(wish.weekdays)]
    # Friday night goes on into Saturday.
    after = [WEEKDAYS[(WEEKDAYS.index(one) + 1) % 7] for one in wish.weekdays]
    morning = _between(time(), night.end)
    return [f"{_on(wish.weekdays)} or ({_on(after)} and {morning})"]


def _on(weekdays: Sequence[str]) -> str:
    return f"time.weekday in {json.dumps(weekdays)}"


def _hours(built: Built, wish: Wish) -> list[str]:
    hours = _unique((one.start, one.end) for one in wish.hours)
    if not hours or "time_window" in built.entry:
        return []
    if len(hours) == 1 and not built.entry.keys().isdisjoint(_SELECTS):
        built.entry["time_window"] = f"{hours[0][0]:%H:%M}-{hours[0][1]:%H:%M}"
        return []
    return [" or ".join(_between(*one) for one in hours)]


def _between(start: time, end: time) -> str:
    return f'time.between("{start:%H:%M}", "{end:%H:%M}")'


def _at(moment: time) -> str:
    hour, minute = divmod(moment.hour * 60 + moment.minute + 1, 60)
    return _between(moment, time(hour % 24, minute))


def _add_to_when(entry: Json, expressions: Sequence[str]) -> None:
    old = entry.get("when", "")
    new = [one for one in _unique(expressions) if one not in old]
    if not new:
        return
    tests = [old, *new] if old else new
    if len(tests) > 1:
        tests = [f"({one})" if one is old or " or " in one else one for one in tests]
    entry["when"] = " and ".join(tests)


def _unique[T](values: Iterable[T]) -> list[T]:
    return list(dict.fromkeys(values))


def _one_or_all(value: object) -> object:
    return value[0] if isinstance(value, list) and len(value) == 1 else value
