"""What a card says of a schedule or an expression is exact, or else the raw text."""

from datetime import UTC, datetime
from itertools import pairwise, product
import re
from types import SimpleNamespace

import pytest

from custom_components.caesar_proactive.config.naming import Naming
from custom_components.caesar_proactive.policy.expression_check import COMMON
from custom_components.caesar_proactive.policy.expression_words import in_words
from custom_components.caesar_proactive.policy.expressions import Evaluator, Expression
from custom_components.caesar_proactive.policy.facts import Facts
from custom_components.caesar_proactive.sources.schedule import Schedule
from custom_components.caesar_proactive.util.clock import Cron

NAMING = Naming(SimpleNamespace(states={}), {})
NOW = datetime(2026, 1, 14, tzinfo=UTC)
SECONDS = {"minute": 60, "hour": 3600, "day": 86400}


def parsed(text):
    return Expression.parse(text, {**COMMON, "body": ...})


def test_every_so_often_is_said_only_of_even_gaps():
    texts = [f"*/{n} * * * *" for n in range(1, 60)]
    texts += [f"0 */{n} * * *" for n in range(1, 24)]
    said = 0
    for text in texts:
        cron = Cron.parse(text)
        words = Schedule(cron).describe(NAMING)
        if not (found := re.search(r"every (?:(\d+) |an? |one )?(minute|hour)", words)):
            assert text in words
            continue
        fires = [NOW]
        for _ in range(62):
            fires.append(cron.next_after(fires[-1], UTC))
        gaps = {(b - a).total_seconds() for a, b in pairwise(fires)}
        assert gaps == {int(found[1] or 1) * SECONDS[found[2]]}, text
        said += 1
    assert said == 18


def test_a_comparisons_words_hold_exactly_when_it_does():
    sides = ["1", "-1", "[1]", "[-1, 1]", "(2, -1)", "[]", "[1, body.m]", "[[1]]"]
    said = 0
    for nots, op, side in product(["", "not "], ["==", "!=", ">", "<", "in"], sides):
        expression = parsed(f"{nots}(body.n {op} {side})")
        words = in_words(expression, NAMING)
        if words == expression.text:
            continue
        said += 1
        found = re.fullmatch(r"n is (not )?(above |below )?(.*)", words)
        limits = [int(one) for one in found[3].split(" or ")]
        for n in range(-2, 3):
            tests = {
                "above ": n > limits[0],
                "below ": n < limits[0],
                None: n in limits,
            }
            facts = Facts(NOW, "t", lambda _: None, list)
            holds = Evaluator(facts, {"body": {"n": n, "m": 2}}).value(expression)
            assert holds == (tests[found[2]] != bool(found[1])), (words, n)
    assert said == 22


@pytest.mark.parametrize(
    "text",
    [
        'time.weekday in "mon"',
        "body.n > -body.m",
        'body.text in "abc"',
        'states("sensor.a") | float(0) > 3',
        "body == 1",
    ],
)
def test_an_odd_expression_is_shown_as_it_is(text):
    assert in_words(parsed(text), NAMING) == text
