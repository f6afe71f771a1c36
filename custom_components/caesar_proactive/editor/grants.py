"""What one trigger may do to the home, as a policy file of its own.

It is written as rules. An entry of `allowed_services` would hold for every trigger.
"""

from collections.abc import Sequence
import hashlib
import json
from typing import Any

from ..policy.model import Policy, Verdict
from ..util.journal import Json

_MAX_ID = 44


def document(trigger_id: str, grants: Sequence[Json], *, ask: bool) -> Json:
    """Return the file's contents, for some services with their entities."""
    name = trigger_id
    # What limits the model must not keep the trigger's own action from the valve.
    mine = f'trigger.id == "{trigger_id}" and not action.is_fixed'
    if len(name) > _MAX_ID:
        name = f"{name[:_MAX_ID]}-{hashlib.sha256(name.encode()).hexdigest()[:6]}"
    reach: dict[str, list[str]] = {}
    for grant in grants:
        reach.setdefault(grant["service"], []).extend(grant["entity_id"])

    def rule(key: str, actions: Sequence[str], when: str, verdict: Verdict) -> Json:
        return {
            "name": f"{name}-{key}",
            "actions": list(actions),
            "when": when,
            "verdict": verdict.value,
        }

    rules = [rule("may", list(reach), mine, Verdict.ALLOW)]
    for number, (service, ids) in enumerate(reach.items(), 1):
        others = f'action.entities | reject("in", {json.dumps(ids)}) | list != []'
        if ids:
            rules.append(
                rule(f"only-{number}", [service], f"{mine} and {others}", Verdict.DENY)
            )
    if ask:
        rules.append(rule("asks", list(reach), mine, Verdict.REQUIRE_CONFIRM))
    return {"version": 1, "rules": rules}


def read(policy: Policy) -> dict[str, Any]:
    """Return the `grants` and `ask` that a file of ours holds."""
    reach: dict[str, list[str]] = {}
    for rule in policy.rules:
        names = rule.when.names if rule.when and rule.verdict is Verdict.DENY else ()
        for service in rule.actions:
            ids = (one.value for one in names if one.kind == "exact_entity")
            reach.setdefault(service, []).extend(ids)
    verdicts = {rule.verdict for rule in policy.rules}
    return {
        "grants": [{"service": key, "entity_id": ids} for key, ids in reach.items()],
        "ask": not reach or Verdict.REQUIRE_CONFIRM in verdicts,
    }
