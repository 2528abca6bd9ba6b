"""Markers that show whether a changed file was loaded, and whether a changed statement ran."""

import ast
import base64
import difflib
import os
from collections.abc import Iterator
from typing import Any

from .outline import digest
from .text import DECLARATIONS, FUNCTIONS, IMPORTS, Source, blocks, is_prose, preamble


def mark(source: Source, option: dict[str, Any]) -> dict[str, Any]:
    """The option has the folder for the markers, and each inject.File as it was before the change."""
    before = {file["Path"]: file["Data"] for file in option["before"]}
    folder, body = option["folder"], source.tree.body
    old = ast.parse(base64.b64decode(before[source.path] or ""))
    placed = set(mark_changes(old, source.tree, os.path.join(folder, "reached")))
    body.insert(len(preamble(body)), marker(os.path.join(folder, f"loaded-{list(before).index(source.path)}")))
    shebang = source.lines[0].decode(errors="replace") if source.data.startswith(b"#!") else ""
    return {"text": shebang + ast.unparse(source.tree) + "\n", "complete": placed == {True}}


def marker(path: str) -> ast.stmt:
    """Return a statement that creates a file. It goes round open and os, which tests often replace."""
    posix = "__import__('posix')"
    return ast.parse(f"{posix}.close({posix}.open({path!r}, {os.O_CREAT | os.O_WRONLY}))").body[0]


def mark_changes(old: ast.AST, new: ast.AST, path: str) -> Iterator[bool]:
    """Put a marker before each statement that differs in more than its blocks, and where one was removed.
    Yield for each marker whether it shows all of its change, as it can't for a declaration that is gone."""
    for was, now in zip(blocks(old), blocks(new)):
        matcher = difflib.SequenceMatcher(None, heads(was), heads(now), autojunk=False)
        for tag, i, j, start, end in reversed(matcher.get_opcodes()):
            if tag == "equal":
                for pair in zip(was[i:j], now[start:end]):
                    yield from mark_changes(*pair, path)
            elif any(map(is_code, now[start:end])):
                now[start:end] = [part for node in now[start:end] for part in marked(node, path)]
                yield True
            elif any(map(is_code, was[i:j])):
                now.insert(max(start, len(preamble(now))), marker(path))
                yield not any(isinstance(node, DECLARATIONS) for node in was[i:j])


def heads(block: list[ast.stmt]) -> list[str]:
    return [digest(node, without=(ast.stmt,)) for node in block]


def is_code(node: ast.stmt) -> bool:
    return not is_prose(node) and not isinstance(node, IMPORTS)


def marked(node: ast.stmt, path: str) -> list[ast.stmt]:
    """A function is reached when it is called, and not when it is declared."""
    if not isinstance(node, FUNCTIONS):
        return [marker(path), node] if is_code(node) else [node]
    node.body.insert(len(preamble(node.body)), marker(path))
    return [node]
