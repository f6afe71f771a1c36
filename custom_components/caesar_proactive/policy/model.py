"""The policy as loaded, and what it answers."""

from dataclasses import dataclass
from enum import StrEnum


class Verdict(StrEnum):
    """What is to happen to a call."""

    ALLOW = "allow"
    DENY = "deny"


@dataclass(frozen=True, slots=True)
class Policy:
    """The user's policy. The empty one lets only reads pass."""

    allowed_tools: tuple[str, ...] = ()


@dataclass(frozen=True, slots=True)
class Decision:
    """A verdict and the rule that gave it."""

    verdict: Verdict
    rule: str
