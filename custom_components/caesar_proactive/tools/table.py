"""Every tool, in the order in which the brain is told of them."""

from .calculator import CALCULATOR
from .call_service import CALL_SERVICE
from .notify import NOTIFY
from .state import STATE

TOOLS = {tool.name: tool for tool in (NOTIFY, STATE, CALCULATOR, CALL_SERVICE)}
