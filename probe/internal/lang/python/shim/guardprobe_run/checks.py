"""Watches the test side's checks. Its syntax trees are changed as they are compiled, so no line moves."""

from __future__ import annotations

import ast
import builtins
import sys
from collections.abc import Callable
from types import FrameType
from typing import Any

from guardprobe_inject.text import Source, is_prose

from . import failure, values

NAME = "__guardprobe__"  # The built-in name by which changed code finds this module.

points: dict[str, list[Any]] = {}  # The lang.Site values of each watched file.
observing = False  # Whether the points of values are watched too.
lenient = False  # Whether a failed check is let through.
held: dict[FrameType, list[list[BaseException]]] = {}  # For each block that a frame is in, the failures let through.
on_return: Callable[[FrameType], None] | None = None  # Told when a call that may be a check has returned.
see = values.see
setattr(builtins, NAME, sys.modules[__name__])


class Check:
    """Stands around a statement, and reports its failure, which the test may yet catch."""

    def __init__(self, kind: str, *, tentative: bool = False) -> None:
        self.kind, self.tentative = kind, tentative

    def __enter__(self) -> None:
        if self.kind == "log":
            self.note(sys._getframe(1), None)

    def __exit__(self, _type: object, error: BaseException | None, _traceback: object) -> bool:
        if self.tentative and on_return:
            on_return(sys._getframe(1))
        if error is None or self.kind == "log":
            return False
        if self.kind == "check" and (not failure.is_assertion(error) or failure.is_invariant(error)):
            return False
        frame = sys._getframe(1)
        self.note(frame.f_back, error)
        if self.kind == "check" and frame in held:
            held[frame][-1].append(error)
            return True
        return False

    def note(self, caller: FrameType | None, error: BaseException | None) -> None:
        masked = any(block for blocks in list(held.values()) for block in blocks)
        frames = failure.frames_of(error, caller)
        kind = failure.point_at(frames, points).get("Kind") or (self.kind if failure.is_own(frames) else "")
        failure.report(kind, frames, masked=masked)


class Block:
    """Raises the first failure that was let through, before anything outside could have caught it."""

    def __enter__(self) -> None:
        if lenient:
            held.setdefault(sys._getframe(1), []).append([])

    def __exit__(self, *_: object) -> None:
        frame = sys._getframe(1)
        if frame in held:
            failures = held[frame].pop()
            if not held[frame]:
                del held[frame]
            if failures:
                raise failures[0]


class Instrumenter(ast.NodeTransformer):
    """Wraps the statements and expressions at some points."""

    def __init__(self, source: Source, watched: list[Any]) -> None:
        self.source = source
        self.points = {(point["Start"], point["End"], point["Kind"]): point["ID"] for point in watched}
        self.tentative = {point["ID"] for point in watched if point["Kind"] == "check" and point["From"]}
        self.checks = 0  # How many have been wrapped.

    def visit(self, node: Any) -> Any:
        if isinstance(node, ast.JoinedStr) and sys.version_info < (3, 12):
            return node
        span = self.source.span(node) if isinstance(node, (ast.stmt, ast.expr)) else (0, 0)
        before = self.checks
        self.generic_visit(node)
        if isinstance(node, ast.expr):
            point = self.points.get((*span, "value"))
            return ast.copy_location(call("see", ast.Constant(point), node), node) if point and observing else node
        if self.checks > before and type(node).__name__.endswith(("FunctionDef", "With", "Try", "TryStar")):
            start = int(is_prose(node.body[0]))
            node.body[start:] = [around(node.body[start:] or [ast.Pass()], call("Block"), node)]
        for kind in ("raise", "check", "log"):
            if (*span, kind) in self.points:
                check = call("Check", ast.Constant(kind))
                check.keywords = [ast.keyword("tentative", ast.Constant(self.points[(*span, kind)] in self.tentative))]
                node = around([node], check, node)
                self.checks += 1
        return node


def call(name: str, *arguments: ast.expr) -> ast.Call:
    return ast.Call(ast.Attribute(ast.Name(NAME, ast.Load()), name, ast.Load()), list(arguments), [])


def around(body: list[Any], context: ast.expr, place: ast.stmt) -> ast.With:
    """Return a with statement on the first line of another, so that no later line seems to run."""
    statement = ast.copy_location(ast.With([ast.withitem(context, None)], body), place)
    statement.end_lineno, statement.end_col_offset = place.lineno, place.col_offset
    return statement


def instrument(path: str, data: bytes, watched: list[Any]) -> Any:
    source = Source(path, data)
    return ast.fix_missing_locations(Instrumenter(source, watched).visit(source.tree))
