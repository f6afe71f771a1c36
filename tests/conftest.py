"""Fixtures: a real Home Assistant, disk and ntfy. Only the brain is scripted."""

import asyncio.constants
import logging
import traceback
from uuid import uuid4

from freezegun import freeze_time
import pytest
import pytest_socket

from custom_components.caesar_proactive.brains import fallback
from homeassistant.setup import async_setup_component
from testbed.brain import ScriptedBrain
from testbed.ntfy import Ntfy
from testbed.phones import Relay
from testbed.process import LOOPBACK

pytest.register_assert_rewrite("tests.home")

from tests.deprecations import deprecation_check  # noqa: E402, F401
from tests.devices import Garage, Valve, install  # noqa: E402
from tests.editing import admin  # noqa: E402, F401
from tests.family import Family  # noqa: E402
from tests.home import START, Home  # noqa: E402
from tests.outages import away, proxy  # noqa: E402, F401

# HA's plugin has every SQL statement logged, which buries the test report.
logging.getLogger("sqlalchemy.engine").setLevel(logging.WARNING)
# It also runs the loop in debug mode, which notes the stack of each callback and each
# future. One frame of that will do: all of them took a third of the tests' time.
asyncio.constants.DEBUG_STACK_DEPTH = 1
traceback.extract_stack.__defaults__ = (None, 1)


def allow_loopback():
    """Allow loopback, which HA's plugin forbids anew before each test."""
    pytest_socket.enable_socket()
    pytest_socket.socket_allow_hosts([LOOPBACK])


@pytest.fixture(autouse=True)
def socket_enabled():
    """Replace the plugin's fixture, which would allow every address."""
    allow_loopback()


@pytest.fixture
def hass_storage():
    """Replace the plugin's in-memory storage with nothing, so Stores really write."""


@pytest.fixture
def hass_config_dir(tmp_path):
    return str(tmp_path)


@pytest.fixture
def mock_recorder_before_hass(request):
    """Prepare what must be older than `hass`, for the tests that want it."""
    if "recorder_mock" in request.fixturenames:
        request.getfixturevalue("async_test_recorder")
    if "clock" in request.fixturenames:
        request.getfixturevalue("clock")


@pytest.fixture
def hass(hass, enable_custom_integrations):
    return hass


@pytest.fixture
def clock():
    """Start at START and keep running, since real sockets need time to pass."""
    with freeze_time(START, tick=True) as running:
        yield running


@pytest.fixture
async def logbook(recorder_mock, hass):
    """Run the recorder and the logbook."""
    assert await async_setup_component(hass, "logbook", {})


@pytest.fixture(scope="session")
def ntfy(tmp_path_factory):
    allow_loopback()
    with Ntfy(tmp_path_factory.mktemp("ntfy")) as server:
        yield server


@pytest.fixture(scope="session")
def private_ntfy(tmp_path_factory):
    """An ntfy that refuses everyone without its `token`."""
    allow_loopback()
    with Ntfy(tmp_path_factory.mktemp("ntfy"), auth=True) as server:
        yield server


@pytest.fixture
def topic():
    return f"test-{uuid4().hex}"


@pytest.fixture
async def brain(hass):
    async with ScriptedBrain() as scripted:
        yield scripted


@pytest.fixture
async def home(hass, clock, brain, ntfy, topic, hass_client_no_auth, monkeypatch):
    monkeypatch.setattr(fallback, "BACKOFF_SECONDS", (0, 0))
    home = Home(hass, clock, brain, ntfy, topic, hass_client_no_auth)
    yield home
    await home.stop()


@pytest.fixture
async def family(home):
    async with Relay() as relay:
        await (family := Family(home, relay)).move_in()
        yield family
        await home.stop()


@pytest.fixture
async def valve(hass):
    return await install(hass, "valve", Valve())


@pytest.fixture
async def garage(hass):
    return await install(hass, "cover", Garage())
