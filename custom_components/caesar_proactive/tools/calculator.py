"""Arithmetic on floats, so that no expression takes long or grows large."""

import ast
from collections.abc import Callable
import math
import operator

import voluptuous as vol

from ..errors import ToolError
from ..policy.model import Kind
from . import inputs
from .base import Caller, Input, Tool, ToolContext

_OPERATORS: dict[type, Callable[..., float]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: math.pow,
    ast.UAdd: operator.pos,
    ast.USub: operator.neg,
}
_FUNCTIONS: dict[str, Callable[..., float]] = {
    "abs": abs,
    "max": max,
    "min": min,
    "round": lambda value, digits=0: round(value, int(digits)),
    "sqrt": math.sqrt,
}


def _value(node: ast.expr) -> float:
    match node:
        case ast.Constant(int(number) | float(number)):
            return float(number)
        case ast.BinOp(left, sign, right):
            return _OPERATORS[type(sign)](_value(left), _value(right))
        case ast.UnaryOp(sign, operand):
            return _OPERATORS[type(sign)](_value(operand))
        case ast.Call(ast.Name(name), arguments, []):
            return _FUNCTIONS[name](*map(_value, arguments))
    raise SyntaxError


async def _run(_context: ToolContext, _caller: Caller, given: Input) -> str:
    expression = given["expression"].replace("^", "**")
    try:
        if math.isfinite(value := _value(ast.parse(expression, mode="eval").body)):
            return f"{value:.12g}"
    except SyntaxError, KeyError, TypeError, RecursionError, MemoryError:
        names = ", ".join(_FUNCTIONS)
        raise ToolError(f"Use only numbers, + - * / % ^ ( ) and {names}.") from None
    except ArithmeticError, ValueError:
        pass
    raise ToolError("The result is undefined or too large.")


CALCULATOR = Tool(
    name="calculator",
    usage='{"expression"}: arithmetic',
    schema=vol.Schema({vol.Required("expression"): inputs.text(500)}),
    run=_run,
    kind=Kind.TOOL,
    is_harmless=True,
)
