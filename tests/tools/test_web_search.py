"""The `web_search` tool, against a stand-in for SearXNG on loopback."""

from types import SimpleNamespace

from aiohttp import web
import pytest

from tests.home import hook
from tests.tools.world import offered, use

ALLOW = "allowed_tools: [web_search]"


@pytest.fixture
async def searxng(home, aiohttp_server):
    mock = SimpleNamespace(asked=[], status=200, answer={"results": []})

    async def search(request):
        mock.asked.append(dict(request.query))
        return web.json_response(mock.answer, status=mock.status)

    app = web.Application()
    app.router.add_get("/searx/search", search)
    mock.server = await aiohttp_server(app)
    mock.options = {"searxng_url": str(mock.server.make_url("/searx/"))}
    return mock


async def test_gives_the_first_results_quoted(home, searxng):
    found = {
        "title": "Tide times",
        "url": "https://a.example/",
        "content": "Low\n" * 999,
    }
    searxng.answer = {"results": [found] * 8}
    await home.start([hook()], ALLOW, options=searxng.options)
    query = "tide & Öl 5%25 #1 +format=csv"

    lines = await use(home, "web_search", query=query)

    assert searxng.asked == [{"q": query, "format": "json"}]
    assert lines[0].startswith('"Tide times" "https://a.example/" "Low\\nLow')
    assert len(lines[0]) < 400
    assert lines[5:] == ["The list was cut: 3 more."]


async def test_nothing_is_sent_unless_the_policy_allows_it(home, searxng):
    await home.start([hook()], options=searxng.options)
    await use(home, "web_search", "denied", query="tide")
    assert "web_search" not in offered(home)
    assert not searxng.asked


async def test_failures_are_told_to_the_brain(home, searxng):
    await home.start([hook()], ALLOW, options=searxng.options)
    assert await use(home, "web_search", query="tide") == ["Nothing was found."]
    for status, answer, why in [
        (403, {}, "JSON format is disabled"),
        (429, {}, "HTTP 429"),
        (200, {"results": 1}, "no list of results"),
        (200, {"results": [], "unresponsive_engines": [["a", "timeout"]]}, "engines"),
    ]:
        searxng.status, searxng.answer = status, answer
        assert why in (await use(home, "web_search", "failed", query="tide"))[0]
    await searxng.server.close()
    assert "reached" in (await use(home, "web_search", "failed", query="tide"))[0]


async def test_answers_and_infoboxes_are_shown(home, searxng):
    await home.start([hook()], ALLOW, options=searxng.options)
    box = {"infobox": "Tide", "content": "The sea's rise"}
    searxng.answer |= {"answers": ["06:10", {"answer": "18:30"}], "infoboxes": [box]}
    lines = await use(home, "web_search", query="tide")
    assert lines == ['"06:10"', '"18:30"', 'Tide "The sea\'s rise"']
