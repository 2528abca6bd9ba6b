"""The pytest plugin: selects tests by their exact names, and writes each one's own record."""

from __future__ import annotations

import contextlib
import gc
import os
import random
import signal
import sys
import threading
import time
from collections.abc import Generator
from typing import Any

import pytest

from . import checks, emit, failure, listing, local, values, watch
from .failure import Record
from .serve import Channel
from .swap import Functions

SPARE_TIME = 0.05  # Seconds of processor time for explaining a failure, which a clean run never does.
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
XDIST_WORKER = {"PYTEST_XDIST_WORKER": "gw0", "PYTEST_XDIST_WORKER_COUNT": "1", "PYTEST_XDIST_TESTRUNUID": "0"}
NO_FUNCTION = {"excluded": "it is a doctest, or another item that is no function"}
DESELECTED = {"state": "skipped", "output": "pytest's settings deselect it"}
RUNAWAY = {"state": "runaway", "output": "It was stopped: it took far more processor time than on clean code.\n"}


class Runaway(BaseException):
    """A test has used far more processor time than it does on clean code."""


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
        return test if isinstance(self.item, pytest.Function) else test | NO_FUNCTION


def spelled(name: str) -> str:
    """Escape what is not ASCII in a row's id, as pytest does."""
    bare, bracket, rest = name.partition("[")
    return bare + bracket + rest.encode("ascii", "backslashreplace").decode()


def file_of(node: Any) -> str:
    return local(str(getattr(node, "path", None) or node.fspath))


class Plugin:
    """Meets one request. As a host, it stops before or after collecting, and forks for each request from there."""

    def __init__(self, request: Record, channel: Channel, seen: watch.Watch) -> None:
        self.request, self.channel, self.seen = request, channel, seen
        self.random_state = random.getstate()
        self.rows: list[Row] = []
        self.deselected: list[Row] = []
        self.asked: dict[str, str] = {}  # The requested tests, by the names that their rows may have.
        self.errors: list[Record] = []  # Those that pytest counts against the present row.
        self.outcome: Record = {}  # How it ends if there are none.
        self.runaway = False
        self.distributed = False

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, Any, None]:
        override(early_config.known_args_namespace)
        if self.request["Trace"] or self.request["Op"] == "host":
            sys.addaudithook(self.seen.on_event)
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        self.distributed = bool(getattr(config.option, "numprocesses", None))
        override(config.option)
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
        if self.request["Host"] == "configured":
            self.seen.begin_tests()
            self.host(session)
        yield

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        self.deselected += map(Row, items)

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        self.seen.begin_tests()
        if session.config.option.collectonly:
            self.pytest_deselected(session.items)
        else:
            self.rows = [Row(item) for item in session.items]
        if self.request["Op"] == "list":
            emit(listed=[row.test() for row in self.rows], deselected=[row.test() for row in self.deselected])
            os._exit(0)
        if self.request["Host"] == "collected":
            self.host(session)
        self.run(session)
        emit(done=True)  # However the process ends from here on, that is pytest's verdict.
        if self.request["Audit"] and not self.request["Record"] and not last_words(session.config):
            os._exit(int(session.testsfailed > 0))  # pytest's own summary would take longer than most tests do.
        return True

    def host(self, session: pytest.Session) -> None:
        """Return in a new process for each request, unless those would share more than memory."""
        cleans_up = any(map(local, last_words(session.config)))
        if session.testsfailed or cleans_up or self.seen.left_traces() or has_threads():
            os._exit(0)
        silence(session.config.pluginmanager)
        folder = os.getcwd()
        seeded = random.getstate()
        functions = Functions(self.seen.early)
        gc.collect()
        gc.freeze()
        self.request = self.channel.serve(hosting=True)
        os.chdir(folder)  # The copy may have been made anew.
        if seeded != self.random_state:  # A fork seeds the generator anew.
            random.setstate(seeded)
        capture = session.config.pluginmanager.getplugin("capturemanager")
        if capture:
            capture.read_global_capture()  # A run that was killed may have left output behind.
        watch.pass_on(self.request)
        if self.request["Switch"] and not functions.switch_on(self.request["Switch"]):
            emit(needsImport=True)
            os._exit(0)

    def tests_of(self, row: Row) -> list[str]:
        """Return the requested tests that a row belongs to. A namesake in another file belongs to none."""
        names = {row.name, row.bare} if row.file == self.request["File"] else ()
        return [self.asked[name] for name in names if name in self.asked]

    def cases(self, row: Row, *cases: Record) -> list[Record]:
        """Return each model.Case once for each test that the row belongs to."""
        tests = self.tests_of(row) or [""]
        return [{**case, "test": test, "row": "" if row.name == test else row.name} for test in tests for case in cases]

    def chosen(self) -> list[Row]:
        """Return the requested rows, with their company."""
        company, wanted = self.request["Company"], list(filter(self.tests_of, self.rows))
        own = [row for row in self.rows if row.file == self.request["File"]]
        if company == "siblings":
            holders = {row.bare for row in wanted}
            return [row for row in own if row.bare in holders]
        if company == "suite" and wanted:
            return self.rows[: self.rows.index(wanted[-1]) + 1]
        return own if company == "file" else wanted

    def run(self, session: pytest.Session) -> None:
        request = self.request
        self.asked = {name: test for test in request["Tests"] or () for name in (test, spelled(test))}
        rows = self.chosen()
        cases = [self.cases(row, {"state": "cut-off"}) for row in rows]
        cases += [self.cases(row, DESELECTED) for row in self.deselected if self.tests_of(row)]
        emit(cases=dict(enumerate(cases)))
        self.seen.spawned, checks.lenient = False, request["Lenient"]
        if request["Record"]:
            self.seen.trace()
        started, settled = time.process_time(), set[tuple[str, str]]()
        for index, row in enumerate(rows):
            if (row.file, row.bare) in settled:
                continue
            emit(cases={index: self.cases(row, {"state": "running"})})
            failure.tests, failure.reported = self.tests_of(row) or [""], set()
            self.run_item(row.item, rows[index + 1].item if index + 1 < len(rows) else None)
            for error in self.errors:
                failure.report(error["kind"], error["frames"], booked=True)
            ends = [RUNAWAY] if self.runaway else self.errors or [self.outcome]
            emit(cases={index: self.cases(row, *ends)})
            if request["Work"] and (self.runaway or any(error["kind"] == "check" for error in self.errors)):
                settled.add((row.file, row.bare))  # Under a generated defect, one red row is enough.
                with contextlib.suppress(Exception):
                    session._setupstate.teardown_exact(None)  # The fixtures that were kept for its next row.
        if request["Record"] or request["Trace"]:
            self.seen.report(int((time.process_time() - started) * 1e6))
        if request["Observe"]:
            emit(seen=values.seen)

    def run_item(self, item: pytest.Item, following: pytest.Item | None) -> None:
        self.errors, self.outcome, self.runaway = [], {"state": "skipped"}, False
        # pytest's description of a failure takes longer than most tests do. A hook of the project may go by it, though.
        readers = files_of(item.ihook.pytest_runtest_makereport, item.ihook.pytest_runtest_logreport)
        if self.request["Audit"] and not any(map(local, readers)):
            vars(item).update(dict.fromkeys(("repr_failure", "_repr_failure_py"), lambda info, *_, **__: info.typename))
        if self.request["Work"]:
            signal.signal(signal.SIGVTALRM, self.stop)
            signal.setitimer(signal.ITIMER_VIRTUAL, self.request["Work"] / 1e6 + SPARE_TIME, SPARE_TIME)
        try:
            item.config.hook.pytest_runtest_protocol(item=item, nextitem=following)
        except Runaway:
            pass
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)

    def stop(self, *_: object) -> None:
        self.runaway = True
        raise Runaway

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_runtest_makereport(self, call: pytest.CallInfo[None]) -> Generator[None, Any, None]:
        """Put the error on the report, which other plugins may yet change, or send from another process."""
        report = (yield).get_result()
        if call.excinfo and not report.skipped:
            report.guardprobe = failure.describe(call.excinfo.value, call.when, checks.points)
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


def override(options: object) -> None:
    vars(options).update({name: value for name, value in OVERRIDES.items() if hasattr(options, name)})


def silence(plugins: Any) -> None:
    """Save the time that progress output takes, since nobody reads it. The reporter stays, without its hooks."""
    reporter = plugins.get_plugin("terminalreporter")
    for hook in plugins.get_hookcallers(reporter) if reporter else ():
        hook._remove_plugin(reporter)


def has_threads() -> bool:
    """Report whether a fork would lose a thread. Some libraries end theirs before a fork, so one is made first."""
    if threading.active_count() > 1:
        return True
    os.waitpid(os.fork() or os._exit(0), 0)
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) > 1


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
