"""Tells what a process and its forks ask the system for, so that a result can be kept. See lang.LedgerVariable."""

from __future__ import annotations

import functools
import os
import sys
from typing import Any

from . import ROOT, append, is_library
from .watch import SEARCHERS, SPAWNS, is_called_by_copy

VARIABLE = "GUARDPROBE_LEDGER"
# These start programs only to ask about the system.
ENQUIRERS = tuple(os.path.join(os.path.dirname(os.__file__), name) for name in ("ctypes/util.py", "platform.py"))
_getcwd, _normpath, _fsdecode = os.getcwd, os.path.normpath, os.fsdecode  # Tests may replace them.

file = os.environ.get(VARIABLE, "")
told: set[tuple[str, str]] = set()
testing = False  # From then on, a program that is started counts for one test alone.


def tell(kind: str, name: str) -> None:
    if (kind, name) not in told:
        told.add((kind, name))
        append(file, {"kind": kind, "name": name})


def note(kind: str, name: object, *, searching: bool = False) -> None:
    """Tell of a path. Where the runner only searches the copy, the names of the copy's files cover that."""
    if not isinstance(name, (str, bytes, os.PathLike)):
        return
    try:
        path = _fsdecode(name)
        path = _normpath(path if path.startswith("/") else f"{_getcwd()}/{path}")
    except (OSError, TypeError):  # The call itself will fail.
        return
    folder, cached, compiled = path.partition("/__pycache__")
    if cached:  # Bytecode stands for its source.
        path = f"{folder}{compiled.partition('.')[0]}.py"
    if path == file or (kind, path) in told or "\0" in path:
        return
    if not searching or not (path + "/").startswith(ROOT + "/") or is_called_by_copy(SEARCHERS):
        tell(kind, path)


def on_event(event: str, args: tuple[Any, ...]) -> None:
    if event == "open":
        if not args[2] & os.O_WRONLY and not (isinstance(args[0], str) and is_installed(args[0])):
            note("content", args[0])
    elif event in ("os.listdir", "os.scandir"):
        note("content", args[0] or ".", searching=True)
    elif event in ("sqlite3.connect", "ctypes.dlopen"):
        note("content", args[0])
    elif event == "import":
        note("content", args[1])
    elif event in SPAWNS and event != "os.fork" and not testing and not is_enquiry():
        tell("unseen", "a program is started before the tests")


def is_installed(path: str) -> bool:
    """A short cut for what most opened files are."""
    return path.startswith(libraries) and ".." not in path


def is_enquiry() -> bool:
    frame: Any = sys._getframe()
    while frame and frame.f_code.co_filename not in ENQUIRERS:
        frame = frame.f_back
    return bool(frame)


class Looking:
    """Stands for a function of os that raises no event. Like that, it does not become a method in a class."""

    def __init__(self, function: Any) -> None:
        self.function = function
        functools.update_wrapper(self, function)
        for supported in (os.supports_dir_fd, os.supports_fd, os.supports_follow_symlinks, os.supports_effective_ids):
            if function in supported:
                supported.add(self)

    def __call__(self, path: Any, *args: Any, **options: Any) -> Any:
        note("metadata", path, searching=True)
        return self.function(path, *args, **options)


libraries = tuple(entry + "/" for entry in sys.path if is_library(entry) and not entry.startswith(ROOT + "/"))


def install() -> None:
    if file:
        for name in ("stat", "lstat", "access"):
            setattr(os, name, Looking(getattr(os, name)))
        sys.addaudithook(on_event)
        tell("opened", "")
