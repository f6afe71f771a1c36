"""The `weather_forecast` tool."""

from homeassistant.exceptions import HomeAssistantError
from tests.home import hook
from tests.tools.world import add_weather, use

RAIN = {
    "datetime": "2026-01-15T02:00:00+00:00",
    "condition": "rainy",
    "native_temperature": 9,
    "native_templow": -2,
    "precipitation_probability": 80,
    "is_daytime": False,
}
WORDS = "rainy, 9 °C, low -2 °C, 80% chance of precipitation"


async def test_picks_an_entity_that_has_the_forecast(hass, home):
    await add_weather(hass, "Attic")
    await add_weather(hass, "Coast", twice_daily=[RAIN])
    await add_weather(hass, "Town", daily=[RAIN], hourly=[RAIN] * 48)
    await home.start([hook()])

    assert await use(home, "weather_forecast") == [
        "weather.coast (Coast) now: cloudy, 7 °C",
        f"Wed 2026-01-14 night: {WORDS}",
    ]
    daily = await use(home, "weather_forecast", type="Daily")
    assert daily[1:] == [f"Wed 2026-01-14: {WORDS}"]
    hourly = await use(home, "weather_forecast", type="hourly")
    assert hourly[1:] == [*[f"18:00: {WORDS}"] * 24, "The forecast was cut here."]
    bare = await use(home, "weather_forecast", entity_id="weather.attic")
    assert bare[1:] == ["It has no forecast."]


async def test_failures_are_told_to_the_brain(hass, home):
    await add_weather(
        hass, "Town", daily=HomeAssistantError("quota"), hourly=KeyError("s3cret")
    )
    await home.start([hook()])
    for kind, why in {
        "daily": "weather.town failed: quota",
        "hourly": "weather.town failed unexpectedly.",
        "twice_daily": "weather.town has only the type daily or hourly.",
    }.items():
        assert await use(home, "weather_forecast", "failed", type=kind) == [why]
    await home.set("weather.town", "unavailable")
    assert "unavailable" in (await use(home, "weather_forecast", "failed"))[0]


async def test_a_day_is_its_own_however_the_provider_stamps_it(hass, home):
    await hass.config.async_set_time_zone("America/Chicago")
    stamps = [
        "15T00:00:00+00:00",
        "15T06:00:00+00:00",
        "15T18:00:00Z",
        "15",
        "15T00:00:00-06:00",
    ]
    await add_weather(
        hass, "Town", daily=[RAIN | {"datetime": f"2026-01-{s}"} for s in stamps]
    )
    await home.start([hook()])
    assert (await use(home, "weather_forecast"))[1:] == [f"Thu 2026-01-15: {WORDS}"] * 5
