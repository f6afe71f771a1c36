"""Read the model's answer into typed values. What cannot be used is a mistake."""

from collections.abc import Sequence
from datetime import date, time, timedelta
import re
from typing import Any

from rapidfuzz import fuzz, process, utils
import voluptuous as vol

from homeassistant.helpers import config_validation as cv

from ...policy.facts import WEEKDAYS
from ...tools import inputs
from ...util import units
from ...util.journal import Json
from ...util.words import span
from .devices import Device, Test
from .questions import DAYS_AHEAD, LIMITS, LINKS, SECONDS
from .wish import Condition, Hours, Part, Wish

_MAX_PARTS = 20
_OF_SCHEDULE = ("at", "monthly_on", "date", "interval")
_STEP = 0.0001
"""Turns "at least" into "above"."""


class _Reader:
    """Adds one part after another to a wish."""

    def __init__(self, devices: Sequence[Device], today: date) -> None:
        self.wish = Wish()
        self._devices = {one.name: one for one in devices}
        self._today = today
        self._waiting_seconds = 0

    def add(self, given: Json) -> None:
        """Take a part, or else note why it cannot be used."""
        part = Part(words=words_of(given))
        self.wish.parts.append(part)
        given = {key: value for key, value in given.items() if value is not None}
        try:
            self._read(part, given)
        except vol.Invalid as err:
            part.is_tested = False
            part.values.clear()
            self.wish.mistakes.append(f'In the part "{part.words}": {err.msg}')

    def _read(self, part: Part, given: Json) -> None:
        link = next(filter(given.__contains__, LINKS), None)
        keys = given.keys() - {"words", "unit", "value", "and"}
        if link:
            self._read_test(part, link, given)
            keys -= {link, "becomes", "is"}
        elif not keys:
            raise vol.Invalid("say what these words ask for.")
        for key in sorted(keys):
            self._read_key(part, key, given)

    def _read_key(self, part: Part, key: str, given: Json) -> None:
        wish = self.wish
        value = given[key]
        part.is_of_schedule |= key in _OF_SCHEDULE
        match key:
            case "for":
                self._wait(part, _span(part, value, given.get("unit")))
            case "at":
                wish.times += _times(part, value)
            case "between" | "not_between":
                start, end = _hours(part, [value, given.get("and")])
                remainder = Hours(end, start, is_remainder=True)
                wish.hours.append(Hours(start, end) if key == "between" else remainder)
                part.limits_time = "hours"
            case "days" | "except_days":
                self._limit_weekdays(value, is_excepted=key != "days")
                part.limits_time = "days"
            case "monthly_on":
                wish.month_days.append(inputs.whole(1, 31)(value))
                part.took(str(value), wish.month_days[-1])
            case "date":
                wish.day = self._date(part, value)
            case "emergency":
                wish.urgency = part.words if cv.boolean(value) else wish.urgency
            case "interval":
                wish.every_seconds = _span(part, value, given.get("unit"))
            case "at_most_every":
                wish.cooldown_seconds = _span(part, value, given.get("unit"))
            case "send_to":
                wish.recipients += map(str, cv.ensure_list(value))
            case "note" | "other":
                part.is_tested = part.is_note = key == "note"
            case _:
                raise vol.Invalid(f'there is no key "{key}".')

    def _read_test(self, part: Part, link: str, given: Json) -> None:
        name = _nearest(given[link], list(self._devices))
        if name is None:
            raise vol.Invalid(f'"{given[link]}" is not one of the Devices.')
        device = part.device = self._devices[name]
        part.numbers |= _numbers_in(name)
        word = given.get("becomes", given.get("is"))
        if word in LIMITS:
            test = _limit_test(part, device, word, given)
        else:
            test = _state_test(device, word)
        conditions = self.wish.conditions
        if link == "or" and conditions:
            self._add_alternative(part, test, is_change="becomes" in given)
            return
        condition = Condition(
            words=part.words,
            tests=[test],
            is_exception=link == "unless",
            is_change="becomes" in given,
            is_of_people=any(one.startswith("person.") for one in device.entity_ids),
            waits=[self._waiting_seconds],
        )
        conditions.append(condition)
        self._waiting_seconds = 0

    def _add_alternative(self, part: Part, test: Test, *, is_change: bool) -> None:
        wish = self.wish
        before = [one for one in wish.parts[:-1] if one.device or one.limits_time]
        if before[-1].limits_time and not is_change:
            # No trigger says "at night, or while we are out", so both are left out.
            before[-1].is_tested = part.is_tested = False
            if before[-1].limits_time == "hours":
                del wish.hours[-1:]
            else:
                wish.weekdays = list(WEEKDAYS)
            return
        if is_change and any(one.is_change for one in wish.conditions):
            # What stands between two changes may belong to the first alone.
            while not wish.conditions[-1].is_change:
                wish.left_out.append(wish.conditions.pop().words)
        condition = wish.conditions[-1]
        condition.tests.append(test)
        condition.waits.append(0)
        condition.words += f" {part.words}"

    def _wait(self, part: Part, seconds: int) -> None:
        if self.wish.conditions:
            self.wish.conditions[-1].waits[-1] = seconds
            self.wish.conditions[-1].words += f" {part.words}"
        else:
            self._waiting_seconds = seconds

    def _limit_weekdays(self, value: Any, *, is_excepted: bool) -> None:
        named = {str(one).lower()[:3] for one in cv.ensure_list(value)}
        if not named or named - set(WEEKDAYS):
            raise vol.Invalid(f"days are {', '.join(WEEKDAYS)}.")
        days = set(self.wish.weekdays)
        if is_excepted:
            days -= named
        else:
            days = days | named if self.wish.day_groups else days & named
            self.wish.day_groups.append([one for one in WEEKDAYS if one in named])
        if not days:
            raise vol.Invalid("this leaves no day of the week.")
        self.wish.weekdays = [one for one in WEEKDAYS if one in days]

    def _date(self, part: Part, value: Any) -> date:
        if value in DAYS_AHEAD:
            self.wish.is_once = True
            return self._today + timedelta(days=DAYS_AHEAD.index(value))
        day = cv.date(f"{self._today.year}-{str(value)[-5:]}")
        part.numbers |= {day.day, day.month, day.year, day.year + 1}
        return day


def read(parts: Sequence[Json], devices: Sequence[Device], today: date) -> Wish:
    """Return what the parts of an answer amount to."""
    reader = _Reader(devices, today)
    for given in parts[:_MAX_PARTS]:
        reader.add(given)
    return reader.wish


def words_of(part: Json) -> str:
    """Return the words of the sentence that a part claims to come from."""
    return str(part.get("words") or part.get("note") or part.get("other") or "")


def _numbers_in(name: str) -> set[float]:
    """Return the numbers of a name, such as the 2 of CO2."""
    return {float(one) for one in re.findall(r"\d+(?:\.\d+)?", name)}


def _nearest(given: Any, options: Sequence[str]) -> str | None:
    """Return the option that was meant. A model with no schema misspells them."""
    if given in options:
        return str(given)
    found = process.extractOne(
        str(given),
        options,
        scorer=fuzz.ratio,
        processor=utils.default_process,
        score_cutoff=95,
    )
    return found[0] if found else None


def _state_test(device: Device, given: Any) -> Test:
    word = str(given).lower() if isinstance(given, bool) else str(given)
    if device.words is not None:
        word = _nearest(word, device.words) or ""
    if given is None or not (test := device.is_in(word)):
        if device.unit is not None:
            raise vol.Invalid(f'{device.name} is a number: use "above" or "below".')
        raise vol.Invalid(f"the device is {device.line}.")
    return test


def _limit_test(part: Part, device: Device, key: str, given: Json) -> Test:
    if device.unit is None:
        raise vol.Invalid(f"the device is no number, but {device.line}.")
    value = inputs.NUMBER(given.get("value"))
    unit = str(given.get("unit") or "")
    unit = unit if unit and device.unit else device.unit
    _check_unit(part, value, unit, units.like(device.unit))
    if (limit := units.convert(value, unit, device.unit)) is None:
        raise vol.Invalid(f"the unit must be {' or '.join(units.like(device.unit))}.")
    spellings = (units.convert(value, unit, other) for other in units.like(unit))
    part.took(f"{value:g} {unit}".strip(), value, *filter(None, spellings))
    if unit != device.unit and abs(limit) > 1:
        limit = round(limit, 2)
    limit = round(limit + {"at least": -_STEP, "at most": _STEP}.get(key, 0), 6)
    is_above = key in ("above", "at least")
    return device.is_past(
        int(limit) if limit.is_integer() else limit, is_above=is_above
    )


def _check_unit(part: Part, value: float, unit: str, known: Sequence[str]) -> None:
    """Refuse a unit if the words have the same number with another."""
    number = re.escape(f"{value:g}").replace(r"\.", "[.,]")
    after = re.findall(rf"(?<![\d.,]){number} ?°?(\S+)", part.words.lower())
    written = {word.rstrip(".,;!?") for word in after}
    others = [one for one in known if one.lstrip("°").lower() in written]
    if others and unit not in others:
        raise vol.Invalid(f"the unit is {others[0]}.")


def _span(part: Part, given: Any, spelt: Any) -> int:
    value = inputs.NUMBER(given)
    unit = next((one for one in SECONDS if spelt and one.startswith(str(spelt))), None)
    if not unit or not 1 <= value * SECONDS[unit] <= 366 * SECONDS["days"]:
        raise vol.Invalid(f"a length of time is in {', '.join(SECONDS)}, and above 0.")
    _check_unit(part, value, unit, list(SECONDS))
    seconds: int = round(value * SECONDS[unit])
    hours, rest = divmod(seconds, 3600)
    part.took(span(seconds), *(seconds / size for size in SECONDS.values()))
    part.numbers |= {hours, rest / 60}
    return seconds


def _times(part: Part, given: Any) -> list[time]:
    times = [cv.time(str(one).replace("24:", "00:")) for one in cv.ensure_list(given)]
    for one in times:
        hour = one.hour or 24
        hours = (one.hour, hour, hour - 12, one.hour * 100 + one.minute)
        part.took(f"{one:%H:%M}", *hours)
        part.numbers.add(one.minute)
    return times


def _hours(part: Part, given: Any) -> tuple[time, time]:
    times = _times(part, given)
    if times[0] == times[1]:
        raise vol.Invalid("hours are two different times, a start and an end.")
    return times[0], times[1]
