"""What Home Assistant knows about a service: whom it serves and what it takes."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
import math
from typing import Any, Self

import voluptuous as vol

from homeassistant.core import HomeAssistant, Service, State, SupportsResponse
from homeassistant.helpers import config_validation as cv, entity_registry as er
from homeassistant.helpers.service import async_get_all_descriptions

from ..errors import ToolError


@dataclass(frozen=True, slots=True)
class ServiceInfo:
    """One registered service."""

    hass: HomeAssistant
    name: str
    service: Service
    description: Mapping[str, Any]

    @classmethod
    async def of_domain(cls, hass: HomeAssistant, domain: str) -> dict[str, Self]:
        """Return a domain's services by their full names."""
        described = (await async_get_all_descriptions(hass)).get(domain, {})
        return {
            f"{domain}.{name}": cls(
                hass, f"{domain}.{name}", one, described.get(name, {})
            )
            for name, one in hass.services.async_services_for_domain(domain).items()
        }

    @property
    def takes_target(self) -> bool:
        """Whether it acts on the entities of a target."""
        schema = self.service.schema
        return "target" in self.description or bool(
            schema and cv.is_entity_service_schema(schema)
        )

    @property
    def script(self) -> str | None:
        """The entity of the script that it runs, if it is a script's own service."""
        domain, _, key = self.name.partition(".")
        if domain != "script":
            return None
        return er.async_get(self.hass).async_get_entity_id(domain, domain, key)

    @property
    def responds(self) -> bool:
        """Whether it can give a response."""
        return self.service.supports_response is not SupportsResponse.NONE

    def fields(self) -> Iterator[tuple[str, Mapping[str, Any]]]:
        """Yield the keys of its data, those in collapsed sections too."""
        for key, field in self.description.get("fields", {}).items():
            if field and "fields" in field:
                yield from field["fields"].items()
            else:
                yield key, field or {}

    def needed_domains(self) -> Iterator[list[str]]:
        """Yield the domains of each entity its data must name, such as a speaker."""
        for _, field in self.fields():
            entity = (field.get("selector") or {}).get("entity") or {}
            if field.get("required") and entity.get("domain"):
                yield cv.ensure_list(entity["domain"])

    def serves(self, state: State) -> bool:
        """Whether it would act on this entity."""
        if "target" not in self.description:
            return state.domain == self.name.partition(".")[0]
        filters = cv.ensure_list((self.description["target"] or {}).get("entity"))
        return not filters or any(self._passes_filter(one, state) for one in filters)

    def _passes_filter(self, wanted: Mapping[str, Any], state: State) -> bool:
        entry = er.async_get(self.hass).async_get(state.entity_id)
        has = {
            "domain": state.domain,
            "integration": entry and entry.platform,
            "device_class": state.attributes.get("device_class"),
        }
        for key, value in has.items():
            if key in wanted and value not in cv.ensure_list(wanted[key]):
                return False
        features = state.attributes.get("supported_features", 0)
        masks = wanted.get("supported_features", [0])
        return any(features & mask == mask for mask in masks)

    def typed(self, data: Mapping[str, Any]) -> dict[str, Any]:
        """Return data as the service will read it, so that `"30"` is judged as 30."""
        data = dict(data)
        for key, field in self.fields():
            selector = field.get("selector") or {}
            if key not in data or isinstance(data[key], list | dict):
                continue
            try:
                if "boolean" in selector:
                    data[key] = cv.boolean(data[key])
                elif "number" in selector:
                    data[key] = self._truncated(key, _number(data[key]), data)
            except vol.Invalid, TypeError, ValueError:
                kind = "true or false" if "boolean" in selector else "a number"
                raise ToolError(f"{key} must be {kind}.") from None
        return data

    def _truncated(self, key: str, number: float, data: Mapping[str, Any]) -> float:
        """Drop a fraction if the service would: to a cover, position 0.5 is 0."""
        if isinstance(number, float) and (schema := self.service.schema):
            target = {"entity_id": "none"} if self.takes_target else {}
            with suppress(vol.Invalid):
                read = schema({**data, **target, key: number})
                # Lights move their data one level down.
                if read.get("params", read).get(key) == int(number):
                    return int(number)
        return number


def _number(value: Any) -> float:
    if not math.isfinite(number := float(value)):
        raise ValueError
    return int(number) if number.is_integer() and abs(number) < 2**53 else number
