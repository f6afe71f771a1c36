"""Say a simple expression in words. Any other is shown as it is written."""

from jinja2 import nodes

from ..config.naming import Naming
from ..util.words import either, every, say
from .expression_check import literals, path_of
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
    verb = "is_not" if negated else "is"
    match node:
        case nodes.Not(node=inner):
            return _words(inner, naming, negated=not negated)
        case nodes.And() | nodes.Or() if not negated:
            parts = [_words(one, naming) for one in (node.left, node.right)]
            return every(parts) if isinstance(node, nodes.And) else f"({either(parts)})"
        case nodes.Call(node=nodes.Name(name="is_state"), args=[entity, values]):
            entity_id = literals(entity)[0]
            states = either(
                naming.state(entity_id, str(one)) for one in literals(values)
            )
            return say(f"test_{verb}", who=naming.name(entity_id), value=states)
        case nodes.Call(args=[start, end]) if (
            path_of(node.node) == ["time", "between"] and not negated
        ):
            return say("test_between", start=literals(start)[0], end=literals(end)[0])
        case nodes.Compare(expr=left, ops=[nodes.Operand(op=op, expr=right)]):
            relation = _RELATIONS[op]
            who, value = _sides(left, right, naming)
            return say(f"test_{relation}" + "_not" * negated, who=who, value=value)
    if (path := path_of(node))[0] == "presence":
        return say("test_away" if (path[1] == "away") != negated else "test_home")
    raise LookupError


def _sides(left: nodes.Node, right: nodes.Node, naming: Naming) -> tuple[str, str]:
    values = (
        [-literals(right.node)[0]] if isinstance(right, nodes.Neg) else literals(right)
    )
    if isinstance(left, nodes.Filter) and left.name == "float" and left.node:
        left = left.node
    match left, values:
        case nodes.Call(node=nodes.Name(name="states"), args=[entity]), [
            int() | float() as limit
        ]:
            entity_id = literals(entity)[0]
            return naming.name(entity_id), naming.number(entity_id, limit)
        case _, [_, *_] if (path := path_of(left))[0] in ("body", "event"):
            return " ".join(path[1:]), either(map(str, values))
        case _, [_, *_] if path_of(left) == ["time", "weekday"]:
            return say("test_day"), either(
                say(f"day_{WEEKDAYS.index(v)}") for v in values
            )
    raise LookupError
