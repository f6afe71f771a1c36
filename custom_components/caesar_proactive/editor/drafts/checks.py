"""Hold an answer against its sentence, by what is literal in both."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
import math
import re

from rapidfuzz import fuzz

from ...util.journal import Json
from ...util.words import every, say
from . import search
from .devices import Device
from .reading import words_of
from .wish import Part, Wish

_LEAST_LIKENESS = 85
_LONGEST_GLUE = 7
"""The letters between two parts that may be in neither, as in "and if"."""
_LONGEST_ADDRESS = 2
"""The words before the first part, as in "remind me"."""
_NUMBER = re.compile(r"((?<!\S)[-\u2212])?(\d+(?:[.,]\d+)?)")


@dataclass(kw_only=True)
class Findings:
    """What is amiss with an answer."""

    mistakes: list[str] = field(default_factory=list)
    """For the model to read."""
    left_out: list[str] = field(default_factory=list)
    """The words that code does not test."""
    doubts: list[str] = field(default_factory=list)
    """For the owner to read."""


def is_quoted(part: Json, sentence: str) -> bool:
    """Whether a part's words are in the sentence."""
    return _place(words_of(part), sentence) is not None


def check(wish: Wish, sentence: str, devices: Sequence[Device]) -> Findings:
    """Return what was dropped from a sentence, and what was added to it."""
    found = Findings(mistakes=list(wish.mistakes), left_out=list(wish.left_out))
    found.left_out += [part.words for part in wish.parts if not part.is_tested]
    for words in _in_no_part(wish, sentence):
        if _dropped(words, wish):
            found.mistakes.append(f'No part has the words "{words}".')
        found.left_out.append(words)
    for part in wish.parts:
        if part.is_tested and (number := _dropped(part.words, wish)):
            found.mistakes.append(f'The part "{part.words}" has lost its {number}.')
            found.left_out.append(part.words)
        if guessed := list(_guessed(part, sentence)):
            guess = say("doubt_guess", words=part.words, value=every(guessed))
            found.doubts.append(guess)
    _check_devices(found, wish, sentence, devices)
    if wish.conditions:
        # Only the owner can tell a remark from a condition that was taken for one.
        notes = (part.words for part in wish.parts if part.is_note)
        remarks = [one for one in notes if len(one.split()) > _LONGEST_ADDRESS]
        found.doubts += [say("doubt_remark", words=one) for one in remarks]
    return found


def _check_devices(
    found: Findings, wish: Wish, sentence: str, devices: Sequence[Device]
) -> None:
    tested = [(part, part.device) for part in wish.parts if part.device]
    untested = " ".join(part.words for part in wish.parts if not part.device)
    for part, device in tested:
        if not device.is_entity or search.share_in(device, part.words):
            continue
        if not search.share_in(device, sentence):
            found.doubts.append(say("doubt_guess", words=part.words, value=device.name))
            if others := search.named(devices, part.words):
                mistake = f'"{part.words}" names {others[0].name}, not {device.name}.'
                found.mistakes.append(mistake)
        elif not part.values and search.share_in(device, untested) == 1:
            found.mistakes.append(f'"{part.words}" needs a part of its own.')
            found.left_out.append(part.words)
    names = " ".join(device.name for _, device in tested)
    covered = {one for _, device in tested for one in device.entity_ids}
    for device in search.named(devices, untested, share=1):
        if device.entity_ids[0] not in covered and search.share_in(device, names) < 1:
            found.doubts.append(say("doubt_not_tested", name=device.name))
    has_time = wish.limits_weekdays or any(part.is_of_schedule for part in wish.parts)
    if not (tested or has_time):
        found.mistakes.append("No part names a device or a time.")


def _place(words: str, sentence: str) -> range | None:
    if not words.strip() or len(words) > len(sentence) + _LONGEST_GLUE:
        return None
    found = fuzz.partial_ratio_alignment(
        words.lower(), sentence.lower(), score_cutoff=_LEAST_LIKENESS
    )
    return range(found.dest_start, found.dest_end) if found else None


def _in_no_part(wish: Wish, sentence: str) -> Iterator[str]:
    rest = list(sentence)
    for part in wish.parts:
        for words in (part.words, part.device.name if part.device else ""):
            for index in _place(words, sentence) or ():
                rest[index : index + 1] = "\0"
    for position, words in enumerate("".join(rest).split("\0")):
        is_glue = sum(map(str.isalpha, words)) <= _LONGEST_GLUE
        is_address = position == 0 and len(words.split()) <= _LONGEST_ADDRESS
        if _dropped(words, wish) or not (is_glue or is_address):
            yield words.strip(" ,.;:!?-")


def _dropped(words: str, wish: Wish) -> str | None:
    """Return a number of these words that is in no value."""
    known = {number for part in wish.parts for number in part.numbers}
    for written, readings in _numbers(words):
        if not any(all(_is_among(n, known) for n in one) for one in readings):
            return written
    return None


def _guessed(part: Part, sentence: str) -> Iterator[str]:
    written = {n for _, own in _numbers(sentence) for one in own for n in one}
    for shown, spellings in part.values:
        if not any(_is_among(one, written) for one in spellings):
            yield shown


def _numbers(text: str) -> Iterator[tuple[str, list[list[float]]]]:
    """Yield each number with its readings: 1.500 may be 1500, and 7.30 a time."""
    for found in _NUMBER.finditer(text):
        sign = -1 if found[1] else 1
        whole, _, rest = found[2].replace(",", ".").partition(".")
        readings = [[sign * float(f"{whole}.{rest}")]]
        if len(rest) == 3:
            readings.append([sign * float(whole + rest)])
        elif rest:
            readings.append([float(whole), float(rest)])
        yield found[0], readings


def _is_among(number: float, known: set[float]) -> bool:
    return any(math.isclose(number, one, rel_tol=0.002) for one in known)
