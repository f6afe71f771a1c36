"""One bus listener that hands each change of state only to those who watch it."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any, Protocol

from homeassistant.const import ATTR_DEVICE_CLASS, EVENT_STATE_CHANGED
from homeassistant.core import (
    CALLBACK_TYPE,
    Event,
    EventStateChangedData,
    HomeAssistant,
    State,
    callback,
)
from homeassistant.helpers import (
    area_registry as ar,
    device_registry as dr,
    entity_registry as er,
    label_registry as lr,
)
from homeassistant.helpers.singleton import singleton

from ..const import DOMAIN

_ANY = "*"
# What a subscriber selects by can change with any of these.
_REGISTRY_EVENTS: tuple[Any, ...] = (
    ar.EVENT_AREA_REGISTRY_UPDATED,
    dr.EVENT_DEVICE_REGISTRY_UPDATED,
    er.EVENT_ENTITY_REGISTRY_UPDATED,
    lr.EVENT_LABEL_REGISTRY_UPDATED,
)


class Subscriber(Protocol):
    """Watches some entities."""

    def selects(self, state: State) -> bool:
        """Whether it watches this entity. The answer is cached."""

    def changed(self, event: Event[EventStateChangedData]) -> None:
        """Take a change of state, the entity's arrival or its removal."""


@dataclass(slots=True)
class _Route:
    """Who watches an entity, for as long as it keeps this device class."""

    device_class: str | None
    subscribers: tuple[Subscriber, ...]


class Router:
    """Makes an unrelated change cost one look-up, however many triggers there are."""

    def __init__(self, hass: HomeAssistant) -> None:
        self._hass = hass
        self._index: defaultdict[str, dict[Subscriber, None]] = defaultdict(dict)
        self._routes: dict[str, _Route] = {}
        self._listeners: list[CALLBACK_TYPE] = []

    @callback
    def add(self, subscriber: Subscriber, entity_ids: Collection[str]) -> CALLBACK_TYPE:
        """Route to a subscriber; without `entity_ids`, offer it every entity."""
        keys = set(entity_ids) or {_ANY}
        if not self._listeners:
            bus = self._hass.bus
            self._listeners = [
                bus.async_listen(EVENT_STATE_CHANGED, self._deliver, self._is_wanted),
                *(
                    bus.async_listen(kind, self._clear_routes)
                    for kind in _REGISTRY_EVENTS
                ),
            ]
        for key in keys:
            self._index[key][subscriber] = None
        self._clear_routes()

        @callback
        def remove() -> None:
            for key in keys:
                del self._index[key][subscriber]
                if not self._index[key]:
                    del self._index[key]
            self._clear_routes()
            if not self._index:
                for unsubscribe in self._listeners:
                    unsubscribe()
                self._listeners.clear()

        return remove

    @callback
    def _clear_routes(self, _event: Event[Any] | None = None) -> None:
        self._routes.clear()

    @callback
    def _is_wanted(self, data: EventStateChangedData) -> bool:
        if data["entity_id"] not in self._index and _ANY not in self._index:
            return False
        old = data["old_state"]
        new = data["new_state"]
        if new is None:
            return True
        route = self._routes.get(data["entity_id"])
        if route is None or route.device_class != new.attributes.get(ATTR_DEVICE_CLASS):
            route = self._build_route(new)
        return bool(route.subscribers) and (old is None or old.state != new.state)

    def _build_route(self, state: State) -> _Route:
        offered = (*self._index.get(state.entity_id, ()), *self._index.get(_ANY, ()))
        route = _Route(
            device_class=state.attributes.get(ATTR_DEVICE_CLASS),
            subscribers=tuple(one for one in offered if one.selects(state)),
        )
        self._routes[state.entity_id] = route
        return route

    @callback
    def _deliver(self, event: Event[EventStateChangedData]) -> None:
        entity_id = event.data["entity_id"]
        new = event.data["new_state"]
        state = new or event.data["old_state"]
        assert state
        route = self._routes.get(entity_id) or self._build_route(state)
        if new is None:
            del self._routes[entity_id]
        for subscriber in route.subscribers:
            subscriber.changed(event)


async_get_router = singleton(f"{DOMAIN}_router")(Router)
