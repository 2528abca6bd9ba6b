"""Runs unittest's cases under a runner of that kind, and follows what its result is told."""

from __future__ import annotations

import functools
import inspect
import sys
import unittest
from collections.abc import Callable, Iterator
from typing import Any

from . import checks, emit, failure, listing, local
from .allowance import Allowance, Runaway
from .failure import Record
from .host import Work
from .rows import NO_FUNCTION, RUNAWAY, Selection


class Row:
    """One method of a class of tests."""

    def __init__(self, case: unittest.TestCase) -> None:
        self.case, kind = case, type(case)
        self.doctest = getattr(case, "_dt_test", None)
        self.file = local(getattr(sys.modules.get(kind.__module__), "__file__", None) or "<>")
        self.name = self.bare = "::".join([*kind.__qualname__.split("."), case._testMethodName])
        if self.doctest:
            self.file, self.name, self.bare = local(self.doctest.filename or "<>"), case.id(), case.id()

    def test(self) -> Record:
        code = getattr(inspect.unwrap(getattr(self.case, self.case._testMethodName)), "__code__", None)
        home, line = (local(code.co_filename), code.co_firstlineno) if code else ("", 0)
        test = listing.locate(self.file, self.name, home, line)
        return test | NO_FUNCTION if self.doctest else test

    def is_in(self, holder: str) -> bool:
        """Report whether a class or a module, by its full name, holds the row."""
        kind = type(self.case)
        return holder in (kind.__module__, f"{kind.__module__}.{kind.__qualname__}")


def flattened(suite: Any) -> Iterator[unittest.TestCase]:
    if isinstance(suite, unittest.TestCase):
        yield suite
    else:
        for part in suite:
            yield from flattened(part)


def unloaded(error: BaseException) -> Record:
    """Return the case of a file whose import raised an error."""
    if isinstance(error, unittest.SkipTest):
        return {"state": "skipped", "output": str(error)}
    *passed, last = str(error).strip().splitlines() or [""]
    if str(error).startswith("Failed to "):  # The loader has put the whole traceback into the message.
        return {"state": "unloadable", "output": "\n".join([*passed, f"E   {last}\n"])}
    return {"state": "unloadable", "output": failure.text_of(error, failure.frames_of(error))}


class Chosen(unittest.TestSuite):
    """The suite that the runner gets in place of all that it has collected."""

    def __init__(self, work: Work, collected: list[Row], uncollected: list[Record]) -> None:
        """As a host, this returns in a new process for each request."""
        work.seen.begin_tests()
        if work.request["Op"] == "host":
            work.host()
        file = work.request["File"]
        emit(uncollected=[case for case in uncollected if f"{file}/".startswith(f"{case['row']}/")])
        self.work, self.selection = work, Selection(work.request, collected)
        self.allowance = Allowance(work.request["Work"])
        self.places = {id(row.case): index for index, row in enumerate(self.selection.rows)}
        self.errors: dict[int, list[Record]] = {}
        self.outcomes: dict[int, Record] = {}
        self.next = 0  # The row that is running, or whose class is being set up.
        super().__init__(row.case for row in self.selection.rows)

    def run(self, result: Any, debug: bool = False) -> Any:
        result.failfast = False
        for name in dir(Chosen):
            if name.startswith("on_") and hasattr(result, name[3:]):
                setattr(result, name[3:], functools.partial(tell_both, getattr(self, name), getattr(result, name[3:])))
        with self.work.testing():
            try:
                self.turn_to(0)
                super().run(result, debug)
            except Runaway:
                self.allowance.stop()
                for index in range(len(self.places))[self.next :][:1]:
                    self.selection.write(index, RUNAWAY)
                result.errors.append((self, RUNAWAY["output"]))
            self.allowance.stop()
        return result

    def turn_to(self, index: int) -> None:
        self.next = index
        if index < len(self.places):
            self.selection.turn_to(index)
        self.allowance.start()

    def rows_of(self, case: Any) -> list[int]:
        """Return the rows that an event is about. That of a class's or a module's hook is "HOOK (HOLDER)"."""
        case = getattr(case, "test_case", case)  # A subtest stands for its test.
        if id(case) in self.places:
            return [self.places[id(case)]]
        hook, _, holder = str(getattr(case, "description", "")).rstrip(")").partition(" (")
        held = [index for index, row in enumerate(self.selection.rows) if row.is_in(holder)]
        if hook.startswith("setUp"):
            return [index for index in held if index >= self.next]
        return [index for index in held if index < self.next][-1:]

    def write(self, index: int) -> None:
        ends = self.errors.get(index) or [self.outcomes.get(index, {"state": "skipped"})]
        self.selection.write(index, *([RUNAWAY] if self.allowance.spent else ends))

    def fail(self, case: Any, error: Record) -> None:
        for index in self.rows_of(case):
            failure.tests = self.selection.tests_of(self.selection.rows[index]) or [""]
            failure.book(error)
            self.errors.setdefault(index, []).append(error)
            self.write(index)

    def end(self, case: Any, outcome: Record) -> None:
        for index in self.rows_of(case):
            self.outcomes[index] = outcome
            self.write(index)

    def on_startTest(self, case: Any) -> None:
        for index in self.rows_of(case):
            self.next = index
            self.errors.pop(index, None)  # A test that starts again is being retried.
            self.selection.turn_to(index)
            self.selection.write(index, {"state": "running"})

    def on_stopTest(self, case: Any) -> None:
        for index in self.rows_of(case):
            self.write(index)
            self.turn_to(index + 1)

    def on_addError(self, case: Any, raised: Any) -> None:
        phase = "call" if isinstance(case, unittest.TestCase) else "setup"
        self.fail(case, failure.describe(raised[1], phase, checks.points))

    on_addFailure = on_addError

    def on_addSubTest(self, case: Any, subtest: Any, raised: Any) -> None:
        if raised:
            error = failure.describe(raised[1], "call", checks.points)
            self.fail(case, {**error, "output": f"{subtest}\n{error['output']}"})

    def on_addUnexpectedSuccess(self, case: Any) -> None:
        self.fail(case, {"state": "failed", "kind": "check", "output": "It is expected to fail, and passed.\n"})

    def on_addSuccess(self, case: Any) -> None:
        self.end(case, {"state": "passed"})

    def on_addSkip(self, case: Any, reason: str) -> None:
        if hasattr(case, "test_case"):  # unittest then says nothing of the test, whose other subtests have run.
            self.outcomes.update({index: {"state": "passed"} for index in self.rows_of(case)})
        else:
            self.end(case, {"state": "skipped", "output": str(reason)})

    def on_addExpectedFailure(self, case: Any, _raised: Any) -> None:
        self.end(case, {"state": "skipped", "output": "it is expected to fail"})


def tell_both(first: Callable[..., None], second: Callable[..., Any], *event: Any) -> Any:
    first(*event)
    return second(*event)
