"""Records the lines that a process runs and the files that it reads. No code is changed for that."""

from __future__ import annotations

import contextlib
import itertools
import json
import os
import sys
import threading
import traceback
from collections.abc import Callable, Iterator
from types import CodeType, FrameType
from typing import Any

from . import HOME, ROOT, TEMP, checks, early, emit, in_copy, keepsakes, loader, local, redirect
from .classes import Classes
from .failure import Record
from .sorts import RESULT, Sorts

Tracer = Callable[[FrameType, str, Any], Any]
SPAWNS = frozenset(("subprocess.Popen", "os.system", "os.exec", "os.posix_spawn", "os.fork"))
# These list folders for their own ends.
SEARCHERS = ("<frozen importlib", "/importlib/metadata", "/_pytest/", "/unittest/loader")


class Watch:
    """What one process has done. A step is one line of the copy."""

    def __init__(self) -> None:
        self.step = itertools.count(1).__next__
        self.lines: dict[str, dict[int, dict[str, Any]]] = {}  # For each file and line, its visit.
        self.early: dict[str, set[int]] = {}  # The lines that ran before any test.
        self.tracers: dict[str, Tracer | None] = {}
        self.sorts: dict[str, Sorts] = {}  # For each file, by the name that its code has.
        self.classes = Classes()
        self.unhooked: set[str] = set()  # Files that ran without being imported, so that no switch reaches them.
        self.opened: set[str] = set()
        self.made: set[str] = set()
        self.sockets: list[Any] = []  # Those that were bound or connected before any test.
        self.tracing = self.testing = self.spawned = self.connected = self.child = False
        self.preparing = False  # Whether a host is setting up fixtures.
        self.monitor: early.Monitor | None = None
        self.script = ""  # The project's own program that starts the runner. It is none of the code under test.

    def start_from(self, script: str) -> None:
        self.script, self.tracers[script] = script, None

    def trace_loading(self) -> None:
        """Record what runs before any test."""
        if early.is_available():
            self.monitor = early.Monitor(self.early_lines_of)
        else:
            self.trace()

    def early_lines_of(self, code: CodeType) -> set[int] | None:
        file = code.co_filename != self.script and local(code.co_filename)
        if not file:
            return None
        if code.co_name == "<module>" and file not in loader.loaded:
            self.unhooked.add(file)
        return self.early.setdefault(file, set())

    def trace(self) -> None:
        self.tracing, checks.on_return = True, self.revisit
        threading.settrace(self.on_call)
        sys.settrace(self.on_call)

    def revisit(self, frame: FrameType) -> None:
        """Make a step on a line whose call has returned, so that its visit spans what the call ran."""
        visit = self.lines.get(local(frame.f_code.co_filename), {}).get(frame.f_lineno)
        if visit and self.tracing:
            visit["last"] = self.step()

    def pause(self) -> bool:
        """Stop tracing, and report whether the trace had been lost, as it is to a debugger or a deep recursion."""
        lost = self.tracing and sys.gettrace() != self.on_call
        if self.monitor:
            self.monitor.stop()
            self.monitor = None
        sys.settrace(None)
        threading.settrace(None)
        self.tracing = False
        return lost

    def begin_tests(self) -> None:
        """Set aside what has run so far."""
        lost = self.pause()
        for file, lines in self.lines.items():
            self.early.setdefault(file, set()).update(range(1, 1 << 16) if lost else lines)
            lines.clear()
        self.step, self.tracers, self.testing = itertools.count(1).__next__, {}, True
        self.classes = Classes()
        os.register_at_fork(after_in_child=self.on_fork)

    @contextlib.contextmanager
    def loading(self) -> Iterator[None]:
        """Count what runs meanwhile as having run before any test."""
        kept, self.lines, self.tracers = self.lines, {}, {}
        classes, self.classes = self.classes, Classes()
        yield
        for file, lines in self.lines.items():
            self.early.setdefault(file, set()).update(lines)
        self.lines, self.tracers, self.classes = kept, {}, classes

    def ran(self) -> dict[str, set[int]]:
        """Return the lines that have run as part of the tests."""
        return {file: set(lines) for file, lines in self.lines.items()}

    def on_fork(self) -> None:
        self.child = self.child or self.tracing

    def on_call(self, frame: FrameType, _event: str, _arg: object) -> Tracer | None:
        code = frame.f_code
        try:
            tracer = self.tracers[code.co_filename]
        except KeyError:
            tracer = self.tracers[code.co_filename] = self.tracer_for(code.co_filename)
        if tracer and code.co_name == "<module>" and local(code.co_filename) not in loader.loaded:
            self.unhooked.add(local(code.co_filename))
        if tracer and not frame.f_trace:  # A generator that goes on has no new arguments.
            self.tell(self.sorts[code.co_filename].given(frame))
        if not tracer and code.co_name == "__init__" and self.testing:
            self.classes.note(frame, self.step)
        return tracer

    def tell(self, met: list[Record]) -> None:
        if met and self.child:  # It may end without notice.
            emit(met=met)

    def tracer_for(self, name: str) -> Tracer | None:
        file = local(name)
        if not file:
            return None
        lines, step = self.lines.setdefault(file, {}), self.step
        sorts = self.sorts.setdefault(name, Sorts(file))

        def on_line(frame: FrameType, event: str, arg: object) -> Tracer:
            if event == "line":
                try:
                    lines[frame.f_lineno]["last"] = step()
                except KeyError:
                    now = step()
                    lines[frame.f_lineno] = {"file": file, "line": frame.f_lineno, "first": now, "last": now}
                    if self.child:  # It may end without notice.
                        emit(visits=[lines[frame.f_lineno]], unhooked=self.unhooked)
            elif event == "return":
                self.tell(sorts.note(frame, RESULT, arg))
            return on_line

        return on_line

    def on_event(self, event: str, args: tuple[Any, ...]) -> None:
        if event in ("open", "os.mkdir") and isinstance(args[0], (str, bytes, os.PathLike)) and not loader.reading:
            path = os.fsdecode(args[0])
            if event == "os.mkdir" or args[2] & (os.O_WRONLY | os.O_RDWR):
                # What pytest or a plugin makes alone does not count. A nameless temporary file is opened by its folder.
                counts = self.preparing or is_called_by_copy()
                if counts and not os.path.isdir(path) and not is_log(event, args):
                    self.note_written(path)
            else:
                self.note_read(local(path))
        elif event in ("os.scandir", "os.listdir") and self.is_listed_by_copy(args[0]):
            entry = local(os.path.join(os.fsdecode(args[0] or "."), "entry"))
            self.note_read(entry and (os.path.dirname(entry) or "."))
        elif event in ("os.rename", "os.link", "os.symlink") and (self.preparing or is_called_by_copy()):
            self.note_written(os.fsdecode(args[1]))
        elif event in SPAWNS:
            self.spawned = True
        elif event in ("socket.connect", "socket.bind") and (self.preparing or not self.testing):
            self.sockets.append(args[0])
        elif event == "sqlite3.connect" and not is_in_memory(os.fsdecode(args[0])):
            self.note_database(os.fsdecode(args[0]))

    def note_written(self, path: str) -> None:
        with contextlib.suppress(OSError, TypeError):  # The working folder is gone, or os is mocked.
            self.made.add(os.path.abspath(path))

    def note_database(self, name: str) -> None:
        """A database that is a plain file can be kept like any other, once it is closed."""
        if not name or name.startswith("file:"):
            self.connected = True
            return
        for ending in ("", *keepsakes.SIDE_FILES):
            self.note_written(name + ending)

    def note_read(self, file: str) -> None:
        if file and file not in self.opened:
            self.opened.add(file)
            if self.child:
                emit(opened=[file])

    def is_connected(self) -> bool:
        return self.connected or any(socket.fileno() >= 0 for socket in self.sockets)

    def left_files(self) -> list[str]:
        return sorted(path for path in self.made if os.path.exists(path) and not path.startswith((HOME, "/dev/")))

    def is_listed_by_copy(self, folder: object) -> bool:
        """What the runner lists, below the script that started it, does not count."""
        return not isinstance(folder, int) and is_called_by_copy(SEARCHERS) and (self.testing or not self.script)

    def report(self, work: int) -> None:
        lost = self.pause()
        visits = [visit for lines in list(self.lines.values()) for visit in list(lines.values())]
        emit(visits=visits, early=self.early, lost=lost, unhooked=self.unhooked, opened=self.opened)
        emit(met=[met for sorts in list(self.sorts.values()) for met in list(sorts.met.values())])
        emit(used=list(self.classes.used))
        emit(steps=self.step(), work=work, outward=self.spawned, twins=redirect.twins)


def is_called_by_copy(unless_through: tuple[str, ...] = ()) -> bool:
    """Report whether the copy's code has led here, and not through a file with one of some texts in its path."""
    files = (frame.f_code.co_filename for frame, _ in traceback.walk_stack(sys._getframe()))
    deciding = (file for file in files if in_copy(file) or any(text in file for text in unless_through))
    return bool(in_copy(next(deciding, "")))


def is_log(event: str, args: tuple[Any, ...]) -> bool:
    """Report an addition to a file outside the copy. No reset undoes that, and nor would doing the work again."""
    inside = os.path.abspath(os.fsdecode(args[0])).startswith((ROOT + "/", os.path.dirname(TEMP) + "/"))
    return event == "open" and bool(args[2] & os.O_APPEND) and not inside


def is_in_memory(database: str) -> bool:
    return database == ":memory:" or (
        database.startswith("file:") and ("mode=memory" in database or ":memory:" in database)
    )


def pass_on(request: dict[str, Any]) -> None:
    """Have child processes watched as this one is."""
    if request["Audit"] or request["Trace"]:
        orders = json.dumps({key: request[key] for key in ("Switch", "Record", "Trace")})
        os.environ[redirect.WATCH] = redirect.inherited[redirect.WATCH] = orders


def join(orders: str) -> None:
    """Watch a child process of a test."""
    request, watch = json.loads(orders), Watch()
    watch.child, loader.mutant = True, request["Switch"]
    loader.install()
    if request["Trace"]:
        sys.addaudithook(watch.on_event)
    if request["Record"]:
        watch.trace()
