"""Open, check, save and delete a trigger. What is checked is the text that is saved."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from functools import partial
from pathlib import Path
from typing import Any

import voluptuous as vol

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util

from ..config import writing, yaml_files
from ..config.fields import Mistake
from ..config.naming import Naming
from ..delivery.recipients import Recipients
from ..engine import named
from ..engine.backtest import backtest
from ..engine.call_check import CallCheck
from ..engine.folder import Folder
from ..engine.home_check import HomeCheck
from ..engine.manager import TriggerManager
from ..errors import EditError, FileError
from ..policy import schema as policy_schema
from ..policy.model import Policy
from ..sources import schema
from ..sources.base import MAX_ONE_OFFS
from ..sources.moment import Moment
from ..tools.explain import explain
from ..tools.gate import TOOL_INPUTS, Gate
from ..tools.home import Home
from ..tools.service_info import ServiceInfo
from ..util.journal import Json
from ..util.text import plain
from ..util.words import either, say
from . import grants
from .drafts.drafter import MAX_TEXT, Draft, Drafter
from .files import KEPT, NEW, SECRETS, Files
from .form_values import tidied, with_plain_offsets
from .moments import Moments
from .people import People
from .preparing import Prepared, Preparer
from .suggestions import suggestions
from .summary import summary

DRAFT = {
    vol.Required("text"): vol.All(cv.string, vol.Strip, vol.Length(1, MAX_TEXT)),
    "body": vol.Any(dict, list, str),
    "trigger_id": str,
}
_DAYS = 7


class Editor:
    """The panel's way to the files. It keeps nothing of its own."""

    def __init__(
        self,
        hass: HomeAssistant,
        folder: Folder,
        home: Home,
        gate: Gate,
        names: HomeCheck,
        recipients: Recipients,
        drafter: Drafter,
        triggers: TriggerManager,
        reload: Callable[[], Awaitable[None]],
        *,
        has_model: bool,
    ) -> None:
        self._hass = hass
        self._folder = folder
        self._home = home
        self._gate = gate
        self._names = names
        self._recipients = recipients
        self._drafter = drafter
        self._triggers = triggers
        self._reload = reload
        self._has_model = has_model
        self._people = People(hass, folder, recipients)
        self._writing = asyncio.Lock()

    async def choices(self, _message: Json) -> Json:
        """Return what a new trigger can start from."""
        states = [s for s in self._home.all() if not self._home.is_ours(s.entity_id)]
        suggest = partial(suggestions, has_model=self._has_model)
        offered = await self._off_loop(suggest, states, self._folder.triggers.ids)
        return {"suggestions": offered, "recipients": self._recipients.choices()}

    async def open(self, message: Json) -> Json | None:
        """Return a trigger to edit or view; with `copy`, a new one like it."""
        if (key := message["trigger_id"]) not in self._folder.triggers.entries:
            return None
        found: Json = await self._off_loop(self._read, key)
        entry = found["trigger"]
        is_copy = message.get("copy")
        entry |= entry.pop("source", {})
        for name in entry.keys() & {*SECRETS}:
            if is_copy:
                entry[name] = NEW
            elif not str(entry[name]).startswith("!secret "):
                entry[name] = KEPT
        if is_copy:
            name = entry.get("name") or entry["id"].replace("_", " ").capitalize()
            found |= {"trigger_id": None, "revision": None, "is_editable": True}
            found["copy_of"] = key
            entry["name"] = say("copy_of", name=name)[:100]
            del entry["id"]
        return found | {"yaml": writing.dump(entry)}

    async def check(self, message: Json) -> Json:
        """Return the work as a mapping and as YAML, with its mistake or its summary."""
        shown: Json = {}
        try:
            entry = await self._entry(message)
            shown = {"trigger": entry, "yaml": writing.dump(entry)}
            ready = await self._prepare(entry, message)
        except Mistake as err:
            return shown | {"error": {"path": err.path, "message": err.msg}}
        hass = self._hass
        trigger = ready.trigger
        names = [name for name, _ in named.in_trigger("", ready.entry, trigger)]
        gate = self._gate.supposing(ready.policy)
        calls = CallCheck(hass, gate, self._names.calls.targets)
        doubts = [
            await calls.doubt(c, trigger, ready.policy) for c in trigger.fixed_calls
        ]
        names += filter(None, doubts)
        naming = await Naming.of_reader(hass)
        shown |= {
            "id": trigger.id,
            "task": naming.in_prose(trigger.prompt),
            "summary": summary(
                trigger,
                naming,
                self._recipients,
                has_model=self._has_model,
            )
            | await self._off_loop(Moments(hass, trigger, naming).lines),
            "doubts": await self._names.faults(
                names, {*self._folder.triggers.ids, trigger.id}
            ),
        }
        if message["prove"]:
            shown["explain"] = await explain(
                hass, self._home, gate, ready.policy, trigger
            )
            if trigger.source.can_replay and "recorder" in hass.config.components:
                shown["backtest"] = await backtest(hass, trigger, _DAYS)
        return shown

    async def save(self, message: Json) -> Json:
        """Write the work, and arm it. A new secret is returned this once."""
        async with self._writing:
            try:
                ready = await self._prepare(await self._entry(message), message)
            except Mistake as err:
                return {"error": {"path": err.path, "message": err.msg}}
            self._require_ours(ready.trigger.id)
            revision = message.get("revision")
            await self._off_loop(
                ready.files.write, revision, ready.text, ready.policy_text
            )
            if not message.get("trigger_id"):
                self._triggers.start_fresh(ready.trigger.id)
            await self._reload()
        return {"trigger_id": ready.trigger.id, "secrets": ready.new_secrets}

    async def delete(self, message: Json) -> Json | None:
        """Delete a trigger's files. With a `revision`, only if they are unchanged."""
        trigger_id = message["trigger_id"]
        if trigger_id not in self._folder.triggers.entries:
            return None
        self._require_ours(trigger_id)
        files = self._files(trigger_id)
        async with self._writing:
            revision = message.get("revision") or await self._off_loop(files.revision)
            await self._off_loop(files.write, revision, None, None)
            await self._reload()
        return {}

    async def people(self, _message: Json) -> Json:
        """Return everybody's quiet hours."""
        return self._people.show()

    async def set_hours(self, message: Json) -> Json:
        """Write one person's quiet hours, and return everybody's."""
        async with self._writing:
            await self._off_loop(
                self._people.write, message["person"], message["quiet_hours"]
            )
            await self._reload()
        return self._people.show()

    async def draft(self, message: Json) -> Json:
        """Return a trigger for a sentence, or the given one with more of it in code."""
        base = message.get("trigger")
        key = message.get("trigger_id")
        if key and not base:
            if not (found := await self.open(message)):
                raise EditError("not_found", say("not_found"))
            base = found["trigger"]
        body = plain(message.get("body"))
        draft = await self._drafter.draft(message["text"], body, base)
        if not draft.has_start:
            return _unfinished(draft, say("draft_nothing"))
        work: Json = {
            "trigger": draft.entry,
            "trigger_id": key,
            "grants": [],
            "ask": True,
        }
        checked = await self.check(work | {"prove": False})
        if "error" in checked:
            return _unfinished(draft, checked["error"]["message"])
        lines = (
            f"{say(f'label_{k}')}: {line}" for k, line in checked["summary"].items()
        )
        return {
            "trigger": {"id": checked["id"]} | draft.entry,
            "summary": "\n".join(lines),
            "doubts": draft.doubts + checked["doubts"],
        }

    def _require_ours(self, key: str) -> None:
        file = self._folder.reading.files.get(key)
        if file and not self._folder.is_editors(key):
            raise EditError("by_hand", say("edit_by_hand", file=file))

    def _files(self, trigger_id: str) -> Files:
        return Files(self._folder.path, Path(self._hass.config.config_dir), trigger_id)

    async def _off_loop[T](self, work: Callable[..., T], *given: Any) -> T:
        # The context holds the reader's language.
        job = partial(copy_context().run, work, *given)
        return await self._hass.async_add_executor_job(job)

    def _read(self, key: str) -> Json:
        files = self._files(key)
        is_ours = self._folder.is_editors(key)
        # First, so that a change from here on is a conflict.
        revision = files.revision()
        entry = self._folder.triggers.entries[key]
        try:
            if is_ours:
                entry = schema.parse(files.read(files.trigger)).entries.get(key, entry)
            granted = files.read(files.policy) if is_ours else None
            policy = policy_schema.parse(granted, TOOL_INPUTS) if granted else Policy()
        except Mistake as err:
            raise EditError("broken", err.msg) from None
        given = grants.read(policy)
        data = writing.as_data(entry)
        for blocks in data.keys() & {"trigger", "triggers", "condition", "conditions"}:
            data[blocks] = with_plain_offsets(data[blocks])
        # Saving lists them again, so that a grant that is taken away leaves no trace.
        if ours := {grant["service"] for grant in given["grants"]}:
            listed = cv.ensure_list(data.pop("allowed_services", None))
            if others := [one for one in listed if one not in ours]:
                data["allowed_services"] = others
        return given | {
            "trigger": data,
            "trigger_id": key,
            "revision": revision,
            "is_editable": is_ours,
            "file": self._folder.reading.files[key],
        }

    async def _entry(self, message: Json) -> Json:
        if "yaml" not in message:
            return tidied(message.get("trigger", {}))
        files = self._files("new")
        try:
            entry = await self._off_loop(files.as_read, files.trigger, message["yaml"])
        except FileError as err:
            raise Mistake(str(yaml_files.Problem("", err.line, str(err)))) from None
        if isinstance(entry, list) and len(entry) == 1:
            entry = entry[0]
        if not isinstance(entry, dict):
            raise Mistake(say("trigger_needs_keys"))
        return dict(writing.as_data(entry))

    async def _prepare(self, entry: Json, message: Json) -> Prepared:
        for grant in message["grants"]:
            await self._check_grant(grant)
        config = self._hass.config
        preparer = Preparer(self._folder, Path(config.config_dir), config.time_zone)
        ready = await self._off_loop(preparer.prepare, entry, message)
        await schema.check(self._hass, ready.trigger)
        source = ready.trigger.source
        if isinstance(source, Moment) and source.due < dt_util.utcnow():
            raise Mistake(
                say("moment_past", now=f"{dt_util.now():%Y-%m-%d %H:%M}"), ["at"]
            )
        others = {*self._folder.waiting_one_offs()} - {ready.trigger.id}
        if ready.trigger.once and len(others) >= MAX_ONE_OFFS:
            raise Mistake(say("too_many_one_offs", limit=MAX_ONE_OFFS), ["once"])
        return ready

    async def _check_grant(self, grant: Json) -> None:
        service = grant["service"]
        name = self._home.action(service)
        infos = await ServiceInfo.of_domain(self._hass, service.partition(".")[0])
        info = infos.get(service)
        if not info or (info.takes_target and not grant["entity_id"]):
            raise Mistake(say("grant_incomplete", service=name), ["grants"])
        # A grant covers the entities in the data too, so each call would be denied.
        chosen = {one.partition(".")[0] for one in grant["entity_id"]}
        for domains in info.needed_domains():
            if chosen and chosen.isdisjoint(domains):
                text = say("grant_needs", service=name, kind=either(domains))
                raise Mistake(text, ["grants"])


def _unfinished(draft: Draft, reason: str) -> Json:
    """Return what is known of a draft, for the form."""
    return {"trigger": draft.entry, "doubts": draft.doubts, "unfinished": reason}
