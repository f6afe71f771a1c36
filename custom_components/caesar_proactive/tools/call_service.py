"""Act on the house."""

from collections.abc import Mapping
from itertools import islice
import logging
import re
from typing import Any

import voluptuous as vol

from homeassistant.core import ServiceResponse
from homeassistant.exceptions import HomeAssistantError
from homeassistant.helpers.json import json_dumps

from ..errors import ToolError
from ..policy.model import Kind, Policy
from ..sources.base import Trigger
from ..util.text import matches, truncate
from . import inputs, markdown
from .base import Caller, Input, Tool, ToolContext
from .service_info import ServiceInfo
from .service_plan import plan

_LOGGER = logging.getLogger(__name__)

_MAX_LISTED = 20
_MAX_FIELDS = 8


def _service(value: Any) -> str:
    """Accept `domain.name`. A small model may join the entity to it."""
    if not isinstance(value, str) or not re.fullmatch(r"\w+\.\w+", value):
        start = re.match(r"\w{1,40}\.\w{1,60}", str(value))
        meant = start[0] if start else "domain.name"
        raise vol.Invalid(f'write just "{meant}", with the entity only in target,')
    return value


async def _run(context: ToolContext, caller: Caller, given: Input) -> str:
    response = await _call(context, caller, given)
    states = filter(None, map(context.home.get, given["target"].get("entity_id", ())))
    lines = ["Done.", *(context.home.line(state, details=True) for state in states)]
    if response:
        shown = context.home.response(response, sent=given["data"])
        lines.append(f"Response: {json_dumps(shown)}")
    return "\n".join(lines)


async def _call(context: ToolContext, caller: Caller, given: Input) -> ServiceResponse:
    domain, _, name = given["service"].partition(".")
    info = (await ServiceInfo.of_domain(context.hass, domain)).get(given["service"])
    by_model = not context.is_fixed
    context.own.add_action(caller.trace.context, caller.trigger.id, by_model=by_model)
    data = given["data"]
    if by_model:
        data = markdown.escaped(given["service"], data)
    try:
        return await context.hass.services.async_call(
            domain,
            name,
            data | given["target"],
            blocking=True,
            context=caller.trace.context,
            return_response=bool(info and info.responds),
        )
    except (HomeAssistantError, vol.Invalid) as err:
        raise ToolError(context.home.error(err, sent=given["data"])) from err
    except Exception as err:
        _LOGGER.exception("The service %s failed", given["service"])
        raise ToolError("The service failed unexpectedly.") from err


async def _describe(
    context: ToolContext, policy: Policy, trigger: Trigger
) -> list[str]:
    """Return a line for each service that policy and trigger allow, with its fields."""
    hass = context.hass
    granted = policy.granted()
    listed = trigger.allowed_services
    lines = []
    for domain in sorted(hass.services.async_services_internal()):
        if not matches(domain, (one.partition(".")[0] for one in listed)):
            continue
        for name, info in sorted((await ServiceInfo.of_domain(hass, domain)).items()):
            if not matches(name, listed) or context.home.is_hidden(name):
                continue
            if domain == "script" and not info.takes_target:
                if name in granted:
                    lines.append(f"{name} {_script_usage(info)}")
            elif matches(name, granted) and (data := _fields(info)):
                lines.append(f"{name} {truncate(json_dumps({'data': data}), 512)}")
    return [
        f"Services that you may call: {', '.join(listed[:_MAX_LISTED])}",
        *map(context.home.without_hidden_ids, lines[:_MAX_LISTED]),
    ]


def _fields(info: ServiceInfo) -> dict[str, str]:
    """Return what each key takes, less those that HA's own form folds away."""
    fields = info.description.get("fields", {})
    required = {}
    optional = {}
    for key, field in fields.items():
        if not field or "selector" not in field or field.get("advanced"):
            continue
        takes = _selector_usage(field["selector"])
        if field.get("required"):
            required[key] = f"{takes} (required)"
        else:
            optional[key] = takes
    return dict(islice((required | optional).items(), _MAX_FIELDS))


def _selector_usage(selector: Mapping[str, Any]) -> str:
    """Return a selector's range or its few options, or else its type."""
    [(kind, config)] = selector.items()
    config = config or {}
    if "min" in config and "max" in config:
        return f"{config['min']:g} to {config['max']:g}"
    options = config.get("options", ())
    if 0 < len(options) <= _MAX_FIELDS:
        return "/".join(
            option["value"] if isinstance(option, dict) else option
            for option in options
        )
    return kind


def _script_usage(script: ServiceInfo) -> str:
    data = {}
    for key, field in script.fields():
        meaning = str(field.get("description") or field.get("name") or key)
        data[key] = f"{meaning} (required)" if field.get("required") else meaning
    about = script.description.get("description") or script.description.get("name")
    return truncate(json_dumps({"does": about, "data": data}), 1024)


def _target(value: object) -> object:
    """Take a bare id or list of ids, which is how models often write a target."""
    return {"entity_id": value} if isinstance(value, str | list) else value


CALL_SERVICE = Tool(
    name="call_service",
    usage='{"service": "domain.name", "target": {"entity_id": id}, "data": {}}: act',
    schema=vol.Schema(
        {
            vol.Required("service"): vol.All(inputs.NAME, _service),
            vol.Required("target", default=dict): vol.All(_target, dict),
            vol.Required("data", default=dict): dict,
        }
    ),
    run=_run,
    kind=Kind.SERVICE,
    has_effect=True,
    describe=_describe,
    plan=plan,
)
