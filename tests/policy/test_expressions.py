"""What an expression may say, and what it means."""

import pytest

from custom_components.caesar_proactive.policy.expression_check import COMMON
from custom_components.caesar_proactive.policy.expressions import Evaluator, Expression
from custom_components.caesar_proactive.policy.facts import ExpressionError, Facts
from homeassistant.core import State
from homeassistant.util import dt as dt_util

STATES = {
    "sensor.heat": State("sensor.heat", "22.0", {"unit": "C"}),
    "sensor.word": State("sensor.word", "warm"),
    "sensor.gone": State("sensor.gone", "unavailable"),
    "sensor.new": State("sensor.new", "unknown"),
}


def value(text, people=(), **names):
    now = dt_util.as_utc(dt_util.parse_datetime("2026-01-14T23:30:00"))
    persons = [State("person.one", place) for place in people]
    expression = Expression.parse(text, {**COMMON, **dict.fromkeys(names, ...)})
    facts = Facts(now, "hook", STATES.get, lambda: persons)
    return Evaluator(facts, names).value(expression)


@pytest.mark.parametrize(
    ("text", "fix"),
    [
        ("presense.away", "presence"),
        ("presence.awy", "away"),
        ("presence", "needs a key"),
        ('time.weekday == "monday"', "mon"),
        ('time.between("25:00", "06:00")', "times"),
        ('states("kitchen") == "on"', "an id"),
        ('states("sensor.heat") > 20', "float"),
        ('is_state("sensor.heat")', "2 plain"),
        ("time.hour | flaot > 1", "float"),
        ('trigger.id is search("(")', "regex"),
        ("time.hour = 3", "=="),
        ("(", "brackets"),
        ("states.__globals__", "has none"),
        ('"".__class__.__mro__[1].__subclasses__()', "can only call"),
        ('"{0.__class__}".format(1)', "can only call"),
        ('"" | attr("__class__")', "unknown filter"),
        ("lipsum.__globals__", "unknown name"),
        ("self", "unknown name"),
        ("range(9)", "unknown name"),
        ("9 ** 9 ** 9", "cannot use"),
    ],
)
def test_mistakes_and_escapes_are_refused_at_load(text, fix):
    with pytest.raises(ValueError, match=fix):
        Expression.parse(text, COMMON)


@pytest.mark.parametrize(
    "text",
    [
        'time.between("22:00", "06:00") and not time.between("06:00", "22:00")',
        'time.hour == 23 and time.weekday == "wed"',
        '{{ trigger.id == "hook" }}',
        'is_state("sensor.heat", 22) and states("sensor.heat") | float > 21',
        'state_attr("sensor.heat", "unit") == "C"',
        '"".__class__ is undefined',
        '[""] | map(attribute="__class__") | first is undefined',
    ],
)
def test_what_holds(text):
    assert value(text) is True


@pytest.mark.parametrize(
    "text",
    [
        'is_state("sensor.gone", "on")',
        'states("sensor.new") != "on"',
        'states("sensor.absent") == "on"',
        'state_attr("sensor.heat", "absent") == 1',
        'states("sensor.word") | float < 5',
        '[""] | map("attr", "__class__") | list',
    ],
)
def test_what_is_not_known_is_an_error_and_never_false(text):
    with pytest.raises(ExpressionError):
        value(text)


def test_presence_needs_someone_home_or_everyone_placed():
    assert value("presence.home and not presence.away", ["home", "unknown"])
    assert value("presence.away and not presence.home", ["work", "not_home"])
    for people in ([], ["work", "unknown"]):
        with pytest.raises(ExpressionError):
            value("presence.away", people)


def test_a_missing_key_of_a_body_equals_nothing():
    assert value("body.items == 2", body={"items": 2})
    for text in ("body.a.b == 1", "body.a | float < 1", 'body.a is search("")'):
        assert value(text, body={}) is False
