"""All that we use of Home Assistant although it promises nothing about it.

When one of these fails, its docstring names the code that must change. The front
end's need a browser: see `test_home_assistants_own_...` in `browser/test_editor.py`.
"""

from importlib import import_module
from inspect import signature
import logging
from operator import attrgetter

import pytest

from custom_components.caesar_proactive.brains import ai_task as our_ai_task
from custom_components.caesar_proactive.delivery import notify_targets
from custom_components.caesar_proactive.delivery.push import PHONE_LOGGER, push
from custom_components.caesar_proactive.delivery.registrations import phones
from custom_components.caesar_proactive.errors import EndpointError
from custom_components.caesar_proactive.policy.targets import members
from homeassistant.components.ai_task import AITaskEntityFeature
from homeassistant.setup import async_setup_component
from tests.family import BEN, NAMES

# Under `homeassistant.`: its name, the parameters that we give, and who uses it.
USED = """
components.ai_task:async_generate_data task_name,attachments,context brains/ai_task
components.camera:async_get_image hass,entity_id,timeout audit/pictures
components.image:async_get_image hass,entity_id,timeout audit/pictures
components.frontend:DATA_PANELS - panel/__init__
components.logbook.models:LazyEventPartialState - logbook
components.recorder.history:state_changes_during_period limit,descending tools/history
components.recorder.statistics:statistics_during_period period,types tools/history
config_entries:SIGNAL_CONFIG_ENTRY_CHANGED - sources/native
core:HomeAssistant.async_add_startup_job hassjob sources/native
core:HomeAssistant.async_add_shutdown_job hassjob hub
core:ServiceRegistry.async_services_internal - engine/home_check
helpers.condition:async_extract_entities - sources/conditions
helpers.condition:async_from_config hass,config sources/conditions
helpers.condition:ConditionChecker.async_check variables sources/conditions
helpers.condition:ConditionChecker.async_unload - sources/conditions
helpers.entity:entity_sources hass delivery/notify_targets
helpers.service:async_get_cached_service_description domain,service tools/home
helpers.target:async_extract_referenced_entity_ids hass policy/targets
helpers.trigger:async_extract_entities - sources/native
helpers.trigger:async_initialize_triggers action,domain,name,log_cb sources/native
"""


@pytest.mark.parametrize("row", USED.strip().splitlines())
def test_it_is_still_there(row):
    where, parameters, user = row.split()
    module, name = where.split(":")
    try:
        found = attrgetter(name)(import_module(f"homeassistant.{module}"))
    except ImportError, AttributeError:
        pytest.fail(f"{where} has gone, and {user}.py needs it")
    if parameters != "-":
        lost = {*parameters.split(",")} - signature(found).parameters.keys()
        assert not lost, f"{where} no longer takes these, which {user}.py gives"


async def test_an_entry_holds_its_lock_through_a_reload(home):
    """`__init__.py` keeps the webhooks registered for as long."""
    await home.start([])
    held = []
    home.entry.async_on_state_change(lambda: held.append(lock.locked()))
    lock = home.entry.setup_lock
    await home.hass.config_entries.async_reload(home.entry.entry_id)
    assert set(held) == {True}


def test_an_ai_tasks_features_keep_their_numbers():
    """`brains/ai_task.py` spells them out, to spare the import."""
    assert our_ai_task._GENERATE_DATA == AITaskEntityFeature.GENERATE_DATA
    assert our_ai_task._SUPPORT_ATTACHMENTS == AITaskEntityFeature.SUPPORT_ATTACHMENTS


async def test_a_group_lists_its_members_in_an_attribute(hass):
    """`policy/targets.py` judges a call by them."""
    group = {"platform": "group", "name": "all", "entities": ["light.a"]}
    hass.states.async_set("light.a", "on")
    assert await async_setup_component(hass, "light", {"light": [group]})
    await hass.async_block_till_done()
    assert members(hass.states.get("light.all")) == ["light.a"]


async def test_a_phones_entry_names_its_user_and_maker(hass, family):
    """`delivery/registrations.py` finds a person's phones by them."""
    assert [(one.user_id, one.is_apple) for one in phones(hass).values()] == [
        (family.users[name].id, name == NAMES[0]) for name in NAMES
    ]


async def test_the_apps_service_pushes_to_a_webhook_id(hass, family):
    """`delivery/push.py` reaches a phone that has no action so, and reads its error."""
    phone = phones(hass)["notify.mobile_app_ben"]
    await push(hass, phone, message="Hello")
    assert family.said(BEN) == ["Hello"]
    for status, key in ((500, "refused"), (429, "quota")):
        family.relay.status[BEN] = status
        with pytest.raises(EndpointError) as raised:
            await push(hass, phone, message="Hello")
        assert raised.value.key == key


async def test_a_notify_action_leads_to_its_platform_and_members(hass):
    """`delivery/notify_targets.py` sends to a group's members, one by one."""
    group = {"platform": "group", "name": "all", "services": [{"action": "sms"}]}
    assert await async_setup_component(hass, "notify", {"notify": [group]})
    await hass.async_block_till_done()
    target = notify_targets.find(hass, "notify.all")
    assert target.integration == "group"
    assert notify_targets.members(hass, target) == ["notify.sms"]


async def test_the_phones_action_only_logs_a_failed_push(hass, family, caplog):
    """`delivery/push.py` notices an outage by that line."""
    for status, level in ((500, logging.ERROR), (429, logging.WARNING)):
        family.relay.status[BEN] = status
        await hass.services.async_call(
            "notify", "mobile_app_ben", {"message": "x"}, True
        )
        assert (PHONE_LOGGER, level) in [line[:2] for line in caplog.record_tuples]
