"""Imports modules ahead of their turn, so that runs need not."""

from __future__ import annotations

import contextlib
import importlib
import sys
from collections.abc import Callable, Container

from . import in_copy, is_library


def loaded(apart_from: Container[str] = ()) -> list[str]:
    """Return the installed modules that the process has. Each comes after those that it has imported."""
    return modules_from(is_library, apart_from)


def own(apart_from: Container[str] = ()) -> list[str]:
    """The same for the project's own modules."""
    return modules_from(in_copy, apart_from)


def modules_from(is_wanted: Callable[[str], object], apart_from: Container[str]) -> list[str]:
    modules = {name: module for name, module in list(sys.modules.items()) if type(module) is type(sys)}
    files = {name: vars(module).get("__file__") for name, module in modules.items() if name not in apart_from}
    return [name for name, file in files.items() if isinstance(file, str) and is_wanted(file)]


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
