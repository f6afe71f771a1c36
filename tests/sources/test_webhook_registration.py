"""Home Assistant's false 200 is kept for ids that are not in the file."""

import asyncio

from custom_components.caesar_proactive.hub import Hub
from tests.home import hook

ROUTE = "/api/webhook/caesar_proactive_{}"


async def test_reloading_entry_answers_503(hass, home, monkeypatch):
    start, starting, go_on = Hub.async_start, asyncio.Event(), asyncio.Event()

    async def slow_start(hub):
        starting.set()
        await go_on.wait()
        await start(hub)

    await home.start([hook()])
    client = await home.client()
    monkeypatch.setattr(Hub, "async_start", slow_start)
    restart = asyncio.create_task(home.restart())
    await starting.wait()

    response = await client.post(ROUTE.format("hook"))
    go_on.set()
    await restart

    assert (response.status, response.headers.get("Retry-After")) == (503, "5")
    assert (await home.post(route=ROUTE)).status == 202


async def test_trigger_with_a_typo_answers_404_until_it_is_removed(home):
    typo = [hook(coldown_seconds=5)]
    await home.start(typo)
    assert (await home.post(route=ROUTE)).status == 404

    for triggers, status in (([hook()], 202), (typo, 404), ([hook("other")], 200)):
        home.write("triggers.yaml", triggers)
        await home.reload()
        assert (await home.post(route=ROUTE)).status == status


async def test_file_that_is_broken_at_a_restart_still_takes_deliveries(home):
    await home.start([hook()])
    await home.post()
    home.write("triggers.yaml", "triggers: [")
    await home.restart()

    assert (await home.post(route=ROUTE)).status == 202
