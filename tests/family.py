"""Three people with phones, registered with Home Assistant's real `mobile_app`."""

from uuid import uuid4

from homeassistant.core import Context
from homeassistant.setup import async_setup_component
from testbed.phones import PRESSED, buttons

# Anna is an admin, and has the one iPhone.
NAMES = ANNA, BEN, CLEO = "anna", "ben", "cleo"
EVERYBODY = [f"person.{name}" for name in NAMES]


class Family:
    def __init__(self, home, relay):
        self.home, self.relay, self.users = home, relay, {}
        self.phones = {}

    async def move_in(self, names=NAMES):
        hass = self.home.hass
        await hass.auth.async_create_user("Owner")
        assert await async_setup_component(hass, "mobile_app", {})
        for name in names:
            group = "system-admin" if name == ANNA else "system-users"
            user = await hass.auth.async_create_user(name, group_ids=[group])
            self.users[name] = user
            await self.register(name, name)
            await self.go(name, "home")

    async def register(self, owner, phone, **more):
        """Give somebody a phone, which the relay knows as `phone`."""
        data = self.relay.registration(phone, apple=phone == ANNA)
        data |= {"user_id": self.users[owner].id, "webhook_id": uuid4().hex, **more}
        made = await self.home.hass.config_entries.flow.async_init(
            "mobile_app", context={"source": "registration"}, data=data
        )
        self.phones[phone] = made["result"]
        await self.home.settle()

    async def rename(self, phone, name):
        """Rename a phone in its app."""
        data = self.phones[phone].data
        kept = ("app_data", "app_version", "manufacturer", "model", "os_version")
        update = {key: data[key] for key in kept} | {"device_name": name}
        await (await self.home.client()).post(
            f"/api/webhook/{data['webhook_id']}",
            json={"type": "update_registration", "data": update},
            raise_for_status=True,
        )
        await self.home.settle()

    async def go(self, name, place):
        await self.home.set(
            f"person.{name}",
            place,
            user_id=self.users[name].id,
            friendly_name=name.title(),
        )

    def said(self, name):
        """Return the message of each push that a phone has got."""
        return [push["message"] for push in self.relay.pushes[name]]

    def sees(self, name):
        return [push["message"] for push in self.relay.screen(name)]

    def button(self, name, title, push=-1):
        """Return the action behind a button of one of the pushes that have any."""
        pushes = [p for p in self.relay.pushes[name] if buttons(p)]
        if title == "Reply":
            pushes = self.relay.pushes[name]
        actions = pushes[push]["data"]["actions"]
        return next(one["action"] for one in actions if one["title"] == title)

    async def press(self, name, action, *, settle=True):
        context = Context(user_id=self.users[name].id)
        self.home.hass.bus.async_fire(PRESSED, {"action": action}, context=context)
        await self.home.hass.async_block_till_done(wait_background_tasks=settle)

    async def reply(self, name, text, *, action=None, push=-1, settle=True):
        data = {
            "action": action or self.button(name, "Reply", push),
            "reply_text": text,
        }
        context = Context(user_id=self.users[name].id)
        self.home.hass.bus.async_fire(PRESSED, data, context=context)
        await self.home.hass.async_block_till_done(wait_background_tasks=settle)

    async def tap(self, name, title):
        await self.press(name, self.button(name, title))
