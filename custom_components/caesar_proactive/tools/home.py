"""The home as the brain may see it. Every state reaches it through here."""

from collections.abc import Iterable, Mapping
from datetime import datetime
import re
from typing import Any

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import HomeAssistant, State, split_entity_id
from homeassistant.helpers import area_registry as ar, entity_registry as er
from homeassistant.helpers.json import json_dumps
from homeassistant.helpers.translation import async_translate_state
from homeassistant.util import dt as dt_util

from ..errors import ToolError
from ..text import clamp, did_you_mean, is_glob, matches, plain

_PRIVATE_KEY = re.compile(
    r"token|password|secret|api_?key|latitude|longitude|coordinates|entity_picture"
    r"|^(lat|lon|lng|gps|location|altitude)$",
    re.IGNORECASE,
)
_TOKEN_IN_URL = re.compile(r"(?i)\b(\w*(?:token|authsig|api_?key)=)[^&\s\"]+")
_TIMESTAMP = re.compile(r"\d{4}-\d\d-\d\dT[\d:.]+(Z|[+-]\d\d:\d\d)")
_BARE = re.compile(r"[\w.%°/-]{1,40}")
# Attributes that are shown elsewhere in the line, or mean nothing to a model.
_NOISE = re.compile(
    "attribution|device_class|device_trackers|editable|friendly_name|icon|id|restored"
    "|state_class|supported_features|unit_of_measurement|user_id"
)
_MAX_ATTRIBUTE_BYTES = 600


def quote(text: str) -> str:
    """Return outside text as one short line that cannot pass for anything else."""
    return text if _BARE.fullmatch(text) else json_dumps(clamp(text, 255))


def local(moment: datetime) -> str:
    """Return a time in the home's zone, with its date unless that is today."""
    moment = dt_util.as_local(moment)
    today = moment.date() == dt_util.now().date()
    return f"{moment:%H:%M}" if today else f"{moment:%a %Y-%m-%d %H:%M}"


class Home:
    """Finds entities and puts them into words."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass

    def all(self, domain: str | None = None) -> list[State]:
        """Return every entity, or those of one domain."""
        return self._hass.states.async_all(domain)

    def has_domain(self, domain: str) -> bool:
        """Whether the home has any entity of this kind."""
        return self._hass.states.async_entity_ids_count(domain) > 0

    def find(self, pattern: str) -> list[State]:
        """Return the entities that an id or a glob names, in order."""
        if not is_glob(pattern):
            return [state] if (state := self._hass.states.get(pattern)) else []
        domain = pattern.partition(".")[0]
        states = self.all(None if is_glob(domain) else domain)
        found = (state for state in states if matches(state.entity_id, [pattern]))
        return sorted(found, key=lambda state: state.entity_id)

    def require(self, patterns: Iterable[str]) -> list[State]:
        """Like `find`, but an unknown id is an error that offers the nearest."""
        found: dict[str, State] = {}
        for pattern in patterns:
            states = self.find(pattern)
            if not states and not is_glob(pattern):
                raise self.unknown(pattern)
            found |= {state.entity_id: state for state in states}
        return list(found.values())

    def unknown(self, entity_id: str) -> ToolError:
        """Return the error for an entity that the brain cannot see."""
        states = self.all(entity_id.partition(".")[0]) or self.all()
        hint = did_you_mean(entity_id, (state.entity_id for state in states), 3)
        return ToolError(f"There is no entity {quote(entity_id)}.{hint}")

    def area(self, entity_id: str) -> ar.AreaEntry | None:
        """Return an entity's own area, or else its device's."""
        entry = er.async_get(self._hass).async_get(entity_id)
        area_id = entry and er.async_get_effective_area_id(self._hass, entry)
        return ar.async_get(self._hass).async_get_area(area_id) if area_id else None

    def scrub(self, value: Any) -> Any:
        """Return JSON without access tokens and coordinates."""
        if isinstance(value, str):
            return _TOKEN_IN_URL.sub(r"\1…", value)
        if isinstance(value, list):
            return [self.scrub(item) for item in value]
        if isinstance(value, dict):
            return {
                key: self.scrub(item)
                for key, item in value.items()
                if not _PRIVATE_KEY.search(key)
            }
        return value

    def title(self, entity_id: str, attributes: Mapping[str, Any]) -> str:
        """Return an entity's id, name and area."""
        name, area = attributes.get("friendly_name"), self.area(entity_id)
        about = [quote(self.scrub(str(name)))] if name else []
        about += [f"in {quote(area.name)}"] if area else []
        return f"{entity_id} ({' '.join(about)})" if about else entity_id

    def value(self, entity_id: str, state: str, attributes: Mapping[str, Any]) -> str:
        """Return a state with its unit or its meaning: `on` may be wet or open."""
        if unit := attributes.get(ATTR_UNIT_OF_MEASUREMENT):
            return f"{quote(self.scrub(state))} {quote(str(unit))}"
        domain, kind = split_entity_id(entity_id)[0], attributes.get(ATTR_DEVICE_CLASS)
        meaning = async_translate_state(self._hass, state, domain, None, None, kind)
        if meaning.lower() == state.lower().replace("_", " ") or meaning == state:
            return quote(self.scrub(_in_local_time(state)))
        return f"{quote(state)} ({meaning})"

    def details(self, attributes: Mapping[str, Any]) -> str:
        """Return the attributes that may matter, bounded, after a space."""
        shown = {
            key: _in_local_time(value)
            for key, value in self.scrub(plain(attributes, 300)).items()
            if not _NOISE.fullmatch(key) and value not in (None, "", [])
        }
        return f" {clamp(json_dumps(shown), _MAX_ATTRIBUTE_BYTES)}" if shown else ""

    def line(self, state: State, *, details: bool = False) -> str:
        """Return an entity and its state as one line."""
        entity_id, attributes = state.entity_id, state.attributes
        value = self.value(entity_id, state.state, attributes)
        line = f"{self.title(entity_id, attributes)}: {value}"
        if details:
            line += f" since {local(state.last_changed)}{self.details(attributes)}"
        return line


def _in_local_time(value: Any) -> Any:
    if isinstance(value, str) and _TIMESTAMP.fullmatch(value):
        try:
            return local(datetime.fromisoformat(value))
        except ValueError, OverflowError:
            pass
    return value
