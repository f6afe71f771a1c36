"""Count tokens without the model's tokenizer, and notice a request that was cut."""

from collections.abc import Iterable
import re

# Errs upward: about what a tokenizer that splits numbers into digits would give.
_PIECE = re.compile(r"[A-Za-z]{1,6}|[!-/:-@\[-`{-~]{1,2}|\s{2,16}|[^ ]")
# No tokenizer joins two words.
_WORD = re.compile(r"[^\W_]+")
_PER_TURN = 5
_SMALLEST_CONTEXT = 2048
# A count below our own system message is no count of the request.
_LEAST_CREDIBLE = 200


def estimate(text: str) -> int:
    """Return how many tokens a text is likely to take at most."""
    return len(_PIECE.findall(text))


def estimate_turns(turns: Iterable[str]) -> int:
    """Return the same for a conversation."""
    return sum(estimate(turn) + _PER_TURN for turn in turns)


def context_if_cut(
    turns: list[str], read: int, reported: int | None = None
) -> int | None:
    """Return a server's likely context, if it read less than it was sent."""
    if read < _LEAST_CREDIBLE or sum(map(len, turns)) <= _SMALLEST_CONTEXT:
        return None
    context = max(1 << (read - 1).bit_length(), _SMALLEST_CONTEXT)
    if (sent := estimate_turns(turns)) <= context:
        return None
    # A request may come to that many by chance.
    if context - read <= 1 and not (reported and sent <= reported):
        return context
    if read >= sum(len(_WORD.findall(turn)) for turn in turns):
        return None
    # Whole turns were dropped, so the count says little. Try the commonest size first.
    return max(context, 4096) if sent > 4096 else context
