"""Read back what the recorder and the logbook kept."""

from pytest_homeassistant_custom_component.common import CLIENT_ID, MockUser
from pytest_homeassistant_custom_component.components.recorder.common import (
    async_wait_recording_done,
)
from sqlalchemy import select

from homeassistant.components.recorder import get_instance
from homeassistant.components.recorder.db_schema import EventData, Events, EventTypes
from homeassistant.components.recorder.util import session_scope
from homeassistant.util.json import json_loads
from tests.home import DOMAIN


async def recorded(hass):
    """Return the data of the audit events in the database, oldest first."""

    def read():
        query = (
            select(EventData.shared_data)
            .select_from(Events)
            .join(EventTypes)
            .outerjoin(EventData)
            .where(EventTypes.event_type == f"{DOMAIN}_audit")
            .order_by(Events.event_id)
        )
        with session_scope(hass=hass, read_only=True) as session:
            return [json_loads(data or "{}") for data in session.scalars(query)]

    await async_wait_recording_done(hass)
    return await get_instance(hass).async_add_executor_job(read)


async def logbook_lines(home, *, everything=False):
    """Return our entries as the logbook's HTTP API gives them to a plain user."""
    auth = home.hass.auth
    user = MockUser().add_to_hass(home.hass)
    login = await auth.async_create_refresh_token(user, CLIENT_ID)
    await async_wait_recording_done(home.hass)
    response = await (await home.client()).get(
        "/api/logbook/2026-01-01T00:00Z?end_time=2027-01-01T00:00Z",
        headers={"Authorization": f"Bearer {auth.async_create_access_token(login)}"},
        raise_for_status=True,
    )
    return [
        line
        for line in await response.json()
        if everything or line.get("domain") == DOMAIN
    ]
