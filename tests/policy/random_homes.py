"""Random homes, policies and calls, and an oracle that shares no code with the gate.

The oracle never reads a call's target. It is told which commands reached which
devices, and knows the home from the choices that built it.
"""

from collections import defaultdict
from fnmatch import fnmatchcase

from homeassistant.helpers import floor_registry as fr, label_registry as lr
from tests.policy.house import ADMIN, MODEL

AREAS, FLOORS, LABELS = ("a0", "a1", "a2"), ("f0", "f1"), ("l0", "l1", "l2")
SERVICES = {
    "light": ("turn_on", "turn_off", "toggle"),
    "lock": ("lock", "unlock", "open"),
    "cover": ("open_cover", "close_cover", "toggle", "set_cover_position"),
}
NAMES = [f"{domain}.{name}" for domain in SERVICES for name in SERVICES[domain]]
GLOBS = [f"{domain}.*" for domain in SERVICES]


def covers(patterns, name):
    return any(fnmatchcase(name, pattern) for pattern in patterns)


class RandomHome:
    def __init__(self, house, rng):
        self.house, self.rng = house, rng
        self.devices = []
        self.inside = defaultdict(set)
        """The devices that each (target key, id) stands for."""

    def some(self, values, most=2, least=1):
        count = self.rng.randint(least, min(most, len(values)))
        return self.rng.sample(list(values), count)

    async def build(self):
        house, rng = self.house, self.rng
        await house.clear()
        if not (floors := fr.async_get(house.hass)).floors:
            for name in FLOORS:
                floors.async_create(name)
            for name in LABELS:
                lr.async_get(house.hass).async_create(name)
        self._areas, self._hubs = {None: []}, {None: (None, [])}
        for area in AREAS:
            floor, marks = rng.choice([None, *FLOORS]), self._labels()
            house.area(area, floor_id=floor, labels=marks)
            self._areas[area] = [("area_id", area), ("floor_id", floor)]
            self._areas[area] += [("label_id", one) for one in marks]
        for name in ("d0", "d1", "d2"):
            area, marks = rng.choice([None, *AREAS]), self._labels()
            hub = house.device(name, area_id=area, labels=marks)
            keys = [("device_id", hub), *(("label_id", one) for one in marks)]
            self._hubs[hub] = (area, keys)
        for domain in SERVICES:
            made = []
            for number in range(rng.randint(1, 4)):
                made.append(f"{domain}.n{number}")
                await self._add(made[-1])
            for number in range(rng.randint(0, 2)):
                await self._add(group := f"{domain}.g{number}", self.some(made, 3))
                made.append(group)
        for number in range(rng.randint(0, 2)):
            await self._add(f"group.g{number}", self.some(self.ids("entity_id"), 4))
        return self

    def _labels(self):
        return set(self.some(LABELS, 1, 0))

    async def _add(self, entity_id, members=None):
        keys, fields = [("entity_id", entity_id)], {}
        if not entity_id.startswith("group."):
            area = self.rng.choice([None, *AREAS])
            hub = self.rng.choice([None, *self._hubs])
            fields = {"area_id": area, "device_id": hub, "labels": self._labels()}
            hub_area, hub_keys = self._hubs[hub]
            keys += hub_keys + self._areas[area or hub_area]
            keys += [("label_id", one) for one in fields["labels"]]
        active = self.rng.random() < 0.5
        await self.house.add(entity_id, members, active=active, **fields)
        if not members:
            self.devices.append(entity_id)
        held = self.reach({"entity_id": members}) if members else {entity_id}
        for key in keys:
            if key[1]:
                self.inside[key] |= held

    def ids(self, key):
        return [one for kind, one in self.inside if kind == key]

    def reach(self, target):
        keys = [(key, one) for key, ids in target.items() for one in ids]
        return set().union(*(self.inside[key] for key in keys))

    def _target(self, most):
        target = defaultdict(list)
        for key, one in self.some(self.inside, most):
            target[key].append(one)
        return dict(target)

    def new_policy(self):
        rng = self.rng
        self.grants = [
            (name, self._target(4) if rng.random() < 0.5 else None)
            for name in self.some(GLOBS * 3 + NAMES + ["*.*"], 7, 3)
        ]
        self.hidden = self.some(self.devices, 1, 0)
        self.key = rng.choice([GLOBS, GLOBS, self.some(GLOBS + NAMES, 6, 3)])
        self.rules = []
        for _ in range(rng.randint(0, 4)):
            verdict = rng.choice(["deny", "deny", "require_confirm", "allow"])
            about = rng.choice(self.ids("entity_id"))
            if verdict != "allow":
                about = rng.choice([about, about, about, "all", None])
            self.rules.append((verdict, self.some(GLOBS + NAMES, 3), about))
        self.house.policy(
            *({"service": s, "target": t} if t else s for s, t in self.grants),
            hidden_entities=self.hidden,
            rules=[_rule(number, *rule) for number, rule in enumerate(self.rules)],
        )

    def new_call(self):
        """Return a service, target and data, in one of many spellings."""
        rng = self.rng
        service = rng.choice(NAMES)
        domain, _, name = service.partition(".")
        target, data = self._target(3), {}
        if rng.random() < 0.7:
            fitting = [e for e in self.ids("entity_id") if e.startswith(domain)]
            target = rng.choice([{}, target]) | {"entity_id": self.some(fitting)}
        if named := target.get("entity_id"):
            target["entity_id"] = self._spell(named)
        elif rng.random() < 0.4:
            target["entity_id"] = rng.choice([[], "none", "all", "ALL"])
        if rng.random() < 0.25:
            key = rng.choice(list(target))
            data[key] = target.pop(key)
        if name == "set_cover_position":
            data["position"] = rng.choice([0, "0", 0.5, 40, 100])
        if service == "light.turn_on" and rng.random() < 0.4:
            key = rng.choice(["brightness", "brightness_pct"])
            data[key] = rng.choice([0, "0", 0.1, 60])
        if name in SERVICES["light"] and rng.random() < 0.3:
            service = f"homeassistant.{name}"
        return rng.choice([str, str, str.upper])(service), target, data

    def _spell(self, ids):
        by_registry = [
            one if one.startswith("group.") else self.house.registry_id(one)
            for one in ids
        ]
        padded = [f" {one} " for one in ids]
        upper = [one.upper() for one in ids]
        return self.rng.choice([ids, ids, ", ".join(ids), padded, upper, by_registry])

    def forbidden(self, service, commands, by=MODEL):
        """Return the commands that the policy should have kept from their devices."""
        touched = {entity_id for entity_id, _ in commands}
        return [
            (entity_id, command)
            for entity_id, command in commands
            if not self._permits(service.lower(), entity_id, command, touched, by)
        ]

    def _permits(self, service, entity_id, command, touched, by):
        domain = entity_id.partition(".")[0]
        service = service.replace("homeassistant", domain)
        kin = {e for e in self.devices if e.startswith(domain)}
        if by == MODEL:
            kin -= set(self.hidden)
        allowed = any(
            covers([name], service) and (not target or entity_id in self.reach(target))
            for name, target in self.grants
        )
        for verdict, actions, about in self.rules:
            if verdict == "require_confirm" and by == ADMIN:
                continue
            if about == "all":
                holds = len(kin) > 1 and kin <= touched
            else:
                holds = not about or entity_id in self.inside["entity_id", about]
            if verdict == "allow":
                allowed |= holds and covers(actions, service)
            elif holds and (covers(actions, service) or covers(actions, command)):
                return False
        if by != MODEL:
            return True
        return allowed and covers(self.key, service) and entity_id not in self.hidden


def _rule(number, verdict, actions, about):
    rule = {"name": f"r{number}", "actions": actions, "verdict": verdict}
    if about == "all":
        return rule | {"when": "action.scope == 'all'"}
    return rule | ({"when": f"'{about}' in action.entities"} if about else {})
