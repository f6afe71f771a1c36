"""What a real model wrote in the evaluation stays readable."""

import json

from custom_components.caesar_proactive.brains.reply import Malformed, read
from custom_components.caesar_proactive.tools.gate import TOOL_INPUTS
from testbed.process import ROOT


def test_each_run_ends_in_a_call_or_in_declining():
    runs = json.loads((ROOT / "evals" / "recorded" / "smollm3-3b.json").read_bytes())
    endings = {case: read(replies[-1], TOOL_INPUTS) for case, replies in runs.items()}

    assert len(endings) == 42
    for case, ending in endings.items():
        assert ending.calls or ending.declined, case
        assert not any(isinstance(call, Malformed) for call in ending.calls), case
