"""A conversation is made to fit, whatever its data."""

import random

from custom_components.caesar_proactive.agent import prompt
from custom_components.caesar_proactive.agent.fitting import Data, Turn, fit
from custom_components.caesar_proactive.brains.tokens import estimate_turns

SYSTEM = prompt.system({"notify": "tell"}, None)
WORDS = ("leak ", "7", "https://a.example/b", "水", "\n", '"', "  ", "ü", "x" * 50)


def junk(rng, depth=3):
    count = rng.choice((0, 1, 3, 12))
    match rng.randrange(3) if depth else 0:
        case 0:
            return "".join(rng.choices(WORDS, k=rng.choice((1, 20, 400))))
        case 1:
            return [junk(rng, depth - 1) for _ in range(count)]
    return {f"key{n}": junk(rng, depth - 1) for n in range(count)}


def test_it_fits_keeps_the_task_and_says_what_was_shortened():
    rng, shortened = random.Random(3), 0
    for _ in range(150):
        data = [Data(junk(rng)) for _ in range(rng.randint(1, 4))]
        turns = [Turn("user", ["The task. ", one]) for one in data]
        tokens = rng.randint(500, 4000)
        messages = fit(SYSTEM, prompt.examples(()), turns, tokens)

        assert estimate_turns(one["content"] for one in messages) <= tokens
        assert messages[0] == SYSTEM.message()
        for one, message in zip(data, messages[-len(data) :], strict=True):
            shown = message["content"].removeprefix("The task. ")
            assert shown == one.text or shown.startswith("(Shortened")
            shortened += shown != one.text
    assert shortened > 50


def test_a_long_text_keeps_both_ends():
    shown = Data("First. " + "filler " * 5000 + "Last.").within(100)

    assert "First." in shown
    assert shown.endswith("Last.")
