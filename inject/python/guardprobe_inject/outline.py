"""What a file declares, in the form of plan.File in Go."""

from __future__ import annotations

import ast
import copy
import hashlib
from collections.abc import Iterable, Iterator
from typing import Any

from . import text
from .gut import gut
from .text import DECLARATIONS, FUNCTIONS, IMPORTS, Source, bound_names, is_prose, last_line

Record = dict[str, Any]


def outline(source: Source, _option: None) -> Record:
    tree = source.tree
    listed = list(members(tree.body, ""))
    functions = [(node, classes) for node, classes in text.declarations(tree) if isinstance(node, FUNCTIONS)]
    return {
        "decls": [declaration(source, node, owner) for node, owner in listed],
        "functions": [declaration(source, node, ".".join(c.name for c in classes)) for node, classes in functions],
        "imports": [imported(source, node) for node, _ in listed if isinstance(node, IMPORTS)],
        "exports": sorted({name for node in tree.body for name in bound_names(node)}),
        "names": [name for node, owner in listed for name in usable_names(node, owner)],
        "offside": True,
        "blank": "pass",
        **holder(source, tree.body),
    }


def members(block: list[ast.stmt], owner: str) -> Iterator[tuple[ast.stmt, str]]:
    """Yield the statements of a module or class, each with the dotted name of its class."""
    for node in block:
        if not is_prose(node) and not isinstance(node, ast.Pass):
            yield node, owner
        if isinstance(node, ast.ClassDef):
            yield from members(node.body, f"{owner}.{node.name}".lstrip("."))


def holder(source: Source, block: list[ast.stmt]) -> Record:
    """Return where a statement can be put first in a block."""
    indent = source.indent(block[0]) if block else None
    if indent is None:
        return {"inside": 0 if block else len(source.data)}
    head = text.preamble(block)
    line = last_line(head[-1]) if head else text.first_line(block[0]) - 1
    return {"inside": source.starts[line], "lead": indent.decode()}


def declaration(source: Source, node: ast.stmt, owner: str) -> Record:
    start, end = source.start(node), source.end(node)
    names = sorted(bound_names(node))
    own = copy.copy(node)
    record: Record = {"start": start, "end": end, "whole": {"start": start, "end": end}}
    if isinstance(own, ast.ClassDef):
        header = [source.starts[own.lineno - 1], *map(source.end, [*own.bases, *(k.value for k in own.keywords)])]
        record.update(holder(source, own.body), kind="class", end=source.data.index(b":", max(header)))
        own.body = []
    elif isinstance(own, FUNCTIONS):
        body = {"start": source.start(own.body[0]), "end": end}
        record.update(body=body, signature=signature(own), gut=gut(source, own))
    is_import = isinstance(node, IMPORTS)
    loaded = [part for part in ast.iter_child_nodes(own) if not isinstance(part, ast.stmt)]
    return record | {
        "key": f"{owner}.{key_of(node, names)}".lstrip("."),
        "owner": owner,
        "digest": digest(own),
        "import": is_import,
        "acts": not is_import and bool(owner or not names or getattr(node, "decorator_list", [])),
        "names": [*names, owner.rpartition(".")[2]] if names == ["__init__"] else names,
        "binds": [] if owner or is_import else names,
        "words": words([own]) + ["." + alias.name for alias in ast.walk(own) if isinstance(alias, ast.alias)],
        "loads": words(loaded if isinstance(node, DECLARATIONS) else [node]),
        "after": source.starts[last_line(node)],
        "trail": "\n",
    }


def digest(node: ast.AST, without: tuple[type, ...] = ()) -> str:
    """Return a value that is equal for code that differs only in layout, comments, docstrings and these nodes."""

    def of(value: object) -> object:
        if isinstance(value, list):
            return [of(item) for item in value if not is_prose(item) and not isinstance(item, without)]
        if isinstance(value, ast.AST):
            return type(value), [of(field) for name, field in ast.iter_fields(value) if name != "kind"]
        return repr(value)

    return hashlib.sha256(ascii(of(node)).encode()).hexdigest()


def file_digest(source: Source, with_imports: bool) -> Record:
    return {"digest": digest(source.tree, () if with_imports else IMPORTS)}


def key_of(node: ast.stmt, names: list[str]) -> str:
    """Name a statement so that its earlier and later forms can be paired."""
    if isinstance(node, IMPORTS):
        return ast.unparse(node)
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        return ast.unparse(node.value.func) + "()"
    return ",".join(names) or " ".join([type(node).__name__, *map(ast.unparse, getattr(node, "targets", []))])


def signature(function: text.Function) -> Record:
    args = function.args
    positional = [arg.arg for arg in args.posonlyargs + args.args]
    named = [arg.arg for arg in args.kwonlyargs]
    required = len(positional) - len(args.defaults) + args.kw_defaults.count(None)
    if args.vararg:
        positional.append("*" + args.vararg.arg)
    if args.kwarg:  # Any new parameter would take a keyword away from it.
        positional += [*named, "**" + args.kwarg.arg]
    return {"shape": type(function).__name__, "positional": positional, "named": named, "required": required}


def words(parts: Iterable[ast.AST]) -> list[str]:
    nodes = [node for part in parts for node in ast.walk(part)]
    names = {node.id for node in nodes if isinstance(node, ast.Name)}
    return [*names, *{"." + node.attr for node in nodes if isinstance(node, ast.Attribute)}]


def imported(source: Source, node: ast.Import | ast.ImportFrom) -> Record:
    origin = {"form": "import "}
    if isinstance(node, ast.ImportFrom):
        origin = {"form": f"from {'.' * node.level}{node.module or ''} import ", "from": node.module or ""}
    bindings = [
        {"name": alias.name, "local": alias.asname or alias.name.rpartition(".")[2], "form": ast.unparse(alias)}
        for alias in node.names  # The form is what stands between two commas.
    ]
    return {"start": source.start(node), "end": source.end(node), "bindings": bindings, **origin}


def usable_names(node: ast.stmt, owner: str) -> Iterator[str]:
    """Yield "SCOPE NAME" for each name that other code could use. A function's parameters are also one name."""
    yield from (f"{owner} {name}" for name in bound_names(node))
    if isinstance(node, FUNCTIONS):
        yield f"{owner}.{node.name} {signature(node)}"
        for inner in ast.walk(node):
            if isinstance(inner, ast.arg):
                yield f"{owner}.{node.name} {inner.arg}"
            elif isinstance(inner, ast.Attribute) and isinstance(inner.ctx, ast.Store):
                yield f"{owner or node.name} {inner.attr}"
