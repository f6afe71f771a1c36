"""Find the devices that a sentence may mean, in a home too large to show whole."""

from collections import Counter
from collections.abc import Sequence
import math

from rapidfuzz import fuzz

from homeassistant.util import slugify

from .devices import Device, Household

SMALL_HOME = 45
"""Up to so many devices are all shown to the model."""
_PER_NAME = 4
_MAX_NAMES = 6
_FROM_SENTENCE = 6
_MAX_NAMED = 3


def nearest(
    devices: Sequence[Device], sentence: str, names: Sequence[str]
) -> list[Device]:
    """Return those nearest to a sentence, and to each name that the model gave."""
    index = _Index(devices)
    found = index.best(sentence, _FROM_SENTENCE)
    for name in names[:_MAX_NAMES]:
        found += index.best(name, _PER_NAME)
    wanted = {one.name for one in found}
    return [one for one in devices if one.name in wanted or isinstance(one, Household)]


def named(devices: Sequence[Device], text: str, share: float = 0.5) -> list[Device]:
    """Return the few entities that have at least this share of their name in a text."""
    entities = [one for one in devices if one.is_entity]
    nearest_first = _Index(entities).best(text, _MAX_NAMED)
    return [one for one in nearest_first if share_in(one, text) >= share]


def share_in(device: Device, text: str) -> float:
    """Return how much of a device's name is in a text."""
    said = _words(text)
    own = {word for word in _words(device.name) if len(word) > 2} or _words(device.name)
    return sum(any(_alike(word, one) for one in said) for word in own) / len(own)


class _Index:
    def __init__(self, devices: Sequence[Device]) -> None:
        self._devices = [(one, _words(f"{one.name} {one.keywords}")) for one in devices]
        self._uses = Counter(word for _, words in self._devices for word in words)

    def best(self, text: str, count: int) -> list[Device]:
        """Return the devices that share the rarest words with a text."""
        like = [
            {word} & self._uses.keys() or {w for w in self._uses if _alike(word, w)}
            for word in _words(text)
        ]
        scored = []
        for device, words in self._devices:
            hits = (own & words for own in like)
            score = sum(max(map(self._rarity, own)) for own in hits if own)
            if score:
                # Of two that fit as well, the one with less else in its name is first.
                scored.append((score - len(words) / 10, device))
        scored.sort(key=lambda pair: -pair[0])
        return [device for _, device in scored[:count]]

    def _rarity(self, word: str) -> float:
        # "Any" and "on" are rare in names, and mean little in a sentence.
        weight = 1 if len(word) > 3 else 0.5
        return weight * math.log(1 + len(self._devices) / self._uses[word])


def _words(text: str) -> set[str]:
    return set(slugify(text).split("_"))


def _alike(one: str, other: str) -> bool:
    # Plurals, compounds and typos.
    short, long = sorted((one, other), key=len)
    is_part = len(short) > 3 and (long.startswith(short) or long.endswith(short))
    return is_part or fuzz.ratio(one, other) > 82
