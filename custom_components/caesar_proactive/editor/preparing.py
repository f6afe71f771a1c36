"""Work out the text that saving a trigger would write, and read it back. It blocks."""

from dataclasses import dataclass, replace
from itertools import chain, count
from pathlib import Path

import voluptuous as vol

from homeassistant.helpers import config_validation as cv
from homeassistant.util import slugify

from ..config import writing, yaml_files
from ..config.fields import Mistake
from ..engine.folder import Folder
from ..errors import EditError, FileError
from ..policy import schema as policy_schema
from ..policy.model import Policy
from ..sources import schema
from ..sources.base import Trigger
from ..tools.gate import TOOL_INPUTS
from ..util.journal import Json
from ..util.words import say
from . import grants
from .files import KEPT, NEW, SECRETS, Files, new_secret

_FILE_KEYS = ("timezone", "quiet_hours", "instructions")
_MAX_STEM = 40
_UNUSABLE_STEMS = ("", "proactive", "unknown", "secrets")


@dataclass(frozen=True, slots=True, kw_only=True)
class Prepared:
    """What saving would write, and what that would be read as."""

    files: Files
    trigger: Trigger
    entry: yaml_files.Section
    text: str
    policy_text: str | None
    policy: Policy
    new_secrets: dict[str, str]


class Preparer:
    """Prepares one trigger, beside those that the folder holds."""

    def __init__(self, folder: Folder, config_dir: Path, home_zone: str) -> None:
        self._folder = folder
        self._config_dir = config_dir
        self._home_zone = home_zone

    def prepare(self, entry: Json, work: Json) -> Prepared:
        """Return what the editor's work comes to, or raise `Mistake`."""
        old_id = work.get("trigger_id")
        if old_id and old_id not in self._folder.triggers.ids:
            raise EditError("deleted", say("edit_deleted"))
        trigger_id = self._id(entry, old_id)
        files = self._files(trigger_id)
        # The id comes first, and is the one that was settled on.
        entry = {"id": trigger_id} | entry | {"id": trigger_id}
        new_secrets = self._fill_secrets(entry, old_id)

        policy_text = None
        if given := work["grants"]:
            listed = cv.ensure_list(entry.get("allowed_services"))
            granted = (grant["service"] for grant in given)
            entry["allowed_services"] = list(dict.fromkeys([*listed, *granted]))
            document = grants.document(trigger_id, given, ask=work["ask"])
            policy_text = writing.dump(document)

        top = self._top(files, old_id, work.get("copy_of"))
        text = writing.dump({"version": 1} | top | {"triggers": [entry]})
        try:
            document = files.as_read(files.trigger, text)
        except FileError as err:
            raise Mistake(str(err)) from None
        found = schema.parse(document, self._folder.triggers.top)
        for _, mistake in found.mistakes:
            raise Mistake(mistake.msg, mistake.path[2:])
        return Prepared(
            files=files,
            trigger=found.triggers[trigger_id],
            entry=found.entries[trigger_id],
            text=text,
            policy_text=policy_text,
            policy=self._policy(files, policy_text),
            new_secrets=new_secrets,
        )

    def _files(self, trigger_id: str) -> Files:
        return Files(self._folder.path, self._config_dir, trigger_id)

    def _fill_secrets(self, entry: Json, old_id: str | None) -> dict[str, str]:
        """Replace what stands in for each secret, and return those that are new."""
        old = self._folder.triggers.entries.get(old_id or "", {})
        old = writing.as_data({**old, **old.get("source", {})})
        made = {}
        for name in SECRETS:
            if entry.get(name) == NEW:
                made[name] = new_secret()
                entry[name] = made[name]
            elif entry.get(name) == KEPT:
                entry[name] = old.get(name)
        return made

    def _top(self, files: Files, old_id: str | None, copy_of: str | None) -> Json:
        """Return the keys that hold for the whole of its file."""
        if old_id:
            top: Json = writing.as_data(files.read(files.trigger) or {})
            if "timezone" in self._folder.triggers.top:
                return top
            return {"timezone": self._home_zone} | top
        if name := self._folder.reading.files.get(copy_of or ""):
            return self._inherited_from(name)
        # The main file's zone may be that of a home which has since moved.
        if str(self._folder.triggers.top.get("timezone")) == self._home_zone:
            return {}
        return {"timezone": self._home_zone}

    def _inherited_from(self, name: str) -> Json:
        """Return what a file gives its triggers. The main one gives it to all."""
        if "/" not in name:
            return {}
        try:
            document = yaml_files.load(self._folder.path / name, self._config_dir)
        except FileError as err:
            place = yaml_files.Problem(name, err.line, str(err))
            raise EditError("broken", str(place)) from None
        top = writing.as_data(document if isinstance(document, dict) else {})
        return {key: top[key] for key in _FILE_KEYS if key in top}

    def _policy(self, files: Files, text: str | None) -> Policy:
        """Return the policy as it would be."""
        replaced: set[str] = set()
        try:
            if old := files.read(files.policy):
                replaced = {r.name for r in policy_schema.parse(old, TOOL_INPUTS).rules}
            rules = tuple(
                r for r in self._folder.policy.rules if r.name not in replaced
            )
            if text:
                document = files.as_read(files.policy, text)
                rules += policy_schema.parse(document, TOOL_INPUTS, rules).rules
        except Mistake as err:
            raise Mistake(err.msg, ["grants"]) from None
        return replace(self._folder.policy, rules=rules)

    def _id(self, entry: Json, old_id: str | None) -> str:
        """Return a valid id, which is then safe as a file's name."""
        try:
            trigger_id = str(
                schema.ID(entry.get("id") or old_id or self._new_id(entry))
            )
        except vol.Invalid as err:
            raise Mistake(f"id {err.msg}", ["id"]) from None
        if old_id and trigger_id != old_id:
            raise Mistake(say("id_is_fixed"), ["id"])
        is_taken = not old_id and trigger_id in self._folder.triggers.ids
        if is_taken or trigger_id == "secrets":
            raise Mistake(say("id_used"), ["id"])
        return trigger_id

    def _new_id(self, entry: Json) -> str:
        stem = slugify(str(entry.get("name") or entry.get("prompt") or ""))
        stem = stem[:_MAX_STEM].strip("_")
        if stem in _UNUSABLE_STEMS:
            stem = "trigger"
        options = chain([stem], (f"{stem}_{number}" for number in count(2)))
        return next(filter(self._is_free, options))

    def _is_free(self, trigger_id: str) -> bool:
        is_known = trigger_id in self._folder.triggers.ids
        return not (is_known or self._files(trigger_id).trigger.exists())
