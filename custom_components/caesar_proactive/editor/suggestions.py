"""The recipes that fit this home, filled in with its entities. It blocks."""

from collections.abc import Collection, Iterator, Sequence
from copy import deepcopy
from pathlib import Path
import re
from typing import Any

from rapidfuzz import fuzz
import yaml

from homeassistant.const import ATTR_DEVICE_CLASS, ATTR_SUPPORTED_FEATURES
from homeassistant.core import State
from homeassistant.helpers import config_validation as cv
from homeassistant.util import slugify

from ..util.journal import Json
from ..util.words import catalog, every, say, some

_RECIPES = Path(__file__).with_name("recipes.yaml")
_MAX_COVERS = 4
# The same features for covers and valves, whose domains a home need not have loaded.
_CAN_OPEN = 1
_CAN_CLOSE = 2
# No device class says "doorbell" of a binary sensor. Its camera's other sensors
# begin with the same word, so it is the end of the name that counts.
_BELL = re.compile(
    r"(^|_)(door_?bell|ding|visitor|besucher|[a-z]*klingel)"
    r"(_(button|pressed|ring|ringing|\d+))*$"
)
_MAINS = re.compile(r"(^|_)(mains?|shut_?off|stopcock|haupt[a-z]*)(_|$)")


def suggestions(
    states: Sequence[State], taken: Collection[str], *, has_model: bool
) -> list[Json]:
    """Return those that the home can use, and does not have yet.

    Each has a `trigger` and its `about`. One with a `choice` has other forms too.
    """
    found = _Suggester(states, has_model=has_model).all()
    return [one for one in found if one["trigger"]["id"] not in taken]


class _Suggester:
    """Has a method for each recipe, which yields nothing if it does not fit."""

    def __init__(self, states: Sequence[State], *, has_model: bool) -> None:
        self._states = states
        self._has_model = has_model
        self._recipes: Json = yaml.safe_load(_RECIPES.read_text())
        # To an alarm, a model adds who is at home.
        self._has_people = bool(self._find("person"))

    def all(self) -> Iterator[Json]:
        yield from self._leak()
        yield from self._by_class("smoke", "binary_sensor", asks=self._has_people)
        yield from self._doorbell()
        yield from self._by_class("door_left_open", "binary_sensor")
        yield from self._covers()
        yield from self._by_class("low_batteries", "sensor")
        yield from self._by_class("battery_warnings", "binary_sensor")
        yield from self._offline()
        yield from self._morning_brief()

    def _leak(self) -> Iterator[Json]:
        valves = [
            valve
            for valve in self._find("valve", "water", None)
            if _has_feature(valve, _CAN_CLOSE)
        ]
        for found in self._by_class("leak", "binary_sensor", asks=self._has_people):
            if valves:
                found["choice"] = _valve_choice(found["trigger"], valves)
                found["trigger"] = found["choice"]["options"][0]["trigger"]
            yield found

    def _by_class(self, key: str, domain: str, *, asks: bool = False) -> Iterator[Json]:
        classes = cv.ensure_list(self._recipes[key]["device_class"])
        if not (used := self._find(domain, *classes)):
            return
        found = self._suggestion(key, used, asks=asks)
        if len(classes) > 1:
            there = {_class(state) for state in used}
            found["trigger"]["device_class"] = [one for one in classes if one in there]
        yield found

    def _doorbell(self) -> Iterator[Json]:
        sensors = self._find("binary_sensor", "occupancy", "sound", None)
        bells = self._find("event", "doorbell") or list(filter(_is_bell, sensors))
        if not bells:
            return
        bell = bells[0]
        used = [bell]
        cameras = self._find("camera")
        if cameras:
            # The camera at the door is most likely named like the doorbell.
            like = f"{bell.name} door"
            used.append(max(cameras, key=lambda s: fuzz.token_set_ratio(like, s.name)))
        # With no picture, a model could only repeat that it rang.
        found = self._suggestion("doorbell", used, asks=bool(cameras))
        trigger = found["trigger"]
        trigger["entity_id"] = bell.entity_id
        if bell.domain == "binary_sensor":
            trigger["to"] = "on"
        if cameras:
            trigger["cameras"] = used[1].entity_id
        else:
            found["about"] = say("recipe_doorbell_about_plain", names=bell.name)
        yield found

    def _covers(self) -> Iterator[Json]:
        """Yield one for each cover, since a button closes just one."""
        for cover in self._find("cover", "garage", "gate", "door")[:_MAX_COVERS]:
            found = self._suggestion("cover_left_open", [cover])
            trigger = found["trigger"]
            trigger["id"] = f"{slugify(cover.object_id[:50])}_left_open"
            trigger["entity_id"] = cover.entity_id
            trigger["alert"]["recovered"] = catalog()["recipe_cover_left_open_over"]
            if _has_feature(cover, _CAN_CLOSE):
                title = say("recipe_cover_left_open_button")
                button = {"title": title, **_call("cover.close_cover", cover)}
                trigger["alert"]["buttons"] = [button]
            else:
                found["about"] = say("recipe_door_left_open_about", names=cover.name)
            yield found

    def _offline(self) -> Iterator[Json]:
        if used := self._of_domains("light", "switch", "binary_sensor"):
            found = self._suggestion("offline", used)
            found["trigger"]["entity_id"] = _globs(used)
            yield found

    def _morning_brief(self) -> Iterator[Json]:
        used = self._of_domains("weather", "calendar", "todo")
        if used and self._has_model:
            yield self._suggestion("morning_brief", used, asks=True)

    def _suggestion(
        self, key: str, used: Sequence[State], *, asks: bool = False
    ) -> Json:
        """Put a recipe into words. It `asks` if a model would add something."""
        names = some([state.name for state in used[:3]], len(used))
        name = say(f"recipe_{key}_name", names=names[:60])
        trigger = {"id": key, "name": name, **deepcopy(self._recipes[key])}
        if "alert" in trigger:
            # Its braces are the alert's own placeholders.
            message = catalog()[f"recipe_{key}_alert"]
            trigger["alert"] = {"message": message, **trigger["alert"]}
        if asks and self._has_model:
            sources = every(_globs(used))
            trigger["prompt"] = say(f"recipe_{key}_prompt", sources=sources)
        return {"trigger": trigger, "about": say(f"recipe_{key}_about", names=names)}

    def _find(self, domain: str, *classes: str | None) -> list[State]:
        return [
            state
            for state in self._states
            if state.domain == domain and (not classes or _class(state) in classes)
        ]

    def _of_domains(self, *domains: str) -> list[State]:
        return [state for domain in domains for state in self._find(domain)]


def _valve_choice(trigger: Json, valves: Sequence[State]) -> Json:
    """Return the trigger with each valve, and with none. The first is the default.

    A garden's valve is a water valve too, so one is the default only if its name
    says that it is the mains.
    """

    def option(valve: State) -> Json:
        # It is not cleared when the floor is dry, since the water is still off.
        alert: Json = {
            "message": trigger["alert"]["message"],
            "recovered": catalog()["recipe_leak_over"],
        }
        if _has_feature(valve, _CAN_OPEN):
            title = say("recipe_leak_button")
            alert["buttons"] = [{"title": title, **_call("valve.open_valve", valve)}]
        more = {"alert": alert, "actions": [_call("valve.close_valve", valve)]}
        return {"label": valve.name, "trigger": trigger | more}

    mains = [valve for valve in valves if _MAINS.search(slugify(valve.name))]
    others = [valve for valve in valves if valve not in mains]
    without = {"label": say("recipe_leak_no_valve"), "trigger": trigger}
    return {
        "label": say("recipe_leak_valve"),
        "options": [*map(option, mains), without, *map(option, others)],
    }


def _call(action: str, state: State) -> Json:
    return {"action": action, "target": {"entity_id": state.entity_id}}


def _has_feature(state: State, feature: int) -> bool:
    features = state.attributes.get(ATTR_SUPPORTED_FEATURES)
    return isinstance(features, int) and bool(features & feature)


def _is_bell(state: State) -> bool:
    return any(_BELL.search(name) for name in (state.object_id, slugify(state.name)))


def _globs(states: Sequence[State]) -> list[str]:
    return list(dict.fromkeys(f"{state.domain}.*" for state in states))


def _class(state: State) -> Any:
    return state.attributes.get(ATTR_DEVICE_CLASS)
