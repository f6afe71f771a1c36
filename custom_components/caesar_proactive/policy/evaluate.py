"""Judge a call. Pure."""

from .model import Decision, Policy, Verdict


def evaluate(policy: Policy, tool: str, *, read_only: bool) -> Decision:
    """Allow reads and listed tools; deny the rest."""
    if tool in policy.allowed_tools:
        return Decision(Verdict.ALLOW, "allowed_tools")
    return Decision(Verdict.ALLOW if read_only else Verdict.DENY, "default")
