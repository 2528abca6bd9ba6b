"""The pytest plugin: selects tests by their exact names, and writes each one's own record."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Generator, Mapping
from typing import Any

import pytest

from . import CACHE, TEMP, TEST_SIDE, checks, emit, failure, fixtures, libraries, listing, loader, local
from .allowance import Allowance, Runaway
from .failure import Record
from .host import Work, decline
from .rows import NO_FUNCTION, RUNAWAY, Selection

# Options that would move tests to other processes, take the trace, shuffle the order, stop early or garble the output.
OVERRIDES = {
    "numprocesses": 0,
    "dist": "no",
    "tx": [],
    "no_cov": True,
    "cov_source": [],
    "randomly_reorganize": False,
    "usepdb": False,
    "maxfail": 0,
    "color": "no",
    "tbstyle": "short",
}
# Options for a run that leaves some of the collected tests out. syrupy would fail it for their unused snapshots.
PARTIAL_OVERRIDES = {"warn_unused_snapshots": True}
OF_DATA = (
    "a plugin makes tests of it that are no functions\n"
    "Declare their defects with `run:`, and leave it out of the audit's paths"
)
XDIST_WORKER = {"PYTEST_XDIST_WORKER": "gw0", "PYTEST_XDIST_WORKER_COUNT": "1", "PYTEST_XDIST_TESTRUNUID": "0"}


class Row:
    """One item of pytest's: a test, or one case of a parametrized test. The bare name is the test's."""

    def __init__(self, item: pytest.Item) -> None:
        self.item, self.file = item, file_of(item)
        holders = item.parent.nodeid.split("::")[1:] if item.parent else []  # A hook may rewrite the item's own id.
        self.name = "::".join([*holders, item.name])
        self.bare = self.name.removesuffix(item.name) + getattr(item, "originalname", item.name.partition("[")[0])

    def test(self) -> Record:
        path, line, _ = self.item.location
        home = local(os.path.join(self.item.config.rootdir, path))  # type: ignore[attr-defined]
        test = listing.locate(self.file, self.bare, home, (line or 0) + 1)
        if isinstance(self.item, pytest.Function):
            return test
        if self.file.endswith(".py") or hasattr(self.item, "dtest"):  # A doctest, or what a linter's plugin adds.
            return test | NO_FUNCTION
        return {"file": self.file, "line": 1, **NO_FUNCTION, "unsupported": OF_DATA}


def file_of(node: Any) -> str:
    return local(str(getattr(node, "path", None) or node.fspath))


class Plugin:
    """Meets one request. As a host, it stops before or after collecting, and forks for each request from there."""

    def __init__(self, work: Work) -> None:
        self.work = work
        self.rows: list[Row] = []
        self.deselected: list[Row] = []
        self.errors: list[Record] = []  # Those that pytest counts against the present row.
        self.outcome: Record = {}  # How it ends if there are none.
        self.distributed = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, Any, None]:
        override(early_config.known_args_namespace, OVERRIDES)
        self.work.watch_files()
        self.work.stock()
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        self.distributed = bool(getattr(config.option, "numprocesses", None))
        override(config.option, OVERRIDES)
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not report.passed:
            state = "skipped" if report.skipped else "unloadable"
            emit(uncollected=[{"row": file_of(collector), "state": state, "output": str(report.longrepr)}])

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, None]:
        if self.distributed:  # This process has done the controller's set-up, and goes on as the only worker.
            os.environ.update(XDIST_WORKER)
        if self.work.request["Host"] == "configured":
            self.work.seen.begin_tests()
            self.host(session)
        yield

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self.deselected += map(Row, items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.work.seen.begin_tests()
        if session.config.option.collectonly:
            self.pytest_deselected(session.items)
        else:
            self.rows = [Row(item) for item in session.items]
        if self.work.request["Op"] == "list":
            emit(listed=[row.test() for row in self.rows], deselected=[row.test() for row in self.deselected])
            emit(modules=libraries.own())
            os._exit(0)
        if self.work.request["Host"] in ("collected", "prepared"):
            self.host(session)
        with self.work.testing():
            self.run(session)
        request = self.work.request
        if request["Audit"] and not request["Record"] and not last_words(session.config):
            os._exit(int(session.testsfailed > 0))  # pytest's own summary would take longer than most tests do.
        return True

    def host(self, session: pytest.Session) -> None:
        """Return in a new process for each request."""
        cleaners = list(filter(None, map(local, last_words(session.config))))
        if session.testsfailed:
            decline("")
        if cleaners:  # Each fork will run those hooks, and they may undo what the host has done outside itself.
            why = f"{cleaners[0]} has a hook for the end of the session; move its work into a fixture"
            if self.work.seen.spawned or self.work.seen.sockets:
                decline(why)
            emit(cleaner=why)
        if self.work.request["Host"] == "prepared":
            fixtures.prepare(session, self.work)
        silence(session.config.pluginmanager)
        self.work.host()
        capture = session.config.pluginmanager.getplugin("capturemanager")
        if capture:
            capture.read_global_capture()  # A run that was killed may have left output behind.

    def run(self, session: pytest.Session) -> None:
        selection = Selection(self.work.request, self.rows, self.deselected)
        rows, settled = selection.rows, set[tuple[str, str]]()
        if len(rows) < len(self.rows):
            override(session.config.option, PARTIAL_OVERRIDES)
        allowance = Allowance(self.work.request["Work"])
        for index, row in enumerate(rows):
            if (row.file, row.bare) in settled:
                continue
            selection.write(index, {"state": "running"})
            selection.turn_to(index)
            self.run_item(row.item, rows[index + 1].item if index + 1 < len(rows) else None, allowance)
            for error in self.errors:
                failure.book(error)
            selection.write(index, *([RUNAWAY] if allowance.spent else self.errors or [self.outcome]))
            is_enough = any(error["kind"] == "check" for error in self.errors) and not self.work.request["Accuses"]
            if allowance.work and (allowance.spent or is_enough):
                settled.add((row.file, row.bare))  # Under a generated defect, one red row is mostly enough.
                with contextlib.suppress(Exception):
                    session._setupstate.teardown_exact(None)  # The fixtures that were kept for its next row.

    def run_item(self, item: pytest.Item, following: pytest.Item | None, allowance: Allowance) -> None:
        self.errors, self.outcome = [], {"state": "skipped"}
        # pytest's description of a failure takes longer than most tests do. A hook of the project may go by it, though.
        readers = files_of(item.ihook.pytest_runtest_makereport, item.ihook.pytest_runtest_logreport)
        if self.work.request["Audit"] and not any(map(local, readers)):
            vars(item).update(dict.fromkeys(("repr_failure", "_repr_failure_py"), lambda info, *_, **__: info.typename))
        try:
            allowance.start()
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except Runaway:
            pass
        finally:
            allowance.stop()

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, item: pytest.Item, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        """Put the error on the report, which other plugins may yet change, or send from another process.

        A plugin for soft checks fails a test with no error. If the guarded code is a plugin, that may be its own doing.
        """
        report = (yield).get_result()
        if call.excinfo and not report.skipped:
            report.guardprobe = failure.describe(call.excinfo.value, call.when, checks.points)
        elif report.failed and any(map(is_guarded, files_of(item.ihook.pytest_runtest_makereport))):
            report.guardprobe = {"state": "unprepared"}
        elif report.failed:
            report.guardprobe = {"state": "failed", "kind": "check"}

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        is_subtest = hasattr(report, "context")
        if report.outcome == "rerun":
            self.errors = []
        elif report.failed and (hasattr(report, "guardprobe") or not self.errors):  # Or it only sums up its subtests.
            state = "unprepared" if report.when in ("setup", "teardown") else "crashed"
            error: Record = {"state": state, "kind": "", "frames": [], "output": f"E   {report.longrepr}\n"}
            error |= getattr(report, "guardprobe", {})
            if is_subtest:
                error["output"] = f"{report.head_line}\n{error['output']}"
            error["output"] += "".join(f"--- {title}\n{text[-2000:]}\n" for title, text in report.sections)
            self.errors.append(error)
        elif not is_subtest and report.when != "teardown" and (report.skipped or hasattr(report, "wasxfail")):
            why = report.longrepr[-1] if isinstance(report.longrepr, tuple) else "it is expected to fail"
            self.outcome = {"state": "skipped", "output": str(why)}
        elif not is_subtest and report.when == "call":
            self.outcome = {"state": "passed"}


def meet(work: Work) -> int:
    options = [f"--basetemp={TEMP}", "-o", f"cache_dir={CACHE}", *filter(None, [work.request["Path"]])]
    sys.argv[:] = ["pytest"]  # The code under test may parse these.
    loader.cache_rewriting()
    return int(pytest.main(options, plugins=[Plugin(work)]))


def is_guarded(path: str) -> bool:
    return bool(local(path)) and local(path) not in TEST_SIDE


def override(options: object, values: Mapping[str, object]) -> None:
    vars(options).update({name: value for name, value in values.items() if hasattr(options, name)})


def silence(plugins: Any) -> None:
    """Save the time that progress output takes, since nobody reads it. The reporter stays, without its hooks."""
    reporter = plugins.get_plugin("terminalreporter")
    for hook in plugins.get_hookcallers(reporter) if reporter else ():
        hook._remove_plugin(reporter)


def last_words(config: pytest.Config) -> list[str]:
    """Return the files of the hooks that may clean up or change the exit code at the end."""
    around = files_of(config.hook.pytest_cmdline_main, config.hook.pytest_runtestloop, only_wrappers=True)
    return around + files_of(config.hook.pytest_sessionfinish, config.hook.pytest_unconfigure)


def files_of(*callers: Any, only_wrappers: bool = False) -> list[str]:
    """Return the files that implement some hooks, other than pytest's and this one."""
    hooks = [hook for caller in callers for hook in caller.get_hookimpls()]
    hooks = [hook for hook in hooks if not only_wrappers or hook.hookwrapper or getattr(hook, "wrapper", False)]
    files = [getattr(getattr(hook.function, "__code__", None), "co_filename", "<>") for hook in hooks]
    return [file for file in files if "/_pytest/" not in file and file != __file__]
