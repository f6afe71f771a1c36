"""Services that can have another service's effect, so that its rules cover them too."""

from collections.abc import Mapping
from typing import Any

_ON_OFF = ("turn_on", "turn_off")
_EFFECTS = {
    "climate.set_hvac_mode": _ON_OFF,
    "climate.toggle": (*_ON_OFF, "set_hvac_mode"),
    "climate.turn_off": ("set_hvac_mode",),
    "climate.turn_on": ("set_hvac_mode",),
    "cover.set_cover_position": ("open_cover", "close_cover"),
    "cover.set_cover_tilt_position": ("open_cover_tilt", "close_cover_tilt"),
    "cover.toggle": ("open_cover", "close_cover", "stop_cover"),
    "cover.toggle_cover_tilt": ("open_cover_tilt", "close_cover_tilt"),
    "fan.decrease_speed": ("turn_off", "set_percentage"),
    "fan.increase_speed": ("turn_on", "set_percentage"),
    "fan.set_percentage": _ON_OFF,
    "fan.set_preset_mode": ("turn_on",),
    "input_number.decrement": ("set_value",),
    "input_number.increment": ("set_value",),
    "lock.open": ("unlock",),
    "media_player.media_play_pause": ("media_play", "media_pause"),
    "media_player.play_media": ("media_play",),
    "media_player.volume_down": ("volume_set",),
    "media_player.volume_up": ("volume_set",),
    "valve.set_valve_position": ("open_valve", "close_valve"),
    "valve.toggle": ("open_valve", "close_valve", "stop_valve"),
    "water_heater.set_operation_mode": _ON_OFF,
    "water_heater.turn_off": ("set_operation_mode",),
    "water_heater.turn_on": ("set_operation_mode",),
} | {
    f"{domain}.select_{step}": ("select_option",)
    for domain in ("select", "input_select")
    for step in ("first", "last", "next", "previous")
}
# A value in data that another service exists to set.
_BY_KEY = {
    ("climate.set_temperature", "hvac_mode"): ("set_hvac_mode", *_ON_OFF),
    ("fan.turn_on", "percentage"): ("set_percentage", "turn_off"),
    ("fan.turn_on", "preset_mode"): ("set_preset_mode",),
    ("light.turn_on", "profile"): ("turn_off",),  # Its brightness may be 0.
    ("water_heater.set_temperature", "operation_mode"): (
        "set_operation_mode",
        *_ON_OFF,
    ),
}


def effects(service: str, data: Mapping[str, Any]) -> tuple[str, ...]:
    """Return the other services whose work this call may do."""
    domain, _, name = service.partition(".")
    names = list(_EFFECTS.get(service, _ON_OFF if name == "toggle" else ()))
    # Whatever the position was, a move to one end cannot be a move to the other.
    position = data.get("tilt_position" if "tilt" in name else "position")
    if name.endswith("_position") and position in (0, 100):
        opposite = "close_" if position == 100 else "open_"
        names = [one for one in names if not one.startswith(opposite)]
    for key, value in data.items():
        names += _BY_KEY.get((service, key), ())
        is_brightness = key.startswith("brightness") or key == "white"
        if service == "light.turn_on" and is_brightness and not _is_lit(value):
            names.append("turn_off")
    return tuple(f"{domain}.{name}" for name in names)


def effects_by_data(service: str) -> list[str]:
    """Return the effects that a service has only with certain data."""
    names: list[str] = []
    for (keyed_service, _key), others in _BY_KEY.items():
        if keyed_service == service:
            names += others
    if service.endswith("_position"):
        names += _EFFECTS.get(service, ())
    domain = service.partition(".")[0]
    return [f"{domain}.{name}" for name in names]


def _is_lit(brightness: Any) -> bool:
    return isinstance(brightness, int | float) and brightness >= 1
