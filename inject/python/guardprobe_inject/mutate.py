"""Walks a file and collects the generated defects of its statements and declarations."""

from __future__ import annotations

import ast
import re
from typing import Any

from . import text, values
from .gut import zero
from .text import FUNCTIONS, IMPORTS, Function, Source, blocks, bound_names, first_line, is_prose, last_line, yields

FAR = 5  # From this rank on, a defect that no test catches is not worth reporting.
SIMPLE = (ast.Expr, ast.Assign, ast.AugAssign, ast.AnnAssign, ast.Delete, ast.Raise, ast.Break, ast.Continue)
# What may befall an argument, which stands as $, with a rank and the sort that it suits.
OVERWRITES = [
    (7, "something", "$ = None"),
    (8, "clearable", 'getattr($, "clear", int)()'),
    (8, "sequence", "$ = $[:-1]"),
]
CHATTER = re.compile(r"(self\.)?_*(log|logger|logging)\.", re.IGNORECASE)


def mutants(source: Source, _option: None) -> dict[str, Any]:
    source.data.decode()  # An edit's text is UTF-8, so a file that is not counts as unreadable.
    walker = Walker(source)
    walker.block(source.tree.body, "", None)
    return {"mutants": list(walker.found.values())}


class Walker(values.Collector):
    """Adds the defects of statements to those of their expressions."""

    def prepend(self, kind: str, rank: int, before: ast.stmt, code: str, *, slot: bool = False) -> None:
        indent, at = self.source.indent(before), self.source.start(before)
        gap = "; " if indent is None else (self.source.newline + indent).decode()
        self.add(kind, rank, first_line(before), (at, at), code + gap, "\0" + gap if slot else "")

    def block(self, block: list[ast.stmt], scope: str, function: Function | None) -> None:
        for statement in block:
            if is_prose(statement) or isinstance(statement, IMPORTS):
                continue
            if isinstance(statement, ast.If) and "TYPE_CHECKING" in self.text(statement.test):
                self.block(statement.orelse, scope, function)
                continue
            inner = list(blocks(statement))
            declares = not function and (not inner or isinstance(statement, (*FUNCTIONS, ast.ClassDef)))
            name = min(bound_names(statement), default="") if declares else ""
            self.scope = ".".join(filter(None, (scope, name))) or "the module"
            head_end = max(statement.lineno, first_line(inner[0][0]) - 1) if inner else last_line(statement)
            self.lines = first_line(statement), head_end
            self.demotion = FAR if is_chatter(statement) else 0
            if isinstance(statement, FUNCTIONS):
                self.function(statement, outermost=function is None)
            elif isinstance(statement, ast.ClassDef):
                self.header(statement)
                self.block(statement.body, self.scope, function)
            else:
                if isinstance(statement, ast.AnnAssign) and scope and not function:
                    values.annotated(self, statement)
                self.statement(statement, function)
                for child in inner:
                    self.block(child, scope, function)

    def header(self, node: Function | ast.ClassDef) -> None:
        for decorator in node.decorator_list:
            first, last = self.source.starts[decorator.lineno - 1], self.source.starts[last_line(decorator)]
            self.add("decorator-dropped", FAR, decorator.lineno, (first, last), "")
            for keyword in decorator.keywords if isinstance(decorator, ast.Call) else ():
                if keyword.arg and not isinstance(keyword.value, ast.Constant):
                    self.replace("declaration-changed", FAR, keyword.value, "None")
            values.visit(self, decorator)
        if isinstance(node, ast.ClassDef):
            for base in node.bases:
                self.replace("base-changed", FAR, base, "object" if base is node.bases[-1] else 'type("Other", (), {})')
        else:
            for default in filter(None, [*node.args.defaults, *node.args.kw_defaults]):
                values.visit(self, default)

    def function(self, node: Function, *, outermost: bool) -> None:
        self.header(node)
        scope, body = self.scope, node.body[len(text.preamble(node.body)) :]
        if outermost:
            self.unit = first_line(node), last_line(node)
        if not all(map(is_prose, body)):
            self.lines = first_line(body[0]), last_line(node)
            self.entry(node, body[0])
            self.block(body, scope, node)
        if outermost:
            self.unit = 0, 0

    def entry(self, node: Function, first: ast.stmt) -> None:
        """Add the defects that act as a function starts."""
        gives = not yields(node) and any(isinstance(n, ast.Return) and n.value for n in text.own_nodes(node))
        if not isinstance(first, ast.Pass):
            self.prepend("body-gutted", 0, first, f"return {zero(node)}" if gives else "return", slot=gives)
        self.prepend("error-forced", 6, first, 'raise RuntimeError("forced")', slot=True)
        if not gives and not yields(node) and node.name != "__init__":
            self.prepend("return-changed", 7, first, "return True")
        if yields(node):
            self.prepend("value-added", 6, first, "yield None")
        for parameter in [*node.args.posonlyargs, *node.args.args, *node.args.kwonlyargs]:
            name = parameter.arg
            if name in ("self", "cls"):
                continue
            if gives:
                self.prepend("argument-returned", 7, first, f"return {name}")
            for rank, sort, code in OVERWRITES:
                with self.only_for(sort, node, name):
                    self.prepend("argument-overwritten", rank, first, code.replace("$", name))

    def statement(self, node: ast.stmt, function: Function | None) -> None:
        if isinstance(node, ast.Return) and node.value and function:
            self.returned(node, node.value, function)
        elif isinstance(node, ast.Return) and function and node is not function.body[-1]:
            self.replace("statement-dropped", 2, node, "pass")
        elif isinstance(node, (ast.If, ast.While)):
            self.replace("condition-negated", 1, node.test, f"not ({self.text(node.test)})")
            self.replace("condition-forced", 3, node.test, "False")
            if isinstance(node, ast.If):
                self.replace("condition-forced", 4, node.test, "True")
        elif isinstance(node, ast.For):
            self.replace("order-reversed", FAR, node.iter, f"reversed(list(({self.text(node.iter)})))")
            self.replace("loop-shortened", 3, node.iter, f"list(({self.text(node.iter)}))[1:]")
        elif isinstance(node, ast.Try):
            for handler in node.handlers:
                self.prepend("error-escapes", 4, handler.body[0], "raise")
        elif isinstance(node, (ast.Assign, ast.AnnAssign)) and node.value:
            values.assigned(self, node.value)
            if isinstance(node.value, ast.Call) and not function:
                values.declared(self, node.value)
                values.stubbed(self, node.value)
        elif isinstance(node, ast.AugAssign) and values.sort_of(node.value) not in ("sequence", "text"):
            values.swap_operator(self, node.target, node.value, "=")
        if isinstance(node, SIMPLE) and getattr(node, "value", True) is not None:
            self.dropped(node, function)
        for field, child in ast.iter_fields(node):
            for part in child if isinstance(child, list) else [child]:
                if field != "annotation" and isinstance(part, (ast.expr, ast.withitem)):
                    values.visit(self, part)

    def dropped(self, node: ast.stmt, function: Function | None) -> None:
        if yields(node):
            if self.source.indent(node) is not None:
                self.replace("statement-dropped", 2, node, f"if False: {self.text(node)}")
        elif isinstance(node, ast.Raise):
            self.replace("error-swallowed", 1, node, "return" if function else "pass")
            if isinstance(node.exc, ast.Call):
                self.replace("error-replaced", FAR, node.exc.func, "Exception")
        else:
            # Without its assignment a name is mostly just undefined, and that only crashes.
            binds = isinstance(node, (ast.Assign, ast.AnnAssign)) and bound_names(node)
            self.replace("statement-dropped", 6 if binds else 2, node, "pass")
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call) and function:
                self.replace("call-repeated", 7, node, f"{self.text(node)}; {self.text(node)}")
                for argument in [*node.value.args, *(keyword.value for keyword in node.value.keywords if keyword.arg)]:
                    if isinstance(argument, (ast.Name, ast.Attribute)):
                        self.replace("value-changed", 6, argument, f"{self.text(argument)} * 2")

    def returned(self, node: ast.Return, value: ast.expr, function: Function) -> None:
        code, rank = self.text(value), 0 if isinstance(value, ast.Constant) else 1
        self.replace("return-changed", rank, node, "return 1" if code == "None" else "return None", slot="\0")
        for rank, wrong, sort in values.wrong_values(value, code):
            with self.only_for(sort, function):
                self.replace("return-changed", rank, node, f"return {wrong}")
        if values.sort_of(value) in ("number", ""):
            self.replace("nan-returned", 8, node, 'return float("nan")')


def is_chatter(node: ast.stmt) -> bool:
    """Report whether a statement only logs or checks itself, which tests are not expected to notice."""
    return isinstance(node, ast.Assert) or (isinstance(node, ast.Expr) and bool(CHATTER.match(ast.unparse(node))))
