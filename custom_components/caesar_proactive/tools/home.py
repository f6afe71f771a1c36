"""The home as the brain may see it. Every state reaches it through here."""

from collections.abc import Iterable, Iterator, Mapping
from datetime import datetime
from itertools import pairwise
import json
import logging
import re
from typing import Any

from homeassistant.const import (
    ATTR_DEVICE_CLASS,
    ATTR_UNIT_OF_MEASUREMENT,
    STATE_HOME,
    STATE_NOT_HOME,
    STATE_OFF,
    STATE_ON,
    STATE_UNAVAILABLE,
    STATE_UNKNOWN,
)
from homeassistant.core import State, split_entity_id
from homeassistant.exceptions import ConditionError, TemplateError
from homeassistant.helpers.json import json_dumps
from homeassistant.helpers.service import async_get_cached_service_description
from homeassistant.helpers.translation import async_translate_state

from ..audit.pictures import URL_PREFIX
from ..util.actions import action_on, translated
from ..util.clock import local
from ..util.people import is_home
from ..util.text import plain, quote, truncate
from ..util.words import say
from .finder import Finder, is_password

_LOGGER = logging.getLogger(__name__)

_PRIVATE_KEY = re.compile(
    r"token|password|secret|api_?key|latitude|longitude|coordinates|entity_picture"
    r"|pass_?(code|phrase)|(access|alarm|lock|pin|user)_?code"
    r"|^(code|pin|psk|lat|lon|lng|gps|altitude|webhook_id)$",
    re.IGNORECASE,
)
_COORDINATES = re.compile(r"-?\d{1,3}[.,]\d{3,}\W{1,4}\d{1,3}[.,]\d{3,}")
_TOKEN_IN_URL = re.compile(
    rf"(?i)(\b\w*(?:token|authsig|api_?key|password|pwd|secret)=|{URL_PREFIX})[^&\s\"]+"
)
_LOGIN_IN_URL = re.compile(r"(?<=://)[^/\s]+(?=@)")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")
# An id can be part of a longer name, as in states.lock.front.state.
_DOTTED = re.compile(r"(?i)\b[a-z0-9_]++(?:\.[a-z0-9_]++)++")
# Attributes that are shown elsewhere in the line, or mean nothing to a model.
_NOISE = re.compile(
    "attribution|device_class|device_trackers|editable|friendly_name|icon|id|restored"
    "|state_class|supported_.*|unit_of_measurement|user_id|effect_list|m.._color_temp.*"
)
_MAX_ATTRIBUTE_BYTES = 600
_MAX_DIGITS = 4
_MAX_ERROR_BYTES = 500
_HIDDEN = "[hidden]"
_WITHHELD = "The reason is not shown, since it may hold something private."
# These states say nothing of whose they are.
_COMMON_STATES = ("", STATE_ON, STATE_OFF, STATE_UNAVAILABLE, STATE_UNKNOWN)


class Home(Finder):
    """Puts entities into words."""

    def scrub(self, value: Any) -> Any:
        """Return JSON without hidden entities, access tokens and coordinates."""
        return _without_private(self.without_hidden(value))

    def without_hidden(self, value: Any) -> Any:
        """Return JSON less the lines and the objects that are about hidden entities."""
        if isinstance(value, str):
            if not self._names_hidden(value):
                return value
            # What stands beside an id is likely to be its state.
            lines = value.split("\n")
            return "\n".join(_HIDDEN if self._names_hidden(s) else s for s in lines)
        if isinstance(value, list):
            return [self.without_hidden(item) for item in value]
        if not isinstance(value, dict):
            return value
        if self._is_about_hidden(value):
            return {"entity_id": _HIDDEN}
        return {
            key: self.without_hidden(item)
            for key, item in value.items()
            if not self._names_hidden(str(key))
        }

    def without_hidden_ids(self, text: str) -> str:
        """Return the owner's own words, which hold no state, less the hidden ids."""
        return _DOTTED.sub(
            lambda name: _HIDDEN if self._names_hidden(name[0]) else name[0], text
        )

    def response(self, response: Any, sent: Any = None) -> Any:
        """Return an action's answer to what the model `sent`, less any password."""
        return self.without_passwords(self.scrub(plain(response)), sent)

    def without_passwords(self, value: Any, sent: Any = None) -> Any:
        """Return JSON less the value of any password, also as JSON would spell it."""
        passwords = [state.state for state in self._passwords()]
        if not passwords:
            return value
        escaped = [json.dumps(password)[1:-1] for password in passwords]
        escaped += [json_dumps(password)[1:-1] for password in passwords]
        return _masked(value, _any_of({*passwords, *escaped}, sent))

    def error(self, error: Exception, sent: Any = None) -> str:
        """Return why an action failed, unless that could tell of a hidden entity."""
        text = str(error)
        if (
            # These quote whatever they have read, often without saying where.
            _is_from_template(error)
            or self._names_hidden(text)
            or self._quotes_hidden(text, sent)
        ):
            _LOGGER.warning("An action failed, and the model is not told why: %s", text)
            return _WITHHELD
        return truncate(self.scrub(text), _MAX_ERROR_BYTES)

    def _quotes_hidden(self, text: str, sent: Any) -> bool:
        """Whether text holds the state or the name of a hidden entity."""
        words: set[str] = set()
        for state in self._hass.states.async_all():
            if self.is_hidden(state.entity_id):
                words.update(word for word in (state.state, state.name) if word in text)
        return bool(_any_of(words, sent).search(text))

    def _is_about_hidden(self, value: Mapping[str, Any]) -> bool:
        # A state says by itself that it is a password, even once its entity is gone.
        attributes = value.get("attributes")
        if isinstance(attributes, dict) and is_password(attributes):
            return True
        return any(map(self._names_hidden, _texts(value.get("entity_id"))))

    def _names_hidden(self, text: str) -> bool:
        """Whether text holds a hidden entity's id, and not just the shape of one."""
        if "." not in text:
            return False
        return any(
            self.is_hidden(entity_id) and self._hass.states.get(entity_id)
            for name in _DOTTED.findall(text)
            for entity_id in map(".".join, pairwise(name.split(".")))
        )

    def quoted(self, text: object) -> str:
        """Return outside text as one short line, with nothing private in it."""
        return quote(self.scrub(str(text)))

    def name(self, entity_id: str) -> str:
        """Return an entity's name, for a person to read."""
        state = self._hass.states.get(entity_id)
        return truncate(" ".join(state.name.split()), 80) if state else entity_id

    def action(self, service: str, entity_ids: Iterable[str] = ()) -> str:
        """Return an action and its entities, for a person to read."""
        return action_on(self._hass, service, list(map(self.name, entity_ids)))

    def setting(self, service: str, key: str) -> str:
        """Return the name of a key of an action's data."""
        return translated(self._hass, "services", service, f"fields.{key}.name") or key

    def vocabulary(self, service: str, entity_ids: list[str]) -> set[str]:
        """Return the keys and choices that a service and its entities offer."""
        domain, _, name = service.partition(".")
        about = async_get_cached_service_description(self._hass, domain, name) or {}
        choices = [
            value
            for state in filter(None, map(self.get, entity_ids))
            for value in state.attributes.values()
            if isinstance(value, list | tuple)
        ]
        return {*entity_ids, *_texts([about.get("fields"), choices])}

    def display_state(self, entity_id: str, value: str) -> str:
        """Return a state as Home Assistant shows it, less its unit."""
        state = self._hass.states.get(entity_id)
        entry = self._entry(entity_id)
        if re.fullmatch(r"-?\d+\.\d+", value):
            options: Mapping[str, Any] = (
                entry.options.get("sensor", {}) if entry else {}
            )
            return _rounded(value, options).replace(".", say("decimal_mark"))
        if value in (STATE_UNAVAILABLE, STATE_UNKNOWN):
            return say(f"state_{value}")
        return async_translate_state(
            self._hass,
            str(_in_local_time(value)),
            split_entity_id(entity_id)[0],
            entry.platform if entry else None,
            entry.translation_key if entry else None,
            state.attributes.get(ATTR_DEVICE_CLASS) if state else None,
        )

    def in_sentence(self, state: State) -> str:
        """Return a state with its unit, to follow "is"."""
        words = self.display_state(state.entity_id, state.state)
        if unit := state.attributes.get(ATTR_UNIT_OF_MEASUREMENT):
            return f"{words} {unit}"
        return truncate(words, 80) if words == state.state else words.lower()

    def shown_state(self, state: State) -> str:
        """Return a state, for the model to read."""
        return self.value(state.entity_id, state.state, state.attributes)

    def title(self, entity_id: str, attributes: Mapping[str, Any]) -> str:
        """Return an entity's id, name and area."""
        about = []
        if name := attributes.get("friendly_name"):
            about.append(self.quoted(name))
        if area := self.area(entity_id):
            about.append(f"in {quote(area.name)}")
        return f"{entity_id} ({' '.join(about)})" if about else entity_id

    def value(self, entity_id: str, state: str, attributes: Mapping[str, Any]) -> str:
        """Return a state with its unit or its meaning: `on` may be wet or open."""
        if state in (STATE_UNAVAILABLE, STATE_UNKNOWN):
            return state
        if unit := attributes.get(ATTR_UNIT_OF_MEASUREMENT):
            return f"{self.quoted(state)} {self.quoted(unit)}"
        domain = split_entity_id(entity_id)[0]
        device_class = attributes.get(ATTR_DEVICE_CLASS)
        meaning = async_translate_state(
            self._hass, state, domain, None, None, device_class
        )
        if domain == "person" and state not in (STATE_HOME, STATE_NOT_HOME):
            is_in = is_home(State(entity_id, state, attributes))
            meaning = "at home" if is_in else "away"
        if meaning.lower() == state.lower().replace("_", " ") or meaning == state:
            return self.quoted(_in_local_time(state))
        return f"{quote(state)} ({meaning})"

    def attributes(
        self, attributes: Mapping[str, Any], limit: int = 2**14
    ) -> dict[str, Any]:
        """Return the attributes that may matter."""
        found = plain(attributes, limit)
        # A group is not about its hidden members alone.
        if isinstance(members := found.get("entity_id"), list):
            found["entity_id"] = [m for m in members if not self._names_hidden(str(m))]
        return {
            key: value
            for key, value in self.data(found).items()
            if not _NOISE.fullmatch(key) and value not in (None, "", [])
        }

    def data(self, value: Any) -> Any:
        """Return JSON from the home, scrubbed, with its times in the home's zone."""
        return _in_local_time(self.scrub(value))

    def details(self, attributes: Mapping[str, Any]) -> str:
        """Return a space and the attributes as short JSON. A long one is only named."""
        shown = self.attributes(attributes, 300)
        if len(json_dumps(shown)) > _MAX_ATTRIBUTE_BYTES:
            for key, value in shown.items():
                if len(json_dumps(value)) > _MAX_ATTRIBUTE_BYTES // 2 + 8:
                    shown[key] = "(long: read it with state and attribute)"
        return f" {truncate(json_dumps(shown), _MAX_ATTRIBUTE_BYTES)}" if shown else ""

    def line(self, state: State, *, details: bool = False) -> str:
        """Return an entity and its state as one line."""
        attributes = state.attributes
        line = f"{self.title(state.entity_id, attributes)}: {self.shown_state(state)}"
        if details:
            line += f" since {local(state.last_changed)}{self.details(attributes)}"
        return line


def _rounded(value: str, sensor_options: Mapping[str, Any]) -> str:
    """Return a decimal with the sensor's display precision, or at most a few digits."""
    suggested = sensor_options.get("suggested_display_precision")
    digits = sensor_options.get("display_precision", suggested)
    if digits is not None:
        return f"{float(value):z.{digits}f}"
    if len(value.partition(".")[2]) > _MAX_DIGITS:
        return f"{round(float(value), _MAX_DIGITS):z.12g}"
    return value


def _any_of(words: Iterable[str], sent: Any) -> re.Pattern[str]:
    """Return a pattern for whole words, less those that the model sent itself.

    Were its own words hidden from it, it could send guesses and see which one goes.
    """
    own = "\n".join(_texts(sent)) + json_dumps(sent)
    patterns = (
        rf"(?<![^\W_]){re.escape(word)}(?![^\W_])"
        for word in sorted(words, key=len, reverse=True)
        if word not in _COMMON_STATES
    )
    unsent = (pattern for pattern in patterns if not re.search(pattern, own))
    return re.compile("|".join(unsent) or "(?!)")


def _masked(value: Any, pattern: re.Pattern[str]) -> Any:
    if isinstance(value, list):
        return [_masked(item, pattern) for item in value]
    if isinstance(value, dict):
        return {
            _masked(k, pattern): _masked(item, pattern) for k, item in value.items()
        }
    text = str(value)
    return pattern.sub(_HIDDEN, text) if pattern.search(text) else value


def _is_from_template(error: BaseException | None) -> bool:
    while error and not isinstance(error, TemplateError | ConditionError):
        error = error.__cause__
    return error is not None


def _texts(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, Mapping | list | tuple):
        for item in value.items() if isinstance(value, Mapping) else value:
            yield from _texts(item)


def _without_private(value: Any) -> Any:
    if isinstance(value, str):
        return _LOGIN_IN_URL.sub("…", _TOKEN_IN_URL.sub(r"\1…", value))
    if isinstance(value, list):
        return [_without_private(item) for item in value]
    if isinstance(value, dict):
        return {
            key: _without_private(item)
            for key, item in value.items()
            if not (_PRIVATE_KEY.search(key) or _is_position(key, item))
        }
    return value


def _is_position(key: str, value: Any) -> bool:
    """Whether a `location` is coordinates, and not the place of an appointment."""
    is_name = isinstance(value, str) and not _COORDINATES.search(value)
    return key.lower() == "location" and not is_name


def _in_local_time(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(_in_local_time, value))
    if isinstance(value, dict):
        return {key: _in_local_time(item) for key, item in value.items()}
    if isinstance(value, str) and _TIMESTAMP.fullmatch(value):
        try:
            return local(datetime.fromisoformat(value))
        except ValueError, OverflowError:
            pass
    return value
