"""An admin at the editor."""

import pytest

from tests.home import DOMAIN


class RefusedError(Exception):
    """Its text is the error's code."""


@pytest.fixture
def admin(hass_ws_client):
    """Return a way to log in an admin, who sends the panel's commands."""

    async def log_in(*login):
        client = await hass_ws_client(*login)

        async def ask(name, **fields):
            await client.send_json_auto_id({"type": f"{DOMAIN}/{name}", **fields})
            if not (answer := await client.receive_json())["success"]:
                raise RefusedError(answer["error"]["code"])
            return answer["result"]

        return ask

    return log_in


def work(opened, **changes):
    """Return what the panel sends back for a trigger that it has opened."""
    kept = {key: opened[key] for key in ("trigger_id", "revision", "grants", "ask")}
    return kept | {"trigger": opened["trigger"] | changes}
