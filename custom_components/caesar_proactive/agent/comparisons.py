"""Answer the comparisons that a task asks for, since small models get them wrong."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
import operator
import re
from typing import Any

from homeassistant.util import unit_conversion as units

from ..tools.inputs import number
from ..util.text import quote

_MAX_LINES = 8
_MAX_FIELDS = 200
_WORDS = {
    operator.gt: "above|over|exceeds?|über|(?:more|greater|higher|warmer|hotter) than"
    "|(?:mehr|höher|wärmer) als",
    operator.lt: "below|under|unter|(?:less|fewer|lower|colder) than"
    "|(?:weniger|niedriger|kälter) als",
    operator.ge: "at least|mindestens",
    operator.le: "at most|höchstens",
}
_ANY_WORD = "|".join(_WORDS.values())
# 1.000 is a thousand to some and one to others, so it is left to the model.
_LIMIT = re.compile(
    rf"\b({_ANY_WORD})\s+(-?\d++(?:[.,]\d{{1,2}})?+)(?![.,:]?\d)\s?([^\s.,;:!?]*)",
    re.IGNORECASE,
)
_CONVERTERS = (
    *(units.TemperatureConverter, units.PowerConverter, units.EnergyConverter),
    *(units.DistanceConverter, units.DurationConverter, units.MassConverter),
    *(units.PressureConverter, units.SpeedConverter, units.VolumeConverter),
)
_SPELLINGS = {
    "%": "% percent prozent",
    "W": "w watt watts",
    "s": "seconds sekunden",
    "min": "minutes minuten",
    "h": "hours stunden",
    "d": "days tage",
} | {unit: unit.lower() for unit in ("L", "kW", "kWh")}
_SPELT = {word: unit for unit, words in _SPELLINGS.items() for word in words.split()}


@dataclass(frozen=True, slots=True)
class Quantity:
    """A number that the model is shown."""

    name: str
    value: float
    unit: str | None = None


def fields(body: Any, task: str) -> list[Quantity]:
    """Return a body's numbers: its only one, or those whose keys the task mentions."""
    found = [
        Quantity(key, value)
        for key, item in islice(_leaves(body), _MAX_FIELDS)
        if not isinstance(item, bool) and (value := number(item)) is not None
    ]
    task = task.casefold()
    named = [
        one
        for one in found
        if any(word in task for word in re.findall("[a-z]{3,}", one.name.casefold()))
    ]
    return named or (found if len(found) == 1 else [])


def _leaves(value: Any) -> Iterator[tuple[str, Any]]:
    for key, item in value.items() if isinstance(value, dict) else ():
        yield from _leaves(item) if isinstance(item, dict) else [(key, item)]


@dataclass(frozen=True, slots=True)
class Limit:
    """A comparison in a text, such as "warmer than -12 °C"."""

    start: int
    words: str
    written: str
    unit: str | None

    @property
    def value(self) -> float:
        """The number."""
        return float(self.written.replace(",", "."))

    @property
    def test(self) -> Callable[[float, float], bool]:
        """What must hold between a quantity and the number."""
        return next(t for t, own in _WORDS.items() if re.fullmatch(own, self.words))


def limits(text: str) -> Iterator[Limit]:
    """Yield each comparison with a number."""
    for found in _LIMIT.finditer(text):
        words, written, after = found.groups()
        unit = _SPELT.get(after.lower()) or (after if _converter(after) else None)
        yield Limit(found.start(), words.lower(), written, unit)


def converted(value: float, unit: str | None, wanted: str | None) -> float | None:
    """Return a value in another unit, unless that measures something else."""
    if not (unit and wanted) or unit == wanted:
        return value
    converter = _converter(wanted)
    if converter and unit in converter.VALID_UNITS:
        return round(converter.convert(value, unit, wanted), 6)
    return None


def answers(task: str, quantities: Sequence[Quantity]) -> list[str]:
    """Return a line such as `Is sensor.x (-18 °C) warmer than -12? No.` for each."""
    lines = (
        line
        for limit in islice(limits(task), _MAX_LINES)
        for quantity in _subjects(task[: limit.start].lower(), quantities)
        if (line := _answer(quantity, limit))
    )
    return list(dict.fromkeys(islice(lines, _MAX_LINES)))


def _subjects(before: str, quantities: Sequence[Quantity]) -> Sequence[Quantity]:
    """Return the quantity that was named last, or else all of them."""
    by_name = {one.name.lower(): one for one in quantities}
    named = [by_name[w] for w in re.findall(r"\w+(?:\.\w+)?", before) if w in by_name]
    return named[-1:] or quantities


def _answer(quantity: Quantity, limit: Limit) -> str | None:
    if (value := converted(quantity.value, quantity.unit, limit.unit)) is None:
        return None
    unit = quantity.unit and (limit.unit or quantity.unit)
    shown = " ".join([f"{value:.6g}", *([quote(unit)] if unit else [])])
    asked = f"{limit.words} {limit.written}{f' {unit}' if limit.unit and unit else ''}"
    holds = limit.test(value, limit.value)
    return f"Is {quote(quantity.name)} ({shown}) {asked}? {'Yes' if holds else 'No'}."


def _converter(unit: str) -> type[units.BaseUnitConverter] | None:
    # After a number, "in" is far more often a preposition than inches.
    known = (one for one in _CONVERTERS if unit in one.VALID_UNITS and unit != "in")
    return next(known, None)
