"""Forks a process for each request, and keeps it within its limits."""

from __future__ import annotations

import contextlib
import glob
import json
import os
import select
import shutil
import signal
import subprocess
import time
from typing import Any

from . import OUTPUT

Request = dict[str, Any]
KEPT_OUTPUT = 32 << 10
POLL = 0.05  # Seconds between two readings of a run's memory.


class Channel:
    """The line to guardprobe: one JSON value in, one out. It is moved out of the tests' way."""

    def __init__(self, requests: int, replies: int) -> None:
        self.requests, self.replies = requests, replies

    @classmethod
    def take_over(cls) -> Channel:
        channel = cls(os.dup(0), os.dup(1))
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        os.dup2(2, 1)
        return channel

    def receive(self) -> Request:
        data = b""
        while not data.endswith(b"\n"):
            data += os.read(self.requests, 1 << 16) or os._exit(0)
        request: Request = json.loads(data)
        return request

    def send(self, **reply: object) -> None:
        os.write(self.replies, b"\nguardprobe-reply " + json.dumps(reply).encode() + b"\n")

    def serve(self) -> Request:
        """Answer requests for ever. The call returns only in a new process, with the request that it is to meet."""
        while True:
            request = self.receive()
            if request["op"] == "leave":
                os._exit(0)
            keep_output(0)
            if os.path.isdir(request["cache"]):
                shutil.rmtree(request["cache"], ignore_errors=True)
            pid = os.fork()
            if pid == 0 and request["op"] == "host":  # It answers in this process's place until it leaves.
                return request
            if pid == 0:
                os.setpgid(0, 0)
                os.close(self.requests)
                os.close(self.replies)
                return request
            ended = supervise(pid, request["timeout"], request["memory"])
            keep_output(KEPT_OUTPUT)
            self.send(**ended)


def keep_output(size: int) -> None:
    """Cut the output of the runs to its last bytes."""
    with contextlib.suppress(OSError):
        if os.stat(OUTPUT).st_size > size:
            with open(OUTPUT, "r+b", buffering=0) as file:
                file.seek(-size, os.SEEK_END)
                end = file.read(size)
                file.seek(0)
                file.truncate(file.write(end))


def supervise(pid: int, timeout: float, memory: int) -> dict[str, object]:
    """Wait for a process, and end what it leaves in its group."""
    started, measured = time.monotonic(), time.monotonic()
    ended: list[int] = []
    with contextlib.suppress(OSError, AttributeError):
        ended.append(os.pidfd_open(pid))  # type: ignore[attr-defined,unused-ignore]
    late = greedy = False
    while True:
        select.select(ended, [], [], POLL if ended else 0.002)
        done, status = os.waitpid(pid, os.WNOHANG)
        if done:
            break
        now = time.monotonic()
        late = late or 0 < timeout < now - started
        if memory and now - measured >= (POLL if ended else 10 * POLL):
            greedy, measured = greedy or resident(pid) > memory, now
        if late or greedy:
            kill(*family(pid), -pid)
    kill(-pid)
    for descriptor in ended:
        os.close(descriptor)
    code = os.waitstatus_to_exitcode(status)
    return {"code": 128 - code if code < 0 else code, "timedOut": late and code < 0, "outOfMemory": greedy and code < 0}


def kill(*pids: int) -> None:
    for pid in pids:
        with contextlib.suppress(OSError):
            os.kill(pid, signal.SIGKILL)


def words(path: str) -> list[str]:
    with contextlib.suppress(OSError), open(path, encoding="ascii") as file:
        return file.read().split()
    return []


def family(pid: int) -> list[int]:
    children = [int(child) for path in glob.glob(f"/proc/{pid}/task/*/children") for child in words(path)]
    return [pid, *(descendant for child in children for descendant in family(child))]


def resident(pid: int) -> int:
    """Return the bytes of memory that a process and its descendants hold."""
    if os.path.exists("/proc/self/statm"):
        pages = sum(int(count) for member in family(pid) for count in words(f"/proc/{member}/statm")[1:2])
        return pages * os.sysconf("SC_PAGE_SIZE")
    table = subprocess.run(["ps", "-axo", "pgid=,rss="], capture_output=True, text=True, check=False).stdout
    return 1024 * sum(int(row.split()[1]) for row in table.splitlines() if row.split()[0] == str(pid))
