"""The morning brief, from a real calendar, a weather entity and the recorder."""

import pytest

from tests.home import call, notify
from tests.tools.world import add_calendar, add_weather, record


@pytest.mark.parametrize(
    ("zone", "midnight"),
    [
        ("Pacific/Honolulu", "2026-01-16T10:00:00+00:00"),
        ("Pacific/Auckland", "2026-01-15T11:00:00+00:00"),
    ],
)
async def test_the_brief_is_about_the_local_day(
    recorder_mock, hass, home, brain, zone, midnight
):
    await hass.config.async_set_time_zone(zone)
    await home.move_to("2026-01-16T03:00:00")
    await add_calendar(
        hass,
        "Family",
        ("Yesterday", "2026-01-15", "2026-01-16"),
        ("Bins", "2026-01-16", "2026-01-17"),
        ("Tomorrow", "2026-01-17", "2026-01-18"),
        ("Dentist", "2026-01-16T15:30", "2026-01-16T16:00"),
    )
    snow = {"datetime": midnight, "condition": "snowy", "native_temperature": -1}
    await add_weather(hass, "Town", daily=[snow])
    await record(home, "lock.front", ["locked", "unlocked", "locked"])
    await home.start(
        [{"id": "brief", "cron": "0 7 * * *", "timezone": zone, "prompt": "Brief me."}]
    )
    brain.say(
        [
            call("calendar_read"),
            call("weather_forecast"),
            call("history", entity_id="lock.front", hours=3.5),
        ],
        notify("Bins, dentist, snow."),
    )

    await home.move_to("2026-01-16T07:00:01")

    assert "Friday 2026-01-16 07:00" in home.told(0)
    told = home.told()
    assert "today Fri 2026-01-16 all day: Bins" in told
    assert "today Fri 2026-01-16 15:30-16:00: Dentist" in told
    assert told.count("(calendar.family)") == 2
    assert "Fri 2026-01-16: snowy, -1 °C" in told
    assert "03:30 locked\n04:00 unlocked\n05:00 locked" in told
    assert [one["message"] for one in await home.phone()] == ["Bins, dentist, snow."]
