"""Describes an exception: what kind it is, and where in the copy it passed."""

from __future__ import annotations

import linecache
import os
import traceback
from types import FrameType
from typing import Any

from . import ROOT, local

MOST_FRAMES = 24
MOST_TEXT = 4000


def is_assertion(error: BaseException) -> bool:
    """pytest's own class is told by its name, since a child process may not have pytest."""
    return isinstance(error, AssertionError) or (type(error).__module__, type(error).__name__) == ("builtins", "Failed")


def telling(error: BaseException) -> BaseException:
    """Return the failed assertion in a group of exceptions, if there is one."""
    members = getattr(error, "exceptions", ()) if type(error).__name__.endswith("Group") else ()
    return next(filter(is_assertion, map(telling, members)), error)


def frames_of(error: BaseException | None, caller: FrameType | None = None) -> list[dict[str, Any]]:
    """Return the copy's lines that an error has passed, and then those that led to a frame, the innermost first."""
    passed = list(traceback.walk_tb(error.__traceback__))[::-1] if error is not None else []
    passed += traceback.walk_stack(caller) if caller else []
    places = [(local(frame.f_code.co_filename), line or 0, frame.f_code.co_name) for frame, line in passed]
    frames = [{"file": file, "line": line, "function": function} for file, line, function in places if file]
    del frames[MOST_FRAMES // 2 : -MOST_FRAMES // 2]
    return frames


def describe(error: BaseException) -> dict[str, Any]:
    error = telling(error)
    frames, text = frames_of(error), ""
    for frame in reversed(frames):
        source = linecache.getline(os.path.join(ROOT, frame["file"]), frame["line"]).strip()
        text += f"{frame['file']}:{frame['line']}: in {frame['function']}\n    {source}\n"
    try:
        message = str(error)[:MOST_TEXT].replace("\n", "\n    ")
    except Exception:
        message = "(its message can't be shown)"
    broken = isinstance(error, SyntaxError) and str(error.filename).endswith(".py") and local(str(error.filename))
    loading = any(frame["function"] == "<module>" for frame in frames)
    return {
        "assertion": is_assertion(error),
        "importing": bool(isinstance(error, ImportError) or broken or loading),
        "misuse": isinstance(error, (NameError, AttributeError, TypeError)),
        "frames": frames,
        "text": f"{text}E   {type(error).__name__}: {message}\n",
    }
