"""Meets a request with the project's own `manage.py test`, and so with its settings and its runner.

The command always finds the whole suite, and builds the databases of all of it. Only then are the tests chosen, so one
host serves every file, and no test meets a database that is not for tests.
"""

from __future__ import annotations

import importlib
import os
import sys
from typing import Any

from . import database, emit, loader, local
from .cases import Chosen, Row, flattened, unloaded
from .failure import Record
from .host import Work, decline


def sort_out(suite: Any) -> tuple[list[Row], list[Record]]:
    """Tell the tests from the loader's stand-ins for the modules that failed to load, or asked to be skipped."""
    rows, uncollected = [], []
    for case in flattened(suite):
        if type(case).__module__ != "unittest.loader":
            rows.append(Row(case))
            continue
        path = os.path.abspath(case._testMethodName.replace(".", "/"))
        why = getattr(getattr(case, case._testMethodName), "__unittest_skip_why__", "")
        ended = unloaded(case._exception) if hasattr(case, "_exception") else {"state": "skipped", "output": why}
        uncollected.append({"row": local(path if os.path.isdir(path) else f"{path}.py"), **ended})
    return rows, uncollected


def adapted(runner: Any, work: Work) -> Any:
    """Return the project's runner, with a say in what it runs."""
    if not hasattr(runner, "run_suite"):
        sys.exit(f"TEST_RUNNER is {runner.__name__}, which does not run a suite as Django's DiscoverRunner does")

    class Runner(runner):  # type: ignore[misc]
        def build_suite(self, *args: Any, **options: Any) -> Any:
            self.parallel: int = min(getattr(self, "parallel", 0), 1)
            suite = super().build_suite(*args, **options)
            if work.request["Op"] == "list":
                rows, uncollected = sort_out(suite)
                emit(listed=[row.test() for row in rows], uncollected=uncollected)
                os._exit(0)
            return suite

        def setup_databases(self, **options: Any) -> Any:
            why = work.request["Op"] == "host" and (database.obstacle(options.get("aliases")) or work.obstacle())
            if why:
                decline(why)
            work.database = bool(options.get("aliases"))
            return super().setup_databases(**options)

        def run_suite(self, suite: Any, **options: Any) -> Any:
            return super().run_suite(Chosen(work, *sort_out(suite)), **options)

    return Runner


def meet(work: Work) -> int:
    script = os.path.abspath("manage.py")
    sys.argv[:] = ["manage.py", "test", "--noinput"]
    work.seen.start_from(script)
    work.watch_files()
    utils: Any = importlib.import_module("django.test.utils")
    get_runner = utils.get_runner

    def get_adapted(*args: Any, **options: Any) -> Any:
        return adapted(get_runner(*args, **options), work)

    command: Any = importlib.import_module("django.core.management.commands.test")
    command.get_runner = utils.get_runner = get_adapted
    try:
        exec(compile(loader.read(script), script, "exec"), {"__name__": "__main__", "__file__": script})
    except SystemExit as end:
        if isinstance(end.code, str):
            print(end.code)
        return end.code if isinstance(end.code, int) else int(end.code is not None)
    return 0
