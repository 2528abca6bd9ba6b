"""A parsed file, with the byte offsets of its nodes."""

from __future__ import annotations

import ast
import base64
import codecs
import hashlib
import itertools
from collections.abc import Iterator
from typing import Union

Function = Union[ast.FunctionDef, ast.AsyncFunctionDef]
Node = Union[ast.stmt, ast.expr]
FUNCTIONS = (ast.FunctionDef, ast.AsyncFunctionDef)
DECLARATIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
IMPORTS = (ast.Import, ast.ImportFrom)


class Source:
    """The bytes of a file and their syntax tree."""

    def __init__(self, data: bytes) -> None:
        self.data = data
        self.tree = ast.parse(data)
        self.lines = data.splitlines(keepends=True)
        self.starts = [0, *itertools.accumulate(map(len, self.lines))]
        if data.startswith(codecs.BOM_UTF8):
            self.starts[0] = len(codecs.BOM_UTF8)
        self.newline = b"\r\n" if b"\r\n" in data else b"\n"

    def start(self, node: Node) -> int:
        return self.starts[node.lineno - 1] + node.col_offset

    def end(self, node: Node) -> int:
        return self.starts[last_line(node) - 1] + (node.end_col_offset or 0)

    def text(self, node: Node) -> bytes:
        return self.data[self.start(node) : self.end(node)]

    def indent(self, node: ast.stmt) -> bytes | None:
        """Return the space before a statement, or None if it does not start its line."""
        before = self.data[self.starts[node.lineno - 1] : self.start(node)]
        return None if before.strip() else before

    def whole(self, node: ast.stmt) -> tuple[int, int]:
        """Return the span of a statement with its decorators."""
        if first_line(node) == node.lineno:
            return self.start(node), self.end(node)
        return self.starts[first_line(node) - 1] + node.col_offset, self.end(node)


def parse(data: bytes) -> Source | None:
    try:
        return Source(data)
    except (SyntaxError, ValueError, RecursionError):
        return None


def parse_all(encoded: dict[str, str]) -> dict[str, Source]:
    """Return those of the files that parse."""
    parsed = {file: parse(base64.b64decode(data)) for file, data in encoded.items()}
    return {file: source for file, source in parsed.items() if source}


def encode(data: bytes) -> str:
    return base64.b64encode(data).decode()


def first_line(node: ast.stmt) -> int:
    return min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])


def last_line(node: Node) -> int:
    return node.end_lineno or node.lineno


def is_prose(node: ast.AST) -> bool:
    """Report whether a statement is a docstring or another bare constant."""
    return isinstance(node, ast.Expr) and isinstance(node.value, ast.Constant)


def blocks(node: ast.AST) -> Iterator[list[ast.stmt]]:
    """Yield the lists of statements directly inside a statement."""
    for part in [node, *getattr(node, "handlers", []), *getattr(node, "cases", [])]:
        for field in ("body", "orelse", "finalbody"):
            block = getattr(part, field, None)
            if isinstance(block, list) and block:
                yield block


def own_nodes(node: ast.AST) -> Iterator[ast.AST]:
    """Yield what is inside a node, but not inside the functions and classes that it declares."""
    for child in ast.iter_child_nodes(node):
        yield child
        if not isinstance(child, (*DECLARATIONS, ast.Lambda)):
            yield from own_nodes(child)


def functions(node: ast.AST, prefix: str = "") -> Iterator[tuple[str, Function]]:
    """Yield the functions and methods that are in no other function, with their dotted names."""
    for statement in itertools.chain.from_iterable(blocks(node)):
        if isinstance(statement, FUNCTIONS):
            yield prefix + statement.name, statement
        else:
            inner = f"{prefix}{statement.name}." if isinstance(statement, ast.ClassDef) else prefix
            yield from functions(statement, inner)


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


def digest(node: ast.AST, without: tuple[type, ...] = ()) -> str:
    """Return a value that is equal for code that differs only in layout, comments, docstrings and these nodes."""

    def of(value: object) -> object:
        if isinstance(value, list):
            return [of(item) for item in value if not is_prose(item) and not isinstance(item, without)]
        if isinstance(value, ast.AST):
            return type(value), [of(field) for name, field in ast.iter_fields(value) if name != "kind"]
        return repr(value)

    return hashlib.sha256(ascii(of(node)).encode()).hexdigest()


def digests(sources: list[str], imports: bool = False) -> list[str]:
    """Return the digest of each source, with or without its imports, or "" for one that does not parse."""
    parsed = [parse(base64.b64decode(source)) for source in sources]
    return [digest(source.tree, () if imports else IMPORTS) if source else "" for source in parsed]


def rejects(sources: dict[str, str]) -> str:
    for file, data in sorted(sources.items()):
        try:
            compile(base64.b64decode(data), file, "exec", dont_inherit=True)
        except (SyntaxError, ValueError) as error:
            return f"{file}:{getattr(error, 'lineno', 1)}: {type(error).__name__}: {getattr(error, 'msg', error)}"
    return ""
