"""Functions that return zero values."""

from __future__ import annotations

import ast

from .text import Function, Source, is_prose, own_nodes

ZEROS = {"int": "0", "float": "0.0", "bool": "False", "str": '""', "bytes": 'b""'}
ZEROS |= {"list": "[]", "dict": "{}", "set": "set()", "tuple": "()"}


def zero(function: Function) -> str:
    """Return the zero value of the annotated result."""
    annotation = ast.unparse(function.returns).strip("'\"") if function.returns else ""
    return ZEROS.get(annotation.partition("[")[0].rpartition(".")[2].lower(), "None")


def is_generator(function: Function) -> bool:
    return any(isinstance(node, (ast.Yield, ast.YieldFrom)) for node in own_nodes(function))


def code_of(function: Function) -> list[ast.stmt]:
    """Return the body without its docstring."""
    return function.body[1:] if is_prose(function.body[0]) else function.body


def gut(source: Source, function: Function) -> dict[str, object] | None:
    """Return the edit that guts a function, or None if it has no body to speak of."""
    body = code_of(function)
    if all(is_prose(statement) or isinstance(statement, ast.Pass) for statement in body):
        return None
    text = "return; yield" if is_generator(function) else f"return {zero(function)}"
    return {"start": source.start(body[0]), "end": source.end(body[-1]), "text": text}
