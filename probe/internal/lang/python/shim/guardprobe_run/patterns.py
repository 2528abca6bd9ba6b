"""Saves forks from compiling the same regular expressions. A compiled one has no state, so sharing it leaks none."""

from __future__ import annotations

import contextlib
import marshal
import os
import re
import warnings
from io import FileIO
from typing import Any

from . import HOME, loader

NOTES = os.path.join(HOME, "patterns")
MOST = 5000
compiler: Any = vars(re).get("_compiler") or vars(re)["sre_compile"]
_compile = compiler.compile

known: dict[tuple[Any, int], Any] = {}
wanted: list[tuple[Any, int]] = []  # Those that this process has had to compile.


def compile_once(pattern: Any, flags: int = 0) -> Any:
    if type(pattern) is not str or flags & re.DEBUG:
        return _compile(pattern, flags)
    key = (pattern, int(flags))
    if key in known:
        return known[key]
    wanted.append(key)
    return _compile(pattern, flags)


def install() -> None:
    compiler.compile = compile_once


def leave_notes() -> None:
    """In a fork, tell its host what it has compiled."""
    with contextlib.suppress(OSError), FileIO(NOTES, "w") as file:
        file.write(marshal.dumps(wanted))


def read_notes() -> None:
    """In a host, compile what the last fork has. One that raises or warns is left to do so in each fork."""
    with contextlib.suppress(OSError, ValueError, EOFError, TypeError):
        notes = loader.read(NOTES)
        os.remove(NOTES)
        for pattern, flags in marshal.loads(notes)[: max(0, MOST - len(known))]:
            with contextlib.suppress(Exception), warnings.catch_warnings():
                warnings.simplefilter("error")
                known[pattern, flags] = _compile(pattern, flags)
