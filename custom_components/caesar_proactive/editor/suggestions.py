"""The recipes that fit this home, filled in with its entities. It blocks."""

from collections.abc import Collection, Sequence
from pathlib import Path
from typing import Any

from rapidfuzz import fuzz
import yaml

from homeassistant.const import ATTR_DEVICE_CLASS
from homeassistant.core import State
from homeassistant.helpers import config_validation as cv

from ..util.journal import Json
from ..util.words import catalog, say, some

_RECIPES = Path(__file__).with_name("recipes.yaml")


def suggestions(states: Sequence[State], taken: Collection[str]) -> list[Json]:
    """Return those that the home can use, and does not have yet."""
    found = []
    for key, recipe in yaml.safe_load(_RECIPES.read_text()).items():
        trigger = {"id": key, "name": say(f"recipe_{key}_name"), **recipe["trigger"]}
        if key not in taken and (used := _fit(recipe, trigger, states)):
            if "alert" in trigger:
                # Its braces are the alert's own placeholders.
                trigger["alert"] = {
                    "message": catalog()[f"recipe_{key}_alert"],
                    **trigger["alert"],
                }
            globs = dict.fromkeys(f"{state.domain}.*" for state in used)
            trigger["prompt"] = say(f"recipe_{key}_prompt", sources=" ".join(globs))
            about = say(
                f"recipe_{key}_about", names=some([s.name for s in used[:3]], len(used))
            )
            found.append({"trigger": trigger, "about": about})
    return found


def _fit(recipe: Json, trigger: Json, states: Sequence[State]) -> list[State]:
    """Narrow a trigger to what the home has, and return the entities that it uses."""
    if picks := recipe.get("picks"):
        return _pick(picks, trigger, states)
    if classes := trigger.get("device_class"):
        # A number has no `on`, and an on-or-off sensor is never below anything.
        domain = "binary_sensor" if "to" in trigger else "sensor"
        used = [
            s
            for s in states
            if s.domain == domain and _class(s) in cv.ensure_list(classes)
        ]
        there = [one for one in cv.ensure_list(classes) if one in map(_class, used)]
        trigger["device_class"] = there if isinstance(classes, list) else classes
        return used
    domains = recipe.get("mentions") or [one[:-2] for one in trigger["entity_id"]]
    used = [state for domain in domains for state in states if state.domain == domain]
    if "entity_id" in trigger:
        trigger["entity_id"] = list(dict.fromkeys(f"{s.domain}.*" for s in used))
    return used


def _pick(picks: Json, trigger: Json, states: Sequence[State]) -> list[State]:
    used: list[State] = []
    for key, (domain, *classes) in picks.items():
        fitting = [
            s
            for s in states
            if s.domain == domain and (not classes or _class(s) in classes)
        ]
        if not fitting:
            return []
        # The camera at the door is most likely named like the doorbell.
        like = f"{used[0].name} door" if used else ""
        used.append(max(fitting, key=lambda s: fuzz.token_set_ratio(like, s.name)))
        trigger[key] = used[-1].entity_id
    return used


def _class(state: State) -> Any:
    return state.attributes.get(ATTR_DEVICE_CLASS)
