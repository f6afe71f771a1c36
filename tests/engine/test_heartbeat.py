"""The heartbeat stops when the home could not raise an alarm."""

from aiohttp import web
import pytest

from custom_components.caesar_proactive.diagnostics import (
    async_get_config_entry_diagnostics,
)
from tests.home import hook, notify

SECRET = "/ping/a-secret-of-its-own"


@pytest.fixture
async def monitor(aiohttp_server):
    async def ping(request):
        server.pings.append(request.path_qs)
        return web.Response(status=server.status)

    app = web.Application()
    app.router.add_get(SECRET, ping)
    server = await aiohttp_server(app)
    server.pings, server.status = [], 200
    server.options = {"heartbeat_url": str(server.make_url(f"{SECRET}?status=up"))}
    return server


async def beats(home, monitor):
    monitor.pings.clear()
    await home.advance(301)
    return len(monitor.pings)


async def test_it_beats_while_triggers_are_armed(hass, home, monitor):
    await home.start([hook()], options=monitor.options)
    assert monitor.pings == [f"{SECRET}?status=up"]
    for verb, count in (("turn_off", 0), ("turn_on", 1)):
        data = {"entity_id": "switch.caesar_proactive"}
        await hass.services.async_call("switch", verb, data, blocking=True)
        assert await beats(home, monitor) == count


async def test_it_stops_while_messages_reach_nobody(home, brain, monitor, proxy):
    await home.start([hook()], options=monitor.options, data={"ntfy_url": proxy.url})
    brain.default, proxy.status = notify("Hello"), 503
    await home.post()
    await home.advance(301)
    assert await beats(home, monitor) == 0
    proxy.status = None
    await home.advance(121)
    assert await beats(home, monitor) == 1


async def test_a_wrong_address_is_a_repair_and_stays_secret(
    hass, home, monitor, caplog
):
    monitor.status = 404
    await home.start([hook()], options=monitor.options)
    for _ in range(2):
        await beats(home, monitor)
    assert "404" in home.repairs()["heartbeat_failing"]
    diagnostics = await async_get_config_entry_diagnostics(hass, home.entry)
    ours = [one.message for one in caplog.records if "caesar" in one.name]
    assert SECRET not in f"{home.repairs()} {diagnostics} {ours}"
    monitor.status = 200
    await beats(home, monitor)
    assert home.repairs() == {}
