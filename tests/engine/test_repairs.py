"""Repairs for triggers that load but do not fit the home."""

from homeassistant.const import EVENT_HOMEASSISTANT_STARTED
from homeassistant.core import CoreState
from homeassistant.helpers import label_registry as lr
from tests.home import hook

MISSING = "missing_entity:trigger a"


def watch(trigger_id="a", **fields):
    return {"id": trigger_id, "prompt": "Look.", **fields}


async def test_missing_entity_offers_the_nearest_id_until_it_is_corrected(home):
    await home.set("cover.garage", "closed")
    await home.set("cover.blind", "closed")
    await home.start([watch(entity_id=["cover.blind", "cover.garge"])])

    assert list(home.repairs()) == [MISSING]
    assert "cover.garge. Did you mean cover.garage?" in home.repairs()[MISSING]

    home.write("triggers.yaml", [watch(entity_id="cover.garage")])
    await home.advance(5)
    assert home.repairs() == {}


async def test_missing_entity_waits_for_start_up_and_follows_the_entity(hass, home):
    hass.set_state(CoreState.starting)
    await home.start([watch(entity_id="cover.garage")])
    await home.advance(5)
    assert home.repairs() == {}

    hass.set_state(CoreState.running)
    await home.fire(EVENT_HOMEASSISTANT_STARTED)
    assert list(home.repairs()) == [MISSING]

    await home.set("cover.garage", "unavailable")
    await home.advance(5)
    assert home.repairs() == {}

    hass.states.async_remove("cover.garage")
    await home.advance(5)
    assert list(home.repairs()) == [MISSING]


async def test_entities_in_expressions_and_misspelt_domains_are_found(home):
    await home.set("cover.garage", "closed")
    await home.start([])
    for trigger in (
        watch(entity_id="covr.garage"),
        hook("a", when="is_state('cover.garge', 'open')"),
        hook("a", cooldown_key="states('cover.garge')"),
        watch(entity_id="cover.garge", when="is_state('cover.garge', 'open')"),
    ):
        home.write("triggers.yaml", [trigger])
        await home.reload()
        assert home.repairs()[MISSING].count("Did you mean cover.garage?") == 1


async def test_an_ignored_key_raises_one_and_a_disabled_trigger_none(home):
    await home.start(
        [
            watch("event", event_type="bell", entity_id="cover.none", label="none"),
            watch("disabled", entity_id="cover.none", enabled=False),
        ]
    )

    assert (await home.reload())["errors"] == []
    [text] = home.repairs().values()
    assert "line 7: entity_id is ignored beside event_type" in text
    assert "label is ignored" in text
    assert "when: event.entity_id ==" in text


async def test_unknown_label_offers_the_nearest_until_it_exists(hass, home):
    labels = lr.async_get(hass)
    labels.async_create("Wet Rooms")
    await home.start([watch(label=["Wet Rooms", "wet_rooms", "wet room"])])

    assert home.repairs()[MISSING].count("There is no label") == 1
    assert "wet room. Did you mean Wet Rooms?" in home.repairs()[MISSING]

    labels.async_create("Wet room")
    await home.advance(5)
    assert home.repairs() == {}


async def test_runs_on_utc_names_the_triggers_that_lack_a_zone(home):
    triggers = """
    triggers:
      - {id: brief, prompt: Look., cron: 0 7 * * *}
      - {id: night, prompt: Look., event_type: bell, time_window: 22:00-06:00}
      - {id: meant, prompt: Look., cron: 0 7 * * *, timezone: UTC}
      - {id: always, prompt: Look., event_type: bell}
      - {id: disabled, prompt: Look., cron: 0 7 * * *, enabled: false}
    """
    await home.start(triggers)

    text = home.repairs()["runs_on_utc"]
    assert "affects brief, night. Add timezone: US/Pacific" in text

    home.write("triggers.yaml", f"    timezone: US/Pacific{triggers}")
    await home.advance(5)
    assert home.repairs() == {}


async def test_runs_on_utc_follows_the_homes_zone_through_the_year(hass, home):
    await home.start([watch(cron="0 7 * * *")])
    for zone, warned in (("UTC", False), ("Europe/London", True), ("Iceland", False)):
        await hass.config.async_set_time_zone(zone)
        await home.advance(5)
        assert ("runs_on_utc" in home.repairs()) == warned, zone
