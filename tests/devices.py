"""A valve and a garage door behind Home Assistant's real actions. They move on cue."""

from pytest_homeassistant_custom_component.common import setup_test_component_platform

from homeassistant.components.cover import CoverEntity, CoverEntityFeature
from homeassistant.components.valve import ValveEntity, ValveEntityFeature
from homeassistant.setup import async_setup_component

MAINS = "valve.mains"
GARAGE = "cover.garage"


class Motor:
    """Starts to move when it is asked, and arrives at once unless it `is_slow`."""

    _attr_should_poll = False
    _attr_is_closed = False
    is_slow = False
    is_deaf = False
    error = None

    def __init__(self):
        self.asked = []

    def _move(self, way):
        self.asked.append(way)
        if self.error:
            raise self.error
        if self.is_deaf:
            return
        self._attr_is_closing = way == "close"
        self._attr_is_opening = way == "open"
        self.async_write_ha_state()
        if not self.is_slow:
            self.arrive(way)

    def set_available(self, available):
        self._attr_available = available
        self.async_write_ha_state()

    def arrive(self, way):
        self._attr_is_closing = False
        self._attr_is_opening = False
        self._attr_is_closed = way == "close"
        self.async_write_ha_state()


class Valve(Motor, ValveEntity):
    _attr_name = "Mains"
    _attr_unique_id = "mains"
    _attr_device_class = "water"
    _attr_reports_position = False
    _attr_supported_features = ValveEntityFeature.OPEN | ValveEntityFeature.CLOSE

    async def async_open_valve(self):
        self._move("open")

    async def async_close_valve(self):
        self._move("close")


class Garage(Motor, CoverEntity):
    _attr_name = "Garage"
    _attr_device_class = "garage"
    _attr_is_closed = True
    _attr_supported_features = CoverEntityFeature.OPEN | CoverEntityFeature.CLOSE

    async def async_open_cover(self, **_):
        self._move("open")

    async def async_close_cover(self, **_):
        self._move("close")


async def install(hass, domain, device):
    setup_test_component_platform(hass, domain, [device])
    assert await async_setup_component(hass, domain, {domain: {"platform": "test"}})
    await hass.async_block_till_done()
    return device
