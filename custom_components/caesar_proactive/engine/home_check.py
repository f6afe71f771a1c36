"""Keep the Repairs about names true, as the files and the home change."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextvars import copy_context
from dataclasses import dataclass, field, replace
from functools import partial

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_UNIT_OF_MEASUREMENT
from homeassistant.core import CoreState, HomeAssistant, State
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    floor_registry as fr,
    label_registry as lr,
)

from ..config.names import Entity, Known, Name
from ..config.yaml_files import Problem
from ..delivery.recipients import Recipients
from ..policy.facts import NO_VALUE_STATES
from ..tools.gate import TOOL_INPUTS
from ..util import issues
from ..util.loop import async_changed
from ..util.words import say
from .call_check import CallCheck
from .folder import Folder
from .named import Placed

_MAX_SHOWN = 5
_ON_OFF = (
    "automation binary_sensor calendar fan humidifier input_boolean light remote "
    "schedule script siren switch update"
)
# Spelt out, since importing each domain for its list would slow every start.
_STATES = {
    **dict.fromkeys(_ON_OFF.split(), "on off"),
    **dict.fromkeys(("cover", "valve"), "open opening closed closing"),
    "alarm_control_panel": "disarmed armed_home armed_away armed_night armed_vacation "
    "armed_custom_bypass pending arming disarming triggered",
    "lock": "locked locking unlocked unlocking open opening jammed",
    "media_player": "off on idle playing paused standby buffering",
    "sun": "above_horizon below_horizon",
    "timer": "idle active paused",
    "vacuum": "cleaning docked idle paused returning error",
}
_LISTS = {"climate": "hvac_modes", "event": "event_types"}
_NUMBERS = ("counter", "input_number", "number", "zone")
# A trigger rings and acts without these.
_NOT_NEEDED = ("doubt", "mention", "service")


@dataclass(slots=True)
class Needs:
    """The names that a trigger needs, and those of them that the home lacks."""

    names: set[str] = field(default_factory=set)
    missing: set[str] = field(default_factory=set)


@dataclass(frozen=True, slots=True)
class _Findings:
    """Both are by subject."""

    warnings: dict[str, list[str]]
    needs: dict[str, Needs]


class HomeCheck:
    """Looks at the home on the loop, and searches it off the loop."""

    def __init__(
        self,
        hass: HomeAssistant,
        renamed: Mapping[str, str],
        recipients: Recipients,
        calls: CallCheck,
    ) -> None:
        self.calls = calls
        self._recipients = recipients
        self.warnings: Mapping[str, list[str]] = {}
        """By subject, such as `trigger leak`."""
        self.needs: Mapping[str, Needs] | None = None
        """By subject too, once the home has been looked at."""
        self._hass = hass
        self._renamed = renamed
        self._checked: object = None

    async def run(self, folder: Folder) -> None:
        """Check every name, if anything has changed since the last time."""
        hass = self._hass
        if hass.state is not CoreState.running:
            return
        option = Problem(say("default_recipients"), 0, "", say("the_options"))
        defaults = [
            (Name("recipient", one), option) for one in self._recipients.default
        ]
        doubts = await self.calls.doubts(folder)
        own = list(self._with_renames(folder.reading.names))
        names = ([*own, *defaults, *doubts], folder.policy_names)
        self._checked, found = await self._look(
            names, folder.triggers.ids, self._checked
        )
        if found:
            in_triggers, in_policy = found
            self.warnings = in_triggers.warnings
            self.needs = in_triggers.needs
            issues.async_sync(hass, "missing_entity", _joined(self.warnings))
            issues.async_sync(hass, "unknown_in_policy", _joined(in_policy.warnings))
            async_changed(hass, None)

    async def faults(
        self, names: Sequence[Name], trigger_ids: Collection[str]
    ) -> list[str]:
        """Return what is wrong with some names that are in no file yet."""
        placed = [(name, Problem("", 0, "")) for name in names]
        own = list(self._with_renames(placed))
        _, (found, _) = await self._look((own, []), trigger_ids, None)
        texts = (text for own in found.warnings.values() for text in own)
        return [text.removeprefix(": ") for text in texts]

    def _with_renames(self, names: Sequence[Placed]) -> Iterator[Placed]:
        """Say what a renamed entity is called now, rather than that it is gone."""
        for name, place in names:
            is_entity = name.kind in ("entity", "exact_entity")
            if is_entity and (new := self.calls.targets.new_id(name.value)):
                yield Name("doubt", say("renamed", old=name.value, new=new)), place
            else:
                yield name, place

    async def _look(
        self,
        names: Sequence[Sequence[Placed]],
        trigger_ids: Collection[str],
        last: object,
    ) -> tuple[object, list[_Findings]]:
        services = self._hass.services.async_services_internal()
        search = partial(
            _search,
            names,
            self._hass.states.async_all(),
            {f"{domain}.{name}" for domain in services for name in services[domain]},
            self._others() | {"trigger": trigger_ids},
            dict(self._renamed),
        )
        return await self._hass.async_add_executor_job(copy_context().run, search, last)

    def _others(self) -> dict[str, Collection[str]]:
        hass = self._hass
        labels = lr.async_get(hass).labels
        return {
            "label": [*(label.name for label in labels.values()), *labels],
            "label_id": list(labels),
            "recipient": self._recipients.known(),
            "area_id": list(ar.async_get(hass).areas),
            "floor_id": list(fr.async_get(hass).floors),
            "device_id": [device.id for device in _devices(hass)],
        }


def _search(
    names: Sequence[Sequence[Placed]],
    states: list[State],
    services: set[str],
    others: Mapping[str, Collection[str]],
    renamed: Mapping[str, str],
    last: object,
) -> tuple[object, list[_Findings]]:
    zones = (state.name for state in states if state.domain == "zone")
    places = ("home", "not_home", *zones)
    entities = {state.entity_id: entity_of(state, places) for state in states}
    known = Known(entities, frozenset({*services, *TOOL_INPUTS}), others, renamed)
    if (checked := (names, known)) == last:
        return checked, []
    # Only the policy's restrictions follow a rename.
    homes = (replace(known, renamed={}), known)
    return checked, [_findings(*pair) for pair in zip(homes, names, strict=True)]


def _devices(hass: HomeAssistant) -> list[dr.DeviceEntry]:
    registry = dr.async_get(hass)
    return [
        device
        for entry in hass.config_entries.async_entries()
        for device in dr.async_entries_for_config_entry(registry, entry.entry_id)
    ]


def entity_of(state: State, places: tuple[str, ...]) -> Entity:
    """Return what matters of an entity. `places` are where a person can be."""
    attributes = state.attributes
    domain = state.domain
    listed = attributes.get(_LISTS.get(domain, "options"))
    states = None
    if domain in _STATES:
        states = tuple(_STATES[domain].split())
    elif domain in ("person", "device_tracker"):
        states = places
    elif isinstance(listed, list | tuple):
        states = tuple(map(str, listed))
    # Whatever it is now is possible, though its kind may not provide for it.
    if states and domain != "event" and state.state not in (*states, *NO_VALUE_STATES):
        states += (state.state,)
    is_number = domain in _NUMBERS or bool(attributes.get(ATTR_UNIT_OF_MEASUREMENT))
    kind = attributes.get(ATTR_DEVICE_CLASS)
    return Entity(str(kind) if kind else None, states, is_number)


def _findings(known: Known, names: Sequence[Placed]) -> _Findings:
    faults = {name: known.fault(name) for name in {name for name, _ in names}}
    found: defaultdict[str, dict[str, str]] = defaultdict(dict)
    needs: defaultdict[str, Needs] = defaultdict(Needs)
    for name, place in names:
        subject = str(place.subject)
        if fault := faults[name]:
            problem = replace(place, message=fault, subject=None)
            found[subject].setdefault(fault, str(problem))
        if name.kind not in _NOT_NEEDED:
            needs[subject].names.add(name.value)
            if fault:
                needs[subject].missing.add(name.value)
    warnings = {subject: list(own.values()) for subject, own in found.items()}
    return _Findings(warnings, dict(needs))


def _joined(warnings: Mapping[str, list[str]]) -> dict[str, str]:
    """Return each subject's first few warnings as one text."""
    texts = {}
    for subject, own in warnings.items():
        shown = own[:_MAX_SHOWN]
        if len(own) > _MAX_SHOWN:
            shown.append(say("more_problems", count=len(own) - _MAX_SHOWN))
        texts[subject] = "\n\n".join(shown)
    return texts
