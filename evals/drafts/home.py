"""Made-up homes. The large one has 300 entities, many of them named alike."""

from collections.abc import Iterable, Iterator
from itertools import islice

from homeassistant.util import slugify

from ..cases import Json

SIZE = 300
_ROOMS = (
    *("Kitchen", "Living room", "Dining room", "Hall", "Office", "Bedroom", "Nursery"),
    *("Guest room", "Bathroom", "Laundry", "Garage", "Basement", "Attic", "Shed"),
    *("Conservatory", "Pantry"),
)
# The domain, name, state, device class and unit. A list of states stands for the class.
_IN_EACH = """\
light|light|off
light|lamp|off
sensor|temperature|20|temperature|°C
sensor|humidity|45|humidity|%
sensor|illuminance|120|illuminance|lx
sensor|sensor battery|80|battery|%
sensor|plug power|3|power|W
sensor|plug energy|14|energy|kWh
sensor|signal strength|-60|signal_strength|dBm
binary_sensor|motion|off|motion
binary_sensor|window|off|window
switch|plug|on
switch|heater|off
switch|plug child lock|off
update|plug firmware|off
sensor|sensor voltage|3|voltage|V
"""
_SINGLE = """\
sensor|Freezer temperature|-19|temperature|°C
sensor|Fridge temperature|4|temperature|°C
sensor|Outdoor temperature|9|temperature|°C
sensor|Hot water temperature|55|temperature|°C
sensor|Aquarium temperature|25|temperature|°C
sensor|Freezer power|60|power|W
sensor|Washing machine power|1|power|W
sensor|Dryer power|0|power|W
sensor|House power|400|power|W
sensor|Solar power|0|power|W
sensor|Boiler pressure|1.8|pressure|bar
sensor|Office CO2|600|carbon_dioxide|ppm
sensor|Bedroom CO2|600|carbon_dioxide|ppm
sensor|Wind speed|10|wind_speed|km/h
sensor|Oil tank level|70||%
sensor|Water softener salt|60||%
sensor|Car charge|60||%
sensor|Electricity price|0.30||EUR/kWh
sensor|Ficus soil moisture|40|moisture|%
sensor|Dishwasher|idle|idle,running,finished
sensor|Printer|ready|ready,printing,jammed
binary_sensor|Front door|off|door
binary_sensor|Back door|off|door
binary_sensor|Patio door|off|door
binary_sensor|Fridge door|off|door
binary_sensor|Shed door|off|door
binary_sensor|Garden gate|off|opening
binary_sensor|Letterbox|off|opening
binary_sensor|Skylight|off|window
binary_sensor|Basement leak|off|moisture
binary_sensor|Kitchen sink leak|off|moisture
binary_sensor|Laundry leak|off|moisture
binary_sensor|Hall smoke|off|smoke
binary_sensor|Attic smoke|off|smoke
binary_sensor|Boiler carbon monoxide|off|carbon_monoxide
binary_sensor|Driveway motion|off|motion
binary_sensor|Internet|on|connectivity
cover|Garage door|closed|garage
cover|Awning|closed|awning
lock|Front door lock|locked
lock|Back door lock|locked
alarm_control_panel|House alarm|disarmed
person|Anna|home
person|Ben|home
person|Clara|home
input_boolean|Guest mode|off
input_boolean|Holiday mode|off
switch|Iron|off
switch|Sump pump|off
switch|Coffee machine|off
media_player|Living room TV|off
vacuum|Robot vacuum|docked
"""


def large() -> dict[str, Json]:
    """Return the states of the large home."""
    return states(islice(_lines(), SIZE))


def states(lines: Iterable[str]) -> dict[str, Json]:
    """Return each entity's state and attributes."""
    found: dict[str, Json] = {}
    for line in lines:
        domain, name, state, kind, unit, *_ = *line.split("|"), "", ""
        attributes = {
            "friendly_name": name,
            "device_class": kind,
            "unit_of_measurement": unit,
        }
        own: Json = {key: value for key, value in attributes.items() if value}
        if "," in kind:
            own |= {"device_class": "enum", "options": kind.split(",")}
        found[f"{domain}.{slugify(name)}"] = {"state": state, "attributes": own}
    return found


def _lines() -> Iterator[str]:
    yield from _SINGLE.splitlines()
    for line in _IN_EACH.splitlines():
        yield from (line.replace("|", f"|{room} ", 1) for room in _ROOMS)
