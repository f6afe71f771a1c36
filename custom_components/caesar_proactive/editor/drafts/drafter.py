"""Ask the model about a sentence, send its mistakes back once, and build a trigger."""

import asyncio
from collections.abc import Sequence
from dataclasses import dataclass
import json
import logging
from typing import Any

from homeassistant.core import HomeAssistant
from homeassistant.helpers.config_validation import ensure_list
from homeassistant.util import dt as dt_util

from ...brains.base import Message, ReplySchema
from ...brains.failures import ModelError
from ...brains.fallback import Asker, Model
from ...brains.reasoning import without_reasoning
from ...config.naming import Naming
from ...delivery.recipients import Recipients
from ...engine.budget import Budget
from ...errors import EditError
from ...tools.home import Home
from ...util.journal import Json
from ...util.words import every, in_language, say
from ..files import NEW
from . import checks, devices, questions, reading, search
from .building import Built, build
from .checks import Findings
from .devices import Device
from .wish import Wish

_LOGGER = logging.getLogger(__name__)

MAX_TEXT = 1000
_MAX_NAME = 60
_SECONDS = 600


@dataclass(frozen=True, kw_only=True)
class Draft:
    """A trigger as far as it is known."""

    entry: Json
    doubts: list[str]
    has_start: bool


@dataclass(frozen=True)
class _Attempt:
    wish: Wish
    findings: Findings


class Drafter:
    """Drafts, and saves nothing."""

    def __init__(
        self,
        hass: HomeAssistant,
        home: Home,
        recipients: Recipients,
        models: Sequence[Model],
        budget: Budget,
    ) -> None:
        self._hass = hass
        self._home = home
        self._recipients = recipients
        self._models = models
        self._budget = budget

    async def draft(self, text: str, body: Any, base: Json | None) -> Draft:
        """Return a new trigger, or `base` with more tests."""
        if not self._models:
            raise EditError("no_model", say("draft_needs_model"))
        sentence = " ".join(text.split())
        asker = Asker(self._models, None, _SECONDS, None)
        try:
            async with asyncio.timeout(_SECONDS):
                shown = await self._candidates(asker, sentence, body)
                attempt = await _interpret(asker, sentence, shown)
        except TimeoutError:
            raise EditError("no_model", say("trial_slow", seconds=_SECONDS)) from None
        finally:
            self._budget.spend(None, tokens=asker.input_tokens + asker.output_tokens)
        entry = base or {"name": _name(sentence), "prompt": text}
        if not base and body is not None:
            entry["bearer_token"] = NEW
        built = build(attempt.wish, entry)
        left_out = dict.fromkeys([*attempt.findings.left_out, *built.left_out])
        if not base:
            self._address(built, attempt.wish.recipients)
            _add_alert(built.entry, is_all_tested=built.has_start and not left_out)
        doubts = [say("doubt_left_out", words=words) for words in left_out]
        if base and left_out:
            # What is left out may be a second branch, which more tests would cut off.
            doubts.append(say("doubt_unchanged"))
            return Draft(entry=base, doubts=doubts, has_start=built.has_start)
        doubts += [*attempt.findings.doubts, *built.doubts]
        if base and built.entry != base:
            doubts.append(say("doubt_narrowed"))
        return Draft(entry=built.entry, doubts=doubts, has_start=built.has_start)

    async def _candidates(self, asker: Asker, sentence: str, body: Any) -> list[Device]:
        home = self._home
        states = [
            (state, area.name if (area := home.area(state.entity_id)) else "")
            for state in home.all()
            if state.domain != "zone" and not home.is_ours(state.entity_id)
        ]
        zones = (one.name for one in home.all("zone") if one.object_id != "home")
        places = ("home", "not_home", *zones)
        with in_language("en"):
            naming = await Naming.of_reader(self._hass)

        def listed() -> list[Device]:
            with in_language("en"):
                return devices.of_home(states, places, naming)

        off_loop = self._hass.async_add_executor_job
        found = await off_loop(listed)
        if len(found) > search.SMALL_HOME:
            answer = _object_in(await _ask(asker, *questions.for_names(sentence)))
            names = [str(one)[:_MAX_NAME] for one in ensure_list(answer.get("devices"))]
            found = await off_loop(search.nearest, found, sentence, names)
        return found + devices.of_body(home.without_hidden(body))

    def _address(self, built: Built, names: Sequence[str]) -> None:
        """Send it to the people that the sentence names, if they can be reached."""
        people = {
            one.name.casefold(): one.entity_id for one in self._home.all("person")
        }
        reachable = self._recipients.choices().keys()
        named = {people.get(name.casefold()) for name in names}
        if names and named <= reachable:
            built.entry["recipients"] = sorted(map(str, named))
            built.doubts.append(say("doubt_only_told", names=every(names)))
        elif names:
            built.doubts.append(say("doubt_not_reached", names=every(names)))


async def _interpret(asker: Asker, sentence: str, shown: list[Device]) -> _Attempt:
    question = questions.for_parts(sentence, shown)
    first = _read(await _ask(asker, *question), sentence, shown)
    if not first.findings.mistakes:
        return first
    question = questions.for_parts(sentence, shown, first.findings.mistakes)
    second = _read(await _ask(asker, *question), sentence, shown)
    return min(first, second, key=lambda one: len(one.findings.mistakes))


def _read(text: str, sentence: str, shown: Sequence[Device]) -> _Attempt:
    answer = _object_in(text)
    parts = [one for one in ensure_list(answer.get("parts")) if isinstance(one, dict)]
    # A test that comes from no words of the sentence is the model's own idea.
    quoted = [one for one in parts if checks.is_quoted(one, sentence)]
    wished = reading.read(quoted, shown, dt_util.now().date())
    findings = checks.check(wished, sentence, shown)
    _LOGGER.debug("The model read %r as %s; mistakes: %s", sentence, text, findings)
    return _Attempt(wished, findings)


async def _ask(asker: Asker, messages: list[Message], schema: Json) -> str:
    def compose(tokens: int | None, _sees: bool) -> tuple[list[Message], int]:
        return questions.within(messages, tokens), -1

    while True:
        try:
            reply = await asker.ask(compose, ReplySchema(schema))
        except ModelError as err:
            if not asker.switch_to_fallback(err):
                raise EditError("no_model", str(err)) from err
        else:
            return without_reasoning(reply.text)


def _object_in(text: str) -> Json:
    try:
        return dict(json.JSONDecoder().raw_decode(text, text.index("{"))[0])
    except ValueError, RecursionError:
        return {}


def _name(sentence: str) -> str:
    name = sentence.rstrip(".") or sentence
    if len(name) <= _MAX_NAME:
        return name
    start = name[: _MAX_NAME - 1]
    return f"{start.rpartition(' ')[0] or start}…"


def _add_alert(entry: Json, *, is_all_tested: bool) -> None:
    """Have code send what it has tested, whatever the model then says."""
    if not (is_all_tested or entry.get("critical")):
        return
    message = "{name}: {state}"
    if "entity_id" not in entry:
        message = entry["prompt"].replace("{", "(").replace("}", ")")
    entry["alert"] = {"message": message}
    if not entry.get("critical"):
        entry["alert"]["send"] = "unless_told"
