"""What pytest, unittest and mock make of a piece of syntax."""

from __future__ import annotations

import ast
import fnmatch
import re
from typing import Any

from guardprobe_inject.text import FUNCTIONS, last_name

HOOK = re.compile(r"(async)?(set_?up|tear_?down)(_?(module|class|method|function|TestData))?|pytest\w+", re.IGNORECASE)
ASSERTION = re.compile(r"_*assert(?!ion)\w*|fail(If|Unless)\w*|(fn|re_)match_lines\w*|no_(fn|re_)match_line")
EXPECTATIONS = {"pytest.raises", "pytest.warns", "pytest.deprecated_call", "pytest.RaisesGroup"}
# The assertions that only give a context, unless they get more arguments than so many.
CONTEXTS = dict.fromkeys(("pytest.raises", "pytest.warns", "self.assertRaises", "self.assertWarns"), 1)
CONTEXTS |= {"self.assertRaisesRegex": 2, "self.assertWarnsRegex": 2, "self.assertLogs": 2, "self.assertNoLogs": 2}
CONTEXTS |= {"self.assertNumQueries": 1, "self.assertTemplateUsed": 1, "self.assertTemplateNotUsed": 1}  # Django's.
CONTEXTS |= {"self.assertRaisesMessage": 2, "self.assertWarnsMessage": 2}
# A mock has these attributes. It makes up any other, also one that looks like them.
MOCK_API = re.compile(
    r"called|calls|(call|await)_(count|args|args_list)|"
    r"assert_(not_|any_|has_)?(called|calls?|awaited|awaits?)(_once)?(_with)?"
)
MOCK_LOOKALIKE = re.compile(r"((was|is|has|have|not|any|never|been)_)*(call(ed|s)?|await(ed|s)?)(_\w+)?|as+e?r?t_\w+")
MOCK_MAKERS = {"Mock": 0, "MagicMock": 0, "AsyncMock": 0, "patch": 1, "object": 2}  # And the arguments of a bare one.
FLEXMOCK_DEMANDS = {"with_args", "once", "twice", "never", "times", "ordered", "should_call"}
MOCK_LIMITS = {"spec", "spec_set", "autospec", "new", "wraps", "new_callable"}


def decorators(node: ast.AST, name: str) -> list[ast.expr]:
    return [decorator for decorator in getattr(node, "decorator_list", []) if last_name(decorator).endswith(name)]


def option(calls: list[ast.expr], name: str) -> object:
    """Return a keyword argument of some calls: its value if that is a constant, and else its syntax."""
    given = [keyword.value for call in calls for keyword in getattr(call, "keywords", []) if keyword.arg == name]
    return next((value.value if isinstance(value, ast.Constant) else value for value in given), None)


def is_test(node: ast.AST) -> bool:
    return isinstance(node, FUNCTIONS) and node.name.startswith("test") and not decorators(node, "fixture")


def is_suite(node: ast.ClassDef) -> bool:
    return node.name.startswith("Test") or any(last_name(base).endswith("TestCase") for base in node.bases)


def is_hook(node: Any) -> bool:
    return bool(option(decorators(node, "fixture"), "autouse") or HOOK.fullmatch(node.name))


def only_times(node: Any) -> bool:
    """Report whether a test hands code to pytest-benchmark, and asserts nothing."""
    timed = is_test(node) and any(arg.arg in ("benchmark", "codspeed_benchmark") for arg in node.args.args)
    return timed and not any(isinstance(n, ast.Assert) or ASSERTION.fullmatch(last_name(n)) for n in ast.walk(node))


def fixtures_of(function: Any, patterns: list[str]) -> set[str]:
    """Return the parameters that fixtures fill. The patterns are the prefixes and globs of python_functions."""
    named = any(function.name.startswith(p) or fnmatch.fnmatchcase(function.name, p) for p in patterns)
    if not (named or is_test(function) or decorators(function, "fixture")):
        return set()
    tables = [table for table in decorators(function, "parametrize") if not option([table], "indirect")]
    heads = " ".join(ast.unparse(head) for table in tables for head in getattr(table, "args", [])[:1])
    parameters = {parameter.arg for parameter in [*function.args.args, *function.args.kwonlyargs]}
    return parameters - {"self", "cls", *re.findall(r"\w+", heads)}


def form_of(call: ast.Call, dotted: str) -> str:
    """Return how a call can fail a test, or "". dotted is the full name of what it calls, if that is imported."""
    name = last_name(call)
    if dotted == "pytest.fail" or (name == "fail" and last_name(getattr(call.func, "value", None)) == "self"):
        return "fails"
    if dotted in EXPECTATIONS or ASSERTION.fullmatch(name):
        return "asserts"
    forbids_warnings = name in ("simplefilter", "filterwarnings") and "('error" in ast.unparse(call)
    if forbids_warnings or dotted == "contextlib.nullcontext" or name == "does_not_raise":
        return "survives"
    if (name in FLEXMOCK_DEMANDS and ".should_" in ast.unparse(call)) or dotted.startswith("pytest_check."):
        return "escapes"  # These fail a test later.
    return "escapes" if name.startswith("test") and last_name(getattr(call.func, "value", None)) == "super" else ""


def makes_mock(node: ast.AST | None) -> bool:
    """Report whether a call gives a mock that has whatever attribute is asked of it."""
    if not isinstance(node, ast.Call) or any(keyword.arg in MOCK_LIMITS for keyword in node.keywords):
        return False
    return MOCK_MAKERS.get(last_name(node)) == len(node.args)


def is_made_up(node: ast.expr, function: Any) -> bool:
    """Report whether an expression looks like a check of one of a function's mocks, and is none."""
    name, root = last_name(node), getattr(node, "func", node)
    if not isinstance(root, ast.Attribute) or not MOCK_LOOKALIKE.fullmatch(name) or MOCK_API.fullmatch(name):
        return False
    while isinstance(root, ast.Attribute):
        root = root.value
    parameters = [parameter.arg for parameter in function.args.args if parameter.arg != "self"]
    mocks = parameters[: sum(map(makes_mock, function.decorator_list))]
    for inner in ast.walk(function):
        if isinstance(inner, ast.Assign) and makes_mock(inner.value):
            mocks += map(last_name, inner.targets)
        elif isinstance(inner, ast.withitem) and makes_mock(inner.context_expr):
            mocks.append(last_name(inner.optional_vars))
    return last_name(root) in mocks and not re.search(rf"\b{name}(\.| ?=[^=])", ast.unparse(function))


def is_bare_expectation(call: ast.expr) -> bool:
    if not isinstance(call, ast.Call) or any(isinstance(argument, ast.Starred) for argument in call.args):
        return False
    only_describes = all(keyword.arg in ("match", "msg", "logger", "level") for keyword in call.keywords)
    return only_describes and len(call.args) <= CONTEXTS.get(ast.unparse(call.func), -1)


def flaw_of(statement: ast.Expr | ast.Assert, function: Any) -> str:
    """Return what keeps a statement of a function from being the assertion that it looks like, or ""."""
    value = statement.test if isinstance(statement, ast.Assert) else statement.value
    if is_made_up(value, function):
        return f"a mock makes up the attribute {last_name(value)}, so nothing is checked"
    if isinstance(value, ast.Attribute) and ASSERTION.fullmatch(value.attr) and MOCK_API.fullmatch(value.attr):
        return f"{value.attr} is never called"
    if isinstance(statement, ast.Expr) and is_bare_expectation(value):
        return "it stands in no with statement and is given nothing to call"
    if isinstance(value, ast.Tuple) and value.elts:
        value = value.elts[0]
    if isinstance(statement, ast.Expr) and isinstance(value, ast.Compare):
        return "it lacks the word assert, so its result is discarded"
    return ""
