"""Open, check, save and delete a trigger. What is checked is the text that is saved."""

import asyncio
from collections.abc import Awaitable, Callable
from contextvars import copy_context
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import voluptuous as vol

from homeassistant.core import HomeAssistant
from homeassistant.helpers import config_validation as cv
from homeassistant.util import dt as dt_util, slugify

from ..config import writing, yaml_files
from ..config.fields import Mistake
from ..config.naming import Naming
from ..delivery.recipients import Recipients
from ..engine import named
from ..engine.backtest import backtest
from ..engine.call_check import CallCheck
from ..engine.folder import Folder
from ..engine.home_check import HomeCheck
from ..errors import EditError, FileError
from ..policy import schema as policy_schema
from ..policy.model import Policy
from ..sources import schema
from ..sources.base import MAX_ONE_OFFS, Trigger
from ..sources.moment import Moment
from ..tools.explain import explain
from ..tools.gate import TOOL_INPUTS, Gate
from ..tools.home import Home
from ..tools.service_info import ServiceInfo
from ..util.journal import Json
from ..util.text import plain
from ..util.words import either, say
from . import grants
from .call_names import CallNames
from .drafts.drafter import MAX_TEXT, Draft, Drafter
from .files import KEPT, NEW, Files, new_secret
from .moments import Moments
from .people import People
from .suggestions import suggestions
from .summary import summary

DRAFT = {
    vol.Required("text"): vol.All(cv.string, vol.Strip, vol.Length(1, MAX_TEXT)),
    "body": vol.Any(dict, list, str),
    "trigger_id": str,
}
_SECRETS = ("bearer_token", "hmac_secret")
_DAYS = 7
_OFTEN_EMPTY = ("metadata", "target", "data")


@dataclass(frozen=True, slots=True)
class _Ready:
    """What saving would write, and what that would be read as."""

    files: Files
    trigger: Trigger
    entry: yaml_files.Section
    text: str
    policy_text: str | None
    policy: Policy
    made: dict[str, str]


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
        reload: Callable[[], Awaitable[None]],
        *,
        has_model: bool,
    ) -> None:
        self._has_model = has_model
        self._hass, self._folder, self._home, self._gate = hass, folder, home, gate
        self._names, self._recipients = names, recipients
        self._drafter, self._reload = drafter, reload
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
        entry, is_copy = found["trigger"], message.get("copy")
        entry |= entry.pop("source", {})
        for name in entry.keys() & {*_SECRETS}:
            if is_copy or not str(entry[name]).startswith("!secret "):
                entry[name] = NEW if is_copy else KEPT
        if is_copy:
            name = entry.get("name") or entry["id"].replace("_", " ").capitalize()
            found |= {"trigger_id": None, "revision": None, "is_editable": True}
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
        trigger, hass = ready.trigger, self._hass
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
            "summary": summary(
                trigger,
                naming,
                await CallNames.of_reader(hass, [trigger]),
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
            await self._reload()
        return {"trigger_id": ready.trigger.id, "secrets": ready.made}

    async def delete(self, message: Json) -> Json | None:
        """Delete a trigger's files."""
        if (key := message["trigger_id"]) not in self._folder.triggers.entries:
            return None
        self._require_ours(key)
        async with self._writing:
            await self._off_loop(
                self._files(key).write, message.get("revision"), None, None
            )
            await self._reload()
        return {}

    async def delete_as_it_is(self, trigger_id: str) -> Json | None:
        """Delete a trigger that is not open in any form."""
        revision = await self._off_loop(self._files(trigger_id).revision)
        return await self.delete({"trigger_id": trigger_id, "revision": revision})

    async def cancel(self, message: Json) -> Json | None:
        """Delete a one-off trigger."""
        trigger = self._folder.triggers.triggers.get(message["trigger_id"])
        return (
            await self.delete_as_it_is(trigger.id) if trigger and trigger.once else None
        )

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
        base, key = message.get("trigger"), message.get("trigger_id")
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
        files, is_ours = self._files(key), self._folder.is_editors(key)
        # First, so that a change from here on is a conflict.
        revision, entry = files.revision(), self._folder.triggers.entries[key]
        try:
            if is_ours:
                entry = schema.parse(files.read(files.trigger)).entries.get(key, entry)
            granted = files.read(files.policy) if is_ours else None
            policy = policy_schema.parse(granted, TOOL_INPUTS) if granted else Policy()
        except Mistake as err:
            raise EditError("broken", err.msg) from None
        given, data = grants.read(policy), writing.as_data(entry)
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
            return _tidied(message.get("trigger", {}))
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

    async def _prepare(self, entry: Json, message: Json) -> _Ready:
        old_id, given = message.get("trigger_id"), message["grants"]
        for grant in given:
            service = grant["service"]
            info = (
                await ServiceInfo.of_domain(self._hass, service.partition(".")[0])
            ).get(service)
            if not info or (info.takes_target and not grant["entity_id"]):
                raise Mistake(say("grant_incomplete", service=service), ["grants"])
            # A grant covers the entities in the data too, so each call would be denied.
            chosen = {one.partition(".")[0] for one in grant["entity_id"]}
            for domains in filter(chosen.isdisjoint, info.needed_domains()):
                if chosen:
                    text = say("grant_needs", service=service, kind=either(domains))
                    raise Mistake(text, ["grants"])
        ready = await self._off_loop(self._build, entry, old_id, given, message["ask"])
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

    def _build(
        self, entry: Json, old_id: str | None, given: list[Json], ask: bool
    ) -> _Ready:
        key = self._id(entry, old_id)
        files, entry, made = self._files(key), {"id": key} | entry | {"id": key}, {}
        top = writing.as_data(files.read(files.trigger) or {}) if old_id else {}
        old = self._folder.triggers.entries.get(old_id or "", {})
        old = writing.as_data({**old, **old.get("source", {})})
        for name in entry.keys() & {*_SECRETS}:
            if entry[name] == NEW:
                entry[name] = made[name] = new_secret()
            elif entry[name] == KEPT:
                entry[name] = old.get(name)
        if given:
            listed = cv.ensure_list(entry.get("allowed_services"))
            entry["allowed_services"] = list(
                dict.fromkeys([*listed, *(g["service"] for g in given)])
            )
        defaults = self._folder.triggers.top
        home_zone = self._hass.config.time_zone
        zone = {} if "timezone" in defaults else {"timezone": home_zone}
        text = writing.dump({"version": 1} | zone | top | {"triggers": [entry]})
        policy_text = (
            writing.dump(grants.document(key, given, ask=ask)) if given else None
        )
        try:
            found = schema.parse(files.as_read(files.trigger, text), defaults)
        except FileError as err:
            raise Mistake(str(err)) from None
        for _, mistake in found.mistakes:
            raise Mistake(mistake.msg, mistake.path[2:])
        policy = self._policy(files, policy_text)
        return _Ready(
            files,
            found.triggers[key],
            found.entries[key],
            text,
            policy_text,
            policy,
            made,
        )

    def _policy(self, files: Files, text: str | None) -> Policy:
        """Return the policy as it would be."""
        old, policy = files.read(files.policy), self._folder.policy
        try:
            gone = (
                {rule.name for rule in policy_schema.parse(old, TOOL_INPUTS).rules}
                if old
                else ()
            )
            rules = tuple(rule for rule in policy.rules if rule.name not in gone)
            if text:
                rules += policy_schema.parse(
                    files.as_read(files.policy, text), TOOL_INPUTS, rules
                ).rules
        except Mistake as err:
            raise Mistake(err.msg, ["grants"]) from None
        return replace(policy, rules=rules)

    def _id(self, entry: Json, old_id: str | None) -> str:
        """Return a valid id, which is then safe as a file's name."""
        taken = self._folder.triggers.ids
        if not (key := entry.get("id") or old_id):
            stem = slugify(str(entry.get("name") or entry.get("prompt") or ""))[
                :40
            ].strip("_")
            stem = (
                stem
                if stem not in ("", "proactive", "unknown", "secrets")
                else "trigger"
            )
            options = (
                f"{stem}_{n}" if n > 1 else stem for n in range(1, len(taken) + 99)
            )
            key = next(
                k
                for k in options
                if k not in taken and not self._files(k).trigger.exists()
            )
        try:
            key = str(schema.ID(key))
        except vol.Invalid as err:
            raise Mistake(f"id {err.msg}", ["id"]) from None
        if old_id and key != old_id:
            raise Mistake(say("id_is_fixed"), ["id"])
        if key == "secrets" or (not old_id and key in taken):
            raise Mistake(say("id_used"), ["id"])
        return key


def _unfinished(draft: Draft, reason: str) -> Json:
    """Return what is known of a draft, for the form."""
    return {"trigger": draft.entry, "doubts": draft.doubts, "unfinished": reason}


def _tidied(trigger: Json) -> Json:
    """Return it without the empty keys that Home Assistant's action editor leaves."""

    def tidy(call: Any) -> Any:
        if not isinstance(call, dict):
            return call
        return {k: v for k, v in call.items() if v or k not in _OFTEN_EMPTY}

    entry = dict(trigger)
    if isinstance(actions := entry.get("actions"), list):
        entry["actions"] = list(map(tidy, actions))
    alert = entry.get("alert")
    if isinstance(alert, dict) and isinstance(alert.get("buttons"), list):
        entry["alert"] = alert | {"buttons": list(map(tidy, alert["buttons"]))}
    return entry
