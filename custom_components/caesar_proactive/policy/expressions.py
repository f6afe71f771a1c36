"""Compile an expression once, and evaluate it with nothing but the facts."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
import math
import re
from typing import Any, Self

from jinja2 import (
    ChainableUndefined,
    StrictUndefined,
    Template,
    TemplateSyntaxError,
    Undefined,
    UndefinedError,
    nodes,
)
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment

from .expression_check import FILTERS, TESTS, Vocabulary, check
from .facts import ExpressionError, Facts


class Missing(ChainableUndefined):
    """A key that an event or body lacks: it equals nothing, and is no error."""

    __slots__ = ()
    __hash__ = ChainableUndefined.__hash__

    def _never(self, _other: object) -> Any:
        return False

    __eq__ = __lt__ = __le__ = __gt__ = __ge__ = _never


def _number(convert: Callable[[float], float]) -> Callable[..., Any]:
    """Jinja's own filters turn what is no number into 0, which would pass a test."""

    def number(value: Any, default: float | None = None) -> Any:
        if not isinstance(value, Undefined):
            with suppress(TypeError, ValueError):
                if math.isfinite(found := float(value)):
                    return convert(found)
        if default is None and not isinstance(value, Missing):
            raise ExpressionError("a value that it reads is not a number")
        return value if default is None else default

    return number


def _regex(find: Callable[..., Any]) -> Callable[..., bool]:
    def test(value: Any, pattern: str, ignorecase: bool = False) -> bool:
        found = find(pattern, str(value), re.IGNORECASE if ignorecase else 0)
        return bool(found) and not isinstance(value, Missing)

    return test


class _Sandbox(ImmutableSandboxedEnvironment):
    """A dot reaches a key, never a Python attribute: `body.items` is the sender's."""

    def __init__(self, undefined: type[Undefined]) -> None:
        super().__init__(undefined=undefined, optimized=False)
        self.filters |= {"float": _number(float), "int": _number(int)}
        self.tests |= {"search": _regex(re.search), "match": _regex(re.match)}
        self.filters = {name: self.filters[name] for name in FILTERS}
        self.tests = {name: self.tests[name] for name in TESTS}

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return obj[argument]
        except TypeError, LookupError:
            return self.undefined(name=str(argument))

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)


_STRICT, _LENIENT = _Sandbox(StrictUndefined), _Sandbox(Missing)


@dataclass(frozen=True, slots=True)
class Expression:
    """An expression that passed the checks."""

    text: str
    entity_ids: frozenset[str] = field(compare=False)
    """The entities that it reads by a literal id."""
    paths: frozenset[str] = field(compare=False)
    """The dotted names that it uses, with all their beginnings."""
    template: Template = field(compare=False, repr=False)

    @classmethod
    def parse(cls, text: str, vocabulary: Vocabulary) -> Self:
        """Return the compiled expression, or raise `ValueError` with the fix."""
        sandbox = _LENIENT if "body" in vocabulary else _STRICT
        if text.startswith("{{") and text.endswith("}}"):
            text = text[2:-2].strip()
        try:
            parser = Parser(sandbox, text, state="variable")
            tree = parser.parse_expression()
            if not parser.stream.eos:
                raise ValueError(
                    "has more after its end. Compare with ==, join with and."
                )
            entity_ids, paths = check(tree, vocabulary)
            result = nodes.Assign(nodes.Name("result", "store"), tree, lineno=1)
            program = nodes.Template([result], lineno=1)
            program.set_environment(sandbox)
            return cls(text, entity_ids, paths, sandbox.from_string(program))
        except TemplateSyntaxError, RecursionError, SyntaxError:
            raise ValueError(
                "is not an expression. Check its quotes and brackets."
            ) from None


class Evaluator:
    """Evaluates expressions against one set of facts."""

    def __init__(self, facts: Facts, names: Mapping[str, Any]) -> None:
        self.names = facts.names() | dict(names)
        self._context: Context | None = None

    def value(self, expression: Expression) -> Any:
        """Return an expression's value, or raise `ExpressionError`."""
        template = expression.template
        # Making a context costs more than most expressions, so one serves all.
        context = self._context = self._context or template.new_context(
            self.names, shared=True
        )
        try:
            for _ in template.root_render_func(context):
                pass
        except ExpressionError:
            raise
        except UndefinedError:
            raise ExpressionError("a key that it reads is missing") from None
        except Exception as err:
            raise ExpressionError("it mixes values of different kinds") from err
        return context.vars["result"]
