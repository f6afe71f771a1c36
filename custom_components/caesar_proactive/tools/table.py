"""Every tool, in the order in which the brain is told of them."""

from .notify import NOTIFY
from .state import STATE

TOOLS = {tool.name: tool for tool in (NOTIFY, STATE)}
