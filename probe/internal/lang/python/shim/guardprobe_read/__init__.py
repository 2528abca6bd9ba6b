"""Reads Python source without running it."""

from __future__ import annotations

import ast
import base64
import importlib
import io
import itertools
import json
import sys
import tokenize
from typing import Any


class Source:
    """The bytes of a file. The parser counts columns in UTF-8, whatever the file's own encoding."""

    def __init__(self, data: bytes) -> None:
        self.encoding = tokenize.detect_encoding(io.BytesIO(data).readline)[0]
        self.lines = data.splitlines(keepends=True)
        self.starts = [0, *itertools.accumulate(map(len, self.lines))]
        if self.encoding == "utf-8-sig":
            self.starts[0] = 3

    def offset(self, line: int, column: int) -> int:
        if not self.encoding.startswith("utf-8"):
            before = self.lines[line - 1].decode(self.encoding).encode()[:column]
            column = len(before.decode(errors="ignore").encode(self.encoding))
        return self.starts[line - 1] + column

    def span(self, node: Any) -> tuple[int, int]:
        """Return a node's first byte and the one after its last. Decorators belong to what they decorate."""
        if isinstance(node, ast.Expr):
            node = node.value
        first = min(part.lineno for part in [node, *getattr(node, "decorator_list", [])])
        return self.offset(first, node.col_offset), self.offset(node.end_lineno, node.end_col_offset)


def main() -> None:
    """Apply the `read` of one module to each file on standard input. One that does not parse gives null."""
    sys.setrecursionlimit(10_000)
    read = importlib.import_module(f"{__name__}.{sys.argv[2]}").read
    results = {}
    for file, encoded in json.load(sys.stdin.buffer).items():
        data = base64.b64decode(encoded)
        try:
            results[file] = read(Source(data), ast.parse(data))
        except (SyntaxError, ValueError, RecursionError):
            results[file] = None
    sys.stdout.write(json.dumps(results))
