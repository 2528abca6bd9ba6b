"""Notes which of the project's classes get an object. A framework may run one that is all declarations, and no line."""

from __future__ import annotations

import sys
import weakref
from collections.abc import Callable
from types import FrameType
from typing import Any

from . import local

Use = dict[str, Any]


def lineage(kind: type) -> list[Use]:
    """Return a record for each of the project's classes among a type's ancestors."""
    found = []
    for ancestor in kind.__mro__:
        module = sys.modules.get(str(vars(ancestor).get("__module__")))
        if file := local(str(getattr(module, "__file__", "<none>"))):
            found.append({"file": file, "class": ancestor.__qualname__, "step": 0})
    return found


class Classes:
    """The last step at which each class got an object."""

    def __init__(self) -> None:
        self.used: list[Use] = []
        self.lineages: dict[int, tuple[weakref.ref[type], list[Use]]] = {}  # By the type's id, which may be reused.

    def note(self, frame: FrameType, step: Callable[[], int]) -> None:
        """Note the object that a library's __init__ is called for."""
        code = frame.f_code
        if code.co_argcount == 0:
            return
        kind = type(frame.f_locals.get(code.co_varnames[0]))
        known = self.lineages.get(id(kind))
        if not known or known[0]() is not kind:
            known = self.lineages[id(kind)] = weakref.ref(kind), lineage(kind)
            self.used += known[1]
        for record in known[1]:
            record["step"] = step()
