"""The pictures of recent runs: taken at the match, and served behind a login."""

import asyncio
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from http import HTTPStatus
from importlib import import_module
from io import BytesIO
import logging
from pathlib import Path

from aiohttp import hdrs, web

from homeassistant.core import HomeAssistant, callback
from homeassistant.helpers.http import HomeAssistantView
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN
from ..util.store import folder

_LOGGER = logging.getLogger(__name__)

PICTURES: HassKey[Pictures] = HassKey(f"{DOMAIN}_pictures")
CONTENT_TYPE = "image/jpeg"
MAX_PIXELS = 1024
MAX_RUNS = 200
_SECONDS = 10


@dataclass(frozen=True, slots=True)
class Picture:
    """What one camera saw."""

    entity_id: str
    path: Path
    url: str


class Pictures(HomeAssistantView):
    """A file is named `<run> <number> <camera>.jpg`."""

    url = f"/api/{DOMAIN}/picture/{{run}}/{{number:[0-9]}}"
    name = f"api:{DOMAIN}:picture"

    def __init__(self, hass: HomeAssistant) -> None:
        self.runs: dict[str, list[Picture]] = {}
        """The oldest first."""
        self._hass = hass
        self._folder = folder(hass) / "pictures"
        self._taking: dict[str, asyncio.Task[None]] = {}

    async def load(self) -> None:
        """Find those that are on disk."""
        self.runs = {}
        for path in await self._hass.async_add_executor_job(self._files):
            self._add(path)

    @callback
    def take(self, run: str, cameras: Sequence[str]) -> str:
        """Start to capture, and return at once where the first will be."""
        task = self._hass.async_create_background_task(self._take(run, cameras), DOMAIN)
        self._taking[run] = task
        task.add_done_callback(lambda _: self._taking.pop(run))
        return _url(run, 0)

    async def of(self, run: str) -> list[Picture]:
        """Return a run's pictures, once every camera has answered or failed."""
        if task := self._taking.get(run):
            await asyncio.shield(task)
        return self.runs.get(run, [])

    async def prune(self, is_kept: Callable[[str], object]) -> None:
        """Delete those of the runs that are gone, and the oldest past the limit."""
        spared = {*list(self.runs)[-MAX_RUNS:]}
        for run in [run for run in self.runs if not (run in spared and is_kept(run))]:
            for picture in self.runs.pop(run):
                with suppress(OSError):
                    await self._hass.async_add_executor_job(picture.path.unlink)

    async def get(
        self, request: web.Request, run: str, number: str
    ) -> web.StreamResponse:
        """Serve one. Home Assistant has checked the login or the signature."""
        for picture in (await self.of(run))[int(number) :]:
            return web.FileResponse(
                picture.path, headers={hdrs.CACHE_CONTROL: "private"}
            )
        return web.Response(status=HTTPStatus.NOT_FOUND)

    async def _take(self, run: str, cameras: Sequence[str]) -> None:
        paths = [self._folder / f"{run} {n} {one}.jpg" for n, one in enumerate(cameras)]
        taken = await asyncio.gather(*map(self._capture, cameras, paths, strict=True))
        for path in filter(None, taken):
            self._add(path)

    async def _capture(self, entity_id: str, path: Path) -> Path | None:
        hass, domain = self._hass, entity_id.partition(".")[0]
        if domain not in hass.config.components:
            return None
        try:
            # It is loaded already. In other homes the import would be wasted.
            component = import_module(f"homeassistant.components.{domain}")
            image = await component.async_get_image(hass, entity_id, _SECONDS)
            await hass.async_add_executor_job(_save, image.content, path)
        except Exception:
            _LOGGER.debug("%s gave no picture", entity_id, exc_info=True)
            return None
        return path

    def _add(self, path: Path) -> None:
        run, _, entity_id = path.stem.split()
        own = self.runs.setdefault(run, [])
        own.append(Picture(entity_id, path, _url(run, len(own))))

    def _files(self) -> list[Path]:
        files = sorted(self._folder.glob("* ? *.jpg"))
        began = {path.name.split()[0]: path.stat().st_mtime for path in files}
        return sorted(files, key=lambda path: began[path.name.split()[0]])


def _url(run: str, number: int) -> str:
    return f"/api/{DOMAIN}/picture/{run}/{number}"


def _save(content: bytes, path: Path) -> None:
    """Write a small JPEG, with none of the original's metadata. Blocks."""
    from PIL import Image, ImageOps

    with Image.open(BytesIO(content)) as image:
        image.thumbnail((MAX_PIXELS, MAX_PIXELS))
        path.parent.mkdir(parents=True, exist_ok=True)
        ImageOps.exif_transpose(image).convert("RGB").save(path, quality=80)
