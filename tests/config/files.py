"""Read the folder as a reload does, without starting Home Assistant."""

from custom_components.caesar_proactive.engine.folder import Folder
from tests.home import POLICY

# The next key of this trigger goes on line 4.
START = "triggers:\n  - id: faulty\n    prompt: Look.\n"


def read(config_dir, triggers="triggers: []", policy=POLICY, secrets=""):
    folder = Folder(str(config_dir), "files")
    folder.path.mkdir(exist_ok=True)
    for path, content in (
        (folder.path / "triggers.yaml", triggers),
        (folder.path / "policy.yaml", policy),
        (config_dir / "secrets.yaml", secrets),
    ):
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
    folder.read()
    return folder


def error(config_dir, *files, **named_files):
    """Return the one error that the files give."""
    [problem] = read(config_dir, *files, **named_files).problems
    return str(problem)


def trigger(*lines):
    return START + "".join(f"    {line}\n" for line in lines)
