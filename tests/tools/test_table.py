"""Which tools a home is offered."""

from tests.home import hook
from tests.tools.world import offered, use


async def test_a_tool_needs_its_part_of_the_home(home):
    await home.set("calendar.diary", "off")
    await home.start(
        [hook()], "allowed_tools: [web_search]\nhidden_entities: [calendar.diary]"
    )
    for tool in ("history", "calendar_read", "weather_forecast", "web_search"):
        assert "no such tool" in (await use(home, tool, "invalid"))[0]
        assert f"\n{tool} " not in offered(home)
    await home.set("calendar.family", "off")
    await home.post()
    assert "\ncalendar_read " in offered(home)
