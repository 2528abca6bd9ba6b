"""Forks a process for each request."""

from __future__ import annotations

import contextlib
import json
import os
import shutil
import signal
from collections.abc import Callable

from . import CACHE, patterns
from .failure import Record


def wait(pid: int, seconds: float) -> tuple[int, bool]:
    """Return a fork's exit code, and whether it had to be killed after so many seconds. Zero is no limit."""
    late = False

    def kill(*_: object) -> None:
        nonlocal late
        late = True
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)

    handler = signal.signal(signal.SIGALRM, kill)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    code = os.waitstatus_to_exitcode(os.waitpid(pid, 0)[1])
    signal.setitimer(signal.ITIMER_REAL, 0)
    signal.signal(signal.SIGALRM, handler or signal.SIG_DFL)  # The next fork inherits the project's own.
    return code, late and code == -signal.SIGKILL


class Channel:
    """The line to guardprobe: one JSON value in, one out. It is moved out of the tests' way."""

    def __init__(self) -> None:
        self.requests, self.replies = os.fdopen(os.dup(0), "rb"), os.dup(1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(1, 2)

    def serve(self, prepare: Callable[[Record], None] | None = None) -> Record:
        """Answer requests for ever. The call returns only in a new process, with the request that it is to meet.

        A host gives a function for the work that is cheaper before the fork than after it.
        """
        code, late, hosting = 0, False, prepare is not None
        while True:
            reply = {"code": 128 - code if code < 0 else code, "hosting": hosting, "late": late}
            os.write(self.replies, f"\nguardprobe-reply {json.dumps(reply)}\n".encode())
            order = json.loads(self.requests.readline() or os._exit(0))
            request: Record = order["Request"]
            if request["Op"] == "leave":
                os._exit(0)
            shutil.rmtree(CACHE, ignore_errors=True)
            if prepare:
                patterns.read_notes()
                prepare(request)
            pid = os.fork()
            if pid == 0:
                if request["Op"] != "host":  # A host answers in this process's place until it leaves.
                    os.setpgid(0, 0)
                    self.requests.close()
                    os.close(self.replies)
                return request
            code, late = wait(pid, order["Seconds"])
            with contextlib.suppress(OSError):
                os.killpg(pid, signal.SIGKILL)  # Whatever it has left behind.
