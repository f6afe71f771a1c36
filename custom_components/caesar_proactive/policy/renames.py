"""Keep a restriction on its entity through a rename, until the file is mended."""

from collections.abc import Mapping, MutableMapping
from dataclasses import replace
from typing import Any

from ..util.text import matches
from .model import Action, Policy, Verdict


def record(
    renamed: MutableMapping[str, str], policy: Policy, old: str, new: str
) -> None:
    """Add a rename to `renamed`, which maps each old id to the present one."""
    for earlier in [key for key, present in renamed.items() if present == old]:
        renamed[earlier] = new
    # If another entity has had this id before, the file's name is still that one's.
    if old not in renamed:
        renamed[old] = new
    prune(renamed, policy)


def prune(renamed: MutableMapping[str, str], policy: Policy) -> None:
    """Forget the old ids that no restriction depends on."""
    for old, new in list(renamed.items()):
        if old == new or not (policy.broken or _depends_on(policy, old, new)):
            del renamed[old]


def _depends_on(policy: Policy, old: str, new: str) -> bool:
    hidden = policy.hidden_entities
    if matches(old, hidden) and not matches(new, hidden):
        return True
    return any(
        old in rule.actions or (rule.when and old in rule.when.entity_ids)
        for rule in policy.rules
        if rule.verdict is not Verdict.ALLOW
    )


def hidden_entities(renamed: Mapping[str, str], policy: Policy) -> tuple[str, ...]:
    """Return what the policy hides, under its present names too."""
    patterns = policy.hidden_entities
    return (*patterns, *(new for old, new in renamed.items() if matches(old, patterns)))


def with_former_names(renamed: Mapping[str, str], action: Action) -> Action:
    """Return an action that is also restricted as it would have been before."""
    reached = (*action.entities, *action.groups)
    pairs = [(new, old) for old, new in renamed.items() if new in reached]
    if not pairs:
        return action
    # A rule may use all of the old ids, or only one of them.
    tables = [dict(pairs), *({new: old} for new, old in pairs)]
    former = [
        replace(
            variant,
            input=_with_old_ids(variant.input, old_ids),
            entities=_with_old_ids(variant.entities, old_ids),
            groups=_with_old_ids(variant.groups, old_ids),
        )
        for old_ids in tables
        for variant in (action, *action.variants)
    ]
    return replace(action, variants=(*action.variants, *former))


def _with_old_ids(value: Any, old_ids: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return type(value)(
            {key: _with_old_ids(item, old_ids) for key, item in value.items()}
        )
    if isinstance(value, list | tuple):
        return type(value)(_with_old_ids(item, old_ids) for item in value)
    return old_ids.get(value, value) if isinstance(value, str) else value
