"""Python source in, defects out. Sources travel as base64, since they need not be UTF-8."""

from __future__ import annotations

import importlib
import sys
from typing import Any


def answer(function: str, arguments: dict[str, Any]) -> Any:
    """Call MODULE.FUNCTION of this package."""
    sys.setrecursionlimit(10_000)
    module, name = function.split(".")
    return getattr(importlib.import_module(f"{__name__}.{module}"), name)(**arguments)
