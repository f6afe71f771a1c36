"""Let HA's pytest plugin load on a newer Home Assistant than it was made for.

`setup.cfg` has pytest load this first. The order of the imports matters.
"""

from importlib import import_module

# It makes `httpx` an alias, which it cannot once the plugin has imported the real one.
import_module("homeassistant")

# The plugin must patch these before any integration is imported.
for patch in ("patch_json", "patch_recorder", "patch_time"):
    import_module(f"pytest_homeassistant_custom_component.{patch}")

# The plugin looks for this function where it was until 2026.10.
logger = import_module("homeassistant.components.logger")
logger._clear_logger_overwrites = logger.helpers._clear_logger_overwrites
