"""Write YAML for people to read, which our reader gives back as it was."""

from datetime import date
import math
import re
from typing import Any

import yaml

from . import fields
from .yaml_files import Bare, Fault, Secret

HEADER = "# Written by the editor in the panel. It drops any comment that you add.\n"
_SECRET = re.compile(r"!secret (\w+)")
# The reader takes the first for a plain space, and YAML the others for line breaks.
_ESCAPED = re.compile("[\xa0\x85\u2028\u2029]")
_BLOCKS = ("triggers", "trigger", "conditions", "condition")
_BOOLEANS = ("enabled", "critical", "clear", "once", "quiet_hours")


class _Dumper(yaml.SafeDumper):
    def ignore_aliases(self, data: Any) -> bool:
        return True

    def increase_indent(self, flow: bool = False, indentless: bool = False) -> None:
        super().increase_indent(flow, indentless=False)


def _text(dumper: _Dumper, text: str) -> yaml.Node:
    if secret := _SECRET.fullmatch(text):
        return dumper.represent_scalar("!secret", secret[1])
    style = None
    if _ESCAPED.search(text):
        style = '"'
    elif "\n" in text:
        style = "|"
    return dumper.represent_scalar("tag:yaml.org,2002:str", text, style)


_Dumper.add_representer(str, _text)
# What Home Assistant has read from its own files is a subclass.
_Dumper.add_multi_representer(str, _text)


def dump(value: Any) -> str:
    """Return the text of plain data, in its own order."""
    text: str = yaml.dump(
        value, Dumper=_Dumper, allow_unicode=True, sort_keys=False, width=math.inf
    )
    return text.replace("\xa0", "\\_")


def as_data(value: Any, key: str = "", *, in_block: bool = False) -> Any:
    """Return what the reader gave as JSON, typed only where the meaning is kept."""
    if isinstance(value, dict):
        return {
            str(k): as_data(item, k, in_block=in_block or k in _BLOCKS)
            for k, item in value.items()
        }
    if isinstance(value, list):
        return [as_data(item, key, in_block=in_block) for item in value]
    if isinstance(value, Secret):
        return f"!secret {value.name}"
    if isinstance(value, Fault):
        raise fields.Mistake(f"{key} {value.message}", [key])
    if isinstance(value, Bare):
        return _unquoted(value, key, in_block=in_block)
    return value


def _unquoted(value: Bare, key: str, *, in_block: bool) -> Any:
    """Return unquoted text as a number or a boolean, if it means the same as one."""
    typed = value.typed()
    if isinstance(typed, date):
        return str(value)
    if in_block or (key in _BOOLEANS and isinstance(typed, bool)):
        return typed
    if isinstance(typed, int | float):
        is_spelt_alike = str(typed).lower() == value
        if is_spelt_alike or key in ("above", "below"):
            return typed
    return str(value)
