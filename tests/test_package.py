"""The release zip is what HACS expects."""

import json
import shutil
import subprocess
from zipfile import ZipFile

from testbed.process import ROOT

PACKAGE = "custom_components/caesar_proactive"


def test_the_zip_holds_the_committed_integration_and_nothing_else(tmp_path):
    def run(*command):
        return subprocess.run(
            command, cwd=tmp_path, check=True, capture_output=True, text=True
        )

    package = tmp_path / PACKAGE
    shutil.copytree(ROOT / PACKAGE, package, ignore=lambda *_: ["__pycache__"])
    shutil.copytree(ROOT / "scripts", tmp_path / "scripts")
    for name in ("LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, tmp_path)
    committed = {
        str(path.relative_to(package)): path.read_bytes()
        for path in package.rglob("*")
        if path.is_file()
    }
    run("git", "init")
    run("git", "add", ".")
    run("git", "-c", "user.name=Ada", "-c", "user.email=", "commit", "-m", "Release")
    (package / "notes.txt").write_text("never added")

    assert "notes.txt" in run("scripts/package").stderr

    hacs = json.loads((ROOT / "hacs.json").read_text())
    assert hacs["zip_release"]
    with ZipFile(tmp_path / "dist" / hacs["filename"]) as archive:
        packed = {n: archive.read(n) for n in archive.namelist() if n[-1] != "/"}
    assert packed == committed | {"LICENSE": (ROOT / "LICENSE").read_bytes()}
    assert packed.keys() > {"manifest.json", "panel/www/panel.js", "brand/icon.png"}
