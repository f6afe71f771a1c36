"""Reading replies as models really write them."""

import json
import random

from custom_components.caesar_proactive.brains.reply import Malformed, read

INPUT = {"message": 'Wet {floor}, "now" \\'}
ARGS = json.dumps(INPUT)
CALL = f'{{"tool": "notify", "input": {ARGS}}}'
NAMED = f'{{"name": "notify", "arguments": {ARGS}}}'
LOOK = '{"tool": "state", "input": {"area": "hall"}}'
FUNCTION = {"type": "function", "function": {"name": "notify", "arguments": ARGS}}

ONE_CALL = (
    CALL,
    f"```json\n{json.dumps(json.loads(CALL), indent=2)}\n```",
    f"It's 5\" deep {{roughly}} :-}} so:\n{CALL}\nAnything else?",
    f"<tool_call>\n{NAMED}\n</tool_call>",
    f"<tool_call>{NAMED}",
    f"[TOOL_CALLS][{NAMED}]",
    f'<think>Maybe {LOOK}, or {{"tool</think>{CALL}',
    f"<Thinking>{LOOK}</Thinking>{CALL}",
    f"Maybe {LOOK}.</think>{CALL}",
    f"Maybe {LOOK}.</Thinking>{CALL}",
    f"{CALL}<think>And then {LOOK}",
    f'{{"name": "notify", "parameters": {ARGS}}}',
    json.dumps(FUNCTION),
    json.dumps({"tool_calls": [FUNCTION]}),
    json.dumps({"tool": " Notify ", **INPUT}),
    f'The sensor says {{"name": "Hall", "state": "on"}}. {CALL}',
    f'{CALL}\n{{"tool": "none"}}',
    f'{{"check": "wet", "notify": {ARGS}}}',
    f'{{"tool": "notify", "notify": {ARGS}}}',
    f'{{"tool": {NAMED}}}',
    f'{{"action": "send_notification", "action_input": {ARGS}}}',
    json.dumps({"notify": True, **INPUT}),
    repr(json.loads(CALL)),
    f"{CALL[:-1]},}}",
    f"notify {ARGS}",
    f"[notify(message={INPUT['message']!r})]",
    f"<function=notify>{ARGS}</function>",
    f"[TOOL_CALLS]notify[ARGS]{ARGS}",
    f"<function=notify><parameter=message>{INPUT['message']}</parameter></function>",
    f'<invoke name="notify"><parameter name="message">{INPUT["message"]}</parameter>'
    "</invoke>",
    f"<tool_call>notify\n<arg_key>message</arg_key><arg_value>{INPUT['message']}"
    "</arg_value></tool_call>",
    f"<|channel|>analysis<|message|>{LOOK}<|end|><|start|>assistant<|channel|>"
    f"commentary to=functions.notify <|constrain|>json<|message|>{ARGS}<|call|>",
    *(
        f"{opens}Maybe {LOOK}? No.{closes}{CALL}"
        for opens, closes in (
            ("<thought>", "</thought>"),
            ("<reasoning>", "</reasoning>"),
            ("<think><reflection>Hm</reflection>", "</think>"),
            ("<seed:think>", "</seed:think>"),
            ("[THINK]", "[/THINK]"),
            ("◁think▷", "◁/think▷"),
            ("<|begin_of_thought|>", "<|end_of_thought|>"),
            ("<|START_THINKING|>", "<|END_THINKING|>"),
            ("<|channel>thought\n", "<channel|>"),
            ("Here is my thought process:", "Here is my response:"),
            ("Thinking...\n", "...done thinking."),
        )
    ),
)
TWO_CALLS = (
    f"[{LOOK}, {CALL}]",
    f"{LOOK}{CALL}",
    f"First:\n```\n{LOOK}\n```\nThen:\n```\n{CALL}\n```",
    f"<tool_call>{LOOK}</tool_call>\n<tool_call>{NAMED}</tool_call>",
    f'{{"calls": [{LOOK}, {CALL}]}}',
)
MALFORMED = (
    "<function=notify><parameter=message>We",
    "<notify><message>Wet</message></notify>",
    'notify("Wet")',
    "notify(message=wet)",
    f'{{"tool": "none", "notify": {ARGS}}}',
    f"<musing>{CALL}</musing>",
    f'I might send {CALL}. But no: {{"tool": "none"}}',
    '{tool: "notify"}',
    "{“tool”: “notify”}",
    '{"tool": ["notify"]}',
    '{"tool": "notify", "input": ["Wet"]}',
    '{"check": "wet", "message": "Wet"}',
    f'{{"tool": "notify", "input": {{"a": {"[" * 70}{"]" * 70}}}}}',
    f'{{"tool": "notify", "input": {"[" * 100_000}}}',
)
PIECES = (
    *'{}[]":,\\\n\0\ud800“',
    *("<think>", "</think>", '"tool":', '"name":', '"input":', '"function":'),
    *("null", "true", "NaN", "1e999", "9" * 5000, "\\ud800", '"none"', "{}", "[]"),
    *("'", "(", ")", "notify(a=", "<function=notify>", "<parameter=a>", "b'a'", "1j"),
)


def calls(reply):
    return [
        "malformed" if isinstance(call, Malformed) else (call.tool, call.input)
        for call in read(reply).calls
    ]


def mutant(rng):
    text = rng.choice(ONE_CALL + TWO_CALLS + MALFORMED[:-1])
    for _ in range(rng.randint(1, 4)):
        at = rng.randrange(len(text) + 1)
        text = text[:at] + rng.choice(PIECES) + text[at + rng.choice((0, 1, 8)) :]
    return text


def test_one_call_is_found_however_it_is_wrapped():
    for reply in ONE_CALL:
        assert calls(reply) == [("notify", INPUT)], reply


def test_several_calls_keep_their_order():
    for reply in TWO_CALLS:
        assert calls(reply) == [("state", {"area": "hall"}), ("notify", INPUT)], reply


def test_a_broken_call_is_sent_back():
    for reply in MALFORMED:
        assert calls(reply) == ["malformed"], reply[:80]


def test_a_call_cut_off_anywhere_never_runs_and_spares_the_one_before():
    for end in range(len('{"tool":'), len(CALL)):
        assert calls(LOOK + CALL[:end]) == [*calls(LOOK), "malformed"], CALL[:end]


def test_a_call_inside_another_calls_input_is_data():
    for inner in (LOOK, json.loads(LOOK), f"</think>{LOOK}", "notify(message=1)"):
        reply = json.dumps({"tool": "notify", "input": {"message": inner}})
        assert calls(reply) == [("notify", {"message": inner})]


def test_declining_is_told_from_prose_and_from_mere_reasoning():
    for reply, declined in (
        ('{"check": "dry", "tool": "none"}', True),
        ('{"tool": null, "input": "n/a"}', True),
        ("<think>Hm.</think>\n**Nothing to report.**", True),
        ('{"notify": false}', True),
        ('{"tool": "notify", "input": {"message": "Nothing to report."}}', True),
        ("Nothing to report, except that the cellar is flooded.", False),
        (f"<think>I could send {CALL}", False),
    ):
        assert (read(reply).declined, calls(reply)) == (declined, []), reply


def test_the_reason_and_raw_line_breaks_are_kept():
    reply = '{"check": "wet", "tool": "notify", "input": {"message": "a\nb"}}'
    assert read(reply).check == "wet"
    assert calls(reply) == [("notify", {"message": "a\nb"})]


def test_a_number_that_is_not_finite_stays_text():
    for number in ("NaN", "-Infinity", "1e999"):
        reply = f'{{"tool": "state", "input": {{"above": {number}, "below": 1.5}}}}'
        assert calls(reply) == [("state", {"above": number, "below": 1.5})]


def test_no_damage_makes_it_raise_or_give_what_cannot_be_stored():
    rng = random.Random(6)
    found = [call for _ in range(3000) for call in calls(mutant(rng))]
    assert 500 < found.count("malformed") < len(found) - 500
    json.dumps(found, allow_nan=False, ensure_ascii=False).encode()
