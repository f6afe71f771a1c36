"""Onboarding and login, by the requests that the frontend makes."""

import asyncio
from contextlib import suppress
from http import HTTPStatus
from typing import Any

import aiohttp

from .process import LOOPBACK, TestbedError

_CLIENT_ID = f"http://{LOOPBACK}/"


async def log_in(session: aiohttp.ClientSession, username: str, password: str) -> str:
    """Return an access token, creating the owner first in a new home."""

    async def post(path: str, **body: object) -> Any:
        body["client_id"] = _CLIENT_ID
        async with session.post(path, json=body, raise_for_status=True) as response:
            return await response.json()

    if await _needs_onboarding(session):
        await post(
            "/api/onboarding/users",
            name=username.title(),
            username=username,
            password=password,
            language="en",
        )
    flow = await post(
        "/auth/login_flow", handler=["homeassistant", None], redirect_uri=_CLIENT_ID
    )
    login = await post(
        f"/auth/login_flow/{flow['flow_id']}", username=username, password=password
    )
    if "result" not in login:
        raise TestbedError(f"Home Assistant refused the login: {login['errors']}")
    grant = {
        "grant_type": "authorization_code",
        "code": login["result"],
        "client_id": _CLIENT_ID,
    }
    async with session.post("/auth/token", data=grant, raise_for_status=True) as reply:
        token: str = (await reply.json())["access_token"]
        return token


async def _needs_onboarding(session: aiohttp.ClientSession) -> bool:
    # The port opens before the frontend, which does the redirecting, has loaded.
    while True:
        with suppress(aiohttp.ClientConnectorError):
            async with session.get("/", allow_redirects=False) as response:
                if response.status != HTTPStatus.NOT_FOUND:
                    return "onboarding" in response.headers.get("Location", "")
        await asyncio.sleep(0.1)
