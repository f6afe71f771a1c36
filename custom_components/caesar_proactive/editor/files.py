"""The two files that the editor keeps for one trigger. Everything here blocks."""

from contextlib import suppress
import hashlib
from pathlib import Path
import secrets
from typing import Any

from homeassistant.util.file import WriteError, write_utf8_file_atomic

from ..config import writing, yaml_files
from ..engine.folder import POLICY_PARTS
from ..engine.trigger_files import PARTS, is_editors
from ..errors import EditError, FileError
from ..util.words import say

SECRETS = ("bearer_token", "hmac_secret")
# These stand in for a webhook's secret, which is shown only when it is made.
NEW = "(new)"
KEPT = "(kept)"


def new_secret() -> str:
    """Return a webhook's token."""
    return secrets.token_urlsafe(36)


class Files:
    """`triggers.d/<id>.yaml` and `policy.d/<id>.yaml`. The id has been validated."""

    def __init__(self, folder: Path, config_dir: Path, trigger_id: str) -> None:
        self.trigger = folder / PARTS / f"{trigger_id}.yaml"
        self.policy = folder / POLICY_PARTS / f"{trigger_id}.yaml"
        self._folder = folder
        self._config_dir = config_dir

    def revision(self) -> str | None:
        """Return what changes with either file; None while there is no trigger."""
        digest = hashlib.sha256()
        for path in (self.trigger, self.policy):
            with suppress(OSError):
                digest.update(path.read_bytes())
        return digest.hexdigest() if self.trigger.exists() else None

    def read(self, path: Path) -> Any:
        """Return one of them, if the editor wrote it."""
        try:
            return yaml_files.load(path, self._config_dir) if is_editors(path) else None
        except FileError as err:
            place = yaml_files.Problem(path.name, err.line, str(err))
            raise EditError("broken", str(place)) from None

    def as_read(self, path: Path, text: str) -> Any:
        """Return what a text would be read as, in one of them."""
        return yaml_files.loads(text, path, self._config_dir)

    def write(
        self, revision: str | None, trigger: str | None, policy: str | None
    ) -> None:
        """Replace or delete both, unless one has changed since `revision`."""
        if revision != self.revision():
            raise EditError("changed", say("edit_changed"))
        # The second key comes last and goes first.
        texts = {self.trigger: trigger, self.policy: policy}
        for path, text in list(texts.items()):
            if path.exists() and not is_editors(path):
                if text or path == self.trigger:
                    name = path.relative_to(self._folder)
                    raise EditError("by_hand", say("edit_by_hand", file=name))
                del texts[path]
        try:
            for path, text in sorted(
                texts.items(), key=lambda one: bool(one[1]) or one[0] == self.trigger
            ):
                if text:
                    path.parent.mkdir(exist_ok=True)
                    write_utf8_file_atomic(
                        str(path), writing.HEADER + text, private=True
                    )
                else:
                    path.unlink(missing_ok=True)
        except (OSError, WriteError) as err:
            raise EditError("unwritable", say("edit_unwritable", reason=err)) from err
