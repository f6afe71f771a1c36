"""Count tokens without the model's tokenizer, and notice a request that was cut."""

from collections.abc import Iterable
import re

# Errs upward: about what a tokenizer that splits numbers into digits would give.
_PIECE = re.compile(r"[A-Za-z]{1,6}|[!-/:-@\[-`{-~]{1,2}|\s{2,16}|[^ ]")
# No tokenizer joins two words.
_WORD = re.compile(r"[^\W_]+")
_PER_TURN = 5
_SMALLEST_CONTEXT = 2048
_COMMONEST_CONTEXT = 4096
# A count below our own system message is no count of the request.
_LEAST_CREDIBLE = 200


def estimate(text: str) -> int:
    """Return how many tokens a text is likely to take at most."""
    return len(_PIECE.findall(text))


def estimate_turns(turns: Iterable[str]) -> int:
    """Return how many tokens a conversation is likely to take at most."""
    return sum(estimate(turn) + _PER_TURN for turn in turns)


def context_if_cut(
    turns: list[str], read: int, reported: int | None = None
) -> int | None:
    """Return a server's likely context, if it read less than it was sent."""
    if read < _LEAST_CREDIBLE or sum(map(len, turns)) <= _SMALLEST_CONTEXT:
        return None
    next_power_of_two = 1 << (read - 1).bit_length()
    context = max(next_power_of_two, _SMALLEST_CONTEXT)
    sent = estimate_turns(turns)
    if sent <= context:
        return None
    fills_context = context - read <= 1
    # A request that was not cut may come to a power of two by chance.
    fits_reported = reported and sent <= reported
    if fills_context and not fits_reported:
        return context
    word_count = sum(len(_WORD.findall(turn)) for turn in turns)
    if read >= word_count:
        return None
    # Whole turns were dropped, so the count says little. Try the commonest size first.
    return max(context, _COMMONEST_CONTEXT) if sent > _COMMONEST_CONTEXT else context
