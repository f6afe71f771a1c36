"""The other models that a flow can be pointed at."""

from tests.brains.test_ai_task import model  # noqa: F401
from tests.brains.test_fallback import options, second  # noqa: F401
