"""Turns Python's syntax tree into the one that guardprobe has for all languages."""

from __future__ import annotations

import ast
import builtins
import re
import sys
from typing import Any

from guardprobe_inject.text import FUNCTIONS, IMPORTS, Source, is_prose, last_name

from . import frameworks

Node = dict[str, Any]


def by_word(**groups: str) -> dict[str, str]:
    return {word: key for key, words in groups.items() for word in words.split()}


# The kinds of Python's classes of syntax, the roles of their fields, and how operators are spelled.
KINDS = by_word(
    assign="Assign AugAssign AnnAssign NamedExpr Delete",
    loop="For AsyncFor While comprehension",
    list="List Tuple Set",
    operator="BinOp BoolOp UnaryOp Compare",
    member="Attribute Subscript",
    name="Name arg",
    jump="Break Continue",
)
KINDS |= {name: name.lower() for name in ("If", "Try", "Raise", "Return", "Await", "Call")}
KINDS |= {"match_case": "if", "TryStar": "try", "ExceptHandler": "catch", "keyword": "pair"}
KINDS |= {"Lambda": "function", "ClassDef": "class"}
ROLES = {"test": "condition", "body": "body", "orelse": "else", "func": "callee"} | by_word(
    value="value iter elts args keywords bases context_expr type",
    target="target targets optional_vars",
)
SPELLINGS = {"Eq": "==", "NotEq": "!=", "Lt": "<", "LtE": "<=", "Gt": ">", "GtE": ">=", "Is": "is", "In": "in"}
SPELLINGS |= {"And": "&&", "Or": "||", "Not": "!", "Sub": "-", "Assign": "=", "AnnAssign": "="}
SCOPES = (ast.Lambda, ast.ClassDef, ast.ListComp, ast.SetComp, ast.DictComp, ast.GeneratorExp)
# The built-in functions that reach beyond their arguments, or may answer differently each time.
WORLDLY = {"open", "eval", "exec", "input", "__import__", "globals", "locals", "next", "anext", "hash", "getattr"}
PRINTS = re.compile(r"builtins\.print|(logging|pprint|traceback)\.\w+|.*log(ger)?\.(debug|info|warning|error)", re.I)


def read(source: Source, test_names: list[str] | None) -> Node:
    root = Converter(source, test_names or []).block(source.tree.body, "")
    return {**root, "start": 0, "end": source.starts[-1], "facts": ["scope"]}


class Converter:
    """Converts one file. A method named after a class of syntax amends what `plain` makes of it."""

    def __init__(self, source: Source, test_names: list[str]) -> None:
        self.source, self.test_names = source, test_names
        self.function: Any = None  # The one around the node at hand.
        self.shared: set[str] = set()  # The names that it declares global or nonlocal.
        self.place = {"start": 0, "end": 0, "line": 1, "endLine": 1}  # For syntax that has no place of its own.
        self.placed = True
        self.origins = {name: f"builtins.{name}" for name in dir(builtins)}
        for node in ast.walk(source.tree):
            if isinstance(node, IMPORTS):
                self.origins.update(origin(node, alias) for alias in node.names)
            elif not isinstance(node, (ast.alias, ast.keyword)) and not isinstance(getattr(node, "ctx", 0), ast.Load):
                name = getattr(node, "id", None) or getattr(node, "arg", None) or getattr(node, "name", None)
                if isinstance(name, str) and hasattr(builtins, name) and not isinstance(node, FUNCTIONS):
                    self.origins.pop(name, None)

    def dotted(self, node: ast.AST) -> str:
        """Return the full name of something that is imported or built in, or ""."""
        if isinstance(node, ast.Attribute):
            return f"{self.dotted(node.value) or last_name(node.value)}.{node.attr}"
        return self.origins.get(getattr(node, "id", ""), "")

    def made_up(self, kind: str, text: str = "", role: str = "", *facts: str) -> Node:
        place = {**self.place, "end": self.place["start"]}
        return {"kind": kind, "text": text, "role": role, "facts": list(facts), "kids": [], **place}

    def convert(self, node: Any, role: str = "") -> Node:
        outer, placed = self.place, self.placed and hasattr(node, "end_lineno")
        if placed:
            start, end = self.source.span(node)
            self.place = {"start": start, "end": end, "line": node.lineno, "endLine": node.end_lineno}
        out: Node = getattr(self, "on_" + type(node).__name__.removeprefix("Async"), self.plain)(node)
        if placed:
            out.update(self.place)
        self.place = outer
        return {**out, "role": role}

    def plain(self, node: Any, *without: str) -> Node:
        name = type(node).__name__
        words = [word for _, word in ast.iter_fields(node) if isinstance(word, (str, int))]
        operators = [type(operator).__name__ for operator in getattr(node, "ops", [getattr(node, "op", node)])]
        out = self.made_up(KINDS.get(name, ""), " ".join(SPELLINGS.get(word, word) for word in operators))
        if out["kind"] in ("name", "member", "pair", "class"):
            out["text"] = "".join(map(str, words))
        elif words and not out["kind"]:
            out["text"] += repr(words)
        if isinstance(node, SCOPES):
            out["facts"].append("scope")
        filled = any(not isinstance(element, ast.Starred) for element in getattr(node, "elts", []))
        spelled = isinstance(node, ast.JoinedStr) and any(isinstance(part, ast.Constant) for part in node.values)
        if filled or spelled or isinstance(node, (ast.Lambda, ast.GeneratorExp)):
            out["facts"].append("truthy")
        for field, value in ast.iter_fields(node):
            if field not in (*without, "ctx", "op", "ops"):
                out["kids"] += self.field(value, ROLES.get(field, ""))
        return out

    def field(self, value: Any, role: str) -> list[Node]:
        parts = [part for part in (value if isinstance(value, list) else [value]) if isinstance(part, ast.AST)]
        if parts and isinstance(parts[0], ast.stmt):
            return [self.block(parts, role)]
        if parts and isinstance(parts[0], ast.arguments):
            kids: list[Node] = self.plain(parts[0])["kids"]
            return [{**kid, "role": "target"} if "declares" in kid["facts"] else kid for kid in kids]
        if parts and isinstance(parts[0], ast.withitem):
            return [kid for part in parts for kid in self.plain(part)["kids"]]
        return [self.convert(part, role) for part in parts]

    def block(self, statements: list[Any], role: str) -> Node:
        out = self.made_up("block", "", role)
        for statement in statements:
            if isinstance(statement, IMPORTS):
                out["kids"] += self.convert(statement)["kids"]
            elif not isinstance(statement, ast.Pass) and not is_prose(statement):
                out["kids"].append(self.convert(statement))
        if statements:
            first, last = statements[0], statements[-1]
            out.update(start=self.source.span(first)[0], end=self.source.span(last)[1])
            out.update(line=first.lineno, endLine=last.end_lineno)
        return out

    def on_Import(self, node: ast.Import | ast.ImportFrom) -> Node:
        """Give each name a node of its own, at the place of the whole statement."""
        kids = []
        for alias in node.names:
            kid = self.made_up("import", origin(node, alias)[0], "", "declares")
            if isinstance(node, ast.ImportFrom):
                kid.update(module="." * node.level + (node.module or ""), member=alias.name)
            else:
                kid.update(module=alias.name)
            if kid["module"].partition(".")[0] in getattr(sys, "stdlib_module_names", ()):
                kid["facts"].append("outside")
            kids.append({**kid, **self.place})
        return {"kids": kids}

    on_ImportFrom = on_Import

    def on_FunctionDef(self, node: Any) -> Node:
        outer, shared = self.function, self.shared
        self.function, self.shared = node, set()
        fixture, is_test = frameworks.decorators(node, "fixture"), frameworks.is_test(node) and not outer
        out = self.plain(node, "returns")
        self.function, self.shared = outer, shared
        renamed = frameworks.option(fixture, "name")
        out.update(kind="function", text=renamed if isinstance(renamed, str) else node.name)
        out.update(doc=ast.get_docstring(node) or "", facts=["scope", "declares"])
        add_facts(out, test=is_test, hook=frameworks.is_hook(node))
        add_facts(out, later=isinstance(node, ast.AsyncFunctionDef) and not node.decorator_list)
        injected = set() if outer else frameworks.fixtures_of(node, self.test_names)
        for kid in out["kids"]:
            add_facts(kid, injected=kid["role"] == "target" and kid["text"] in injected)
            if kid["role"] == "target" and (is_test or fixture or not node.decorator_list):
                kid["kids"] = []  # Only a decorator can give an annotation a meaning at run time.
        return out

    def on_ClassDef(self, node: ast.ClassDef) -> Node:
        out = self.plain(node, "decorator_list")
        out["kids"] += self.field(node.decorator_list, "value")
        return add_facts(out, declares=True)

    def on_arg(self, node: ast.arg) -> Node:
        out = add_facts(self.plain(node, "annotation"), declares=True)
        return {**out, "kids": [self.made_up("", ast.unparse(node.annotation))] if node.annotation else []}

    def on_Global(self, node: ast.Global | ast.Nonlocal) -> Node:
        self.shared.update(node.names)
        return self.made_up("", f"{type(node).__name__} {node.names}")

    on_Nonlocal = on_Global

    def on_Name(self, node: ast.Name) -> Node:
        declares = isinstance(node.ctx, ast.Store) and node.id not in self.shared
        builtin = self.dotted(node).startswith("builtins.") and node.id not in WORLDLY
        return add_facts(self.plain(node), declares=declares, builtin=builtin and not declares)

    def on_Assign(self, node: ast.Assign) -> Node:
        is_setting = last_name(node.targets[0]).startswith(("pytest", "collect_ignore"))
        return add_facts(self.plain(node), hook=is_setting and not self.function)

    def on_AnnAssign(self, node: ast.AnnAssign) -> Node:
        return self.plain(node, "annotation") if self.function else self.plain(node)

    def on_Constant(self, node: ast.Constant) -> Node:
        value = node.value
        if isinstance(value, (str, bytes)):
            out = self.made_up("literal", value if isinstance(value, str) else value.decode("latin-1"), "", "text")
            out["kids"] = [] if isinstance(value, str) else [self.made_up("", "bytes")]
        else:
            sort = {bool: "boolean", type(None): "nil"}.get(type(value), "number")
            out = self.made_up("literal", repr(value).lower(), "", sort)
        return add_facts(out, truthy=bool(value))

    def on_JoinedStr(self, node: ast.JoinedStr) -> Node:
        placed, self.placed = self.placed, self.placed and sys.version_info >= (3, 12)  # Before, the places are wrong.
        out = self.plain(node)
        self.placed = placed
        return out

    def on_Compare(self, node: ast.Compare) -> Node:
        out = self.plain(node)
        if out["text"] not in ("IsNot", "NotIn"):
            return out
        inner = {**out, **self.place, "text": "is" if out["text"] == "IsNot" else "in"}
        return {**self.made_up("operator", "!"), "kids": [inner]}

    def on_Dict(self, node: ast.Dict) -> Node:
        out = self.made_up("list", "Dict")
        for key, value in zip(node.keys, node.values):
            pair = self.made_up("pair", "", "value")
            out["kids"].append({**pair, "kids": self.field(key, "target") + self.field(value, "value")})
        return out

    def on_ExceptHandler(self, node: ast.ExceptHandler) -> Node:
        out = self.plain(node, "type")
        bound = [self.made_up("name", node.name, "target", "declares")] if node.name else []
        out["kids"][:0] = self.field(getattr(node.type, "elts", node.type), "value") + bound
        return out

    def on_Raise(self, node: ast.Raise) -> Node:
        """Passing an error on, or skipping the test, is no way of the test's own to fail."""
        caught = [inner.name for inner in ast.walk(self.function or node) if isinstance(inner, ast.ExceptHandler)]
        passes_on = not node.exc or last_name(node.exc) in ("SkipTest", *caught)
        return {**self.plain(node), "kind": "" if passes_on else "raise"}

    def on_With(self, node: ast.With) -> Node:
        """A context that checks its body makes the whole statement a check. One that discards errors is a try."""
        out = self.plain(node)
        for item, call in zip(node.items, (kid for kid in out["kids"] if kid["role"] == "value")):
            if self.dotted(getattr(item.context_expr, "func", node)) == "contextlib.suppress":
                handler = {**self.made_up("catch"), "kids": [self.made_up("block", "", "body")]}
                out.update(kind="try", kids=[*out["kids"], handler])
            elif call.get("claim", {}).get("form") in ("asserts", "escapes"):
                del call["claim"]
                out["claim"] = {"form": "asserts"}
        return out

    def on_Call(self, node: ast.Call) -> Node:
        out, dotted, name = self.plain(node), self.dotted(node.func), last_name(node)
        callee, *arguments = out["kids"]
        add_facts(callee, builtin=dotted == "pytest.approx")
        add_facts(out, prints=bool(PRINTS.fullmatch(dotted)), **{"not-negative": dotted == "builtins.len"})
        add_facts(out, useless=dotted.startswith("builtins.") and name.endswith(("Error", "Exception")))
        add_facts(out, **{"asks-type": dotted in ("builtins.isinstance", "builtins.type", "builtins.callable")})
        add_facts(out, **{"for-all": dotted == "builtins.all"})
        add_facts(out, truthy=dotted == "builtins.type", detaches=dotted in ("threading.Thread", "threading.Timer"))
        add_facts(out, void=isinstance(node.func, ast.Attribute) and name in ("sort", "reverse"))
        add_facts(out, locates=isinstance(node.func, ast.Attribute) and name in ("find", "rfind"))
        for i, argument in enumerate(arguments):
            add_facts(argument, remark=(argument["kind"], argument["text"]) == ("pair", "msg") and "Raises" in name)
            add_facts(argument, rows=name == "parametrize" and i == 1)
            add_facts(argument, injected=name in ("usefixtures", "getfixturevalue") and "text" in argument["facts"])
        if dotted == "pytest.param":
            kids = [{**kid, "role": ""} if kid["kind"] == "pair" else kid for kid in arguments]
            return {**out, "kind": "list", "kids": kids}
        form = frameworks.form_of(node, dotted)
        if dotted in frameworks.EXPECTATIONS and len(node.args) < 2:
            form = "escapes"  # It is a context, for a with statement that may be anywhere.
        return {**out, "claim": {"form": form}} if form else out

    def on_Expr(self, node: ast.Expr) -> Node:
        return self.unless_flawed(node, self.convert(node.value))

    def on_Assert(self, node: ast.Assert) -> Node:
        never_holds = isinstance(node.test, ast.Constant) and not node.test.value
        return self.unless_flawed(node, {**self.plain(node), "claim": {"form": "fails" if never_holds else "asserts"}})

    def unless_flawed(self, node: ast.Expr | ast.Assert, out: Node) -> Node:
        flaw = self.function and frameworks.flaw_of(node, self.function)
        return {**out, "claim": {"form": "unfinished", "flaw": flaw}} if flaw else out


def add_facts(node: Node, **facts: bool) -> Node:
    node["facts"] += [fact for fact, holds in facts.items() if holds]
    return node


def origin(statement: ast.Import | ast.ImportFrom, alias: ast.alias) -> tuple[str, str]:
    """Return the name that an import binds, and the full name of what it stands for."""
    if isinstance(statement, ast.ImportFrom):
        return alias.asname or alias.name, f"{statement.module}.{alias.name}"
    package = alias.name.partition(".")[0]
    return (alias.asname, alias.name) if alias.asname else (package, package)
