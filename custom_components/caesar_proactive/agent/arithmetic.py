"""Test the comparisons that a model has written down, since small ones get them wrong.

The model says what is to be compared, in the notation of the examples. Code only does
the sum.
"""

import operator
import re

from ..util import units

_MAX_CORRECTIONS = 5
_TESTS = {">": operator.gt, "<": operator.lt, ">=": operator.ge, "<=": operator.le}
# 1.000 is a thousand to some and one to others, so it is no amount here.
_AMOUNT = r"(-?\d{1,12}(?:\.\d{1,2})?)(?![\d.,]\d|\d) ?([^\s\d<>=?]{0,12})"
_CLAIM = re.compile(rf"(?<![\w.,:-]){_AMOUNT} ([<>]=?) {_AMOUNT}\? (Yes|No)\b")


def corrections(numbers: str) -> list[str]:
    """Return the truth of each comparison that a model has got wrong."""
    found = []
    for claim in _CLAIM.finditer(numbers):
        left, left_unit, sign, right, right_unit, verdict = claim.groups()
        value: float | None = float(left)
        if left_unit and right_unit:
            value = units.convert(float(left), left_unit, right_unit)
        if value is None:
            continue
        truth = "Yes" if _TESTS[sign](value, float(right)) else "No"
        if truth != verdict:
            found.append(f"{claim[0].removesuffix(verdict)}{truth}.")
    return found[:_MAX_CORRECTIONS]
