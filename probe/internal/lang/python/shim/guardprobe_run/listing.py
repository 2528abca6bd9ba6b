"""Finds the code of the tests that pytest has collected, and of those that only seem to be there."""

from __future__ import annotations

import ast
import functools
import itertools
import os
from collections.abc import Iterator
from typing import Any, NamedTuple

from guardprobe_inject.text import DECLARATIONS, FUNCTIONS, UNREADABLE, Source, blocks, first_line, last_name
from guardprobe_read.frameworks import is_test, only_times

from . import ROOT, loader


class Declared(NamedTuple):
    """A class or a function that is in no function."""

    name: str  # As in a test's id.
    node: Any
    position: dict[str, Any]
    apparent: bool  # It looks like a test.


def walk(source: Source, holder: ast.AST, prefix: str, *, collected: bool) -> Iterator[Declared]:
    for node in itertools.chain.from_iterable(blocks(holder)):
        if isinstance(node, DECLARATIONS):
            position = {"file": source.path, "offset": source.span(node)[0]}
            yield Declared(prefix + node.name, node, position, collected and is_test(node))
        if isinstance(node, ast.ClassDef):
            is_suite = node.name.startswith("Test") or any(last_name(base).endswith("TestCase") for base in node.bases)
            yield from walk(source, node, f"{prefix}{node.name}::", collected=is_suite)
        elif not isinstance(node, FUNCTIONS):
            yield from walk(source, node, prefix, collected=collected)


@functools.cache
def declared(file: str) -> dict[str | int, Declared]:
    """Return a file's declarations by name, and by each line of their heads. A later one replaces its namesake."""
    try:
        source = Source(file, loader.read(os.path.join(ROOT, file)))
    except (OSError, *UNREADABLE):
        return {}
    found = list(walk(source, source.tree, "", collected=True))
    heads = {line: d for d in found for line in range(first_line(d.node), d.node.lineno + 1)}
    return heads | {d.name: d for d in found}


def locate(file: str, name: str, defined: Declared | None = None) -> dict[str, Any]:
    """Return a model.Test. An inherited method may be defined in another file, and a wrapper under another name."""
    test: dict[str, Any] = {"file": file, "name": name, "line": 1}
    function = defined if defined and defined.name == name else declared(file).get(name, defined)
    holder = declared(file).get(name.rpartition("::")[0])
    if holder and not (function and (function.position["file"], function.name) == (file, name)):
        test["classes"] = [holder.position]
    if function:
        home, node = function.position["file"], function.node
        test["bodies"] = [function.position]
        test["heads"] = [{"file": home, "line": line} for line in (first_line(node), node.lineno)]
        test["line"] = node.lineno if home == file else 1
        test["excluded"] = "it only times code" if only_times(node) else ""
    return test


def apparent(files: list[str]) -> list[dict[str, Any]]:
    return [locate(file, d.name) for file in files for key, d in declared(file).items() if d.apparent and key == d.name]
