import pytest

from tests.devices import Garage, Valve, install


@pytest.fixture
async def valve(hass):
    return await install(hass, "valve", Valve())


@pytest.fixture
async def garage(hass):
    return await install(hass, "cover", Garage())
