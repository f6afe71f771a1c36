"""Time the reply reader on hostile text at two sizes, to show that it is linear."""

from functools import partial
import time
import timeit

import homeassistant  # noqa: F401

# isort: split
# Home Assistant must come first, since it swaps voluptuous.
from custom_components.caesar_proactive.brains.reply import read

ROUNDS = 3
KIBIBYTES = (25, 250)
_INPUT = '{"tool": "notify", "input": {"message": '
# The start, the part that repeats, and the end.
_SHAPES = {
    "opening braces": ("", "{", ""),
    "braces and spaces": ("", "{" + " " * 99, ""),
    "unclosed objects": ("", '{"a":', ""),
    "small objects": ("", '{"a":1}', ""),
    "broken objects": ("", "{a:}", ""),
    "calls in a row": ("", '{"tool":"state"}', ""),
    "unclosed <think>": ("", "<think>", ""),
    "closed <think>": ("", "<think>a</think>", ""),
    "stray </think>": ("", "</think>", ""),
    "a long string": (_INPUT + '"', "a", '"}}'),
    "an unclosed quote": (_INPUT + '"', '\\"', ""),
    "quotes": ("{", '"', ""),
    "a long number": (_INPUT, "9", "}}"),
    "a long list": (_INPUT + "[", "1,", "1]}}"),
    "nested lists": (_INPUT, "[", "}}"),
    "punctuation": ("", ". ", "x"),
}


def _milliseconds(start: str, part: str, end: str, kibibytes: int) -> float:
    reading = partial(read, start + part * (kibibytes * 1024 // len(part)) + end)
    # Processor time, so that other work on the machine does not count.
    times = timeit.repeat(reading, timer=time.process_time, repeat=ROUNDS, number=1)
    return min(times) * 1000


async def run() -> None:
    """Print both times for each shape: 10 times is linear, and 100 quadratic."""
    for name, shape in _SHAPES.items():
        small, large = (_milliseconds(*shape, size) for size in KIBIBYTES)
        print(f"  {name:18} {small:6.2f} ms {large:7.2f} ms {large / small:5.1f} times")
