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

from .audit.pictures import CONTENT_TYPE, PICTURES
from .const import DOMAIN, TITLE


async def async_get_media_source(hass: HomeAssistant) -> MediaSource:
    """Return the source."""
    return PictureSource(DOMAIN)


class PictureSource(MediaSource):
    """Every user may browse media, so a picture is found only by its token."""

    name = TITLE

    async def async_resolve_media(self, item: MediaSourceItem) -> PlayMedia:
        """Return where a picture is."""
        if not (picture := await item.hass.data[PICTURES].find(item.identifier)):
            raise Unresolvable(item.identifier)
        return PlayMedia(picture.url, CONTENT_TYPE, path=picture.path)

    async def async_browse_media(self, item: MediaSourceItem) -> BrowseMediaSource:
        """Return an empty folder."""
        return BrowseMediaSource(
            domain=DOMAIN,
            identifier=None,
            media_class=MediaClass.DIRECTORY,
            media_content_type=CONTENT_TYPE,
            title=TITLE,
            can_play=False,
            can_expand=True,
            children=[],
        )
