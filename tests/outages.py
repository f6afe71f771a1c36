"""Ways to make the road to the phone fail."""

from aiohttp import web
import pytest

from homeassistant.helpers.aiohttp_client import async_get_clientsession
from testbed.ntfy import Ntfy
from testbed.process import LOOPBACK, free_port


@pytest.fixture
def away(tmp_path):
    """An ntfy that is down until the test starts it."""
    server = Ntfy(tmp_path / "ntfy")
    yield server
    server.kill()


class Proxy:
    """Stands before ntfy, and answers with `status` while that is set."""

    def __init__(self, session, upstream):
        self.port = free_port()
        self.url = f"http://{LOOPBACK}:{self.port}"
        self.status = None
        self.before = None
        self.bodies = []
        self._session = session
        self._upstream = upstream

    async def handle(self, request):
        body = await request.json() if request.method == "POST" else None
        if request.method != "GET":
            self.bodies.append(body)
        if self.before:
            await self.before(body)
        if self.status:
            return web.Response(status=self.status)
        url = self._upstream + request.path
        async with self._session.request(request.method, url, json=body) as answer:
            return web.json_response(await answer.json(), status=answer.status)


@pytest.fixture
async def proxy(hass, ntfy):
    proxy = Proxy(async_get_clientsession(hass), ntfy.url)
    runner = web.ServerRunner(web.Server(proxy.handle, access_log=None))
    await runner.setup()
    await web.TCPSite(runner, LOOPBACK, proxy.port).start()
    yield proxy
    await runner.cleanup()
