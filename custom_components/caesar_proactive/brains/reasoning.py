"""Tell a model's thinking from its answer, in the markers of each model family."""

import re

_WORD = r"(?:think(?:ing)?|thoughts?|reason(?:ing)?|reflection|scratchpad|analysis)"
_OPENS = (
    rf"<\|?(?:\w{{1,20}}:|begin_of_|start_)?{_WORD}\|?>",
    rf"[\[◁]{_WORD}[\]▷]",
    r"<\|channel\|?>(?:analysis|thought)",
    r"^Here is my thought process:",
    r"^Thinking\.\.\.",
)
_CLOSES = (
    rf"<\|?(?:/(?:\w{{1,20}}:)?|end_of_|end_){_WORD}\|?>",
    rf"[\[◁]/{_WORD}[\]▷]",
    r"<\|channel\|>(?:final|commentary)|<channel\|>|assistantfinal",
    r"Here is my response:",
    r"\.\.\.done thinking\.",
)
_MARKER = re.compile(
    f"(?P<opens>{'|'.join(_OPENS)})|{'|'.join(_CLOSES)}", re.IGNORECASE
)


def without_reasoning(reply: str) -> str:
    """Return what stands outside every block of reasoning, closed or not."""
    kept: list[str] = []
    depth = 0
    start = 0
    for marker in _MARKER.finditer(reply):
        if marker["opens"]:
            if not depth:
                kept.append(reply[start : marker.start()])
            depth += 1
        elif depth:
            depth -= 1
        else:
            # Some chat templates open the block themselves, so only its end shows.
            kept.clear()
        start = marker.end()
    if not depth:
        kept.append(reply[start:])
    return "".join(kept).strip()
