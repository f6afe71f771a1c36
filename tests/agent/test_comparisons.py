"""What code works out for the model."""

import pytest

from custom_components.caesar_proactive.agent import comparisons
from custom_components.caesar_proactive.agent.comparisons import Quantity
from tests.home import hook


@pytest.mark.parametrize(
    ("task", "value", "unit", "line"),
    [
        ("if warmer than -12 degrees", -18, "°C", "(-18 °C) warmer than -12? No."),
        ("if it goes above 5 kW.", 1800, "W", "(1.8 kW) above 5 kW? No."),
        ("if under 3 °C", 35.6, "°F", "(2 °C) under 3 °C? Yes."),
        ("wenn über 0,5 liegt", 0.7, None, "(0.7) über 0,5? Yes."),
        ("if at least 20 percent", 20, "%", "(20 %) at least 20 %? Yes."),
        ("if above 20 in the hall", 21, "°C", "(21 °C) above 20? Yes."),
        ("if above 1.000", 500, "W", None),
        ("for more than 10 minutes", 30, "°C", None),
        ("Notify at priority 5 after 22:00, or over 22:30", 30, None, None),
    ],
)
def test_a_comparison_is_answered_or_left_alone(task, value, unit, line):
    found = comparisons.answers(task, [Quantity("x", value, unit)])

    assert found == ([f"Is x {line}"] if line else [])


def test_each_limit_belongs_to_what_was_named_before_it():
    both = [Quantity("sensor.a", 1), Quantity("sensor.b", 9)]

    assert comparisons.answers("sensor.a is over 2 and sensor.b over 8", both) == [
        "Is sensor.a (1) over 2? No.",
        "Is sensor.b (9) over 8? Yes.",
    ]


def test_of_a_bodys_numbers_only_those_that_the_task_mentions_count():
    body = {"id": 7, "ok": True, "reading": {"ppm": "85"}}

    assert comparisons.fields(body, "Over 30 ppm?") == [Quantity("ppm", 85)]
    assert comparisons.fields(body, "Over 30?") == []


async def test_hidden_people_are_left_out_and_unknown_ones_named(home):
    for name, place in (("ada", "home"), ("bo", "Work"), ("cy", "home")):
        await home.set(f"person.{name}", place)
    policy = "allowed_tools: [notify]\nhidden_entities: [person.cy]"
    await home.start([hook(prompt="Who of person.* is in?")], policy)
    await home.post()
    assert "At home: ada.\nAway: bo." in home.told()
    assert "out, and nobody home? No.\nIs every one of them home? No." in home.told()

    await home.set("person.ada", "unknown")
    await home.post()
    assert "At home: nobody.\nAway: bo.\nNot known: ada." in home.told()
