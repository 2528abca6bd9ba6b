"""The part of guardprobe that lives inside the test process."""

import json
import os

HOME = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
with open(os.path.join(HOME, "copy.json"), encoding="utf-8") as _file:
    _copy = json.load(_file)

CHECKOUT: str = _copy["checkout"]
ROOT: str = _copy["root"]
TEMP: str = _copy["temp"]
CACHE = TEMP + "-cache"  # What pytest remembers of one run is kept out of the next.
PACKAGES: dict[str, str] = _copy["packages"]  # For each top-level name of the project, the folder that holds it.
TEST_SIDE = frozenset(_copy["tests"] or ())  # The files of the tests, with their helpers.
EVENTS = os.path.join(HOME, "events")

_LIBRARIES = ("/site-packages/", "/dist-packages/", os.path.dirname(os.__file__) + "/")
_APPEND = os.O_WRONLY | os.O_APPEND | os.O_CREAT
# Within a tuple these escape even a fake file system, which replaces them wherever a module has a name for one.
_WRITING = os.open, os.write, os.close, json.JSONEncoder(default=sorted).encode


def is_library(path: str) -> bool:
    return any(part in path + "/" for part in _LIBRARIES)


def in_copy(path: str) -> str:
    """Return the path from the copy's root of one of the project's own files, or else ""."""
    return path[len(ROOT) + 1 :] if path.startswith(ROOT + "/") and not is_library(path) else ""


def local(path: str) -> str:
    """The same for a path that may be relative. Most need no function of os, which a test may have replaced."""
    if path.startswith("<") or (path.startswith("/") and "./" not in path and "//" not in path):
        return in_copy(path)
    try:
        return in_copy(os.path.abspath(path))
    except (OSError, TypeError):  # The working folder is gone, or a test has replaced a function of os.
        return in_copy(path)


def emit(**fields: object) -> None:
    """Add fields to the record."""
    append(EVENTS, fields)


def append(log: str, fields: dict[str, object]) -> None:
    """Add a line to a log at once, so that it survives a crash. Tests can't replace the functions used."""
    open_file, write, close, dumps = _WRITING
    descriptor = open_file(log, _APPEND, 0o600)
    try:
        write(descriptor, (dumps(fields) + "\n").encode())
    finally:
        close(descriptor)
