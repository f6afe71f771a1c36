"""The pictures of recent runs, taken at the match.

Each has a secret address, which only its recipients and the admins' panel are given.
A login would let in every user, and a refused one counts toward the ban of an IP.
"""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from importlib import import_module
from io import BytesIO
import logging
from pathlib import Path
import secrets

from aiohttp import hdrs, web

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.http import HomeAssistantView
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..util.store import folder

_LOGGER = logging.getLogger(__name__)

PICTURES: HassKey[Pictures] = HassKey(f"{DOMAIN}_pictures")
CONTENT_TYPE = "image/jpeg"
URL_PREFIX = f"/api/{DOMAIN}/picture/"
MAX_PIXELS = 1024
MAX_RUNS = 200
_CAPTURE_TIMEOUT = 10


@dataclass(frozen=True, slots=True)
class Picture:
    """What one camera saw."""

    entity_id: str
    path: Path
    token: str
    """Whoever knows it may see this picture, and no other."""

    @property
    def url(self) -> str:
        """The path that serves it for as long as it is kept."""
        return _url(self.token)


class Pictures(HomeAssistantView):
    """A file is named `<run> <number> <camera> <token>.jpg`."""

    url = f"{URL_PREFIX}{{token}}.jpg"
    name = f"api:{DOMAIN}:picture"
    requires_auth = False

    def __init__(self, hass: HomeAssistant) -> None:
        self.runs: dict[str, list[Picture]] = {}
        """The oldest first."""
        self._hass = hass
        self._folder = folder(hass) / "pictures"
        self._taking: dict[str, asyncio.Task[None]] = {}
        self._promised: dict[str, str] = {}
        """The run of each token that was given out before its picture was there."""

    async def load(self) -> None:
        """Find the pictures that are on disk."""
        self.runs = {}
        for path in await self._hass.async_add_executor_job(self._files):
            self._add(path)

    @callback
    def take(self, run: str, cameras: Sequence[str]) -> str:
        """Start to capture, and return at once the URL of the first picture."""
        token = _new_token()

        def forget(_task: asyncio.Task[None]) -> None:
            del self._taking[run]
            del self._promised[token]

        work = self._take(run, cameras, token)
        self._promised[token] = run
        self._taking[run] = self._hass.async_create_background_task(work, DOMAIN)
        self._taking[run].add_done_callback(forget)
        return _url(token)

    async def of(self, run: str) -> list[Picture]:
        """Return a run's pictures, once every camera has answered or failed."""
        if task := self._taking.get(run):
            await asyncio.shield(task)
        return self.runs.get(run, [])

    async def prune(self, is_kept: Callable[[str], object]) -> None:
        """Delete the pictures of runs that are gone, and the oldest past the limit."""
        newest = set(list(self.runs)[-MAX_RUNS:])
        stale = [run for run in self.runs if not (run in newest and is_kept(run))]
        for run in stale:
            for picture in self.runs.pop(run):
                with suppress(OSError):
                    await self._hass.async_add_executor_job(picture.path.unlink)

    async def find(self, token: str) -> Picture | None:
        """Return the picture with this token, waiting for it if it is being taken."""
        if run := self._promised.get(token):
            await self.of(run)
        for pictures in self.runs.values():
            for picture in pictures:
                if picture.token == token:
                    return picture
        return None

    async def get(self, request: web.Request, token: str) -> web.StreamResponse:
        """Serve a picture."""
        if not (picture := await self.find(token)):
            return web.Response(status=HTTPStatus.NOT_FOUND)
        return web.FileResponse(picture.path, headers={hdrs.CACHE_CONTROL: "private"})

    async def _take(self, run: str, cameras: Sequence[str], token: str) -> None:
        """Keep what the cameras give. The first that gives a picture gets `token`."""
        contents = await asyncio.gather(*map(self._capture, cameras))
        for number, entity_id in enumerate(cameras):
            if not (content := contents[number]):
                continue
            path = self._folder / f"{run} {number} {entity_id} {token}.jpg"
            try:
                await self._hass.async_add_executor_job(_save, content, path)
            except Exception:
                _LOGGER.debug("No picture of %s was saved", entity_id, exc_info=True)
                continue
            self._add(path)
            token = _new_token()

    async def _capture(self, entity_id: str) -> bytes | None:
        domain = entity_id.partition(".")[0]
        if domain not in self._hass.config.components:
            return None
        try:
            # It is loaded already. In other homes the import would be wasted.
            component = import_module(f"homeassistant.components.{domain}")
            image = await component.async_get_image(
                self._hass, entity_id, _CAPTURE_TIMEOUT
            )
            return bytes(image.content)
        except Exception:
            _LOGGER.debug("%s gave no picture", entity_id, exc_info=True)
            return None

    def _add(self, path: Path) -> None:
        run, _number, entity_id, *named = path.stem.split()
        # Files from before pictures had tokens have none in their names.
        token = named[0] if named else _new_token()
        picture = Picture(entity_id=entity_id, path=path, token=token)
        self.runs.setdefault(run, []).append(picture)

    def _files(self) -> list[Path]:
        """Return the files, those of the oldest run first. Blocks."""
        files = sorted(self._folder.glob("* ? *.jpg"))
        began = {path.name.split()[0]: path.stat().st_mtime for path in files}
        return sorted(files, key=lambda path: began[path.name.split()[0]])


def _new_token() -> str:
    return secrets.token_hex(16)


def _url(token: str) -> str:
    return f"{URL_PREFIX}{token}.jpg"


def _save(content: bytes, path: Path) -> None:
    """Write a small JPEG, with none of the original's metadata. Blocks."""
    from PIL import Image, ImageOps

    with Image.open(BytesIO(content)) as image:
        image.thumbnail((MAX_PIXELS, MAX_PIXELS))
        path.parent.mkdir(parents=True, exist_ok=True)
        ImageOps.exif_transpose(image).convert("RGB").save(path, quality=80)
