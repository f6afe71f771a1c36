"""Lists that hold each item once."""

from collections.abc import Iterable


def union(*groups: Iterable[str]) -> list[str]:
    """Return each item once, in order."""
    return list(dict.fromkeys(item for group in groups for item in group))
