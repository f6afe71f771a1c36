"""The gate judges the entities that a call reaches, not how it names them."""

import pytest
from pytest_homeassistant_custom_component.common import (
    MockConfigEntry,
    async_mock_service,
)

from homeassistant.helpers import entity_registry as er, label_registry as lr
from homeassistant.setup import async_setup_component
from tests.policy.house import House

LIGHTS = {"light.desk", "light.bed", "light.porch"}
INDOOR = {"light.desk", "light.bed"}
ONLY_DESK = {"service": "light.turn_on", "target": {"entity_id": "light.desk"}}


def rule(actions, when=None, verdict="deny"):
    found = {"name": "rule", "actions": actions, "verdict": verdict}
    return [found | ({"when": when} if when else {})]


@pytest.fixture
async def house(hass):
    house = await House(hass).start()
    for label in ("night", "inside"):
        lr.async_get(hass).async_create(label)
    house.area("study")
    house.area("bedroom", floor_id="upstairs")
    house.hub = house.device("hub", area_id="bedroom")
    await house.add("light.desk", area_id="study")
    await house.add("light.bed", device_id=house.hub, labels={"night"})
    await house.add("light.porch")
    await house.add("lock.front", area_id="study")
    await house.add("lock.back")
    await house.add("cover.garage")
    await house.add("light.indoor", sorted(INDOOR), labels={"inside"})
    await house.add("light.every", ["light.indoor", "light.porch"])
    await house.add("lock.doors", ["lock.front", "lock.back"])
    await house.add("group.old", ["light.bed", "lock.front", "cover.garage"])
    await house.add("group.outer", ["group.old", "group.outer"])
    return house


def spellings_of_bed(house):
    desk = {"entity_id": "light.desk"}
    names = (
        *("all", "ALL", ["all"], "light.desk,light.bed", ["light.desk, light.bed"]),
        *(" light.bed ", "LIGHT.Bed", house.registry_id("light.bed")),
        *("light.indoor", "light.every", "group.old", "group.outer"),
    )
    targets = [
        *({"entity_id": name} for name in names),
        desk | {"area_id": "bedroom"},
        desk | {"floor_id": "upstairs"},
        desk | {"device_id": house.hub},
        {"entity_id": [], "label_id": "night"},
        {"entity_id": "none", "label_id": "inside"},
    ]
    return [(one, {}) for one in targets] + [(desk, one) for one in targets]


@pytest.mark.parametrize("service", ["light.turn_on", "HomeAssistant.Turn_On"])
async def test_every_spelling_is_judged_as_what_it_reaches(house, service):
    on_bed = "'light.bed' in action.entities"
    first_is_bed = "action.input.target.entity_id == ['light.bed']"
    for target, data in spellings_of_bed(house):
        for allowed, rules in (
            ([ONLY_DESK], []),
            (["light.*"], rule("light.turn_on", on_bed)),
            (["light.*"], rule("light.*", "action['entities'] == ['light.bed']")),
            (["light.*"], rule("light.*", first_is_bed)),
            ([], rule("light.*", "'light.desk' in action.entities", "allow")),
        ):
            house.policy(*allowed, rules=rules)
            result = await house.call(service, target, data)
            assert (result.status, house.touched) == ("denied", set()), (target, data)
        house.policy("light.turn_on")
        result = await house.call(service, target, data)
        assert "light.bed" in house.touched, (target, data, result.text)
        assert house.touched == set(result.entities)


async def test_target_that_reaches_nothing_is_never_widened(house):
    house.policy("*.*")
    for target in (
        *({}, {"entity_id": []}, {"entity_id": "none"}, {"entity_id": " , "}),
        *({"area_id": "attic"}, {"entity_id": "light.nope"}, {"entity_id": 7}),
        *({"entity_id": "lock.front"}, {"entity_id": [["light.bed"]]}),
        {"entity_id": "all", "exclude": {"entity_id": "light.bed"}},
    ):
        result = await house.call("light.turn_on", target)
        assert (result.decision.rule, house.touched) == ("target", set()), target


async def test_a_pinned_target_allows_itself_and_its_members_only(house):
    for target, reached in (
        ({"area_id": "study"}, {"light.desk"}),
        ({"floor_id": "upstairs"}, {"light.bed"}),
        ({"device_id": house.hub}, {"light.bed"}),
        ({"label_id": "night"}, {"light.bed"}),
        ({"label_id": "inside"}, INDOOR),
        ({"entity_id": "light.indoor"}, INDOOR),
        ({"entity_id": "group.outer"}, {"light.bed"}),
    ):
        house.policy({"service": "light.turn_on", "target": target})
        for spelling in (target, sorted(reached)):
            await house.call("light.turn_on", spelling)
            assert house.touched == reached, target
        assert (await house.call("light.turn_on", "light.porch")).status == "denied"


async def test_a_pinned_glob_does_not_open_the_groups_that_it_matches(house):
    house.policy({"service": "light.turn_on", "target": {"entity_id": "light.*d*"}})
    assert (await house.call("light.turn_on", "light.indoor")).status == "done"
    house.policy({"service": "light.turn_on", "target": {"entity_id": "light.in*"}})
    assert (await house.call("light.turn_on", "light.indoor")).status == "denied"


@pytest.mark.parametrize("group", ["lock.doors", "group.outer"])
async def test_a_rule_on_a_group_covers_its_members(house, group):
    house.policy("*.*", rules=rule("*.*", f"'{group}' in action.entities"))
    for target in (group, "lock.front", {"area_id": "study"}):
        assert (await house.call("lock.unlock", target)).decision.rule == "rule"
    assert (await house.call("light.turn_on", "light.porch")).status == "done"


async def test_a_group_that_a_rule_does_not_name_is_only_its_members(house):
    others = f"action.entities | reject('in', {sorted(INDOOR)}) | list != []"
    house.policy("light.*", rules=rule("light.*", others))
    assert (await house.call("light.turn_on", "light.indoor")).status == "done"
    assert (await house.call("light.turn_on", "light.every")).status == "denied"


async def test_hidden_entity_is_left_out_of_groups_and_areas(house):
    house.policy("*.*", hidden_entities=["lock.front"])
    for target in ("lock.doors", "all", {"entity_id": "lock.back", "area_id": "study"}):
        await house.call("lock.unlock", target)
        assert house.touched == {"lock.back"}


async def test_scope_is_all_however_it_is_spelt(house):
    house.policy("light.*", rules=rule("light.*", "action.scope == 'all'"))
    pieces = {"entity_id": "light.porch", "area_id": "study", "label_id": "night"}
    for target in ("all", "light.every", sorted(LIGHTS), pieces):
        for service in ("light.turn_on", "homeassistant.turn_on"):
            assert (await house.call(service, target)).decision.rule == "rule"
    for target, scope in (("light.indoor", "some"), ({"area_id": "study"}, "one")):
        house.policy(rules=rule("light.*", f"action.scope == '{scope}'", "allow"))
        assert (await house.call("light.turn_on", target)).status == "done"


async def test_generic_services_need_both_keys_for_the_real_service(house):
    house.policy("homeassistant.*", "light.*")
    assert (await house.call("homeassistant.toggle", "group.old")).status == "denied"
    for key, status in (("homeassistant.*", "denied"), ("light.toggle", "done")):
        result = await house.call("homeassistant.toggle", "light.bed", key=[key])
        assert result.status == status


async def test_a_rule_covers_other_services_with_its_effect(house):
    house.policy(
        "*.*", rules=rule(["light.turn_off", "lock.unlock", "cover.open_cover"])
    )
    for call in (
        ("light.toggle", "light.bed"),
        ("light.turn_on", "light.bed", {"brightness": "0"}),
        ("light.turn_on", "light.bed", {"brightness_step_pct": -100}),
        ("light.turn_on", "light.bed", {"profile": "dark"}),
        ("lock.open", "lock.front"),
        ("homeassistant.toggle", "cover.garage"),
        ("cover.set_cover_position", "cover.garage", {"position": 1}),
    ):
        assert (await house.call(*call)).decision.rule == "rule", call
    for call in (
        ("light.turn_on", "light.bed", {"brightness": 9}),
        ("cover.set_cover_position", "cover.garage", {"position": 0}),
    ):
        assert (await house.call(*call)).status == "done", call


async def test_numbers_are_judged_as_the_service_reads_them(house):
    house.policy("*.*", rules=rule("cover.*", "action.input.data.position == 0"))
    for position, status in (("0", "denied"), (0.9, "denied"), ("nan", "invalid")):
        data = {"position": position}
        result = await house.call("cover.set_cover_position", "cover.garage", data)
        assert result.status == status
    result = await house.call("light.turn_on", "light.bed", {"brightness_pct": 9.5})
    assert result.call.input["data"] == {"brightness_pct": 9.5}


async def test_templates_are_refused_anywhere(house):
    house.policy("*.*")
    for target, data in (
        ("{{ 'light.bed' }}", {}),
        ("light.bed", {"effect": "{% if 1 %}x{% endif %}"}),
        ("light.bed", {"a": [{"{{ b }}": 1}]}),
    ):
        result = await house.call("light.turn_on", target, data)
        assert result.decision.rule == "template"


async def test_service_without_a_target_is_judged_by_name_and_data(house, hass):
    calls = async_mock_service(hass, "legacy", "act")
    await house.add("lock.shed", device_id=house.hub)
    er.async_get(hass).async_update_entity(
        "lock.shed", config_entry_id=house.entry.entry_id
    )
    house.policy("legacy.act", rules=rule("*.*", "'lock.shed' in action.entities"))
    for data in (
        *({"which": "Lock.Shed"}, {"a": [{"lock.shed": "open"}]}, {"x": house.hub}),
        *({"area_id": "bedroom"}, {"entry": house.entry.entry_id}),
        *({"x": house.registry_id("lock.shed")}, {"entities": "all"}),
        {"entity_id": []},
    ):
        assert (await house.call("legacy.act", None, data)).status == "denied", data
    assert calls == []
    await house.call("legacy.act", None, {"message": "all, really"})
    assert [call.data for call in calls] == [{"message": "all, really"}]


async def test_no_policy_allows_our_own_controls_or_made_up_scenes(house, hass):
    assert await async_setup_component(hass, "scene", {})
    async_mock_service(hass, "caesar_proactive", "approve")
    (ours := MockConfigEntry(domain="caesar_proactive")).add_to_hass(hass)
    switch = er.async_get(hass).async_get_or_create("light", "caesar_proactive", "x")
    hass.states.async_set(switch.entity_id, "on")
    house.policy("*.*", rules=rule("*.*", verdict="allow"))
    states = {"entities": {"lock.front": "unlocked"}}
    for call in (
        ("Caesar_Proactive.approve",),
        ("scene.apply", None, states),
        ("scene.create", None, states | {"scene_id": "x"}),
        ("homeassistant.turn_off", switch.entity_id),
        ("homeassistant.reload_config_entry", None, {"entry_id": ours.entry_id}),
    ):
        assert (await house.call(*call)).decision.rule == "always_denied", call


@pytest.fixture
async def runners(house, hass):
    unlock = [{"action": "lock.unlock", "target": {"entity_id": "lock.front"}}]
    for domain, config in {
        "script": {"let_in": {"sequence": unlock}},
        "scene": [{"name": "let_in", "entities": {"lock.front": "unlocked"}}],
        "automation": [{"alias": "let_in", "triggers": [], "actions": unlock}],
    }.items():
        assert await async_setup_component(hass, domain, {domain: config})
    await hass.async_block_till_done()


@pytest.mark.usefixtures("runners")
async def test_scripts_scenes_and_automations_run_only_by_their_own_id(house):
    for service, own_id in (
        ("script.let_in", None),
        ("script.turn_on", "script.let_in"),
        ("script.toggle", "script.let_in"),
        ("homeassistant.turn_on", "script.let_in"),
        ("scene.turn_on", "scene.let_in"),
        ("homeassistant.turn_on", "scene.let_in"),
        ("automation.trigger", "automation.let_in"),
    ):
        house.policy("*.*", *([service] if own_id else []))
        assert (await house.call(service, own_id)).status == "denied", service
        house.policy(own_id or service, rules=rule(own_id or service))
        assert (await house.call(service, own_id)).decision.rule == "rule", service
        house.policy(own_id or service, "lock.lock")
        await house.call("lock.lock", "lock.front")
        await house.call(service, own_id, key=[own_id or service])
        assert house.touched == {"lock.front"}, service


@pytest.mark.usefixtures("runners")
async def test_hidden_script_is_neither_run_nor_suggested(house):
    house.policy("script.let_in", hidden_entities=["script.let_in"])
    for service in ("script.let_in", "script.let_im"):
        result = await house.call(service)
        assert result.decision.rule == "unknown_service"
        assert "let_in" not in result.text


@pytest.mark.usefixtures("runners")
async def test_rule_on_a_script_holds_under_both_names_after_a_renaming(house, hass):
    er.async_get(hass).async_update_entity("script.let_in", new_entity_id="script.new")
    await hass.async_block_till_done()
    for name in ("script.let_in", "script.new"):
        house.policy("script.let_in", "script.new", rules=rule(name))
        for call in (("script.let_in",), ("script.turn_on", "script.new")):
            assert (await house.call(*call)).decision.rule == "rule", (name, call)
