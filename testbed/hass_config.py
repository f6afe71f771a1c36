"""The configuration folder of a small home with demo devices."""

import json
from pathlib import Path
import shutil
from zipfile import is_zipfile

from .process import LOOPBACK, ROOT, TestbedError

DOMAIN = "caesar_proactive"
LEAK_SENSOR = "binary_sensor.basement_floor_wet"

_CONFIGURATION = """\
homeassistant:
  name: Demo home
  time_zone: UTC
  country: GB
  language: {language}
  latitude: 51.48
  longitude: -0.01

config:
demo:
frontend:
history:
logbook:
mobile_app:
recorder:
repairs:

# The demo camera misses ffmpeg and libturbojpeg, which nothing here needs.
logger:
  default: warning
  logs:
    haffmpeg: critical
    homeassistant.components.camera.img_util: critical

person:
  - id: ada
    name: Ada
    device_trackers: [device_tracker.demo_home_boy]
  - id: ben
    name: Ben
    device_trackers: [device_tracker.demo_paulus]

"""


def write_config(
    folder: Path, port: int, extra_yaml: str, source: Path | None, language: str = "en"
) -> None:
    """Make `folder` a home that listens on loopback and has the integration."""
    target = folder / "custom_components" / DOMAIN
    target.parent.mkdir(parents=True, exist_ok=True)
    if source:
        _install(source, target)
    else:
        target.unlink(missing_ok=True)
        target.symlink_to(ROOT / "custom_components" / DOMAIN)
    (folder / "configuration.yaml").write_text(
        _CONFIGURATION.format(language=language) + extra_yaml
    )

    storage = folder / ".storage"
    storage.mkdir(exist_ok=True)
    # `http:` in YAML is only a trial, after which every interface is listened on.
    _store(storage / "http", 1, {"server_host": [LOOPBACK], "server_port": port})
    # Only the user step is left to do: `core_config` sets up cloud integrations.
    skipped = ["core_config", "analytics", "integration"]
    _store(storage / "onboarding", 4, {"done": skipped})


def _install(source: Path, target: Path) -> None:
    """Copy the integration out of a release zip or a clone, as HACS would."""
    in_clone = source / "custom_components" / DOMAIN
    if is_zipfile(source):
        shutil.unpack_archive(source, target, "zip")
    elif in_clone.is_dir():
        shutil.copytree(in_clone, target)
    if not (target / "manifest.json").is_file():
        raise TestbedError(
            f"{source} is neither a clone nor a zip with manifest.json at its root."
        )
    # Without this, Python finds the checkout's custom_components and runs that.
    (target.parent / "__init__.py").touch()


def _store(path: Path, version: int, data: dict[str, object]) -> None:
    path.write_text(json.dumps({"version": version, "key": path.name, "data": data}))
