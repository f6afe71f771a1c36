"""Every example in the manual loads, and every link leads somewhere."""

from pathlib import Path
import re
from textwrap import indent

import yaml

from homeassistant.components.automation.config import PLATFORM_SCHEMA
from homeassistant.components.script.config import SCRIPT_ENTITY_SCHEMA
from tests.home import DOMAIN, TOKEN

ROOT = Path(__file__).parents[1]
PAGES = {p: p.read_text() for p in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md"))}
POLICY_KEYS = {"allowed_tools", "allowed_services", "rules", "hidden_entities"}


async def check_example(home, text):
    match found := yaml.load(text, yaml.BaseLoader):
        case {"id": _}:
            return await load(
                home, "triggers.yaml", f"triggers:\n- {indent(text, '  ')[2:]}"
            )
        case {"triggers": _}:
            return await load(home, "triggers.yaml", text)
        case dict() if found.keys() & POLICY_KEYS:
            return await load(home, "policy.yaml", text)
    match yaml.safe_load(text):
        case {"action": action, "data": data}:
            services = home.hass.services.async_services_for_domain(DOMAIN)
            services[action.removeprefix(f"{DOMAIN}.")].schema(data)
        case {"type": _, "cards": _}:
            pass  # A dashboard's card, which `test_cookbook.py` plays.
        case {"script": scripts}:
            list(map(SCRIPT_ENTITY_SCHEMA, scripts.values()))
        case automations:
            list(map(PLATFORM_SCHEMA, automations))
    return []


async def load(home, name, text):
    secrets = re.findall(r"!secret (\w+)", text)
    home.write("../secrets.yaml", "".join(f"{s}: {TOKEN}\n" for s in set(secrets)))
    home.write(name, text)
    return [error for error in (await home.reload())["errors"] if name in error]


async def test_every_yaml_example_loads(home):
    await home.start([])
    examples = [
        (page.name, text)
        for page, content in PAGES.items()
        for text in re.findall(r"```yaml\n(.*?)```", content, re.DOTALL)
    ]
    assert len(examples) > 20
    for name, text in examples:
        assert await check_example(home, text) == [], name


def test_every_link_leads_to_a_page_and_a_heading():
    for page, content in PAGES.items():
        for name, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", content):
            target = (page.parent / name).resolve() if name else page
            assert target.exists(), (page.name, name)
            headings = re.findall(r"(?m)^#+ (.*)", PAGES.get(target, ""))
            slugs = {
                re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings
            }
            assert not anchor or anchor in slugs, (page.name, name, anchor)
