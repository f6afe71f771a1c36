"""The pictures of runs as media, which is the only way to hand them to an AI Task."""

from homeassistant.components.media_player.const import MediaClass
from homeassistant.components.media_source.error import Unresolvable
from homeassistant.components.media_source.models import (
    BrowseMediaSource,
    MediaSource,
    MediaSourceItem,
    PlayMedia,
)
from homeassistant.core import HomeAssistant

from .audit.pictures import CONTENT_TYPE, PICTURES, Picture
from .const import DOMAIN, TITLE


async def async_get_media_source(hass: HomeAssistant) -> MediaSource:
    """Return the source."""
    return PictureSource(DOMAIN)


def _pictures(item: MediaSourceItem) -> dict[str, Picture]:
    runs = reversed(item.hass.data[PICTURES].runs.values())
    return {picture.path.stem: picture for run in runs for picture in run}


class PictureSource(MediaSource):
    """One folder, the newest first."""

    name = TITLE

    async def async_resolve_media(self, item: MediaSourceItem) -> PlayMedia:
        """Return where a picture is."""
        if not (picture := _pictures(item).get(item.identifier)):
            raise Unresolvable(item.identifier)
        return PlayMedia(picture.url, CONTENT_TYPE, path=picture.path)

    async def async_browse_media(self, item: MediaSourceItem) -> BrowseMediaSource:
        """List them."""

        def entry(key: str | None, title: str) -> BrowseMediaSource:
            return BrowseMediaSource(
                domain=DOMAIN,
                identifier=key,
                media_class=MediaClass.IMAGE if key else MediaClass.DIRECTORY,
                media_content_type=CONTENT_TYPE,
                title=title,
                can_play=bool(key),
                can_expand=not key,
            )

        root = entry(None, TITLE)
        root.children = [entry(k, one.entity_id) for k, one in _pictures(item).items()]
        return root
