"""A trigger's own actions and buttons, in the words of Home Assistant's editors."""

from collections.abc import Iterable, Mapping
from typing import Self

from homeassistant.core import HomeAssistant
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    floor_registry as fr,
    label_registry as lr,
)
from homeassistant.helpers.translation import async_get_translations

from ..sources.base import FixedCall, Trigger
from ..util.words import every, language, say


class CallNames:
    """Names an action and its target. It leaves out the data, which may hold a code."""

    def __init__(self, hass: HomeAssistant, words: Mapping[str, str]) -> None:
        self._hass = hass
        self._words = words

    @classmethod
    async def of_reader(cls, hass: HomeAssistant, triggers: Iterable[Trigger]) -> Self:
        """Return those of some triggers, in the language that is spoken now."""
        calls = (call for trigger in triggers for call in trigger.fixed_calls)
        domains = {call.action.partition(".")[0] for call in calls}
        domains &= hass.config.top_level_components
        if not domains:
            return cls(hass, {})
        words = await async_get_translations(hass, language(), "services", domains)
        return cls(hass, words)

    def describe(self, call: FixedCall) -> str:
        """Return such words as: “Close valve” on Mains."""
        action = say("ui_quoted", text=self._action(call.action))
        names = [self._name(k, one) for k, ids in call.target.items() for one in ids]
        return say("call_on", call=action, names=every(names)) if names else action

    def _action(self, action: str) -> str:
        domain, _, name = action.partition(".")
        if domain == "script" and (script := self._hass.states.get(action)):
            return script.name
        return self._words.get(f"component.{domain}.services.{name}.name", action)

    def _name(self, key: str, value: str) -> str:
        hass = self._hass
        if key == "device_id":
            device = dr.async_get(hass).async_get(value)
            return (device and (device.name_by_user or device.name)) or value
        find = {
            "entity_id": hass.states.get,
            "area_id": ar.async_get(hass).async_get_area,
            "floor_id": fr.async_get(hass).async_get_floor,
            "label_id": lr.async_get(hass).async_get_label,
        }
        return getattr(find[key](value), "name", value)
