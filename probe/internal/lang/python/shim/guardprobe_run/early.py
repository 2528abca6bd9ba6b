"""Notes the lines that run before any test, with sys.monitoring. Unlike a trace, it does not slow libraries down."""

from __future__ import annotations

import sys
from collections.abc import Callable
from types import CodeType
from typing import Any

TOOL = 4  # No kind of tool has a claim to this number.
monitoring: Any = getattr(sys, "monitoring", None)


def is_available() -> bool:
    return bool(monitoring) and monitoring.get_tool(TOOL) is None


class Monitor:
    """Adds each line to the set that a function gives for its code. Code that gets None is not watched."""

    def __init__(self, lines_of: Callable[[CodeType], set[int] | None]) -> None:
        self.lines_of = lines_of
        self.watched: dict[int, tuple[CodeType, set[int]]] = {}  # Code of different files may be equal.
        monitoring.use_tool_id(TOOL, "guardprobe")
        monitoring.register_callback(TOOL, monitoring.events.PY_START, self.on_start)
        monitoring.register_callback(TOOL, monitoring.events.LINE, self.on_line)
        monitoring.set_events(TOOL, monitoring.events.PY_START)

    def on_start(self, code: CodeType, _offset: int) -> Any:
        lines = self.lines_of(code)
        if lines is not None:
            self.watched[id(code)] = (code, lines)
            monitoring.set_local_events(TOOL, code, monitoring.events.LINE)
        return monitoring.DISABLE

    def on_line(self, code: CodeType, line: int) -> Any:
        self.watched[id(code)][1].add(line)
        return monitoring.DISABLE

    def stop(self) -> None:
        monitoring.set_events(TOOL, 0)
        for code, _ in list(self.watched.values()):
            monitoring.set_local_events(TOOL, code, 0)
        monitoring.free_tool_id(TOOL)
