"""The policy as loaded, what it is asked, and what it answers."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import date
from enum import StrEnum
from typing import Any

from .expressions import Expression

type Pins = Mapping[str, tuple[str, ...]]
"""Keys, each with the values that it may have."""

EXPIRES_SECONDS = 3600
"""For how long a question can be answered, unless its rule says otherwise."""


class Verdict(StrEnum):
    """What is to happen to a call."""

    ALLOW = "allow"
    REQUIRE_CONFIRM = "require_confirm"
    DENY = "deny"


@dataclass(frozen=True, slots=True)
class Grant:
    """One entry of `allowed_tools` or `allowed_services`."""

    name: str
    pins: Pins | None = None
    """A tool's `input`, or a service's `data`."""
    target: Pins | None = None


@dataclass(frozen=True, slots=True)
class Rule:
    """One entry of `rules`."""

    name: str
    actions: tuple[str, ...]
    verdict: Verdict
    when: Expression | None = None
    expires_seconds: int = EXPIRES_SECONDS
    dry_run_until: date | None = None
    stops_critical_alerts: bool | None = None


@dataclass(frozen=True, slots=True)
class Policy:
    """All the policy files together. The empty one lets only reads pass."""

    allowed_tools: tuple[Grant, ...] = ()
    allowed_services: tuple[Grant, ...] = ()
    hidden_entities: tuple[str, ...] = ()
    rules: tuple[Rule, ...] = ()
    broken: bool = False
    """Whether this is only the last good policy, since the files are now wrong."""
    is_unknown: bool = False
    """Whether the files are wrong, and there is no last good policy."""
    rule_cache: dict[tuple[str, ...], list[Rule]] = field(
        default_factory=dict, init=False, compare=False, repr=False
    )
    """A cache of the rules that cover an action, by the action's names."""

    def __add__(self, other: Policy) -> Policy:
        return Policy(
            allowed_tools=self.allowed_tools + other.allowed_tools,
            allowed_services=self.allowed_services + other.allowed_services,
            hidden_entities=self.hidden_entities + other.hidden_entities,
            rules=self.rules + other.rules,
        )

    def granted(self) -> list[str]:
        """Return the names and globs that something allows, at least at times."""
        names = [grant.name for grant in self.allowed_tools + self.allowed_services]
        for rule in self.rules:
            if rule.verdict is Verdict.ALLOW:
                names += rule.actions
        return names


class Kind(StrEnum):
    """What it takes for an action to be allowed."""

    READ = "read"
    TOOL = "tool"
    SERVICE = "service"
    ALERT = "alert"


@dataclass(frozen=True, slots=True)
class Action:
    """A tool or service, and what it would really reach."""

    name: str
    kind: Kind
    input: Mapping[str, Any]
    entities: tuple[str, ...] = ()
    scope: str = "one"
    groups: tuple[str, ...] = ()
    """The groups that stand between the call and its entities."""
    other_names: tuple[str, ...] = ()
    """Other names for its effect. Rules on these can restrict it, but not allow it."""
    needs_grant_by_id: bool = False
    """Whether its entities are scripts, scenes or automations that it would run."""
    needs_exact_grant: bool = False
    """Whether its effect cannot be seen, so that no glob may allow it."""
    variants: tuple[Action, ...] = ()
    """Other ways to write the same call. A rule that restricts one restricts it."""
    is_critical: bool = False
    """Whether it is a critical trigger's alert."""
    is_fixed: bool = False
    """Whether the owner wrote it, so that it needs no grant."""


@dataclass(frozen=True, slots=True)
class Decision:
    """A verdict, and the rule that gave it."""

    verdict: Verdict
    rule: str
    reason: str | None = None
    dry_run: tuple[str, ...] = ()
    expires_seconds: int = 0

    @property
    def is_allowed(self) -> bool:
        """Whether the call may go ahead now."""
        return self.verdict is Verdict.ALLOW

    def summary(self) -> dict[str, Any]:
        """Return it as the audit shows it."""
        return {
            "verdict": self.verdict.value,
            "rule": self.rule,
            "reason": self.reason,
            "dry_run": list(self.dry_run),
        }
