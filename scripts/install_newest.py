"""Install the newest Home Assistant, with the test tools, into this Python's venv.

Home Assistant's own pins replace those of `requirements_test.txt` and of the pytest
plugin, which follows Home Assistant's releases late.
"""

from collections.abc import Iterable
import json
from pathlib import Path
import re
import subprocess
import sys
import sysconfig
from typing import Any

ROOT = Path(__file__).parents[1]
OUR_MANIFEST = ROOT / "custom_components" / "caesar_proactive" / "manifest.json"

# What the test homes load, beyond our own dependencies and every entity platform.
LOADED = ("demo", "hassio", "history", "local_calendar", "logbook", "ntfy")
# These take a C++ compiler, so the testbed stands in for them.
NOT_INSTALLED = ("pymicro-vad", "pyspeex-noise")
# Asked as this Python, the index also offers releases that ours is too old for.
ANY_PYTHON = "3.99"


def main() -> None:
    """Install it, and name each package that is not at its manifest's version."""
    release = newest_release()
    # Alone at first, since its manifests say what else to install.
    uv_pip("install", "--no-deps", release)
    core = Path(sysconfig.get_path("purelib")) / "homeassistant"
    ours = json.loads(OUR_MANIFEST.read_text())
    domains = [*LOADED, *ours["dependencies"], *ours["after_dependencies"]]
    pins = start_up_pins(core / "components", domains)

    # An index may lack a pinned version, and then the one before it serves.
    wanted = [pin.replace("==", "<=") for pin in pins]
    wanted += [release, *ours["requirements"]]
    constraints = (core / "package_constraints.txt").read_text().splitlines()
    overrides = by_name(constraints) | by_name(wanted)
    overrides_file = Path(sys.prefix) / "overrides.txt"
    overrides_file.write_text("\n".join(overrides.values()))
    uv_pip(
        "install",
        "--upgrade",
        f"--overrides={overrides_file}",
        f"--requirements={ROOT / 'requirements_test.txt'}",
        *wanted,
    )

    installed = by_name(uv_pip("freeze").splitlines())
    for name in by_name([release, *ours["requirements"]]):
        print(f"Installed {installed[name]}", file=sys.stderr)
    for name, pin in by_name(pins).items():
        if installed[name].partition("==")[2] != pin.partition("==")[2]:
            print(f"Installed {installed[name]} in place of {pin}", file=sys.stderr)


def newest_release() -> str:
    """Return the newest Home Assistant that the index has, as a pin."""
    options = ["--no-deps", "--no-header", "--no-annotate", "--refresh"]
    python = f"--python-version={ANY_PYTHON}"
    return uv_pip("compile", *options, python, "-", stdin="homeassistant").strip()


def start_up_pins(components: Path, domains: Iterable[str]) -> list[str]:
    """Return what these integrations, the entity platforms and theirs require."""
    manifests: dict[str, dict[str, Any]] = {
        path.parent.name: json.loads(path.read_text())
        for path in components.glob("*/manifest.json")
    }
    waiting = set(domains)
    for domain, manifest in manifests.items():
        if manifest.get("integration_type") == "entity":
            waiting.add(domain)

    seen: set[str] = set()
    pins: dict[str, str] = {}
    while waiting:
        domain = waiting.pop()
        seen.add(domain)
        pins |= by_name(manifests[domain].get("requirements", ()))
        waiting |= set(manifests[domain].get("dependencies", ())) - seen
    return sorted(pin for name, pin in pins.items() if name not in NOT_INSTALLED)


def by_name(lines: Iterable[str]) -> dict[str, str]:
    """Return the requirements among these lines, by their normalised names."""
    return {
        re.sub(r"[-_.]+", "-", name[0]).lower(): line
        for line in lines
        if (name := re.match(r"\w[\w.-]*", line))
    }


def uv_pip(command: str, *arguments: str, stdin: str = "") -> str:
    """Run a command of `uv pip` on this venv, and return what it prints."""
    uv = [sys.executable, "-m", "uv", "pip", command]
    done = subprocess.run(
        [*uv, "--quiet", f"--python={sys.executable}", *arguments],
        input=stdin,
        stdout=subprocess.PIPE,
        text=True,
    )
    if done.returncode:
        sys.exit(done.returncode)
    return done.stdout


if __name__ == "__main__":
    main()
