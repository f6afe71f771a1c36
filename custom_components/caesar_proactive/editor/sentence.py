"""Read from a sentence what code reads better than a model: times, numbers, logic.

It knows English and German. Whatever it does not know stays in the prompt.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
import re
from typing import Any

from ..agent.comparisons import Limit, limits
from ..policy.facts import WEEKDAYS

_COUNTS = {
    0.25: "a quarter of an|eine viertel",
    0.5: "half an?|einer? halben?",
    1: "an?|one|eine[rn]?",
    2: "two|zwei",
    3: "three|drei",
    4: "four|vier",
    5: "five|fünf",
    10: "ten|zehn",
    15: "fifteen|fünfzehn",
    20: "twenty|zwanzig",
    30: "thirty|dreißig",
}
_UNITS = {
    1: "sec(?:ond)?s?|sekunden?",
    60: "min(?:ute[sn]?|s)?",
    3600: "hours?|stunden?",
    86400: "days?|tage?n?",
}
_UNIT = f"(?P<unit>{'|'.join(_UNITS.values())})"
_SPAN = rf"(?P<count>\d+(?:[.,]\d)?|{'|'.join(_COUNTS.values())}) ?{_UNIT}\b"
_TIME = (
    r"(?:\d\d?(?::\d\d)?(?: ?(?:[ap]\.?m\b\.?|uhr|o'clock))?|noon|midnight|mitternacht)"
)
# A bare number is no time: "between 18 and 22" may be degrees.
_SURE_TIME = rf"(?=\d\d?(?::| ?(?:[ap]\.?m\b|uhr|o'clock))|\D){_TIME}"
_DAYS = {
    **{
        rf"(?:{en}day|{de})s?": (day,)
        for day, (en, de) in enumerate(
            zip(
                ("mon", "tues", "wednes", "thurs", "fri", "satur", "sun"),
                (
                    "montag",
                    "dienstag",
                    "mittwoch",
                    "donnerstag",
                    "freitag",
                    "samstag",
                    "sonntag",
                ),
                strict=True,
            )
        )
    },
    "(?:week|work)days?|(?:werk|wochen)tag(?:s|en)?": (0, 1, 2, 3, 4),
    "weekends?|wochenenden?": (5, 6),
}
_IF = "if|when|whenever|once|as soon as|wenn|sobald|falls"
_WHILE = "while|as long as|während|solange"
_UNLESS = (
    "unless|except (?:if|when)|but not (?:if|when|while)|außer(?: wenn)?|es sei denn"
)
_JOINT = (
    rf"\b({_UNLESS}|(?:but |aber )?(?:only |nur )?(?:{_IF}|{_WHILE})"
    r"|and|but|und|aber)\b"
)
_TELL = (
    "tell|notify|warn|alert|remind|let|send|give|ping|message|text|wake|"
    "sag|sage|warne|melde|erinnere|schick|schicke|gib|informiere|benachrichtige"
)
_NOT = r"\bnot\b|n['\u2019]t\b|\bno longer\b|\bnicht(?: mehr)?\b"
_NOBODY = r"\b(?:nobody|no[ -]?one|niemand|keiner|none of us)\b"
_ALL = r"\b(?:we|i|(?:every|any|some)(?:one|body)|wir|ich|alle|jemand)\b"
_HOME = r"\b(?:home|in the house|zu ?hause|daheim|da)\b"
_AWAY = r"\b(?:away|out|left|leaves?|gone|weg|unterwegs|abwesend)\b"
_BRANCHES = r"\b(?:otherwise|else|or (?:if|when)|sonst|andernfalls|oder wenn)\b"
_NIGHT = "22:00-06:00"


@dataclass(frozen=True, slots=True)
class Clause:
    """One thing that must be so, or with `negated` must not."""

    text: str
    negated: bool
    is_side: bool
    """Whether it only has to hold meanwhile, and so starts nothing."""
    limit: Limit | None
    away: bool | None
    """Whether nobody must be home, if that is all that it says."""


@dataclass
class Sentence:
    """The keys that a sentence gives outright, and the clauses that are left."""

    text: str
    keys: dict[str, Any] = field(default_factory=dict)
    window: str | None = None
    is_window_guessed: bool = False
    days: list[str] = field(default_factory=list)
    clauses: list[Clause] = field(default_factory=list)
    branches: bool = False
    """Whether it has alternatives, so that no clause need hold."""

    def take(self, pattern: str) -> re.Match[str] | None:
        """Find a phrase, and remove it from the text."""
        if found := re.search(pattern, self.text, re.IGNORECASE):
            self.text = f"{self.text[: found.start()]} {self.text[found.end() :]}"
        return found


def read(text: str) -> Sentence:
    """Return all that code can tell of a sentence."""
    found = Sentence(" ".join(text.split()), branches=_has(_BRANCHES, text))
    if found.take(r"\b(?:urgent(?:ly)?|critical(?:ly)?|emergency|dringend)\b"):
        found.keys["critical"] = True
    lead = r"\b(?:(?:on|at the|at|during the|every|each|am|an|jeden) )?"
    days = {
        d
        for name, own in _DAYS.items()
        if found.take(rf"{lead}(?:{name})\b")
        for d in own
    }
    _window(found)
    if not _schedule(found, sorted(days)):
        found.days = [WEEKDAYS[day] for day in sorted(days)]
    longer = "(?:more|longer) than|over|at least|(?:mehr|länger) als|mindestens|über"
    if held := found.take(
        rf"\b(?:(?:for|für|seit) (?:(?:{longer}) )?|(?:longer than|länger als) ){_SPAN}"
    ) or found.take(rf"\b{_SPAN} lang\b"):
        found.keys["for_seconds"] = _seconds(held)
    found.clauses = list(_clauses(found.text))
    return found


def _has(pattern: str, text: str) -> bool:
    return bool(re.search(pattern, text, re.IGNORECASE))


def _seconds(span: re.Match[str]) -> int:
    written = span["count"] or "1"
    spelt = (n for n, own in _COUNTS.items() if _has(f"^(?:{own})$", written))
    count = next(spelt, None) or float(written.replace(",", "."))
    return round(
        count
        * next(n for n, own in _UNITS.items() if _has(f"^(?:{own})$", span["unit"]))
    )


def _clock(written: str, *, is_late: bool = False) -> str:
    hour, minute, *_ = [*map(int, re.findall(r"\d+", written)), 0, 0]
    if _has(r"noon|p\.?m", written) or (is_late and not _has(r"a\.?m|mi", written)):
        hour = hour % 12 + 12
    elif _has(r"a\.?m", written):
        hour %= 12
    return f"{hour % 24:02}:{minute:02}"


def _window(found: Sentence) -> None:
    between = rf"\b(?:between|from|zwischen|von) ({_TIME}) "
    between += rf"(?:and|to|until|und|bis) ({_SURE_TIME})"
    if span := found.take(between):
        found.window = "-".join(map(_clock, span.groups()))
        return
    if after := found.take(rf"\b(?:after|nach) ({_SURE_TIME})"):
        found.window = f"{_clock(after[1])}-06:00"
    elif before := found.take(rf"\b(?:before|vor) ({_SURE_TIME})"):
        found.window = f"00:00-{_clock(before[1])}"
    elif found.take(
        r"\b(?:(?:at|during the|in the) night|overnight|nachts|in der nacht)\b"
    ):
        found.window = _NIGHT
    found.is_window_guessed = bool(found.window)


def _schedule(found: Sentence, days: list[int]) -> bool:
    """Take a time at which it runs; return whether the days went into that."""
    sun = r"(?P<event>sunset|sunrise|sonnenuntergang|sonnenaufgang)"
    if at := found.take(
        rf"\b(?:{_SPAN} (?P<side>before|after|vor|nach)|at|bei|zum) {sun}"
    ):
        block: dict[str, Any] = {"trigger": "sun"}
        block["event"] = "sunset" if _has("set|unter", at["event"]) else "sunrise"
        if at["side"]:
            sign = -1 if _has("before|vor", at["side"]) else 1
            block["offset"] = {"minutes": sign * _seconds(at) // 60}
        found.keys["triggers"] = [block]
        return False
    weekdays = ",".join(str((day + 1) % 7) for day in days) or "*"
    part = found.take(
        r"\b(?:every|each|jede[nr]?) (?:day|morning|evening|night|tag|morgen|abend)\b"
        r"|\b(?:daily|täglich)\b"
    )
    is_late = bool(part and _has("evening|night|abend|nacht", part[0]))
    starts = part or days or _has(r"^\W*(?:at|um)\b", found.text)
    if at := found.take(rf"\b(?:at|um) ({_TIME if starts else _SURE_TIME})(?![\d%°])"):
        hour, minute = map(int, _clock(at[1], is_late=is_late).split(":"))
        found.keys["cron"] = f"{minute} {hour} * * {weekdays}"
    elif each := found.take(
        rf"\b(?:every|each|alle|jede) (?:{_SPAN.replace(') ?', ')? ?', 1)})"
    ):
        hours, minutes = divmod(max(_seconds(each) // 60, 1), 60)
        found.keys["cron"] = (
            f"{f'0 */{min(hours, 23)}' if hours else f'*/{minutes} *'} * * {weekdays}"
        )
    elif part and not _has(rf"\b(?:{_IF})\b", found.text[: part.start()]):
        found.keys["cron"] = f"0 {19 if is_late else 7} * * {weekdays}"
    return "cron" in found.keys


def _clauses(text: str) -> Iterator[Clause]:
    """Yield what follows each "if", and each "and" after one."""
    for part in re.split(
        rf"(?i)[.!?;](?:\s|$)|,\s*(?:then |dann )?(?=(?:{_TELL})\b)", text
    ):
        _, *pieces = re.split(_JOINT, part, flags=re.IGNORECASE)
        is_open = is_side = is_excepted = False
        for joint, piece in zip(pieces[::2], pieces[1::2], strict=True):
            if _has(rf"\b(?:{_IF}|{_WHILE}|{_UNLESS})\b", joint):
                is_excepted = _has(_UNLESS, joint)
                is_side, is_open = (
                    is_excepted or _has(f"{_WHILE}|but|aber", joint),
                    True,
                )
            elif _has(rf"^\W*(?:{_TELL})\b", piece):
                is_open = False
            if is_open and (
                words := re.split(rf"(?i)\b(?:{_TELL}) (?:me|us)\b", piece)[0].strip(
                    " ,"
                )
            ):
                yield _clause(words, is_side=is_side, is_excepted=is_excepted)


def _clause(text: str, *, is_side: bool, is_excepted: bool) -> Clause:
    negated = _has(_NOT, text) != is_excepted
    text = " ".join(re.sub(_NOT, "", text, flags=re.IGNORECASE).split())
    limit = next(limits(re.sub(r"(?i)\bminus ", "-", text)), None)
    away = None
    if (
        len(text.split()) <= 6
        and _has(f"{_NOBODY}|{_ALL}", text)
        and _has(f"{_HOME}|{_AWAY}", text)
    ):
        away = (_has(_NOBODY, text) != _has(_AWAY, text)) != negated
    return Clause(text, negated, is_side, limit, away)
