"""Compile an expression once, and evaluate it with nothing but the facts."""

from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
import math
from time import monotonic
from typing import Any, Self

from jinja2 import (
    ChainableUndefined,
    StrictUndefined,
    Template,
    TemplateSyntaxError,
    Undefined,
    UndefinedError,
    nodes,
    pass_context,
)
from jinja2.parser import Parser
from jinja2.runtime import Context
from jinja2.sandbox import ImmutableSandboxedEnvironment
import regex

from ..config.names import Name
from ..util.words import say
from .expression_check import FILTERS, TESTS, Vocabulary, check
from .facts import ExpressionError, Facts

MAX_REGEX_SECONDS = 0.025
_TIME_LEFT = "time left"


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
        if default is not None:
            return default
        if isinstance(value, Missing):
            return value
        raise ExpressionError(say("value_no_number"))

    return number


def _regex(find: Callable[..., Any]) -> Callable[..., bool]:
    @pass_context
    def test(
        context: Context, value: Any, pattern: str, ignorecase: bool = False
    ) -> bool:
        if find is regex.search:
            # A leading .* finds nothing more, and makes the search quadratic.
            pattern = regex.sub(r"^\.\*\??(?![+{])", "", pattern)
        flags = regex.IGNORECASE if ignorecase else 0
        started = monotonic()
        # A millisecond is always left, so that an easy pattern works after a slow one.
        seconds = max(context.vars.get(_TIME_LEFT, MAX_REGEX_SECONDS), 0.001)
        try:
            found = find(pattern, str(value), flags, timeout=seconds, concurrent=False)
        except TimeoutError:
            raise ExpressionError(say("pattern_slow")) from None
        finally:
            context.vars[_TIME_LEFT] = seconds - (monotonic() - started)
        return bool(found) and not isinstance(value, Missing)

    return test


class _Sandbox(ImmutableSandboxedEnvironment):
    """A dot reaches a key, never a Python attribute: `body.items` is the sender's."""

    intercepted_binops = frozenset(("*", "%"))

    def __init__(self, undefined: type[Undefined]) -> None:
        super().__init__(undefined=undefined, optimized=False)
        self.filters |= {"float": _number(float), "int": _number(int)}
        self.tests |= {"search": _regex(regex.search), "match": _regex(regex.match)}
        self.filters = {name: self.filters[name] for name in FILTERS}
        self.tests = {name: self.tests[name] for name in TESTS}

    def call_binop(self, context: Context, operator: str, left: Any, right: Any) -> Any:
        # Repeating or padding a sender's text could fill the memory.
        if any(isinstance(side, str | list | tuple) for side in (left, right)):
            raise ExpressionError(say("calculates_text"))
        return super().call_binop(context, operator, left, right)

    def getitem(self, obj: Any, argument: Any) -> Any:
        try:
            return obj[argument]
        except TypeError, LookupError:
            return self.undefined(name=str(argument))

    def getattr(self, obj: Any, attribute: str) -> Any:
        return self.getitem(obj, attribute)


_STRICT = _Sandbox(StrictUndefined)
_LENIENT = _Sandbox(Missing)


@dataclass(frozen=True, slots=True)
class Expression:
    """An expression that passed the checks."""

    text: str
    names: tuple[Name, ...] = field(compare=False)
    """What it names of the home."""
    paths: frozenset[str] = field(compare=False)
    """The dotted names that it uses, with their prefixes: `time` and `time.hour`."""
    template: Template = field(compare=False, repr=False)
    tree: nodes.Node = field(compare=False, repr=False)

    @property
    def entity_ids(self) -> set[str]:
        """The entities that it reads, or compares with, by a literal id."""
        return {name.value for name in self.names if name.kind.endswith("entity")}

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
                raise ValueError(say("more_after_end"))
            names, paths = check(tree, vocabulary)
            result = nodes.Assign(nodes.Name("result", "store"), tree, lineno=1)
            program = nodes.Template([result], lineno=1)
            program.set_environment(sandbox)
            return cls(text, names, paths, sandbox.from_string(program), tree)
        except TemplateSyntaxError, RecursionError, SyntaxError:
            raise ValueError(say("no_expression")) from None


class Evaluator:
    """Evaluates expressions against one set of facts."""

    def __init__(self, facts: Facts, names: Mapping[str, Any]) -> None:
        self.names = facts.names() | dict(names)
        self._context: Context | None = None

    def value(self, expression: Expression) -> Any:
        """Return an expression's value, or raise `ExpressionError`."""
        template = expression.template
        # Making a context costs more than most expressions, so one serves all.
        if self._context is None:
            self._context = template.new_context(self.names, shared=True)
        context = self._context
        try:
            for _ in template.root_render_func(context):
                pass
        except ExpressionError:
            raise
        except UndefinedError:
            raise ExpressionError(say("value_key_missing")) from None
        except Exception as err:
            raise ExpressionError(say("mixes_text")) from err
        return context.vars["result"]
