"""Every tool, in the order in which the brain is told of them."""

from .calculator import CALCULATOR
from .calendar_read import CALENDAR_READ
from .call_service import CALL_SERVICE
from .history import HISTORY
from .memory_recall import MEMORY_RECALL
from .notify import NOTIFY
from .overview import OVERVIEW
from .state import STATE
from .todo_read import TODO_READ
from .weather_forecast import WEATHER_FORECAST
from .web_search import WEB_SEARCH

TOOLS = {
    tool.name: tool
    for tool in (
        NOTIFY,
        STATE,
        HISTORY,
        CALENDAR_READ,
        WEATHER_FORECAST,
        TODO_READ,
        OVERVIEW,
        MEMORY_RECALL,
        CALCULATOR,
        WEB_SEARCH,
        CALL_SERVICE,
    )
}
