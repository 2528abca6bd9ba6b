"""Imports installed modules ahead of the project, for the runs that must import the project anew."""

from __future__ import annotations

import contextlib
import importlib
import sys

from . import is_library


def loaded() -> list[str]:
    """Return the installed modules that the process has. Each comes after those that it has imported."""
    modules = {name: module for name, module in list(sys.modules.items()) if type(module) is type(sys)}
    files = {name: vars(module).get("__file__") for name, module in modules.items()}
    return [name for name, file in files.items() if isinstance(file, str) and is_library(file)]


def load(names: list[str]) -> None:
    """Import what can be imported. A module that needs the project's settings fails, and takes its package with it."""
    failed = set()
    for name in names:
        package = name.partition(".")[0]
        if package not in failed and name not in sys.modules:
            failed.add(package)
            with contextlib.suppress(Exception, SystemExit):
                importlib.import_module(name)
                failed.remove(package)
