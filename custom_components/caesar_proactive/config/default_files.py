"""The files that a first set-up writes. An existing file is never touched."""

from contextlib import suppress
import os
from pathlib import Path
from typing import Any

from homeassistant.core import HomeAssistant

from ..util import issues

_TRIGGERS = """\
# Triggers that you write by hand. Those made in the panel are in triggers.d.
# Changes apply within five seconds; mistakes show in Settings > Repairs.
version: 1
timezone: {timezone}
triggers:
# To use an example, take the # from the start of its lines, and name your own devices.
#
#  - id: morning_brief
#    cron: "0 7 * * 1-5"
#    prompt: Give me an overview of the home, with today's weather and calendar.
#
#  - id: leak
#    device_class: moisture
#    to: "on"
#    critical: true
#    alert:
#      message: "{{name}} is wet."
#
# This one needs a long random parcel_token in secrets.yaml.
#  - id: parcel
#    bearer_token: !secret parcel_token
#    alert:
#      message: "Your parcel is {{body.status}}."
"""

_POLICY = """\
# What the model may do. It can read the home; all else is denied unless allowed here.
version: 1
allowed_tools: [notify, calculator]

# A service runs only if it is allowed here and the trigger lists it too.
# allowed_services:
#   - light.turn_off
#   - service: cover.close_cover
#     target: {entity_id: [cover.garage]}

# hidden_entities: [device_tracker.*]

# rules:
#   - name: stay-locked-at-night
#     actions: [lock.unlock, lock.open]
#     when: time.between("00:00", "06:00")
#     verdict: deny
#   - name: ask-before-every-light
#     actions: [light.*]
#     when: action.scope == "all"
#     verdict: require_confirm
"""


async def async_write_once(
    hass: HomeAssistant, name: str, home: dict[str, Any]
) -> None:
    """Write them once for each folder: a deleted policy must not come back."""
    if name in (done := home.get("folders", [])):
        return
    folder = Path(hass.config.path(name))
    try:
        await hass.async_add_executor_job(_write, folder, hass.config.time_zone)
    except OSError as err:
        issues.async_report(
            hass, "folder_unwritable", detail=f"{folder}: {err.strerror}"
        )
    else:
        home["folders"] = [*done, name]


def _write(folder: Path, timezone: str) -> None:
    """Write the starter files that are missing, for the owner's eyes only. Blocks."""
    folder.mkdir(parents=True, exist_ok=True)
    files = {"policy.yaml": _POLICY}
    if not (folder / "schedules.yaml").exists():
        files["triggers.yaml"] = _TRIGGERS.format(timezone=timezone)
    for name, text in files.items():
        with (
            suppress(FileExistsError),
            open(folder / name, "x", encoding="utf-8", opener=_private) as file,
        ):
            file.write(text)


def _private(path: str, flags: int) -> int:
    return os.open(path, flags, 0o600)
