"""The `state` tool."""

import pytest

from tests.home import call, hook

HOUSE = {
    "sensor.phone": ("12", {"device_class": "battery"}),
    "sensor.remote": ("80", {"device_class": "battery"}),
    "sensor.kettle": ("unavailable", {"friendly_name": "Tea Maker"}),
    "light.hall": ("on", {"brightness": 137}),
}


@pytest.fixture
async def read(home, brain):
    """Call the tool and return what the brain is told."""
    for entity_id, (state, attributes) in HOUSE.items():
        await home.set(entity_id, state, **attributes)
    await home.start([hook()])

    async def read(**tool_input):
        brain.say(call("state", **tool_input))
        await home.post()
        assert len(brain.requests) == 2
        return home.told()

    return read


@pytest.mark.parametrize(
    ("tool_input", "found"),
    [
        ({"entity_id": "Light.Hall"}, "hall"),
        ({"entity_id": ["sensor.phone", "light.hall"]}, "phone hall"),
        ({"entity_id": "sensor.*"}, "phone remote kettle"),
    ],
    ids=str,
)
async def test_selects_entities(read, tool_input, found):
    result = await read(**tool_input)

    assert [e.split(".")[1] for e in HOUSE if e in result] == found.split()


async def test_gives_attributes_and_local_times(read):
    result = await read(entity_id="light.hall")

    assert "137" in result
    assert "12:00" in result
    assert "20:00" not in result


async def test_unknown_entity_offers_the_nearest(read):
    assert "light.hall" in await read(entity_id="light.hal")


async def test_long_result_is_cut_and_says_so(hass, read):
    for number in range(2000):
        hass.states.async_set(f"text.t{number}", "x" * 40)

    result = await read(entity_id="text.*")

    assert "text.t0" in result
    assert len(result) < 32_000
    assert "cut" in result


async def test_access_tokens_and_coordinates_stay_at_home(home, read):
    await home.set(
        "camera.porch",
        "idle",
        access_token="f00dcafe",
        entity_picture="/api/camera_proxy/camera.porch?token=f00dcafe",
        latitude=52.5163,
        longitude=13.3777,
    )

    result = await read(entity_id="camera.porch")

    assert "idle" in result
    for private in ("f00dcafe", "52.5163", "13.3777"):
        assert private not in result
