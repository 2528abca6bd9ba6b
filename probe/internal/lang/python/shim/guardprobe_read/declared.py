"""Lists a file's classes and functions by the names that pytest would give them."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import Any

from . import Source
from .frameworks import FUNCTIONS, is_test, last_name, only_times


def read(source: Source, tree: ast.AST) -> list[dict[str, Any]]:
    return list(declared(source, tree, "", collected=True))


def declared(source: Source, holder: ast.AST, prefix: str, *, collected: bool) -> Iterator[dict[str, Any]]:
    for node in ast.iter_child_nodes(holder):
        if isinstance(node, (*FUNCTIONS, ast.ClassDef)):
            yield {
                "name": prefix + node.name,
                "line": node.lineno,
                "first": min(part.lineno for part in [node, *node.decorator_list]),
                "offset": source.span(node)[0],
                "apparent": collected and is_test(node),
                "benchmark": only_times(node),
            }
        if isinstance(node, ast.ClassDef):
            is_suite = node.name.startswith("Test") or any(last_name(base).endswith("TestCase") for base in node.bases)
            yield from declared(source, node, f"{prefix}{node.name}::", collected=is_suite)
        elif isinstance(node, (ast.If, ast.Try, ast.ExceptHandler, ast.With)):
            yield from declared(source, node, prefix, collected=collected)
