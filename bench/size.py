"""Each benchmark's real size, or a tiny one that only shows that it still runs."""

import os

TINY = "BENCH_TINY"
"""Set in the environment, so that the homes' own processes see it too."""


def sized[T](real: T, *, tiny: T) -> T:
    """Return the one that is asked for."""
    return tiny if os.environ.get(TINY) else real
