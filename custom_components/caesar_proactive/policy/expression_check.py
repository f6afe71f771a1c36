"""Check an expression at load, for what would later fail or never be true."""

from collections.abc import Collection, Mapping
import re
from typing import Any, TypeGuard

from jinja2 import nodes
import regex

from homeassistant.core import valid_entity_id

from ..config.names import Kind, Name
from ..util.text import did_you_mean
from ..util.words import say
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
_ALLOWED_VALUES = {"time.weekday": WEEKDAYS, "action.scope": ("all", "some", "one")}
# The kind of name that each of these holds.
_NAME_KINDS: dict[str, Kind] = {
    "action.entities": "exact_entity",
    "action.input.entity_id": "exact_entity",
    "action.input.target.entity_id": "exact_entity",
    "action.input.service": "exact_service",
    "action.name": "exact_service",
    "event.entity_id": "exact_entity",
    "event.new_state.state": "exact_state",
    "event.old_state.state": "exact_state",
    "trigger.id": "trigger",
}
_LISTS = ("action.entities", "action.input.entity_id", "action.input.target.entity_id")
_COMPARISONS = ("eq", "equalto", "ne", "in", "notin")
_MEMBERSHIP = ("in", "notin")
# The relation of the right side of `in` to its left side.
_CONTAINS = "contains"
# Short enough not to be a secret on the wrong line.
_QUOTABLE = re.compile(r"[\w.]{1,30}")


def check(
    tree: nodes.Node, known: Vocabulary
) -> tuple[tuple[Name, ...], frozenset[str]]:
    """Return what it names of the home and its dotted names, or raise `ValueError`."""
    checker = _Checker(known)
    checker.visit(tree)
    return tuple(dict.fromkeys(checker.names)), frozenset(checker.paths)


def path_of(node: nodes.Node | None) -> list[str]:
    """Return `a.b["c"]` as its parts, or nothing if it is anything else."""
    match node:
        case nodes.Name(name=name):
            return [name]
        case (
            nodes.Getattr(node=inner, attr=key)
            | nodes.Getitem(node=inner, arg=nodes.Const(value=str(key)))
        ) if start := path_of(inner):
            return [*start, key]
    return []


def literals(node: nodes.Node) -> list[Any]:
    """Return the constants that a node is, or lists."""
    items = node.items if isinstance(node, nodes.List | nodes.Tuple) else [node]
    return [item.value for item in items if isinstance(item, nodes.Const)]


def _require(kind: str, name: str, known: Collection[str]) -> None:
    if name not in known:
        shown = f" {name}" if _QUOTABLE.fullmatch(name) else ""
        fix = did_you_mean(name, known)
        if not fix:
            fix = " " + say("use_one_of", known=", ".join(known))
        raise ValueError(
            say("has_unknown", kind=say(f"kind_{kind}"), name=shown, fix=fix)
        )


def _not_text_warning(path: str) -> Name:
    return Name("doubt", say("compares_text", path=path))


class _Checker:
    def __init__(self, known: Vocabulary) -> None:
        self._known = known
        self.names: list[Name] = []
        self.paths: set[str] = set()

    def visit(self, node: nodes.Node) -> None:
        if path := path_of(node):
            meaning = self._look_up(path)
            if isinstance(meaning, int):
                raise ValueError(say("must_call", path=".".join(path)))
            if isinstance(meaning, Mapping):
                raise ValueError(
                    say("needs_key", path=path[-1], keys=", ".join(meaning))
                )
            return
        match node:
            case nodes.Call():
                self._call(node)
            case nodes.Filter(name=name):
                _require("filter", name, FILTERS)
                self._filter(node)
            case nodes.Test():
                self._test(node)
            case nodes.Compare(expr=left, ops=operands):
                for operand in operands:
                    self._compare_both_ways(left, operand.op, operand.expr)
                    left = operand.expr
            case nodes.Pow():
                raise ValueError(say("no_power"))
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
                raise ValueError(say("needless_key", path=path[depth - 2]))
            _require("name", part, meaning)
            meaning = meaning[part] if isinstance(meaning, Mapping) else ...
        return meaning

    def _call(self, node: nodes.Call) -> None:
        path = path_of(node.node)
        count = self._look_up(path)
        if not isinstance(count, int):
            raise ValueError(say("only_functions"))
        if len(node.args) != count or node.kwargs:
            raise ValueError(say("argument_count", path=".".join(path), count=count))
        given = [literals(argument) for argument in node.args]
        if path[0] == "time":
            try:
                if all(given):
                    window(given[0][0], given[1][0])
            except ValueError:
                raise ValueError(say("needs_times")) from None
            return
        for literal in given[0]:
            entity_id = str(literal).lower()
            if not valid_entity_id(entity_id):
                raise ValueError(say("needs_entity_id", path=path[0]))
            self.names.append(Name("entity", entity_id))
            if path[0] == "is_state":
                for value in given[1]:
                    self.names.append(Name("state", str(value), (entity_id,)))

    def _test(self, node: nodes.Test) -> None:
        _require("test", node.name, TESTS)
        if node.name in ("search", "match"):
            try:
                regex.compile(literals(node.args[0])[0])
            except regex.error, IndexError, TypeError:
                raise ValueError(say("needs_regex", name=node.name)) from None
        elif node.name in _COMPARISONS and node.args:
            self._compare_both_ways(node.node, node.name, node.args[0])

    def _filter(self, node: nodes.Filter) -> None:
        match node.name, node.args:
            case "select" | "reject", [nodes.Const(value=test), other]:
                if node.node and test in _COMPARISONS:
                    self._compare(node.node, _CONTAINS, other)

    def _compare_both_ways(
        self, left: nodes.Node, relation: str, right: nodes.Node
    ) -> None:
        self._compare(left, relation, right)
        self._compare(right, _CONTAINS if relation in _MEMBERSHIP else "eq", left)

    def _compare(self, subject: nodes.Node, relation: str, other: nodes.Node) -> None:
        """Check the literals in `other` against what `subject` can be."""
        self._note_names(subject, relation, other)
        values = literals(other)
        if allowed := _ALLOWED_VALUES.get(".".join(path_of(subject))):
            for value in values:
                _require("value", str(value), allowed)
        if _is_states_call(subject) and not all(isinstance(v, str) for v in values):
            raise ValueError(say("compares_state"))

    def _note_names(
        self, subject: nodes.Node, relation: str, other: nodes.Node
    ) -> None:
        """Note the literals that `subject` is compared with, to check in the home."""
        values = literals(other)
        path = ".".join(path_of(subject))
        is_text = isinstance(other, nodes.Const) and isinstance(other.value, str)
        if _is_item_of_list(subject):
            path = "action.entities"
        elif path in _LISTS:
            if is_text and relation != _CONTAINS:
                self.names.append(Name("doubt", say("compares_list", path=path)))
                return
        elif relation == _CONTAINS or (relation in _MEMBERSHIP and is_text):
            return  # It looks for a part of a text.
        if kind := _NAME_KINDS.get(path):
            self.names += [
                Name(kind, value) if isinstance(value, str) else _not_text_warning(path)
                for value in values
                if value is not None
            ]
        elif _is_states_call(subject) and subject.args:
            among = tuple(str(one).lower() for one in literals(subject.args[0]))
            if among:
                self.names += [Name("exact_state", str(one), among) for one in values]


def _is_states_call(node: nodes.Node) -> TypeGuard[nodes.Call]:
    return isinstance(node, nodes.Call) and path_of(node.node) == ["states"]


def _is_item_of_list(node: nodes.Node) -> bool:
    """Whether a node picks one entity of a call's, as `action.entities[0]` does."""
    match node:
        case (
            nodes.Getitem(node=inner)
            | nodes.Filter(name="first" | "last", node=nodes.Node() as inner)
        ):
            return ".".join(path_of(inner)) in _LISTS
    return False
