"""Mark a backup's copy of the stores, so that restoring it repeats nothing.

While a backup runs, one file is named after another's change time. No copy keeps
that time, so a crash during a backup is not mistaken for a restore.
"""

from contextlib import suppress
from functools import partial
from pathlib import Path
import shutil

from homeassistant.core import HomeAssistant

from .util import store


def _stamp_path(hass: HomeAssistant) -> Path:
    return store.folder(hass) / "backup" / "stamp"


def _ctime_path(stamp: Path) -> Path:
    return stamp.with_name(str(stamp.stat().st_ctime_ns))


async def async_pre_backup(hass: HomeAssistant) -> None:
    """Leave the mark. A full disk must not stop the backup."""

    def write(stamp: Path) -> None:
        with suppress(OSError):
            stamp.parent.mkdir(exist_ok=True)
            stamp.touch()
            _ctime_path(stamp).touch()

    await hass.async_add_executor_job(write, _stamp_path(hass))


async def async_post_backup(hass: HomeAssistant) -> None:
    """Take the mark away."""
    remove = partial(shutil.rmtree, _stamp_path(hass).parent, ignore_errors=True)
    await hass.async_add_executor_job(remove)


async def async_is_restored(hass: HomeAssistant) -> bool:
    """Whether the stores are a backup's copy."""
    stamp = _stamp_path(hass)
    return await hass.async_add_executor_job(
        lambda: stamp.exists() and not _ctime_path(stamp).exists()
    )
