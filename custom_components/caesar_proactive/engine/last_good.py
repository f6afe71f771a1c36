"""A copy of each file as it last parsed, for a restart with a broken one."""

from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from urllib.parse import quote, unquote

from homeassistant.util.file import WriteError, write_utf8_file_atomic


class LastGood:
    """Every method blocks. A disk that refuses must not keep the files from loading."""

    def __init__(self, files: Path, kind: str) -> None:
        """Keep them beside the files, since they may hold tokens and no store does."""
        self._files = files
        self._folder = files / ".last_good" / kind

    def paths(self) -> list[Path]:
        """Return the files of which there is a copy."""
        copies = sorted(self._folder.glob("[!.]*"))
        return [self._files / unquote(copy.name) for copy in copies]

    def recall(self, path: Path) -> bytes | None:
        """Return what a file held."""
        with suppress(OSError):
            return self._copy_of(path).read_bytes()
        return None

    def keep(self, path: Path, raw: bytes) -> None:
        """Note what a file holds, for the owner alone and not for their git."""
        if raw != self.recall(path):
            with suppress(OSError, WriteError):
                self._folder.parent.mkdir(mode=0o700, exist_ok=True)
                self._folder.mkdir(exist_ok=True)
                (self._folder.parent / ".gitignore").write_text("*\n")
                copy = str(self._copy_of(path))
                write_utf8_file_atomic(copy, raw, private=True, mode="wb")

    def forget_all_but(self, paths: Collection[Path]) -> None:
        """Delete the copies of the files that are gone."""
        kept = set(map(self._copy_of, paths))
        for copy in set(self._folder.glob("[!.]*")) - kept:
            with suppress(OSError):
                copy.unlink()

    def _copy_of(self, path: Path) -> Path:
        name = path.relative_to(self._files).as_posix()
        return self._folder / quote(name, safe="")
