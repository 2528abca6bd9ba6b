"""One process's work on a request. As a host it stops on the way, and forks for each later request from there."""

from __future__ import annotations

import contextlib
import gc
import os
import random
import sys
import threading
import time
from collections.abc import Iterator
from typing import NoReturn

from . import checks, emit, ledger, libraries, loader, patterns, values, watch
from .failure import Record
from .keepsakes import Keepsakes
from .primer import Primer
from .serve import Channel
from .swap import Functions

# Numerical libraries would start a pool of threads, which a fork loses or waits for in vain.
ONE_THREAD = {
    "OPENBLAS_NUM_THREADS": "1",
    "OMP_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "NUMEXPR_NUM_THREADS": "1",
    "JE_ARROW_MALLOC_CONF": "background_thread:false",
}


class Work:
    """Holds the request, which a fork of a host replaces with its own."""

    def __init__(self, request: Record, channel: Channel, seen: watch.Watch) -> None:
        self.request, self.channel, self.seen = request, channel, seen
        self.random_state = random.getstate()
        self.database = False  # Whether one was built before the tests.

    def watch_files(self) -> None:
        if self.request["Trace"] or self.request["Op"] == "host":
            sys.addaudithook(self.seen.on_event)

    def obstacle(self) -> str:
        """Return what forks of this process would share beside its memory, or would lack, with the cure. Else ""."""
        why = Keepsakes(self.seen.left_files()).obstacle
        if why:
            return why
        if self.seen.is_connected():
            return "a connection is open before the tests start; open it in a test's own set-up, or on first use"
        if has_threads():
            return "a thread runs before the tests start; start it in a test's own set-up, or on first use"
        return ""

    def stock(self) -> None:
        """If that is the request, be a host that has the libraries of a test file, and nothing of the project."""
        if self.request["Host"] == "stocked":
            self.seen.pause()
            libraries.load(self.request["Libraries"] or [])
            if loader.loaded:
                decline("")
            self.host()

    def host(self) -> None:
        """Return in a new process for each request, unless something is in the way."""
        why = self.obstacle()
        if why:
            decline(why)
        files = Keepsakes(self.seen.left_files())
        emit(libraries=libraries.loaded(), wrote=bool(files.entries))
        folder = os.getcwd()
        seeded = random.getstate()
        functions = Functions(self.seen.early, self.seen.ran())
        patterns.install()
        gc.collect()
        gc.freeze()
        primer = Primer(self.seen, self.obstacle, functions, folder)

        def prepare(request: Record) -> None:
            if self.request["Primed"]:
                primer.load(request["Libraries"])
            functions.prepare(request["Switch"])

        self.request = self.channel.serve(prepare)
        if seeded != self.random_state:  # A fork seeds the generator anew.
            random.setstate(seeded)
        watch.pass_on(self.request)
        if primer.spoiled or (self.request["Switch"] and not functions.switch_on()) or not files.restore():
            emit(needsImport=True)
            os._exit(0)
        os.chdir(folder)  # The copy may have been made anew.

    @contextlib.contextmanager
    def testing(self) -> Iterator[None]:
        """Stand around the tests, and report what they did."""
        request = self.request
        self.seen.spawned, checks.lenient = False, request["Lenient"]
        ledger.testing = True
        if request["Record"]:
            self.seen.trace()
        imported = set(sys.modules if request["Record"] else ())
        started = time.process_time()
        yield
        if request["Record"] or request["Trace"]:
            self.seen.report(int((time.process_time() - started) * 1e6))
            emit(database=self.database)
            patterns.leave_notes()
        if request["Record"]:
            emit(lateLibraries=libraries.loaded(imported), lateOwn=libraries.own(imported))
        if request["Observe"]:
            emit(seen=values.seen)
        emit(done=True)  # However the process ends from here on, that is the runner's verdict.


def decline(why: str) -> NoReturn:
    """End a process that cannot be a host."""
    emit(declined=why)
    os._exit(0)


def has_threads() -> bool:
    """Report whether a fork would lose a thread. Some libraries end theirs before a fork, so one is made first."""
    if threading.active_count() > 1:
        return True
    os.waitpid(os.fork() or os._exit(0), 0)
    return os.path.isdir("/proc/self/task") and len(os.listdir("/proc/self/task")) > 1
