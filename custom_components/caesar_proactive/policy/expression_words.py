"""Say a simple expression in words. Any other is shown as it is written."""

from typing import Any

from jinja2 import nodes

from ..config.naming import Naming
from ..util.words import either, every, say
from .expression_check import path_of
from .expressions import Expression
from .facts import WEEKDAYS

_RELATIONS = {"gt": "above", "lt": "below", "eq": "is", "in": "is", "ne": "is_not"}


def in_words(expression: Expression, naming: Naming) -> str:
    """Return what must hold."""
    try:
        return _words(expression.tree, naming)
    except LookupError:
        return expression.text


def _words(node: nodes.Node, naming: Naming, *, negated: bool = False) -> str:
    """Return a node in words, or raise `LookupError` if it is not simple enough."""
    verb = "is_not" if negated else "is"
    match node:
        case nodes.Not(node=inner):
            return _words(inner, naming, negated=not negated)
        case nodes.And() | nodes.Or() if not negated:
            parts = [_words(one, naming) for one in (node.left, node.right)]
            return every(parts) if isinstance(node, nodes.And) else f"({either(parts)})"
        case nodes.Call(node=nodes.Name(name="is_state"), args=[entity, values]):
            entity_id = str(_constants(entity)[0])
            states = either(
                naming.state(entity_id, str(one)) for one in _constants(values)
            )
            return say(f"test_{verb}", who=naming.name(entity_id), value=states)
        case nodes.Call(args=[start, end]) if (
            path_of(node.node) == ["time", "between"] and not negated
        ):
            return say(
                "test_between", start=_constants(start)[0], end=_constants(end)[0]
            )
        case nodes.Compare(expr=left, ops=[nodes.Operand(op=op, expr=right)]):
            relation = _RELATIONS[op]
            if (op == "in") != _is_list(right):
                # It looks for a part of a text, or compares with a whole list.
                raise LookupError
            who, value = _sides(left, right, naming)
            key = f"test_{relation}_not" if negated else f"test_{relation}"
            return say(key, who=who, value=value)
    if path_of(node) == ["presence", "away"]:
        return say("test_home" if negated else "test_away")
    if path_of(node) == ["presence", "home"]:
        return say("test_away" if negated else "test_home")
    raise LookupError


def _constants(node: nodes.Node) -> list[Any]:
    """Return every value that a node is or lists; raise if one is not a constant."""
    match node:
        case nodes.Const(value=value):
            return [value]
        case nodes.Neg(node=nodes.Const(value=int() | float() as value)):
            return [-value]
        case nodes.List(items=[_, *_] as items) | nodes.Tuple(items=[_, *_] as items):
            if not any(map(_is_list, items)):
                return [value for item in items for value in _constants(item)]
    raise LookupError


def _is_list(node: nodes.Node) -> bool:
    return isinstance(node, nodes.List | nodes.Tuple)


def _sides(left: nodes.Node, right: nodes.Node, naming: Naming) -> tuple[str, str]:
    values = _constants(right)
    is_number = False
    match left:
        case nodes.Filter(name="float", node=nodes.Node() as inner, args=[], kwargs=[]):
            left = inner
            is_number = True
    path = path_of(left)
    match left:
        case nodes.Call(node=nodes.Name(name="states"), args=[entity]):
            entity_id = str(_constants(entity)[0])
            # A state is text, so it equals a number only once it has been converted.
            if is_number and all(type(value) in (int, float) for value in values):
                limits = (naming.number(entity_id, value) for value in values)
                return naming.name(entity_id), either(limits)
        case _ if len(path) > 1 and path[0] in ("body", "event"):
            return " ".join(path[1:]), either(map(str, values))
        case _ if path == ["time", "weekday"] and {*values} <= {*WEEKDAYS}:
            days = (say(f"day_{WEEKDAYS.index(value)}") for value in values)
            return say("test_day"), either(days)
    raise LookupError
