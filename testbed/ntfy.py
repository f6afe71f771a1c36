"""A real ntfy server."""

import json
from pathlib import Path
import secrets
from typing import Any, override

import aiohttp

from .process import LOOPBACK, ServerProcess

# ntfy wants a bcrypt hash for every user. No known password gives this one.
_PASSWORD_HASH = "$2a$10$" + "." * 53


class Ntfy(ServerProcess):
    """ntfy with its message cache in `folder` and no rate limit.

    With `auth`, only `token` may read or write; otherwise `token` is None.
    It may not write to the topic `closed`. `quota` limits the messages of a day.
    """

    def __init__(self, folder: Path, *, auth: bool = False, quota: int = 0) -> None:
        """Write the server's configuration."""
        super().__init__(folder / "ntfy.log")
        self.token = f"tk_{secrets.token_hex(15)[:29]}" if auth else None
        settings: dict[str, object] = {
            "base-url": self.url,
            "listen-http": f"{LOOPBACK}:{self.port}",
            "cache-file": str(folder / "cache.db"),
            "cache-startup-queries": "pragma synchronous = off;",
            "visitor-request-limit-exempt-hosts": LOOPBACK,
        }
        if quota:
            settings["visitor-message-daily-limit"] = quota
            del settings["visitor-request-limit-exempt-hosts"]
        if auth:
            settings |= {
                "auth-file": str(folder / "auth.db"),
                "auth-default-access": "deny-all",
                "auth-users": [f"testbed:{_PASSWORD_HASH}:user"],
                "auth-access": ["testbed:*:read-write", "testbed:closed:read-only"],
                "auth-tokens": [f"testbed:{self.token}"],
            }
        # A file of our own also keeps a system-wide server.yml from being read.
        self._config = folder / "server.yml"
        folder.mkdir(parents=True, exist_ok=True)
        self._config.write_text(json.dumps(settings))

    @override
    def command(self) -> list[str]:
        return ["ntfy", "serve", "--config", str(self._config)]

    async def messages(self, topic: str) -> list[dict[str, Any]]:
        """Return the topic's cached events, oldest first, clears included."""
        headers = {"Authorization": f"Bearer {self.token}"} if self.token else {}
        # The default resolver, c-ares, leaves a thread behind.
        connector = aiohttp.TCPConnector(resolver=aiohttp.ThreadedResolver())
        async with (
            aiohttp.ClientSession(connector=connector) as session,
            session.get(
                f"{self.url}/{topic}/json?poll=1&since=all",
                headers=headers,
                raise_for_status=True,
            ) as response,
        ):
            return [json.loads(line) async for line in response.content]
