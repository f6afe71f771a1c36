"""An entry that fails to set up leaves nothing running, and loses nothing."""

import asyncio
from contextlib import contextmanager
from unittest.mock import patch

import pytest

from custom_components.caesar_proactive import backup, panel, switch
from custom_components.caesar_proactive.const import PANEL_PATH
from custom_components.caesar_proactive.hub import Hub
from custom_components.caesar_proactive.util.store import ConfirmedStore
from homeassistant.components import frontend, webhook
from homeassistant.config_entries import ConfigEntryState, current_entry
from homeassistant.helpers.entity_platform import async_get_platforms
from homeassistant.helpers.storage import Store
from homeassistant.loader import Integration
from homeassistant.util.async_ import get_scheduled_timer_handles
from tests.home import DOMAIN, hook, notify
from tests.test_init import EVERY_SOURCE

# It raises a Repair.
MISTAKEN = {"id": "mistaken", "prompt": "Look.", "cron": "never"}
STEPS = {
    "a store": (ConfirmedStore, "load"),
    "before arming": (backup, "async_is_restored"),
    "arming": (Hub, "async_reload"),
    "the hub": (Hub, "async_start"),
    "the panel": (panel, "async_show"),
}


@contextmanager
def failing_after(owner, name):
    """Let a step do all that it does, and then raise."""
    step = getattr(owner, name)

    async def fail(*args, **kwargs):
        await step(*args, **kwargs)
        raise RuntimeError(f"{name} failed")

    with patch.object(owner, name, fail):
        yield


def running(home):
    """Return what a loaded entry adds to Home Assistant."""
    hass = home.hass
    listeners = hass.bus.async_listeners()
    # Home Assistant's own stores listen for this while a write is due.
    listeners.pop("homeassistant_final_write", None)
    return {
        "listeners": listeners,
        "timers": our_timers(hass),
        "webhooks": set(hass.data[webhook.DOMAIN]),
        "panel": PANEL_PATH in hass.data[frontend.DATA_PANELS],
        "platforms": len(async_get_platforms(hass, DOMAIN)),
        "repairs": home.repairs(),
    }


def our_timers(hass):
    """Return the timers that were set on the entry's behalf, except for HA's stores."""
    return [
        handle
        for handle in get_scheduled_timer_handles(hass.loop)
        if not handle.cancelled()
        and handle.get_context().get(current_entry)
        and not isinstance(getattr(handle._callback, "__self__", None), Store)
    ]


@pytest.fixture
async def unloaded(home):
    """Load and unload the entry, and return what runs without it."""
    await home.set("binary_sensor.door", "off")
    await home.start([*EVERY_SOURCE, MISTAKEN])
    loaded = running(home)
    await home.stop()
    without = running(home)
    assert all(loaded[kind] != without[kind] for kind in loaded)
    return without


@pytest.fixture
def stores(unloaded):
    """The stores that are read from now on."""
    with patch.object(
        ConfirmedStore, "load", autospec=True, side_effect=ConfirmedStore.load
    ) as load:
        yield lambda: [call.args[0] for call in load.call_args_list]


async def set_up(home):
    await home.hass.config_entries.async_setup(home.entry.entry_id)
    await home.settle()


async def assert_nothing_runs(home, unloaded, stores):
    assert running(home) == unloaded
    assert {await store.commit() for store in stores()} == {False}

    home.audit.clear()
    assert (await home.post()).status != 202
    await home.fire("doorbell")
    await home.set("binary_sensor.door", "on")
    await home.advance(7200)
    assert home.events() == []
    assert home.brain.requests == []


async def assert_the_next_set_up_works(home):
    await home.restart()
    # Less what the cron and state triggers catch up on.
    home.audit.clear()
    await home.post()
    await home.fire("doorbell")
    assert home.fired() == ["hook", "bell"]
    assert home.hass.states.get("switch.caesar_bell").state == "on"


@pytest.mark.parametrize("step", STEPS)
async def test_a_step_that_fails(home, unloaded, stores, step):
    with failing_after(*STEPS[step]):
        await set_up(home)

    assert home.entry.state is ConfigEntryState.SETUP_ERROR
    await assert_nothing_runs(home, unloaded, stores)
    await assert_the_next_set_up_works(home)


async def test_a_platform_that_cannot_be_imported(home, unloaded, stores, caplog):
    with (
        patch.object(Integration, "platforms_are_loaded", return_value=False),
        patch.object(Integration, "async_get_platforms", side_effect=ImportError),
    ):
        await set_up(home)

    assert home.entry.state is ConfigEntryState.SETUP_ERROR
    assert "Ignored unload request" not in caplog.text
    await assert_nothing_runs(home, unloaded, stores)
    await assert_the_next_set_up_works(home)


async def test_a_set_up_that_is_cancelled_in_a_platform(home, unloaded, stores):
    reached = asyncio.Event()
    release = asyncio.Event()

    async def hang(*_):
        reached.set()
        await release.wait()

    with patch.object(switch, "async_setup_entry", hang):
        task = asyncio.create_task(set_up(home))
        await reached.wait()
        task.cancel()
        release.set()
        await asyncio.gather(task, return_exceptions=True)
        await home.settle()

    assert home.entry.state is not ConfigEntryState.LOADED
    await assert_nothing_runs(home, unloaded, stores)


async def test_triggers_go_on_without_a_platform_that_raises(home, unloaded, stores):
    """Home Assistant logs the error and counts the entry as loaded."""
    with failing_after(switch, "async_setup_entry"):
        await set_up(home)

    await home.fire("doorbell")
    assert home.fired() == ["bell"]
    home.brain.requests.clear()
    await home.stop()
    await assert_nothing_runs(home, unloaded, stores)


@pytest.mark.parametrize("step", STEPS)
async def test_a_waiting_message_outlasts_the_failure(home, brain, away, step):
    await home.start([hook()], data={"ntfy_url": away.url})
    brain.say(notify("Hello"))
    await home.post()
    with failing_after(*STEPS[step]):
        await home.hass.config_entries.async_reload(home.entry.entry_id)
        await home.settle()
    assert home.entry.state is ConfigEntryState.SETUP_ERROR

    away.start()
    await home.advance(121)
    assert await away.messages(home.topic) == []
    await home.restart()
    await home.advance(121)
    assert [one["message"] for one in await away.messages(home.topic)] == ["Hello"]
