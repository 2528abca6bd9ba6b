"""Picks the rows that a request asks for by their exact names, and writes each one's own record."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Generic, Protocol, TypeVar

from . import emit, failure
from .failure import Record

NO_FUNCTION = {"excluded": "it is a doctest, or another item that is no function"}
RUNAWAY = {"state": "runaway", "output": "It was stopped: it took far more processor time than on clean code.\n"}


class Named(Protocol):
    """A test, or one case of a parametrized test. The bare name is the test's."""

    file: str
    name: str
    bare: str


Row = TypeVar("Row", bound=Named)


def spelled(name: str) -> str:
    """Escape what is not ASCII in a row's id, as pytest does."""
    bare, bracket, rest = name.partition("[")
    return bare + bracket + rest.encode("ascii", "backslashreplace").decode()


class Selection(Generic[Row]):
    """The requested rows, with their company."""

    def __init__(self, request: Record, collected: list[Row], deselected: Sequence[Row] = ()) -> None:
        self.file = request["File"]
        self.asked = {name: test for test in request["Tests"] or () for name in (test, spelled(test))}
        self.rows = self.choose(collected, request["Company"])
        left_out = {"state": "skipped", "output": "pytest's settings deselect it"}
        cases = [self.cases(row, {"state": "cut-off"}) for row in self.rows]
        cases += [self.cases(row, left_out) for row in deselected if self.tests_of(row)]
        emit(cases=dict(enumerate(cases)))

    def tests_of(self, row: Row) -> list[str]:
        """Return the requested tests that a row belongs to. A namesake in another file belongs to none."""
        names = {row.name, row.bare} if row.file == self.file else ()
        return [self.asked[name] for name in names if name in self.asked]

    def cases(self, row: Row, *cases: Record) -> list[Record]:
        """Return each model.Case once for each test that the row belongs to."""
        tests = self.tests_of(row) or [""]
        return [{**case, "test": test, "row": "" if row.name == test else row.name} for test in tests for case in cases]

    def choose(self, collected: list[Row], company: str) -> list[Row]:
        wanted = list(filter(self.tests_of, collected))
        own = [row for row in collected if row.file == self.file]
        if company == "siblings":
            holders = {row.bare for row in wanted}
            return [row for row in own if row.bare in holders]
        if company == "suite" and wanted:
            return collected[: collected.index(wanted[-1]) + 1]
        return own if company == "file" else wanted

    def turn_to(self, index: int) -> None:
        """Have the failures from here on count for a row."""
        failure.tests, failure.reported = self.tests_of(self.rows[index]) or [""], set()

    def write(self, index: int, *cases: Record) -> None:
        emit(cases={index: self.cases(self.rows[index], *cases)})
