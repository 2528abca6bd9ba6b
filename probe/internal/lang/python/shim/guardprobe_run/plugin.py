"""The pytest plugin: selects tests by their exact names, and writes each one's own record."""

from __future__ import annotations

import contextlib
import gc
import os
import random
import signal
import threading
import time
from collections.abc import Generator
from typing import Any

import pytest

from . import checks, emit, loader, local, values, watch
from .failure import describe
from .serve import Channel, Request
from .swap import Functions

SPARE_TIME = 0.05  # Seconds of processor time for explaining a failure, which a clean run never does.
# Options of other plugins that would move tests to other processes, take the trace, or shuffle the order.
OVERRIDES = {"numprocesses": 0, "dist": "no", "tx": [], "no_cov": True, "cov_source": []}
OVERRIDES |= {"randomly_reorganize": False, "usepdb": False}
Row = dict[str, Any]


class Runaway(BaseException):
    """A test has used far more processor time than it does on clean code."""


def row_of(item: pytest.Item) -> Row:
    name = item.nodeid.partition("::")[2]
    bare = name.removesuffix(item.name) + getattr(item, "originalname", item.name.partition("[")[0])
    path, line, _ = item.location
    source = local(os.path.join(item.config.rootdir, path))  # type: ignore[attr-defined]
    return {"file": file_of(item), "name": name, "bare": bare, "source": source, "line": (line or 0) + 1}


def file_of(node: Any) -> str:
    return local(str(getattr(node, "path", None) or node.fspath))


class Plugin:
    """Meets one request. As a host, it stops before or after collecting, and forks for each request from there."""

    def __init__(self, request: Request, channel: Channel, seen: watch.Watch) -> None:
        self.request, self.channel, self.seen = request, channel, seen
        self.random_state = random.getstate()
        self.failures: list[dict[str, Any]] = []
        self.passed = self.runaway = False
        self.note = ""
        self.rows: list[tuple[pytest.Item, Row]] = []

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_load_initial_conftests(self, early_config: pytest.Config) -> Generator[None, Any, None]:
        override(early_config.known_args_namespace)
        if self.request["trace"] or self.request["op"] == "host":
            self.seen.listen()
        yield

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_cmdline_main(self, config: pytest.Config) -> Generator[None, Any, None]:
        override(config.option)
        config.option.maxfail = 0
        yield

    @pytest.hookimpl(hookwrapper=True)
    def pytest_make_collect_report(self, collector: pytest.Collector) -> Generator[None, Any, None]:
        report = (yield).get_result()
        if not report.passed:
            emit("uncollected", file=file_of(collector), skipped=report.skipped, text=str(report.longrepr))

    @pytest.hookimpl(hookwrapper=True, tryfirst=True)
    def pytest_collection(self, session: pytest.Session) -> Generator[None, Any, None]:
        if self.request["host"] == "configured":
            self.seen.begin_tests()
            self.host(session)
        yield

    def pytest_deselected(self, items: list[pytest.Item]) -> None:
        emit("deselected", rows=[row_of(item) for item in items])

    @pytest.hookimpl(tryfirst=True)
    def pytest_runtestloop(self, session: pytest.Session) -> bool:
        if self.request["op"] == "list":
            emit("listed", rows=[row_of(item) for item in session.items if isinstance(item, pytest.Function)])
            os._exit(0)
        self.seen.begin_tests()
        self.rows = [(item, row_of(item)) for item in session.items]
        if self.request["host"] == "collected":
            self.host(session)
        self.run(session)
        if self.request["points"] and not self.request["record"] and not last_words(session.config):
            emit("done")  # Nothing but pytest's own summary is left, and that takes longer than most tests do.
            os._exit(int(session.testsfailed > 0))
        return True

    def host(self, session: pytest.Session) -> None:
        """Return in a new process for each request, unless those would share more than memory."""
        cleans_up = any(map(local, last_words(session.config)))
        if session.testsfailed or cleans_up or self.seen.left_traces() or has_threads():
            os._exit(0)
        silence(session.config)
        folder = os.getcwd()
        seeded = random.getstate()
        was_seeded = seeded != self.random_state
        functions = Functions(self.seen.early)
        gc.collect()
        gc.freeze()
        self.channel.send(hosting=True)
        self.request = self.channel.serve()
        os.chdir(folder)  # The copy may have been made anew.
        if was_seeded:  # A fork seeds the generator anew.
            random.setstate(seeded)
        capture = session.config.pluginmanager.getplugin("capturemanager")
        if capture:
            capture.read_global_capture()  # A run that was killed may have left output behind.
        watch.pass_on(self.request)
        if self.request["mutant"] and not functions.switch_on(self.request["mutant"]):
            emit("needs-import")
            os._exit(0)

    def chosen(self) -> list[tuple[pytest.Item, Row]]:
        """Return the requested rows, with their company."""
        file, tests, company = self.request["file"], set(self.request["tests"]), self.request["company"]
        own = [i for i, (_, row) in enumerate(self.rows) if row["file"] == file]
        wanted = [i for i in own if not tests.isdisjoint((self.rows[i][1]["name"], self.rows[i][1]["bare"]))]
        if company == "suite" and wanted:
            return self.rows[: wanted[-1] + 1]
        return [self.rows[i] for i in (own if company == "file" else wanted)]

    def run(self, session: pytest.Session) -> None:
        request, rows = self.request, self.chosen()
        emit("selected", rows=[row for _, row in rows])
        self.seen.spawned, checks.lenient = False, request["lenient"]
        if request["record"]:
            self.seen.trace()
        started, settled = time.process_time(), set[tuple[str, str]]()
        for index, (item, row) in enumerate(rows):
            if (row["file"], row["bare"]) in settled:
                continue
            emit("start", row=index)
            self.run_item(item, rows[index + 1][0] if index + 1 < len(rows) else None)
            emit("end", passed=self.passed, runaway=self.runaway, failures=self.failures, text=self.note)
            if request["work"] and (self.runaway or any(failure.get("assertion") for failure in self.failures)):
                settled.add((row["file"], row["bare"]))  # Under a generated defect, one red row is enough.
                tear_down(session)
        if request["record"] or request["trace"]:
            self.seen.report(int((time.process_time() - started) * 1e6))
        if values.seen:
            emit("seen", seen=values.seen)

    def run_item(self, item: pytest.Item, following: pytest.Item | None) -> None:
        checks.noted.clear()
        self.failures, self.passed, self.runaway, self.note = [], False, False, ""
        # The description that pytest would make of a failure takes longer than most tests do.
        vars(item).update(repr_failure=brief, _repr_failure_py=brief)
        if self.request["work"]:
            signal.signal(signal.SIGVTALRM, self.stop)
            signal.setitimer(signal.ITIMER_VIRTUAL, self.request["work"] / 1e6 + SPARE_TIME, SPARE_TIME)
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
            report.guardprobe = describe(call.excinfo.value)
        elif report.failed:
            report.guardprobe = {"assertion": True, "text": f"E   {report.longrepr}\n"}

    @pytest.hookimpl(trylast=True)
    def pytest_runtest_logreport(self, report: Any) -> None:
        if report.outcome == "rerun":
            self.failures = []
        elif report.failed:
            failure = getattr(report, "guardprobe", {"text": f"E   {report.longrepr}\n"})
            self.failures.append({**failure, "phase": report.when})
            self.note = "".join(f"--- {title}\n{text[-2000:]}\n" for title, text in report.sections)
        elif report.skipped:
            self.note = str(report.longrepr[-1] if isinstance(report.longrepr, tuple) else "it is expected to fail")
        elif report.when == "call":
            self.passed = not hasattr(report, "wasxfail")


def override(options: object) -> None:
    vars(options).update({name: value for name, value in OVERRIDES.items() if hasattr(options, name)})


class Muted:
    """Stands in for a plugin, with its attributes and none of its hooks."""

    def __init__(self, plugin: object) -> None:
        self.plugin = plugin

    def __getattr__(self, name: str) -> object:
        return getattr(self.plugin, name)


def silence(config: pytest.Config) -> None:
    """Save the time that progress output takes, since nobody reads it."""
    reporter = config.pluginmanager.get_plugin("terminalreporter")
    if reporter:
        config.pluginmanager.unregister(reporter)
        config.pluginmanager.register(Muted(reporter), "terminalreporter")


def brief(excinfo: Any, *_: object, **__: object) -> str:
    return str(excinfo.typename)


def tear_down(session: Any) -> None:
    """End the fixtures that were kept for a row which will not run."""
    with contextlib.suppress(Exception):
        session._setupstate.teardown_exact(None)


def has_threads() -> bool:
    """Report whether a fork would lose a thread. Some libraries end theirs before a fork, so one is made first."""
    if threading.active_count() > 1:
        return True
    os.waitpid(os.fork() or os._exit(0), 0)
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) > 1


def last_words(config: pytest.Config) -> list[str]:
    """Return the files of the hooks, other than pytest's own, that may clean up or change the exit code at the end."""
    hooks = [*config.hook.pytest_sessionfinish.get_hookimpls(), *config.hook.pytest_unconfigure.get_hookimpls()]
    wrappers = config.hook.pytest_cmdline_main.get_hookimpls() + config.hook.pytest_runtestloop.get_hookimpls()
    hooks += [hook for hook in wrappers if hook.hookwrapper or getattr(hook, "wrapper", False)]
    files = [getattr(getattr(hook.function, "__code__", None), "co_filename", "<>") for hook in hooks]
    return [file for file in files if "/_pytest/" not in file and file != __file__]


def run(request: Request, channel: Channel, seen: watch.Watch) -> int:
    loader.cache_rewriting()
    return int(pytest.main(request["args"], plugins=[Plugin(request, channel, seen)]))
