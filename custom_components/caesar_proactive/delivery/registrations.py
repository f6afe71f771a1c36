"""The phones that have the companion app, and the names by which they are known.

Home Assistant names a phone's action after the phone, so the name changes with a
rename, and of two phones with one name only one has it. Each name that a phone has had
is therefore noted on its notify entity, and goes on meaning that device.
"""

from collections import Counter
from dataclasses import dataclass

from homeassistant.config_entries import ConfigEntry
from homeassistant.const import Platform
from homeassistant.core import HomeAssistant
from homeassistant.helpers import entity_registry as er
from homeassistant.util import slugify
from homeassistant.util.hass_dict import HassKey

from ..const import DOMAIN

MOBILE_APP = "mobile_app"
_KNOWN: HassKey[tuple[object, dict[str, Registration]]] = HassKey(f"{DOMAIN}_phones")

type Entities = dict[ConfigEntry, er.RegistryEntry | None]


@dataclass(frozen=True, slots=True)
class Registration:
    """One phone that takes pushes."""

    label: str
    """What people call it. No other phone has the same."""
    names: tuple[str, ...]
    """The recipients that mean it."""
    user_id: str
    device_id: str
    webhook_id: str
    is_apple: bool


def phones(hass: HomeAssistant) -> dict[str, Registration]:
    """Return the registered phones, each by the oldest name that is its alone."""
    entries = [
        entry
        for entry in hass.config_entries.async_loaded_entries(MOBILE_APP)
        if _takes_pushes(entry)
    ]
    registry = er.async_get(hass)
    entities = {entry: _entity(registry, entry) for entry in entries}
    # Each send asks several times. Both of these are replaced whenever they change.
    sources = [(entry.data, entity) for entry, entity in entities.items()]
    known = hass.data.get(_KNOWN)
    if not known or known[0] != sources:
        known = hass.data[_KNOWN] = (sources, _registrations(registry, entities))
    return known[1]


def phones_of(hass: HomeAssistant, user_id: str) -> list[str]:
    """Return the addresses of one user's phones."""
    return [address for address, one in phones(hass).items() if one.user_id == user_id]


def _registrations(
    registry: er.EntityRegistry, entities: Entities
) -> dict[str, Registration]:
    entries = list(entities)
    names = _names(registry, entities)
    bearers = Counter(name for own in names.values() for name in own)
    namesakes = Counter(entry.data["device_name"] for entry in entries)
    found = {}
    for entry, own in names.items():
        address = next(name for name in own if bearers[name] == 1)
        label = entry.data["device_name"]
        found[address] = Registration(
            label=label if namesakes[label] == 1 else f"{label} ({address})",
            names=own,
            user_id=entry.data["user_id"],
            device_id=entry.data["device_id"],
            webhook_id=entry.data["webhook_id"],
            is_apple=entry.data["manufacturer"] == "Apple",
        )
    return found


def _takes_pushes(entry: ConfigEntry) -> bool:
    app = entry.data.get("app_data", {})
    return "push_websocket_channel" in app or {"push_token", "push_url"} <= app.keys()


def _action(name: str) -> str:
    return "notify." + slugify(f"{MOBILE_APP}_{name}")


def _names(
    registry: er.EntityRegistry, entities: Entities
) -> dict[ConfigEntry, tuple[str, ...]]:
    """Return each phone's names, the oldest first, and note those that are new."""
    noted = {entry: _noted(entity, "names") for entry, entity in entities.items()}

    def is_free(name: str, user_id: str) -> bool:
        # A newcomer that is also called "iPhone" must not get a housemate's messages.
        owners = {entry.data["user_id"] for entry in entities if name in noted[entry]}
        return not owners or user_id in owners

    found = {}
    for entry, entity in entities.items():
        present = [_action(entry.data["device_name"])]
        if entity:
            present.append(entity.entity_id)
        names = list(noted[entry])
        # These stay another's, even once that phone is deleted.
        taken = _noted(entity, "taken")
        new = [name for name in present if name not in (*names, *taken)]
        for name in new:
            (names if is_free(name, entry.data["user_id"]) else taken).append(name)
        if entity and new:
            registry.async_update_entity_options(
                entity.entity_id, DOMAIN, {"names": names, "taken": taken}
            )
        found[entry] = (*names, _action(entry.entry_id))
    return found


def _noted(entity: er.RegistryEntry | None, key: str) -> list[str]:
    options = entity.options.get(DOMAIN) if entity else None
    return list(options[key]) if options else []


def _entity(registry: er.EntityRegistry, entry: ConfigEntry) -> er.RegistryEntry | None:
    device_id = entry.data["device_id"]
    entity_id = registry.async_get_entity_id(Platform.NOTIFY, MOBILE_APP, device_id)
    return registry.async_get(entity_id) if entity_id else None
