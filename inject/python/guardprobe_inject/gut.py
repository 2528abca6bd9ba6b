"""Functions that return zero values."""

from __future__ import annotations

import ast

from .text import Function, Source, is_prose, preamble, yields

ZEROS = {"int": "0", "float": "0.0", "bool": "False", "str": '""', "bytes": 'b""'}
ZEROS |= {"list": "[]", "dict": "{}", "set": "set()", "tuple": "()"}


def zero(function: Function) -> str:
    """Return the zero value of the annotated result."""
    annotation = ast.unparse(function.returns).strip("'\"") if function.returns else ""
    return ZEROS.get(annotation.partition("[")[0].rpartition(".")[2].lower(), "None")


def gut(source: Source, function: Function) -> dict[str, object] | None:
    """Return the edit that guts a function, or None if it has no body to speak of."""
    body = function.body[len(preamble(function.body)) :]
    if all(is_prose(statement) or isinstance(statement, ast.Pass) for statement in body):
        return None
    text = "return; yield" if yields(function) else f"return {zero(function)}"
    return {"start": source.start(body[0]), "end": source.end(body[-1]), "text": text}
