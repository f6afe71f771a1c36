"""A stand-in for the companion app's push relay, and the phones behind it."""

from collections import Counter, defaultdict
import time
from typing import Any, Self

from aiohttp import web

from .process import LOOPBACK, free_port

type Json = dict[str, Any]

PRESSED = "mobile_app_notification_action"
DAILY_QUOTA = 500


def buttons(push: Json) -> list[str]:
    """Return the titles of a push's buttons, less the reply field."""
    actions = push["data"].get("actions", ())
    return [one["title"] for one in actions if "behavior" not in one]


def _is_counted(push: Json) -> bool:
    sound = push.get("data", {}).get("push", {}).get("sound")
    is_critical = isinstance(sound, dict) and sound["critical"] and sound["volume"] > 0
    return not (is_critical or push["message"] == "clear_notification")


class Relay:
    """Takes pushes as the real relay does; with `status`, fails them instead."""

    def __init__(self) -> None:
        """Choose the port; nothing listens until `start`."""
        self.port = free_port()
        self.pushes: defaultdict[str, list[Json]] = defaultdict(list)
        """What each phone has got, oldest first, and `at` what time."""
        self.status: dict[str, int] = {}
        self.tries: Counter[str] = Counter()
        self.counted: Counter[str] = Counter()
        """How much of its day's quota each phone has used."""
        self._runner: web.ServerRunner | None = None

    async def __aenter__(self) -> Self:
        """Start the server."""
        await self.start()
        return self

    async def __aexit__(self, *_: object) -> None:
        """Stop the server."""
        await self.stop()

    async def start(self) -> None:
        """Listen."""
        self._runner = web.ServerRunner(web.Server(self._push, access_log=None))
        await self._runner.setup()
        await web.TCPSite(self._runner, LOOPBACK, self.port).start()

    async def stop(self) -> None:
        """Stop listening."""
        runner = self._runner
        self._runner = None
        if runner:
            await runner.cleanup()

    def registration(self, name: str, *, apple: bool = False) -> Json:
        """Return what the app sends to register a phone."""
        url = f"http://{LOOPBACK}:{self.port}/push"
        return {
            "app_id": "io.homeassistant.companion",
            "app_name": "Home Assistant",
            "app_version": "1.0",
            "app_data": {"push_token": name, "push_url": url},
            "device_id": name,
            "device_name": name,
            "manufacturer": "Apple" if apple else "Google",
            "model": "iPhone" if apple else "Pixel",
            "os_name": "iOS" if apple else "Android",
            "os_version": "1",
            "supports_encryption": False,
        }

    def screen(self, name: str) -> list[Json]:
        """Return what a phone shows, after every replacement and clear."""
        shown = {}
        for push in self.pushes[name]:
            shown[push.get("data", {}).get("tag", id(push))] = push
        return [one for one in shown.values() if one["message"] != "clear_notification"]

    async def _push(self, request: web.BaseRequest) -> web.Response:
        push = await request.json()
        name = push["push_token"]
        self.tries[name] += 1
        status = self.status.get(name)
        if _is_counted(push) and not status:
            self.counted[name] += 1
            status = 429 if self.counted[name] > DAILY_QUOTA else None
        if status:
            return web.json_response({"errorMessage": "Refused"}, status=status)
        self.pushes[name].append(push | {"at": time.monotonic()})
        return web.json_response({}, status=201)
