"""Finds the code of the tests that pytest has collected, and of those that only seem to be there."""

from __future__ import annotations

import functools
import os

from guardprobe_inject.text import UNREADABLE, Source, declarations, first_line
from guardprobe_read.frameworks import is_suite, is_test, only_times

from . import ROOT, loader
from .failure import Record


@functools.cache
def declared(file: str) -> dict[str | int, Record]:
    """Return each class and function as a model.Test, by its name and by the lines of its head."""
    try:
        source = Source(file, loader.read(os.path.join(ROOT, file)))
    except (OSError, *UNREADABLE):
        return {}
    found: dict[str | int, Record] = {}
    for node, classes in declarations(source.tree):
        name, first = "::".join(part.name for part in (*classes, node)), first_line(node)
        test = {"file": file, "name": name, "line": node.lineno}
        test["bodies"] = [{"file": file, "offset": source.start(node)}]
        test["heads"] = [{"file": file, "line": line} for line in (first, node.lineno)]
        test["excluded"] = "it only times code" if only_times(node) else ""
        test["apparent"] = is_test(node) and (not classes or is_suite(classes[-1]))
        for earlier in found.values() if name in found else ():
            if f"{earlier['name']}::".startswith(f"{name}::"):
                earlier["replaced"] = True
        found |= dict.fromkeys((name, *range(first, node.lineno + 1)), test)
    return found


def locate(file: str, name: str, home: str, line: int) -> Record:
    """Return a collected test. An inherited method may be defined in another file, and a wrapper under another name."""
    function = declared(home).get(line, {})
    if function.get("name") != name:
        function = declared(file).get(name, function)
    test = {**function, "file": file, "name": name, "line": function["line"] if function.get("file") == file else 1}
    if (function.get("file"), function.get("name")) != (file, name):
        test["classes"] = declared(file).get(name.rpartition("::")[0], {}).get("bodies")
    return test


def apparent(files: list[str]) -> list[Record]:
    return [test for file in files for key, test in declared(file).items() if test["apparent"] and key == test["line"]]
