"""Read policy.yaml."""

from typing import Any

from .. import fields
from ..errors import FileError
from ..yaml_files import Section
from .model import Policy

_FILE = {
    "allowed_tools": fields.many(
        fields.choice("notify", "state", "calculator"), empty=True
    ),
    "version": fields.version,
}


def parse(document: Any) -> Policy:
    """Return the file's policy, or raise `FileError`."""
    if not isinstance(document, Section):
        raise FileError(1, "The file must have keys such as allowed_tools:.")
    return Policy(fields.read(document, _FILE).get("allowed_tools", ()))
