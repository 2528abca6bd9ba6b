"""The generated defects of expressions."""

import ast
import contextlib
import re
from collections.abc import Iterator
from typing import Any

from .text import Function, Node, Source, first_line, last_name, yields

LAST_RANK = 8
# For each kind and rank of defect: operators as they are written, and what takes their place.
SWAPS = {
    ("arithmetic-swapped", 2): {"+": "-", "-": "+", "*": "+", "/": "*", "//": "*", "**": "*"}
    | {"<<": ">>", ">>": "<<", "&": "|", "|": "&", "^": "&"},
    ("arithmetic-swapped", 5): {"%": "//"},
    ("logic-swapped", 3): {"and": "or", "or": "and"},
    ("boundary-moved", 4): {"<": "<=", "<=": "<", ">": ">=", ">=": ">"},
    ("condition-negated", 5): {"<": ">=", "<=": ">", ">": "<=", ">=": "<"},
    ("condition-negated", 3): {"==": "!=", "!=": "==", "is": "is not", "is not": "is", "in": "not in", "not in": "in"},
}
OPERATOR = re.compile(rb"[^\s()\\]+( not| in)?")  # What stands between two operands.
DOUBTFUL = 5  # The best rank of a defect that may not suit its value.
SPELLED = (ast.Constant, ast.JoinedStr, ast.Dict, ast.List, ast.Tuple, ast.Starred)  # Their own parts get defects.
SPAN = '__import__("datetime").timedelta'
WRONG_VALUES = {  # For each sort of value, which stands as $: what is wrong in its place, with ranks.
    "truth": [(0, "not $")],
    "number": [(0, "$ + 1"), (6, "$ * 1000 + 1000"), (6, "-$ - 1")],
    "text": [(0, '"~" + $ + "~"')],
    "sequence": [(2, "$[:-1]"), (6, "$[::-1]"), (6, "$[:0]")],
    "iterable": [(7, "[*$, None]")],
    "bytes": [(5, '$ + b"~"')],
    "time": [(5, f"$ + {SPAN}(days=1, hours=1, minutes=1, seconds=1)"), (6, f"$ - {SPAN}(days=400)")],
    "mapping": [(6, "dict.fromkeys($)"), (7, '{**$, "~": None}'), (7, "{}")],
    "set": [(6, "$ | {None}"), (7, "set()")],
}
WRONG_CONSTANTS = {  # These never crash, so a value of unknown type gets them whatever it turns out to be.
    "truth": [(6, "True"), (7, "False")],
    "number": [(7, "0")],
    "text": [(6, '""')],
    "other": [(6, "True"), (6, "{}")],
    "": [(6, "True"), (7, "False"), (7, "0"), (6, '""')],
}
CALLS = {  # The functions whose results are of a known sort.
    "text": re.compile(r"str|repr|format|join|l?r?strip|lower|upper|replace|decode|sub|strftime|dumps"),
    "number": re.compile(r"len|int|float|sum|abs|round|hash|count|index"),
    "truth": re.compile(r"bool|any|all|isinstance|hasattr|startswith|endswith|is_?\w+|has_\w+"),
}


class Collector:
    """Gathers a file's defects. Its scope, lines and unit are those of the statement at hand."""

    def __init__(self, source: Source) -> None:
        self.source = source
        self.found: dict[tuple[int, int, str], dict[str, Any]] = {}
        self.scope, self.lines, self.unit, self.demotion = "", (0, 0), (0, 0), 0
        self.premise: dict[str, str] = {}

    @contextlib.contextmanager
    def only_for(self, sort: str, function: Function, name: str = "return") -> Iterator[None]:
        """Mark the defects added meanwhile as suiting only one sort of argument or result. No sort marks nothing."""
        self.premise = {"value": f"{first_line(function)} {name}", "sort": sort} if sort else {}
        yield
        self.premise = {}

    def text(self, node: Node) -> str:
        return self.source.data[self.source.start(node) : self.source.end(node)].decode()

    def add(self, kind: str, rank: int, line: int, span: tuple[int, int], text: str, slot: str = "") -> None:
        place = {"line": line, "from": self.lines[0], "to": self.lines[1], "scope": self.scope, "unit": self.unit}
        edit = {"start": span[0], "end": span[1], "text": text, "slot": slot}
        if self.source.data[slice(*span)] != text.encode():
            rank = min(rank + self.demotion, LAST_RANK)
            self.found.setdefault((*span, text), {"kind": kind, "rank": rank, **edit, **place, **self.premise})

    def replace(self, kind: str, rank: int, node: Node, text: str, slot: str = "") -> None:
        self.add(kind, rank, node.lineno, (self.source.start(node), self.source.end(node)), text, slot)


def sort_of(node: ast.expr) -> str:
    """Guess from its form whether a value is a truth, a text, a number or a sequence. Unknown is ""."""
    if isinstance(node, ast.Constant):
        return {bool: "truth", str: "text", int: "number", float: "number"}.get(type(node.value), "other")
    if isinstance(node, ast.Compare) or (isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not)):
        return "truth"
    if isinstance(node, ast.JoinedStr):
        return "text"
    if isinstance(node, (ast.List, ast.Tuple, ast.ListComp)):
        return "sequence"
    if isinstance(node, (ast.Dict, ast.DictComp, ast.Set, ast.SetComp, ast.Lambda, ast.GeneratorExp)):
        return "other"
    if isinstance(node, ast.BinOp):
        return sort_of(node.left) or sort_of(node.right)
    name = last_name(node) if isinstance(node, ast.Call) else ""
    return next((sort for sort, calls in CALLS.items() if calls.fullmatch(name)), "")


def wrong_values(node: ast.expr, text: str) -> Iterator[tuple[int, str, str]]:
    """Yield what to return instead of a value, with a rank, and with the sort that a run must show it to be of, if any.

    A value of unknown type gets the defects of every sort.
    """
    known = sort_of(node)
    plain = isinstance(node, (ast.Name, ast.Call, ast.Attribute, ast.Subscript, ast.Constant)) and "\n" not in text
    operand = text if plain else f"({text})"
    for sort, forms in WRONG_VALUES.items():
        if known in (sort, "") or (known, sort) == ("sequence", "iterable"):
            for rank, form in forms:
                yield rank if known else max(rank, DOUBTFUL), form.replace("$", operand), "" if known else sort
    for rank, constant in WRONG_CONSTANTS.get(known, []):
        yield rank, constant, ""
    yield 8, f'__import__("copy").copy({operand})', "" if known else "something"


def assigned(into: Collector, value: ast.expr) -> None:
    if not isinstance(value, ast.Constant) and not yields(value):
        into.replace("value-changed", 5, value, "None")
        if sort_of(value) in ("number", ""):
            into.replace("value-changed", 7, value, f"({into.text(value)}) + 1")


def declared(into: Collector, node: ast.Call) -> None:
    """Add the defect that gives a declaration's call one more keyword, which a payload names."""
    arguments = [*node.args, *(keyword.value for keyword in node.keywords)]
    if any(isinstance(argument, ast.GeneratorExp) for argument in node.args):
        return
    head = into.text(node)[:-1]
    if arguments:
        last = max(map(into.source.end, arguments))
        rest = re.sub(rb"#[^\r\n]*", b"", into.source.data[last : into.source.end(node)])
        head += " " if b"," in rest else ", "
    into.replace("fields-changed", DOUBTFUL, node, f"{head}other=None)", f"{head}\0)")


def stubbed(into: Collector, node: ast.Call) -> None:
    """Add the defects that have one method of a declared object, which a payload names, give nothing or true."""
    others = f'"__getattr__": lambda _, name, real={into.text(node)}: getattr(real, name)'
    for result in ("None", "True"):
        slot = f'type("Stub", (), {{{others}, "\0": lambda *_, **__: {result}}})()'
        into.replace("method-stubbed", 6, node, slot.replace("\0", "other"), slot)


def annotated(into: Collector, node: ast.AnnAssign) -> None:
    """Add the defects of a class's field, which a library may check against its annotation."""
    into.replace("declaration-changed", DOUBTFUL, node.annotation, "object")
    if not node.value:
        into.replace("declaration-changed", DOUBTFUL, node, f"{into.text(node)} = None")


def swap_operator(into: Collector, left: ast.expr, right: ast.expr, suffix: str = "") -> None:
    start, end = into.source.end(left), into.source.start(right)
    between = re.sub(rb"#[^\r\n]*", lambda comment: b" " * len(comment[0]), into.source.data[start:end])
    found = OPERATOR.search(between)
    written = found[0].decode().removesuffix(suffix) if found else ""
    for (kind, rank), swaps in SWAPS.items():
        if found and written in swaps:
            at = start + found.start()
            into.add(kind, rank, left.end_lineno or left.lineno, (at, at + len(written)), swaps[written])


def visit(into: Collector, node: ast.AST) -> None:
    """Add the defects of an expression and of all that is in it."""
    if isinstance(node, ast.JoinedStr):
        # Before Python 3.12 the places of its parts are not known.
        into.replace("constant-changed", 5, node, '"~"')
        return
    if isinstance(node, ast.Constant):
        constant(into, node)
    elif isinstance(node, ast.BinOp):
        swap_operator(into, node.left, node.right)
    elif isinstance(node, ast.BoolOp):
        swap_operator(into, node.values[0], node.values[1])
    elif isinstance(node, ast.Compare):
        for left, right in zip([node.left, *node.comparators], node.comparators):
            swap_operator(into, left, right)
    elif isinstance(node, ast.UnaryOp) and not isinstance(node.operand, ast.Constant):
        into.replace("operator-dropped", 3, node, f"({into.text(node.operand)})")
    elif isinstance(node, ast.Call):
        call(into, node)
    elif isinstance(node, ast.Attribute) and node.attr.isupper() and isinstance(node.ctx, ast.Load):
        sibling = rf"(?<![\w.]){re.escape(into.text(node.value))}\.(?!{node.attr}\b)[A-Z][A-Z\d_]*\b"
        if other := re.search(sibling.encode(), into.source.data):
            into.replace("constant-changed", 4, node, other[0].decode())
    elif isinstance(node, ast.Yield) and node.value:
        into.replace("value-changed", 2, node.value, "None")
    elif isinstance(node, ast.Lambda):
        into.replace("return-changed", 3, node.body, "None")
    elif isinstance(node, (ast.List, ast.Dict)) and not getattr(node, "elts", getattr(node, "keys", None)):
        into.replace("value-added", 6, node, "[None]" if isinstance(node, ast.List) else "{None: None}")
    elif into.unit != (0, 0):
        parts(into, node)
    for test in [node.test] if isinstance(node, ast.IfExp) else getattr(node, "ifs", []):
        into.replace("condition-negated", 2, test, f"not ({into.text(test)})")
    for child in ast.iter_child_nodes(node):
        visit(into, child)


def parts(into: Collector, node: ast.AST) -> None:
    """Add the defects of what a function puts into a record or a list. A check may not be able to look into None."""
    wrongs = [(6, "None"), (7, "0"), (7, '""')] if isinstance(node, (ast.Dict, ast.DictComp)) else [(7, "None")]
    for item in items_of(node):
        if not isinstance(item, SPELLED) and not yields(item):
            for rank, wrong in wrongs:
                into.replace("value-changed", rank, item, wrong)


def items_of(node: ast.AST) -> list[ast.expr]:
    if isinstance(node, ast.Dict):
        return [value for key, value in zip(node.keys, node.values) if key]
    if isinstance(node, (ast.List, ast.Tuple)):
        return node.elts if isinstance(node.ctx, ast.Load) else []
    if isinstance(node, ast.DictComp):
        return [node.value]
    return [node.elt] if isinstance(node, ast.ListComp) else []


def constant(into: Collector, node: ast.Constant) -> None:
    value = node.value
    if isinstance(value, bool):
        into.replace("constant-changed", 3, node, str(not value))
    elif isinstance(value, (int, float)):
        into.replace("constant-changed", 3, node, repr(value + 1))
        into.replace("constant-changed", 7, node, repr(value * 1000 + 1000))
        into.replace("constant-changed", 7, node, "0" if value else "(-1)")
    elif isinstance(value, (str, bytes)):
        into.replace("constant-changed", 4, node, ascii(f"~{value}~" if isinstance(value, str) else b"~" + value))
        if value:
            into.replace("constant-changed", 6, node, repr(value[:0]))
        for near in near_texts(value) if isinstance(value, str) else ():
            into.replace("constant-changed", DOUBTFUL, node, ascii(near))
    elif value is None:
        into.replace("constant-changed", 7, node, "1")


def near_texts(text: str) -> Iterator[str]:
    """Yield a text without its sign, and with its last digit one up and one down. Changed so, it may still parse."""
    if re.fullmatch(r"-\w+", text):
        yield text[1:]
    if found := re.search(r"[0-9](?=[^0-9]*$)", text):
        for digit in (int(found[0]) + 1, int(found[0]) - 1):
            if 0 <= digit <= 9:
                yield f"{text[: found.start()]}{digit}{text[found.end() :]}"


def call(into: Collector, node: ast.Call) -> None:
    if node.args and not isinstance(node.args[0], (ast.Starred, ast.Constant)):
        into.replace("call-skipped", 5, node, f"({into.text(node.args[0])})")
    if isinstance(node.func, ast.Attribute) and getattr(node.func.value, "id", "") != "self":
        into.replace("call-skipped", 6, node, f"({into.text(node.func.value)})")
    for argument in [*node.args, *(keyword.value for keyword in node.keywords if keyword.arg)]:
        if isinstance(argument, (ast.Name, ast.Attribute, ast.Subscript)):
            into.replace("argument-overwritten", 6, argument, "None")
            if last_name(node) == "range":
                into.replace("boundary-moved", 4, argument, f"{into.text(argument)} + 1")
        elif isinstance(argument, ast.Call) and last_name(node)[:1].isupper():  # It is to be a field of an object.
            into.replace("value-changed", 6, argument, "None")
            if sort_of(argument) in ("text", ""):
                into.replace("value-changed", 7, argument, f"{into.text(argument)}[:0]")
    if len(node.args) == 2 and not any(isinstance(argument, ast.Starred) for argument in node.args):
        first, second = node.args
        between = into.source.data[into.source.end(first) : into.source.start(second)].decode()
        if between.strip() == ",":
            span = into.source.start(first), into.source.end(second)
            into.add("order-reversed", 7, first.lineno, span, into.text(second) + between + into.text(first))
