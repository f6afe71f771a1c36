"""Setting up, unloading and removing the entry."""

import stat

from pytest_homeassistant_custom_component.common import async_capture_events
import yaml

from homeassistant.config_entries import ConfigEntryState
from tests.home import TOKEN, Held, hook, notify

EVERY_SOURCE = [
    hook(cooldown_seconds=60),
    {"id": "tick", "prompt": "Look.", "cron": "0 * * * *", "timezone": "UTC"},
    {"id": "bell", "prompt": "Look.", "event_type": "doorbell"},
    {"id": "door", "prompt": "Look.", "entity_id": "binary_sensor.door"},
]


async def test_first_set_up_writes_private_starter_files(hass, home):
    await home.start(policy=None)

    for name in ("triggers.yaml", "policy.yaml"):
        assert stat.S_IMODE((home.folder / name).stat().st_mode) == 0o600
    written = yaml.safe_load((home.folder / "triggers.yaml").read_text())
    assert written["timezone"] == hass.config.time_zone
    assert not written["triggers"]
    policy = yaml.safe_load((home.folder / "policy.yaml").read_text())
    assert policy["allowed_tools"] == ["notify", "calculator"]
    assert not policy.get("allowed_services")
    assert home.repairs() == {}


async def test_the_starter_examples_work_once_their_comment_signs_are_gone(home):
    await home.start(policy=None, secrets=f"parcel_token: {TOKEN}")
    text = (home.folder / "triggers.yaml").read_text()

    home.write("triggers.yaml", text.replace("\n#  ", "\n  "))

    armed = ["morning_brief", "leak", "parcel"]
    assert await home.reload() == {"armed": armed, "errors": []}


async def test_users_files_outlive_restart_and_removal(hass, home):
    await home.start("triggers: []  # mine", "allowed_tools: []  # mine")
    await home.restart()
    await hass.config_entries.async_remove(home.entry.entry_id)

    assert {path.name: path.read_text() for path in home.folder.glob("*.yaml")} == {
        "triggers.yaml": "triggers: []  # mine",
        "policy.yaml": "allowed_tools: []  # mine",
    }


async def test_folder_option_says_where_the_files_are(home):
    home.folder = home.folder.with_name("elsewhere")
    await home.start([hook()], options={"folder": "elsewhere"})

    assert (await home.post()).status == 202


async def test_triggers_arm_while_the_brain_is_down(home, brain):
    await brain.stop()
    await home.start([hook()])
    assert home.entry.state is ConfigEntryState.LOADED

    await brain.start()
    await home.post()
    assert home.outcomes() == ["quiet"]


async def test_caesar_with_its_own_bridge_gets_a_repair(home, brain):
    brain.bridge = True
    await home.start([hook()])
    assert set(home.repairs()) == {"brain_has_bridge"}

    brain.bridge = False
    await home.restart()
    assert home.repairs() == {}


async def test_unload_leaves_nothing_behind(hass, home):
    """HA's plugin also fails any test that leaves a timer or a task."""
    await home.set("binary_sensor.door", "off")
    await home.start(EVERY_SOURCE)
    for token in ("wrong", "wrong", hook()["bearer_token"], hook()["bearer_token"]):
        await home.post(token=token)

    await home.stop()

    assert len(home.events("ha.subscription.closed")) == 1
    assert "doorbell" not in hass.bus.async_listeners()
    later = async_capture_events(hass, "caesar_proactive_audit")
    await home.fire("doorbell")
    await home.set("binary_sensor.door", "on")
    home.write("triggers.yaml", "broken: [")
    await home.advance(7200)
    assert (await home.post()).status != 202
    own_route = await home.post(route="/api/webhook/caesar_proactive_{}")
    assert own_route.status == 200
    assert later == []
    assert home.repairs() == {}


async def test_unload_does_not_wait_for_the_brain(home, brain):
    await home.start([hook()])
    brain.say(held := Held(notify()))
    await home.post(settle=False)
    await held.asked.wait()

    await home.stop()
    held.release()

    assert home.entry.state is ConfigEntryState.NOT_LOADED
    assert await home.phone() == []


async def test_each_source_fires_once_after_a_restart(home):
    await home.set("binary_sensor.door", "off")
    await home.start(EVERY_SOURCE)
    await home.restart()

    await home.post()
    await home.advance(3600)
    await home.fire("doorbell")
    await home.set("binary_sensor.door", "on")

    assert home.fired() == ["hook", "tick", "bell", "door"]


async def test_folder_that_cannot_be_made_gets_a_repair(home):
    home.folder.write_text("a file is in the way")
    await home.start(policy=None)

    assert home.entry.state is ConfigEntryState.LOADED
    assert "folder_unwritable" in home.repairs()
