"""Says whether forks can each have Django's test databases to themselves."""

from __future__ import annotations

import importlib
from collections.abc import Iterable

SHARED = "the test database is not SQLite in memory, so runs would share it; give the tests settings with such a one"


def obstacle(aliases: Iterable[str] | None = None) -> str:
    """Return why some databases, or all, cannot be built once, or "". A fork gets its own copy of what is in memory."""
    connections = importlib.import_module("django.db").connections
    for alias in connections if aliases is None else aliases:
        settings = connections[alias].settings_dict
        name = str(settings.get("TEST", {}).get("NAME") or ":memory:")
        in_memory = connections[alias].vendor == "sqlite" and (name == ":memory:" or "mode=memory" in name)
        if not in_memory and not settings["ENGINE"].endswith(".dummy"):
            return SHARED
    return ""
