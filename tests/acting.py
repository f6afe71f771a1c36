"""A home with things to act on: Home Assistant's own helpers and scripts."""

from textwrap import dedent

from homeassistant.setup import async_setup_component
from tests.home import call, hook

DOOR, LAMP = "input_boolean.door", "input_boolean.lamp"
ON = "input_boolean.turn_on"
ON_IN_WORDS = "“Turn on input boolean”"
OPEN = f"allowed_tools: [notify]\nallowed_services: [{ON}]\n"


def act(service=ON, target=DOOR, **data):
    """Return the brain's reply that calls a service."""
    return call("call_service", service=service, target=target, data=data)


def rule(verdict, name="mine", actions=ON, **more):
    """Return one line of `rules`."""
    keys = {"name": name, "actions": [actions], "verdict": verdict, **more}
    return f"  - {keys}\n"


ASK = f"{OPEN}rules:\n{rule('require_confirm', 'ask', expires_seconds=600)}"


async def furnish(
    home, policy=OPEN, *, scripts=None, options=None, data=None, **trigger
):
    """Start with a door, a lamp and a webhook trigger that holds the second key."""
    config = {
        "input_boolean": {"door": {"name": "Door"}, "lamp": {"name": "Lamp"}},
        "input_select": {"mode": {"name": "Mode", "options": ["Day", "Night out"]}},
        "script": scripts or {},
    }
    for domain in ("homeassistant", *config):
        assert await async_setup_component(home.hass, domain, config)
    triggers = trigger.pop("triggers", None)
    triggers = triggers or [hook(**{"allowed_services": [ON]} | trigger)]
    await home.start(triggers, dedent(policy), options=options, data=data)


async def run(home, *replies, body=b""):
    """Have the brain give these replies; return what it was told last."""
    home.brain.say(*replies)
    assert (await home.post(body=body)).status == 202
    return home.told()


async def judged(home, reply=None):
    """Return the verdict and the rule that `check_policy` gives."""
    found = await home.action("check_policy", **(reply or act()))
    return found["verdict"], found["rule"]


def state(home, entity_id=DOOR):
    return home.hass.states.get(entity_id).state


def asked(home):
    """Return the id of the latest approval."""
    return home.payloads("approval.requested")[-1]["approval_id"]
