"""Devices on HA's real light, lock and cover platforms, behind a real gate."""

import json
from pathlib import Path
from unittest.mock import AsyncMock, Mock

from pytest_homeassistant_custom_component.common import MockConfigEntry

from custom_components.caesar_proactive.audit.bus import Audit
from custom_components.caesar_proactive.audit.own_contexts import OwnContexts
from custom_components.caesar_proactive.config import yaml_files
from custom_components.caesar_proactive.policy import schema
from custom_components.caesar_proactive.runs.executor import Executor
from custom_components.caesar_proactive.runs.run import Run
from custom_components.caesar_proactive.sources.base import Occurrence, Trigger
from custom_components.caesar_proactive.sources.roster import Roster
from custom_components.caesar_proactive.tools.base import Call, ToolContext
from custom_components.caesar_proactive.tools.explain import explain
from custom_components.caesar_proactive.tools.gate import TOOL_INPUTS, Gate
from custom_components.caesar_proactive.tools.home import Home
from homeassistant.components.cover import CoverEntity
from homeassistant.components.group import Group
from homeassistant.components.group.cover import CoverGroup
from homeassistant.components.group.light import LightGroup
from homeassistant.components.group.lock import LockGroup
from homeassistant.components.light import ColorMode, LightEntity
from homeassistant.components.lock import LockEntity, LockEntityFeature
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
)
from homeassistant.helpers.entity import Entity
from homeassistant.setup import async_setup_component
from homeassistant.util import dt as dt_util

MODEL = "the model"
OWNER = "a fixed action, or a housemate's button"
ADMIN = "an admin's button"


class Device(Entity):
    """Notes every command that reaches it, under the name of the plainest service."""

    _attr_should_poll = False

    def __init__(self, commands, active):
        self._commands = commands
        self._active = active

    def obey(self, command, active):
        self._commands.append((self.entity_id, command))
        self._active = active
        self.async_write_ha_state()


class Light(Device, LightEntity):
    _attr_color_mode = ColorMode.BRIGHTNESS
    _attr_supported_color_modes = frozenset({ColorMode.BRIGHTNESS})
    is_on = property(lambda self: self._active)

    async def async_turn_on(self, **_):
        self.obey("light.turn_on", True)

    async def async_turn_off(self, **_):
        self.obey("light.turn_off", False)


class Lock(Device, LockEntity):
    _attr_supported_features = LockEntityFeature.OPEN
    is_locked = property(lambda self: not self._active)

    async def async_lock(self, **_):
        self.obey("lock.lock", False)

    async def async_unlock(self, **_):
        self.obey("lock.unlock", True)

    async_open = async_unlock


class Cover(Device, CoverEntity):
    is_closed = property(lambda self: not self._active)
    current_cover_position = property(lambda self: 100 * self._active)

    async def async_open_cover(self, **_):
        self.obey("cover.open_cover", True)

    async def async_close_cover(self, **_):
        self.obey("cover.close_cover", False)

    async def async_set_cover_position(self, position):
        await (self.async_open_cover() if position else self.async_close_cover())


DEVICES = {"light": Light, "lock": Lock, "cover": Cover}
_GROUPS = {
    "light": lambda name, members: LightGroup(name, name, members, None),
    "lock": lambda name, members: LockGroup(name, name, members),
    "cover": lambda name, members: CoverGroup(name, name, members),
}


class House:
    def __init__(self, hass):
        self.hass = hass
        self.commands = []
        self._home = Home(hass)
        self.gate = Gate(
            ToolContext(hass, {}, self._home, None, None, OwnContexts()),
            Audit(hass, "entry"),
        )
        # Nothing is stored or sent here: the question is only what gets touched.
        self._roster = Roster()
        self._executor = Executor(
            hass,
            audit=Audit(hass, "entry"),
            home=self._home,
            roster=self._roster,
            gate=self.gate,
            runs=Mock(intend=AsyncMock(return_value=True)),
            questions=Mock(ask=AsyncMock(return_value=None)),
            news=None,
            receipts=None,
        )
        self.entry = MockConfigEntry(domain="devices")
        self._entities = []

    async def start(self):
        self.entry.add_to_hass(self.hass)
        for domain in ("homeassistant", "group", *DEVICES):
            assert await async_setup_component(self.hass, domain, {})
        return self

    def area(self, name, **fields):
        areas = ar.async_get(self.hass)
        areas.async_update(areas.async_get_or_create(name).id, **fields)

    def device(self, name, **fields):
        devices = dr.async_get(self.hass)
        device = devices.async_get_or_create(
            config_entry_id=self.entry.entry_id, identifiers={("devices", name)}
        )
        devices.async_update_device(device.id, **fields)
        return device.id

    async def add(self, entity_id, members=None, *, active=False, **fields):
        """Add a device or, with members, a group; `fields` go to the registry."""
        domain, _, name = entity_id.partition(".")
        if domain == "group":
            unset = dict.fromkeys(("icon", "mode", "object_id", "order"))
            entity = Group.async_create_group_entity(
                self.hass, name, created_by_service=False, entity_ids=members, **unset
            )
        elif members:
            entity = _GROUPS[domain](name, members)
        else:
            entity = DEVICES[domain](self.commands, active)
            entity._attr_unique_id = entity._attr_name = name
        entity.entity_id = entity_id
        await self.hass.data[domain].async_add_entities([entity])
        self._entities.append(entity)
        if fields:
            er.async_get(self.hass).async_update_entity(entity_id, **fields)
        await self.hass.async_block_till_done()

    async def clear(self):
        while self._entities:
            await self._entities.pop().async_remove(force_remove=True)
        # The registry would give a returning entity its old area and labels.
        registry = er.async_get(self.hass)
        for entity_id in list(registry.entities):
            registry.async_remove(entity_id)
        registry.deleted_entities.clear()
        await self.hass.async_block_till_done()

    def registry_id(self, entity_id):
        return er.async_get(self.hass).async_get(entity_id).id

    def policy(self, *allowed_services, **more):
        path = Path(self.hass.config.path("policy.yaml"))
        path.write_text(json.dumps({"allowed_services": allowed_services, **more}))
        document = yaml_files.load(path, path.parent)
        self._policy = schema.parse(document, TOOL_INPUTS)
        self.gate.use(self._policy)

    async def explain(self, key):
        trigger = Trigger("test", "Look.", None, "Test", 1, allowed_services=tuple(key))
        found = await explain(self.hass, self._home, self.gate, self._policy, trigger)
        return found["calls"]

    async def call(self, service, target=None, data=None, *, key=("*.*",), by=MODEL):
        """Call as `by` would; `key` is the trigger's `allowed_services`."""
        self.commands.clear()
        trigger = Trigger("test", "Look.", None, "Test", 1, allowed_services=tuple(key))
        given = {"service": service, "target": target, "data": data}
        self._roster.triggers = {trigger.id: trigger}
        run = Run.new(trigger.id, Occurrence(dt_util.utcnow(), {}))
        run.is_fixed = by != MODEL
        run.is_confirmed = by == ADMIN
        result = await self._executor.call(run, trigger, Call("call_service", given))
        await self.hass.async_block_till_done()
        return result

    @property
    def touched(self):
        """The devices that the last call sent a command to."""
        return {entity_id for entity_id, _ in self.commands}
