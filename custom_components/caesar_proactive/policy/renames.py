"""Keep a restriction on its entity through a rename, until the file is mended."""

from collections.abc import Iterator, Mapping, MutableMapping
from dataclasses import replace
from typing import Any

from ..util.text import matches
from .model import Action, Policy, Verdict


def note(renamed: MutableMapping[str, str], policy: Policy, old: str, new: str) -> None:
    """Take a rename into a table of old ids, each with the entity's present one."""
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
    if matches(old, policy.hidden_entities) and not matches(
        new, policy.hidden_entities
    ):
        return True
    return any(
        old in rule.actions or (rule.when and old in rule.when.entity_ids)
        for rule in policy.rules
        if rule.verdict is not Verdict.ALLOW
    )


def hidden(renamed: Mapping[str, str], policy: Policy) -> tuple[str, ...]:
    """Return what the policy hides, under its present names too."""
    patterns = policy.hidden_entities
    return (*patterns, *(new for old, new in renamed.items() if matches(old, patterns)))


def with_former_names(renamed: Mapping[str, str], action: Action) -> Action:
    """Return an action that is also restricted as it would have been before."""
    reached = (*action.entities, *action.groups)
    pairs = [(new, old) for old, new in renamed.items() if new in reached]
    if not pairs:
        return action

    def former() -> Iterator[Action]:
        for back in (dict(pairs), *(dict([pair]) for pair in pairs)):
            for form in (action, *action.variants):
                keys = ("input", "entities", "groups")
                yield replace(form, **{k: _swap(getattr(form, k), back) for k in keys})

    return replace(action, variants=(*action.variants, *former()))


def _swap(value: Any, back: Mapping[str, str]) -> Any:
    if isinstance(value, dict):
        return type(value)({key: _swap(item, back) for key, item in value.items()})
    if isinstance(value, list | tuple):
        return type(value)(_swap(item, back) for item in value)
    return back.get(value, value) if isinstance(value, str) else value
