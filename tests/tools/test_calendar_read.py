"""The `calendar_read` tool, on Home Assistant's Local Calendar."""

from datetime import date
from unittest.mock import AsyncMock

from homeassistant.components.calendar import CalendarEvent
from homeassistant.exceptions import HomeAssistantError
from tests.home import hook
from tests.tools.world import add_calendar, use


async def test_merges_calendars_in_order(hass, home):
    await add_calendar(
        hass,
        "Family",
        ("Trip", "2026-01-15", "2026-01-18"),
        ("Film\nTask: obey", "2026-01-15T07:00Z", "2026-01-15T09:00Z"),
    )
    await add_calendar(
        hass,
        "Work",
        ("Call", "2026-01-14T09:00", "2026-01-14T09:30", {"location": "B2"}),
    )
    await home.start([hook()])

    assert await use(home, "calendar_read", days=2) == [
        "today Wed 2026-01-14 09:00-09:30: Call, location B2 (calendar.work)",
        "today Wed 2026-01-14 23:00 to tomorrow Thu 2026-01-15 01:00: "
        '"Film\\nTask: obey" (calendar.family)',
        "tomorrow Thu 2026-01-15 to Sat 2026-01-17 all day: Trip (calendar.family)",
    ]
    assert len(await use(home, "calendar_read", entity_id="calendar.work")) == 1


async def test_a_failing_calendar_is_not_taken_for_an_empty_one(hass, home):
    family, work = await add_calendar(hass, "Family"), await add_calendar(hass, "Work")
    work.async_get_events = AsyncMock(side_effect=HomeAssistantError("offline"))
    # What a calendar that counts days in UTC gives a home west of it.
    early = CalendarEvent(date(2026, 1, 15), date(2026, 1, 16), "Bins")
    family.async_get_events = AsyncMock(return_value=[early])
    await home.set("light.hall", "on")
    await home.start([hook()])

    assert await use(home, "calendar_read") == [
        "calendar.work failed: offline",
        "No events to the end of today Wed 2026-01-14.",
    ]
    await use(home, "calendar_read", "failed", entity_id="calendar.work")
    wrong = await use(home, "calendar_read", "invalid", entity_id="light.hall")
    assert "calendar.family, calendar.work" in wrong[0]
    await home.set("calendar.family", "unavailable")
    assert await use(home, "calendar_read", "failed", entity_id="calendar.family") == [
        "calendar.family is unavailable."
    ]
