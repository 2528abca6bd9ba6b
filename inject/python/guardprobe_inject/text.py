"""A parsed file, with the byte offsets of its nodes."""

from __future__ import annotations

import ast
import binascii
import itertools
import tokenize
from collections.abc import Callable, Iterator
from typing import Any, Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
Node = Union[ast.stmt, ast.expr]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DECLARATIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)
UNREADABLE = (SyntaxError, ValueError, RecursionError)


class Source:
    """The bytes of a file and their syntax tree."""

    def __init__(self, path: str, data: bytes) -> None:
        self.path, self.data = path, data
        self.tree = ast.parse(data, path)
        self.lines = data.splitlines(keepends=True)
        self.starts = [0, *itertools.accumulate(map(len, self.lines))]
        self.encoding = tokenize.detect_encoding(iter(self.lines).__next__)[0]
        if self.encoding == "utf-8-sig":
            self.starts[0] = 3
        self.newline = b"\r\n" if b"\r\n" in data else b"\n"

    def offset(self, line: int, column: int) -> int:
        """The parser counts columns in UTF-8, whatever the file's own encoding."""
        if not self.encoding.startswith("utf-8"):
            before = self.lines[line - 1].decode(self.encoding).encode()[:column]
            column = len(before.decode(errors="ignore").encode(self.encoding))
        return self.starts[line - 1] + column

    def start(self, node: Node) -> int:
        """Decorators belong to what they decorate."""
        return self.offset(first_line(node), node.col_offset)

    def end(self, node: Node) -> int:
        return self.offset(last_line(node), node.end_col_offset or 0)

    def span(self, node: Node) -> tuple[int, int]:
        """Return where a node starts and ends. An expression does so at the same places when it is a statement."""
        inner = node.value if isinstance(node, ast.Expr) else node
        return self.start(inner), self.end(inner)

    def indent(self, node: ast.stmt) -> bytes | None:
        """Return the space before a statement, or None if it does not start its line."""
        before = self.data[self.starts[first_line(node) - 1] : self.start(node)]
        return None if before.strip() else before


def answer(function: Callable[[Source, Any], object], file: dict[str, Any], option: object) -> object:
    """Apply a function to an inject.File of Go's."""
    try:
        return function(Source(file["Path"], binascii.a2b_base64(file["Data"] or "")), option)
    except UNREADABLE as error:
        place = f"{file['Path']}:{getattr(error, 'lineno', 1)}"
        return {"error": f"{place}: {type(error).__name__}: {getattr(error, 'msg', error)}"}


def compiles(source: Source, _option: None) -> None:
    compile(source.data, source.path, "exec", dont_inherit=True)


def first_line(node: Node) -> int:
    decorators = getattr(node, "decorator_list", None)
    return int(decorators[0].lineno) if decorators else node.lineno


def last_line(node: Node) -> int:
    return node.end_lineno or node.lineno


def last_name(node: ast.AST | None) -> str:
    """Return the last name in a call, an attribute or a name."""
    target = node.func if isinstance(node, ast.Call) else node
    return str(getattr(target, "attr", getattr(target, "id", "")))


def is_prose(node: ast.AST) -> bool:
    """Report whether a statement is a docstring or another bare constant."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """Yield the lists of statements directly inside a statement."""
    for part in [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]:
        for field in ("body", "orelse", "finalbody"):
            block = getattr(part, field, None)
            if isinstance(block, list):
                yield block


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield what is inside a node, but not inside the functions and classes that it declares."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (*DECLARATIONS, ast.Lambda)):
            yield from own_nodes(child)


def yields(node: ast.AST) -> bool:
    """Report whether a function is a generator, or a statement or an expression makes its function one."""
    return any(isinstance(inner, (ast.Yield, ast.YieldFrom)) for inner in [node, *own_nodes(node)])


def declarations(holder: ast.AST, *classes: ast.ClassDef) -> Iterator[tuple[Any, tuple[ast.ClassDef, ...]]]:
    """Yield the functions and classes that are in no function, each with the classes around it."""
    for node in itertools.chain.from_iterable(blocks(holder)):
        if isinstance(node, DECLARATIONS):
            yield node, classes
        if not isinstance(node, FUNCTIONS):
            yield from declarations(node, *classes, *[node] if isinstance(node, ast.ClassDef) else [])


def preamble(block: list[ast.stmt]) -> list[ast.stmt]:
    """Return the statements that have to stay first in a block: its docstring and its future imports."""
    docstring = [node for node in block[:1] if is_prose(node)]
    return docstring + [node for node in block if getattr(node, "module", "") == "__future__"]


def bound_names(statement: ast.stmt) -> set[str]:
    """Return the names that a statement binds in its own scope."""
    if isinstance(statement, DECLARATIONS):
        return {statement.name}
    names = set()
    for node in own_nodes(statement):
        if isinstance(node, DECLARATIONS):
            names.add(node.name)
        elif isinstance(node, ast.alias):
            names.add(node.asname or node.name.partition(".")[0])
        elif isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
            names.add(node.id)
    return names
