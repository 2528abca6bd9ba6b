"""Markers that show whether a changed file was loaded, and whether a changed statement ran."""

import ast
import base64
import difflib
import os
from typing import Any

from .text import FUNCTIONS, IMPORTS, Source, blocks, first_line, is_prose, last_line, preamble


def mark(source: Source, option: dict[str, Any]) -> dict[str, Any]:
    """The option has the folder for the markers, and each inject.File as it was before the change."""
    before = {file["Path"]: file["Data"] for file in option["before"]}
    folder, body = option["folder"], source.tree.body
    lines, placed = changed_lines(base64.b64decode(before[source.path] or "").splitlines(), source)
    marked = mark_statements(source.tree, lines, os.path.join(folder, "reached"))
    body.insert(len(preamble(body)), marker(os.path.join(folder, f"loaded-{list(before).index(source.path)}")))
    shebang = source.lines[0].decode(errors="replace") if source.data.startswith(b"#!") else ""
    return {"text": shebang + ast.unparse(source.tree) + "\n", "complete": placed and marked}


def marker(path: str) -> ast.stmt:
    """Return a statement that creates a file. It goes round open and os, which tests often replace."""
    posix = "__import__('posix')"
    return ast.parse(f"{posix}.close({posix}.open({path!r}, {os.O_CREAT | os.O_WRONLY}))").body[0]


def changed_lines(old: list[bytes], source: Source) -> tuple[set[int], bool]:
    """Return the lines that stand for the change, and whether every removal has one: a neighbour in its block."""
    new, lines, placed = source.data.splitlines(), set[int](), True
    for tag, i, j, start, end in difflib.SequenceMatcher(None, old, new, autojunk=False).get_opcodes():
        removed = [line for line in old[i:j] if is_code(line)]
        if tag == "equal":
            continue
        if any(map(is_code, new[start:end])):
            lines.update(range(start + 1, end + 1))
        elif removed:
            following = next((n for n in range(end, len(new)) if is_code(new[n])), None)
            preceding = next((n for n in reversed(range(start)) if is_code(new[n])), None)
            near = [n + 1 for n in (preceding, following) if n is not None and depth(new[n]) == depth(removed[0])]
            lines.update(near[:1])
            declares = removed[0].lstrip().startswith((b"def ", b"async def ", b"class ", b"@"))
            placed = placed and bool(near) and not declares
    return lines, placed


def is_code(line: bytes) -> bool:
    return line.strip()[:1] not in (b"", b"#")


def depth(line: bytes) -> int:
    return len(line) - len(line.lstrip())


def mark_statements(node: ast.AST, lines: set[int], path: str) -> bool:
    """Put a marker before each statement with a changed line of its own, and report whether there was one."""
    marked = False
    for block in blocks(node):
        for index, statement in reversed(list(enumerate(block))):
            own = lines.intersection(range(first_line(statement), last_line(statement) + 1))
            if not own or is_prose(statement) or isinstance(statement, IMPORTS):
                continue
            for inner in blocks(statement):
                own -= set(range(first_line(inner[0]), last_line(inner[-1]) + 1)) - {statement.lineno}
            marked = mark_statements(statement, lines, path) or marked or bool(own)
            if own and isinstance(statement, FUNCTIONS):
                statement.body.insert(int(is_prose(statement.body[0])), marker(path))
            elif own:
                block.insert(index, marker(path))
    return marked
