"""Arithmetic, and nothing else."""

import pytest

from custom_components.caesar_proactive.errors import ToolError
from custom_components.caesar_proactive.tools.calculator import CALCULATOR
from tests.acting import run
from tests.home import call, hook


async def calculate(text):
    return await CALCULATOR.run(None, None, CALCULATOR.schema({"expression": text}))


@pytest.mark.parametrize(
    ("text", "result"),
    [(" 0.1 + 0.2", "0.3"), ("2 * 3^2", "18"), ("round(-sqrt(2), 2)", "-1.41")],
)
async def test_it_calculates(text, result):
    assert await calculate(text) == result


@pytest.mark.parametrize(
    "text",
    ["1/0", "9^9^9", "1e999", "sqrt(-1)", "open(1)", "(1).real", "'a'*9", "1<<9", "("],
)
async def test_anything_else_is_an_error(text):
    with pytest.raises(ToolError):
        await calculate(text)


async def test_the_policy_must_allow_it(home):
    await home.start([hook()])
    assert "Denied" in await run(home, call("calculator", expression="6*7"))
    home.write("policy.yaml", "allowed_tools: [calculator]")
    await home.reload()
    assert "\n42\n" in await run(home, call("calculator", expression="6*7"))
