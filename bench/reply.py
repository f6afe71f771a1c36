"""Time the longest stall of the event loop while a run reads a hostile reply."""

from homeassistant.core import HomeAssistant

from .home import bare_home
from .names import longest_stall
from .sides import add_triggers, expect, servers, trigger
from .size import sized

KIBIBYTES = sized(250, tiny=1)
TARGET_MS = 50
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


async def run() -> None:
    """Print the stall for each shape."""
    async with servers() as (brain, ntfy), bare_home() as home:
        await home.do(
            add_triggers, brain.url, ntfy.url, [trigger("t", event_type="go")]
        )
        for name, (start, part, end) in _SHAPES.items():
            brain.say(start + part * (KIBIBYTES * 1024 // len(part)) + end)
            brain.requests.clear()
            stall = await home.do(longest_stall, _fire)
            expect("that the model was asked", bool(brain.requests), True)
            verdict = "met" if stall <= TARGET_MS else "MISSED"
            print(f"  {name:20}{stall:4.0f} ms; at most {TARGET_MS}: {verdict}")


async def _fire(hass: HomeAssistant) -> None:
    hass.bus.async_fire("go")
