"""Says what an exception means for a test: a failed check or a crash, and where in the copy it passed."""

from __future__ import annotations

import dis
import itertools
import linecache
import os
import re
import traceback
from types import FrameType
from typing import Any

from . import ROOT, TEST_SIDE, emit, local
from .classes import lineage

Record = dict[str, Any]
MOST_FRAMES = 24
MOST_TEXT = 4000
# Runners call these as part of the test.
HOOKS = {"setUp", "asyncSetUp", "tearDown", "asyncTearDown", "doCleanups", "_callCleanup"}
HOOKS |= {"_pre_setup", "_post_teardown"}  # Django's.
ASSERT_LOADS = {("LOAD_ASSERTION_ERROR", 0), ("LOAD_COMMON_CONSTANT", 0)}  # How an assert statement gets its class.

tests: list[str] = []  # The requested tests that the present row belongs to.
reported: set[str] = set()  # Its failures so far.


def is_assertion(error: BaseException) -> bool:
    """pytest's own class is told by its name, since a child process may not have pytest."""
    return isinstance(error, AssertionError) or (type(error).__module__, type(error).__name__) == ("builtins", "Failed")


def telling(error: BaseException) -> BaseException:
    """Return the failed assertion in a group of exceptions, or behind pytest's warning about a thread, if any."""
    members = getattr(error, "exceptions", ()) if type(error).__name__.endswith("Group") else ()
    if type(error).__module__ == "pytest" and error.__cause__:
        members = [error.__cause__]
    return next(filter(is_assertion, map(telling, members)), error)


def frames_of(error: BaseException | None, caller: FrameType | None = None) -> list[Record]:
    """Return the copy's lines that an error has passed, and then those that led to a frame, the innermost first."""
    passed = list(traceback.walk_tb(error.__traceback__))[::-1] if error is not None else []
    passed += traceback.walk_stack(caller) if caller else []
    places = [(local(frame.f_code.co_filename), line or 0, frame.f_code.co_name) for frame, line in passed]
    frames = [{"file": file, "line": line, "function": function} for file, line, function in places if file]
    del frames[MOST_FRAMES // 2 : -MOST_FRAMES // 2]
    return frames


def is_own(frames: list[Record]) -> bool:
    """Report whether an assertion is the test's. One in the guarded code is a crash, unless it is in one of the
    assertion functions that a library offers to tests."""
    inner = list(itertools.takewhile(lambda frame: frame["file"] not in TEST_SIDE, frames))
    return not inner or (len(inner) < len(frames) and is_for_tests(inner[-1]["function"]))


def is_invariant(error: BaseException) -> bool:
    """Report an assert statement by which a library checks itself or the code, as a web framework checks what a view
    returns."""
    passed = []
    trace = error.__traceback__
    while trace:
        passed.append((trace.tb_frame, trace.tb_lasti))
        trace = trace.tb_next
    inner = list(itertools.takewhile(lambda at: not local(at[0].f_code.co_filename), reversed(passed)))
    if not inner or len(inner) == len(passed) or checks_for_test([frame for frame, _ in inner]):
        return False
    frame, end = inner[0]
    before = [instruction for instruction in dis.get_instructions(frame.f_code) if instruction.offset < end]
    statement = itertools.takewhile(lambda instruction: instruction.opname != "RAISE_VARARGS", reversed(before))
    return any((instruction.opname, instruction.arg or 0) in ASSERT_LOADS for instruction in statement)


def checks_for_test(frames: list[FrameType]) -> bool:
    """Report whether a library's frames, the innermost first, make a check that was asked for: one of pytest's, one in
    an assertion function, or one in the very file that was called, unless the guarded code has inherited that."""
    files = {frame.f_code.co_filename for frame in frames}
    if "/_pytest/" in frames[0].f_code.co_filename or any(is_for_tests(frame.f_code.co_name) for frame in frames):
        return True
    owners = lineage(type(frames[0].f_locals.get("self")))
    return len(files) == 1 and all(owner["file"] in TEST_SIDE for owner in owners)


def is_for_tests(function: str) -> bool:
    return function.lstrip("_").startswith("assert")


def point_at(frames: list[Record], points: dict[str, list[Record]]) -> Record:
    """Return the point around the innermost frame at which any exception is the test's own failure, or {}."""
    found = [p for at in frames[:1] for p in points.get(at["file"], []) if 0 < p["From"] <= at["line"] <= p["To"]]
    return found[-1] if found else {}


def report(kind: str, frames: list[Record], **facts: bool) -> None:
    """Report a model.Failure of the present row, once. One without a kind is a crash."""
    failure = {"kind": kind, "frames": [frame for frame in frames if frame["file"] in TEST_SIDE], **facts}
    if kind and repr(failure) not in reported:
        reported.add(repr(failure))
        emit(failures=[{**failure, "test": test} for test in tests])


def book(error: Record) -> None:
    """Report what the runner counts against the present row, as describe gives it."""
    report(error["kind"], error.get("frames", []), booked=True, isOtherError=error.get("is_other_error", False))


def text_of(error: BaseException, frames: list[Record]) -> str:
    text = ""
    for frame in reversed(frames):
        source = linecache.getline(os.path.join(ROOT, frame["file"]), frame["line"]).strip()
        text += f"{frame['file']}:{frame['line']}: in {frame['function']}\n    {source}\n"
    try:
        message = str(error)[:MOST_TEXT].replace("\n", "\n    ")
    except Exception:
        message = "(its message can't be shown)"
    return f"{text}E   {type(error).__name__}: {message}\n"


def is_complaint(error: BaseException, frames: list[Record], innermost: list[FrameType]) -> bool:
    """Report whether a library refuses what the test side has handed to it. A missing key is about a result, unless a
    class was asked for it, as an enumeration is."""
    in_library = any(not local(frame.f_code.co_filename) for frame in innermost)
    is_of_result = isinstance(error, LookupError) and not any(map(is_of_class, innermost))
    return in_library and bool(frames) and frames[0]["file"] in TEST_SIDE and not is_of_result


def is_of_class(frame: FrameType) -> bool:
    """Report whether a function's first argument is a class."""
    return any(issubclass(type(frame.f_locals.get(name)), type) for name in frame.f_code.co_varnames[:1])


def describe(error: BaseException, phase: str, points: dict[str, list[Record]]) -> Record:
    """Return the fields of a model.Case and the kind and frames to report."""
    error = telling(error)
    frames = frames_of(error)
    stack = [frame for frame, _ in traceback.walk_tb(error.__traceback__)]
    case: Record = {"at": frames[0] if frames else {}, "output": text_of(error, frames)}
    if any(frame.f_globals.get("__name__") == "pytest_timeout" for frame in stack[-2:]):  # It calls pytest.fail.
        return {**case, "state": "late", "kind": ""}
    broken = isinstance(error, SyntaxError) and str(error.filename).endswith(".py") and local(str(error.filename))
    if isinstance(error, ImportError) or broken or any(frame["function"] == "<module>" for frame in frames):
        return {**case, "state": "unloadable", "kind": ""}
    asserts, point = is_assertion(error) and is_own(frames) and not is_invariant(error), point_at(frames, points)
    if isinstance(error, (NameError, AttributeError, TypeError)) and point.get("Raises") != type(error).__name__:
        point = {}  # A missing name or a wrong type is a crash, unless the line raises that very error.
    if point.get("OnObject") and local(stack[-1].f_code.co_filename):
        point = {}  # The line went wrong by itself, and no library has objected.
    runner = itertools.takewhile(lambda code: not local(code.co_filename), (frame.f_code for frame in stack))
    entries = [code.co_name for code in runner] + [frame["function"] for frame in frames[-1:]]
    in_hook = phase != "call" or not HOOKS.isdisjoint(entries)
    raised = len(frames) == 1 and frames[0]["file"] in TEST_SIDE and re.match(r".*\n    raise [A-Z]", case["output"])
    case["state"] = "unprepared" if in_hook else "crashed"
    if asserts or (raised and not in_hook):
        case["state"] = "failed"
    elif is_complaint(error, frames, stack[-1:]):
        case["quoted"] = re.findall(r"'(\w+)'", case["output"].partition("\nE   ")[2].partition("\n")[0])
    kind = point.get("Kind", "check" if asserts else "")
    return {**case, "kind": kind, "frames": frames, "is_other_error": not is_assertion(error)}
