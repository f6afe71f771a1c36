"""Find at load what would otherwise fail, or quietly never hold, at 3 am."""

from collections.abc import Collection, Mapping
import re
from typing import Any

from jinja2 import nodes

from homeassistant.core import valid_entity_id

from ..util.text import did_you_mean
from .facts import WEEKDAYS, window

type Vocabulary = Mapping[str, Any]
"""Names, each with its keys; `...` for any keys; or an int, its count of arguments."""

COMMON: Vocabulary = {
    "time": {"between": 2, "hour": (), "weekday": ()},
    "presence": {"home": (), "away": ()},
    "trigger": {"id": ()},
    "states": 1,
    "is_state": 2,
    "state_attr": 2,
}
FILTERS = (
    *("abs", "count", "default", "first", "float", "int", "join", "last", "length"),
    *("list", "lower", "map", "max", "min", "reject", "rejectattr", "replace", "round"),
    *("select", "selectattr", "sort", "string", "sum", "trim", "unique", "upper"),
)
TESTS = (
    *("boolean", "defined", "divisibleby", "eq", "equalto", "even", "false", "ge"),
    *("gt", "in", "le", "lt", "mapping", "match", "ne", "none", "number", "odd"),
    *("search", "string", "true", "undefined"),
)
_WORDS = {"time.weekday": WEEKDAYS, "action.scope": ("all", "some", "one")}
# Short enough not to be a secret on the wrong line.
_QUOTABLE = re.compile(r"[\w.]{1,30}")


def check(tree: nodes.Node, known: Vocabulary) -> tuple[frozenset[str], frozenset[str]]:
    """Return the entities and the dotted names in use, or raise `ValueError`."""
    checker = _Checker(known)
    checker.visit(tree)
    return frozenset(checker.entity_ids), frozenset(checker.paths)


def _path(node: nodes.Node | None) -> list[str]:
    """Return `a.b["c"]` as its parts, or nothing if it is anything else."""
    match node:
        case nodes.Name(name=name):
            return [name]
        case (
            nodes.Getattr(node=inner, attr=key)
            | nodes.Getitem(node=inner, arg=nodes.Const(value=str(key)))
        ) if start := _path(inner):
            return [*start, key]
    return []


def _literals(node: nodes.Node) -> list[Any]:
    items = node.items if isinstance(node, nodes.List | nodes.Tuple) else [node]
    return [item.value for item in items if isinstance(item, nodes.Const)]


def _require(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        shown = f" {name}" if _QUOTABLE.fullmatch(name) else ""
        fix = did_you_mean(name, known) or f" Use one of: {', '.join(known)}."
        raise ValueError(f"has an unknown {kind}{shown}.{fix}")


class _Checker:
    def __init__(self, known: Vocabulary) -> None:
        self._known = known
        self.entity_ids: set[str] = set()
        self.paths: set[str] = set()

    def visit(self, node: nodes.Node) -> None:
        if path := _path(node):
            meaning = self._look_up(path)
            if isinstance(meaning, int):
                raise ValueError(f"must call {'.'.join(path)}(...) with its arguments.")
            if isinstance(meaning, Mapping):
                raise ValueError(f"needs a key after {path[-1]}: {', '.join(meaning)}.")
            return
        match node:
            case nodes.Call():
                self._call(node)
            case nodes.Filter(name=name):
                _require("filter", name, FILTERS)
            case nodes.Test():
                self._test(node)
            case nodes.Compare(expr=left, ops=[first, *_]):
                self._compare(left, first.expr)
                self._compare(first.expr, left)
            case nodes.Pow():
                raise ValueError("cannot use **.")
        exclude = ("node",) if isinstance(node, nodes.Call) else ()
        for child in node.iter_child_nodes(exclude=exclude):
            self.visit(child)

    def _look_up(self, path: list[str]) -> Any:
        meaning: Any = self._known
        for depth, part in enumerate(path, 1):
            self.paths.add(".".join(path[:depth]))
            if meaning is ...:
                continue
            if not meaning or isinstance(meaning, int):
                raise ValueError(f"has a key after {path[depth - 2]}, which has none.")
            _require("name", part, meaning)
            meaning = meaning[part] if isinstance(meaning, Mapping) else ...
        return meaning

    def _call(self, node: nodes.Call) -> None:
        path = _path(node.node)
        count = self._look_up(path)
        if not isinstance(count, int):
            raise ValueError(
                "can only call states, is_state, state_attr and time.between."
            )
        if len(node.args) != count or node.kwargs:
            raise ValueError(f"must give {'.'.join(path)} {count} plain argument(s).")
        given = [_literals(argument) for argument in node.args]
        if path[0] == "time":
            try:
                if all(given):
                    window(given[0][0], given[1][0])
            except ValueError:
                raise ValueError('needs two different times such as "22:00".') from None
            return
        for entity_id in given[0]:
            if not valid_entity_id(entity_id := str(entity_id).lower()):
                raise ValueError(f'must give {path[0]} an id such as "lock.front".')
            self.entity_ids.add(entity_id)

    def _test(self, node: nodes.Test) -> None:
        _require("test", node.name, TESTS)
        if node.name in ("search", "match"):
            try:
                re.compile(_literals(node.args[0])[0])
            except re.PatternError, IndexError, TypeError:
                raise ValueError(
                    f"must give {node.name} a valid regex in quotes."
                ) from None

    def _compare(self, one: nodes.Node, other: nodes.Node) -> None:
        values = _literals(other)
        if words := _WORDS.get(".".join(_path(one))):
            for value in values:
                _require("value", str(value), words)
        is_state = isinstance(one, nodes.Call) and _path(one.node) == ["states"]
        if is_state and not all(isinstance(value, str) for value in values):
            raise ValueError("compares a state, which is text. Add | float, or quotes.")
