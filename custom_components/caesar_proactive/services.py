"""The actions. All but `acknowledge` are for admins and automations."""

from collections.abc import Awaitable, Callable
from dataclasses import replace
from datetime import timedelta
from typing import Any

import voluptuous as vol

from homeassistant.core import (
    Context,
    HomeAssistant,
    ServiceCall,
    SupportsResponse,
    callback,
)
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers import config_validation as cv
from homeassistant.helpers.service import async_register_admin_service
from homeassistant.util import dt as dt_util

from .audit.sentences import why
from .brains.reply import Call
from .const import DOMAIN
from .editor.editor import DRAFT
from .editor.files import NEW, new_secret
from .engine.admission import Passed
from .engine.backtest import backtest
from .engine.rehearsal import sample
from .engine.runtime import TriggerRuntime
from .errors import EditError, RefusedError, ToolError, invalid
from .hub import Hub, async_get_hub
from .runs.result import RunResult
from .runs.run import Run
from .sources.base import MANUAL, Occurrence, Skipped, Trigger
from .tools.explain import explain
from .util.journal import Json
from .util.people import name_of, user_of
from .util.text import did_you_mean, plain
from .util.words import say

_TEXT = vol.All(cv.string, vol.Strip)


def by_hand(body: Any, context: Context | None, *, is_test: bool = False) -> Occurrence:
    """Return the occurrence of a run by hand."""
    cause: Json = {"source_kind": MANUAL}
    if is_test:
        cause["test"] = True
    return Occurrence(dt_util.utcnow(), cause, plain(body), context)


@callback
def async_fire(runtime: TriggerRuntime, seen: Occurrence) -> Run:
    """Queue a run, armed or not. It ignores `when` and the cooldown, not the limits."""
    run = runtime.submit(seen)
    if isinstance(run, Skipped):
        raise invalid("run_refused", reason=why(run.reason))
    return run


def _get_trigger(hub: Hub, call: ServiceCall) -> Trigger:
    name = call.data["trigger_id"]
    if not (trigger := hub.triggers.find(name.lower())):
        if name.lower() in hub.folder.triggers.ids:
            raise invalid("trigger_has_mistake", trigger_id=name)
        raise invalid(
            "unknown_trigger",
            trigger_id=name,
            hint=did_you_mean(name, hub.triggers.loaded),
        )
    return trigger


async def _reload(hub: Hub, _call: ServiceCall) -> Json:
    await hub.async_reload()
    armed = [id_ for id_ in hub.triggers.loaded if hub.triggers.runtimes[id_].armed]
    return {"armed": armed, "errors": list(map(str, hub.folder.problems))}


async def _check_policy(hub: Hub, call: ServiceCall) -> Json:
    trigger = _get_trigger(hub, call) if call.data.get("trigger_id") else None
    asked = Call(call.data["tool"].lower(), plain(call.data["input"]))
    try:
        request, decision = await hub.gate.judge(asked, trigger)
    except ToolError as err:
        raise invalid("invalid_call", reason=str(err)) from err
    return {**decision.summary(), "entities": request.entities}


async def _explain(hub: Hub, call: ServiceCall) -> Json:
    trigger = _get_trigger(hub, call)
    return await explain(call.hass, hub.home, hub.gate, hub.folder.policy, trigger)


async def _fire(hub: Hub, call: ServiceCall) -> Json:
    trigger = _get_trigger(hub, call)
    runtime = hub.triggers.runtimes[trigger.id]
    seen = by_hand(call.data.get("body"), call.context, is_test=call.data["test"])
    is_own_event = trigger.source.fire_is_event and not seen.is_test
    if call.data["dry_run"] or is_own_event:
        seen = await sample(call.hass, hub.history, trigger, call.data)
        seen = replace(seen, context=call.context)
    when = _when_result(trigger, runtime.intake.test(trigger, seen))
    if call.data["dry_run"]:
        return await _dry_run(hub, runtime, trigger, seen) | {"when": when}
    run = async_fire(runtime, seen) if seen.by_hand else runtime.submit(seen)
    if isinstance(run, Skipped):
        # Its own tests or cooldown turned it away, which is no fault of the caller's.
        return {"outcome": "skipped", "status": "skipped", "reason": run.reason}
    if not call.return_response:
        return {}
    result = await hub.runs.wait(run)
    if not result:
        raise HomeAssistantError(translation_domain=DOMAIN, translation_key="restarted")
    return _run_response(hub, result) | {"when": when}


def _when_result(trigger: Trigger, tested: Passed | Skipped) -> bool | None:
    """Return whether the trigger's `when` held, or None if it gave no answer."""
    if not trigger.when:
        return None
    if isinstance(tested, Passed):
        return None if tested.warning else True
    if tested.reason == "time_window":
        return None
    return tested.reason != "when"


async def _dry_run(
    hub: Hub, runtime: TriggerRuntime, trigger: Trigger, seen: Occurrence
) -> Json:
    forecast = await runtime.foresee(trigger, seen)
    if limit := hub.budget.refusal(trigger, dry_run=True):
        raise invalid("run_refused", reason=why(limit.reason))
    result = await hub.scheduler.rehearse(trigger, seen)
    recipients = hub.recipients.resolve_or_default(trigger.recipients)
    failed = result.is_unheard or not result.has_model
    return {
        "skipped": forecast.skipped,
        "untested": forecast.untested,
        "held_until": {
            hub.recipients.name(address): dt_util.utc_from_timestamp(at).isoformat()
            for address, at in hub.incidents.held_until(trigger).items()
        },
        "alert": hub.news.rehearse(
            trigger, seen, failed=failed, told=bool(result.run.notified)
        ),
        "recipients": list(map(hub.recipients.name, recipients)),
        **_run_response(hub, result),
    }


def _run_response(hub: Hub, result: RunResult) -> Json:
    record = hub.history.get(result.run.id)
    return {
        "decision_id": result.run.id,
        "outcome": result.outcome,
        "status": result.status,
        "reason": result.reason,
        "output": result.payload().get("output", ""),
        "calls": result.calls(),
        "steps": record.present if record else [],
    }


async def _backtest(hub: Hub, call: ServiceCall) -> Json:
    trigger = _get_trigger(hub, call)
    if not trigger.source.can_replay:
        raise invalid("cannot_backtest")
    if "recorder" not in call.hass.config.components:
        raise invalid("no_recorder")
    return await backtest(call.hass, trigger, call.data["days"])


async def _draft(hub: Hub, call: ServiceCall) -> Json:
    try:
        draft = await hub.editor.draft(dict(call.data))
    except EditError as err:
        raise invalid("no_draft", reason=str(err)) from err
    if "unfinished" in draft:
        raise invalid("no_draft", reason=draft["unfinished"])
    if draft["trigger"].get("bearer_token") == NEW:
        draft["trigger"]["bearer_token"] = new_secret()
    return draft


async def _ask(hub: Hub, call: ServiceCall) -> Json:
    user = await user_of(call.hass, call.context)
    try:
        result, answer = await hub.talks.ask(call.data["text"], user, call.context)
    except RefusedError as err:
        raise invalid("refused", reason=str(err)) from err
    if result.failed:
        raise HomeAssistantError(
            translation_domain=DOMAIN,
            translation_key="no_answer",
            translation_placeholders={"reason": why(result.reason or "")},
        )
    return {"answer": answer, "decision_id": result.run.id}


async def _snooze(hub: Hub, call: ServiceCall) -> Json:
    duration = call.data["duration"]
    until = dt_util.utcnow() + duration if duration else None
    runtime = hub.triggers.runtimes[_get_trigger(hub, call).id]
    name = await _caller_name(call) or say("an_automation")
    entities = call.data.get("entity_id", ())
    for entity_id in entities:
        await runtime.snooze_entity(entity_id, until, by=name)
    if not entities:
        await runtime.snooze(until, by=name)
    hub.watchdog.review_soon()
    return {"until": until.isoformat() if until else None}


async def _acknowledge(hub: Hub, call: ServiceCall) -> Json:
    name = await _caller_name(call)
    found = hub.incidents.open_news()
    if incident_id := call.data.get("incident_id"):
        found = [one for one in found if one.id == incident_id]
        if not found:
            raise invalid("unknown_incident")
    else:
        wanted = call.data["trigger_id"].lower()
        found = [one for one in found if one.trigger_id == wanted]
        if not found:
            # Raise for a bad id only now: a broken trigger's incident can be answered.
            _get_trigger(hub, call)
    if entities := call.data.get("entity_id"):
        found = [one for one in found if one.entities.keys() & entities]
    for incident in found:
        await hub.incidents.acknowledge(incident, name)
    return {"acknowledged": len(found)}


async def _caller_name(call: ServiceCall) -> str | None:
    return name_of(call.hass, await user_of(call.hass, call.context))


async def _answer(hub: Hub, call: ServiceCall) -> Json:
    name = await _caller_name(call)
    if not (approval := hub.questions.open(call.data["approval_id"].lower())):
        raise invalid("unknown_approval")
    return await hub.approvals.answer(approval, call.service, "action", name)


_TRIGGER = {vol.Required("trigger_id"): _TEXT}
_ENTITY = _TRIGGER | {vol.Optional("entity_id"): cv.entity_ids}
_INCIDENT = vol.All(
    {
        vol.Exclusive("trigger_id", "what"): _TEXT,
        vol.Exclusive("incident_id", "what"): _TEXT,
        vol.Optional("entity_id"): cv.entity_ids,
    },
    cv.has_at_least_one_key("trigger_id", "incident_id"),
)
_APPROVAL = {vol.Required("approval_id"): _TEXT}
_CALL = {vol.Required("tool"): _TEXT, vol.Optional("input", default=dict): dict}
_RUN = {
    "body": vol.Any(dict, list, str, int, float),
    "state": _TEXT,
    "entity_id": cv.entity_id,
    "decision_id": _TEXT,
    vol.Optional("dry_run", default=False): cv.boolean,
    vol.Optional("test", default=False): cv.boolean,
}
_DAYS = vol.All(vol.Coerce(float), vol.Range(1, 90))
_DURATION = vol.All(cv.positive_time_period, vol.Range(max=timedelta(days=366)))
_ACTIONS: dict[str, tuple[Callable[[Hub, ServiceCall], Awaitable[Json]], Any]] = {
    "reload": (_reload, {}),
    "check_policy": (_check_policy, _CALL | {vol.Optional("trigger_id"): _TEXT}),
    "explain": (_explain, _TRIGGER),
    "fire": (_fire, _TRIGGER | _RUN),
    "backtest": (_backtest, _TRIGGER | {vol.Optional("days", default=7): _DAYS}),
    "draft": (_draft, DRAFT),
    "ask": (_ask, {vol.Required("text"): vol.All(cv.string, plain)}),
    "snooze": (_snooze, _ENTITY | {vol.Optional("duration", default=0): _DURATION}),
    "acknowledge": (_acknowledge, _INCIDENT),
    "approve": (_answer, _APPROVAL),
    "reject": (_answer, _APPROVAL),
}
_FOR_EVERYBODY = ("acknowledge",)


async def _handle(call: ServiceCall) -> Json:
    hub = async_get_hub(call.hass)
    hub.refuse_brain(call.context)
    handler, _fields = _ACTIONS[call.service]
    return await handler(hub, call)


@callback
def async_setup_services(hass: HomeAssistant) -> None:
    """Register every action."""
    for name, (_, fields) in _ACTIONS.items():
        schema = vol.Schema(fields)
        response = SupportsResponse.OPTIONAL
        if name in _FOR_EVERYBODY:
            hass.services.async_register(DOMAIN, name, _handle, schema, response)
        else:
            async_register_admin_service(hass, DOMAIN, name, _handle, schema, response)
