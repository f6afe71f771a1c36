"""Search the web through the user's own SearXNG."""

from http import HTTPStatus
from typing import Any
from urllib.parse import urlencode

import voluptuous as vol

from homeassistant.helpers.aiohttp_client import async_get_clientsession

from ..const import CONF_SEARXNG_URL
from ..errors import EndpointError, ToolError
from ..policy.model import Kind
from ..util.http import Endpoint
from ..util.text import truncate
from . import inputs
from .base import Caller, Input, Tool, ToolContext

_MAX_RESULTS = 5
_SECONDS = 20


async def _search(context: ToolContext, query: str) -> dict[str, Any]:
    session = async_get_clientsession(context.hass)
    server = Endpoint("SearXNG", session, context.config[CONF_SEARXNG_URL], token=None)
    path = f"/search?{urlencode({'q': truncate(query, 2048), 'format': 'json'})}"
    try:
        answer = await server.request("GET", path, seconds=_SECONDS)
    except EndpointError as err:
        if err.status == HTTPStatus.FORBIDDEN:
            raise ToolError(
                f"{err}: its JSON format is disabled. The owner must add json to "
                "search.formats in its settings.yml."
            ) from err
        raise ToolError(f"{err}.") from err
    if not isinstance(answer.get("results"), list):
        raise ToolError(f"{server.unexpected('has no list of results')}.")
    return answer


def _direct_answers(answer: dict[str, Any]) -> list[dict[str, Any]]:
    """Return the first of the answers and infoboxes that stand above the results."""
    found = []
    for key in ("answers", "infoboxes"):
        if isinstance(answer.get(key), list):
            found += answer[key][:2]
    return [one if isinstance(one, dict) else {"answer": one} for one in found]


async def _run(context: ToolContext, _caller: Caller, given: Input) -> str:
    answer = await _search(context, given["query"])
    results = [one for one in answer["results"] if isinstance(one, dict)]
    direct = _direct_answers(answer)
    # When every engine fails, SearXNG still answers 200.
    if not (results or direct) and answer.get("unresponsive_engines"):
        raise ToolError("SearXNG found nothing, and some of its engines failed.")
    quoted = context.home.quoted
    lines = [
        " ".join(quoted(one[k]) for k in ("answer", "infobox", "content") if one.get(k))
        for one in direct
    ]
    lines += [
        " ".join(quoted(one.get(k) or "") for k in ("title", "url", "content"))
        for one in results[:_MAX_RESULTS]
    ]
    if len(results) > _MAX_RESULTS:
        lines.append(f"The list was cut: {len(results) - _MAX_RESULTS} more.")
    return "\n".join(lines) or "Nothing was found."


WEB_SEARCH = Tool(
    name="web_search",
    usage='{"query"}: search the web',
    schema=vol.Schema({vol.Required("query"): inputs.text(300)}),
    run=_run,
    kind=Kind.TOOL,
    available=lambda context: bool(context.config.get(CONF_SEARXNG_URL)),
)
