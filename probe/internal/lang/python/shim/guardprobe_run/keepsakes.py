"""Keeps the files that a host has written, so that each fork finds them as if it had just done so itself."""

from __future__ import annotations

import contextlib
import fcntl
import os
import shutil
import stat
from collections.abc import Iterable, Iterator

from . import ROOT, TEMP, loader, local

MOST_BYTES = 8 << 20
SIDE_FILES = ("-wal", "-shm", "-journal")  # SQLite would apply those of an earlier fork.


def is_private(path: str) -> bool:
    """Report whether a path is in the copy or its temporary folder, which no other worker uses."""
    homes = (ROOT, os.path.realpath(os.path.dirname(TEMP)))
    return os.path.realpath(path).startswith(tuple(home + "/" for home in homes))


def below(path: str) -> Iterator[str]:
    """Yield a path and all that is in it, each folder before its content."""
    yield path
    if os.path.isdir(path) and not os.path.islink(path):
        for name in sorted(os.listdir(path)):
            yield from below(os.path.join(path, name))


def remove(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    elif os.path.lexists(path):
        os.remove(path)


def descriptors() -> Iterator[tuple[int, os.stat_result]]:
    for name in os.listdir("/dev/fd"):
        with contextlib.suppress(OSError):  # The listing's own is closed by now.
            yield int(name), os.fstat(int(name))


class Keepsakes:
    """Some files and folders as they are now. The obstacle says why they cannot be put back, or is ""."""

    def __init__(self, made: Iterable[str]) -> None:
        self.entries: dict[str, tuple[os.stat_result, bytes]] = {}
        self.writers: list[tuple[int, str, int, int]] = []  # Each open descriptor, with its path, flags and offset.
        self.obstacle = ""
        for path in (inner for top in sorted(map(os.path.realpath, made)) for inner in below(top)):
            self.obstacle = self.keep(path)
            if self.obstacle:
                return
        for descriptor, opened in descriptors() if self.entries else ():
            for path, (status, _) in self.entries.items():
                if os.path.samestat(opened, status):
                    self.obstacle = self.obstacle or self.keep_open(descriptor, path)

    def keep(self, path: str) -> str:
        status = os.lstat(path)
        size = status.st_size + sum(len(data) for _, data in self.entries.values())
        kind = stat.S_IFMT(status.st_mode)
        if not is_private(path) or size > MOST_BYTES or kind not in (stat.S_IFREG, stat.S_IFDIR, stat.S_IFLNK):
            return f"{local(path) or 'a file'} is written before the tests start; write it in a test's own set-up"
        data = b""
        if kind == stat.S_IFREG:
            data = loader.read(path)
        elif kind == stat.S_IFLNK:
            data = os.fsencode(os.readlink(path))
        self.entries[path] = status, data
        return ""

    def keep_open(self, descriptor: int, path: str) -> str:
        """Only a file that is merely written to, as a log is, can be opened anew. Another may be mapped or locked."""
        flags = fcntl.fcntl(descriptor, fcntl.F_GETFL)
        if flags & os.O_ACCMODE != os.O_WRONLY:
            return f"{local(path) or 'a file'} is left open before the tests start; open it in a test's own set-up"
        self.writers.append((descriptor, path, flags, os.lseek(descriptor, 0, os.SEEK_CUR)))
        return ""

    def restore(self) -> bool:
        """Put all back, unless a run has made a link of a folder on the way: that may lead out of the copy."""
        folders = {os.path.dirname(path) for path in self.entries} - self.entries.keys()
        if any(os.path.realpath(folder) != folder for folder in folders):
            return False
        for path in self.entries:
            for ending in ("", *SIDE_FILES):
                remove(path + ending)
        for path, (status, data) in self.entries.items():
            is_folder = stat.S_ISDIR(status.st_mode)
            os.makedirs(path if is_folder else os.path.dirname(path), exist_ok=True)
            if stat.S_ISLNK(status.st_mode):
                os.symlink(data, path)
            elif not is_folder:
                with open(path, "wb") as file:
                    file.write(data)
        for descriptor, path, flags, offset in self.writers:
            fresh = os.open(path, flags)
            os.lseek(fresh, offset, os.SEEK_SET)
            os.dup2(fresh, descriptor, os.get_inheritable(descriptor))
            os.close(fresh)
        for path, (status, _) in self.entries.items():
            if not stat.S_ISLNK(status.st_mode):
                os.chmod(path, stat.S_IMODE(status.st_mode))
                os.utime(path, ns=(status.st_atime_ns, status.st_mtime_ns))
        return True
