"""Notes what sorts of value each function was given and gave back, so that a test gets only the defects that suit."""

from __future__ import annotations

from types import FrameType

from .failure import Record

RESULT = "return"  # No parameter can have this name.
TIMES = ("datetime.date", "datetime.timedelta")


def sorts_of(kind: type) -> list[str]:
    """Return the sorts that guardprobe_inject knows and that a type is of."""
    ancestors = kind.__mro__
    names = {name for ancestor in ancestors for name in vars(ancestor)}
    lineage = {f"{getattr(ancestor, '__module__', '')}.{ancestor.__name__}" for ancestor in ancestors}
    is_time = not lineage.isdisjoint(TIMES)
    holds = {
        "something": kind is not type(None),
        "truth": not lineage.isdisjoint(("builtins.bool", "numpy.bool", "numpy.bool_")),
        "number": "__neg__" in names and kind is not bool and not is_time,
        "text": issubclass(kind, str) or {"__radd__", "__getitem__"} <= names,
        "bytes": issubclass(kind, (bytes, bytearray)),
        "time": is_time,
        "sequence": "__getitem__" in names and not issubclass(kind, dict),
        "iterable": "__iter__" in names and not issubclass(kind, dict),
        "mapping": {"keys", "__getitem__"} <= names,
        "set": issubclass(kind, (set, frozenset)),
        "clearable": "clear" in names,
    }
    return [sort for sort, is_so in holds.items() if is_so]


class Sorts:
    """The sorts that one file's functions have met. A function goes by its first line."""

    def __init__(self, file: str) -> None:
        self.file = file
        self.met: dict[tuple[int, str, int], Record] = {}  # By the type's id, so that no type is kept alive.

    def given(self, frame: FrameType) -> list[Record]:
        """Note a call's arguments, and return what is new. Before Python 3.13 that keeps them alive until it ends."""
        code = frame.f_code
        names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        values = frame.f_locals if set(names) - {"self", "cls"} else {}
        return [new for name in names if name in values for new in self.note(frame, name, values[name])]

    def note(self, frame: FrameType, name: str, value: object) -> list[Record]:
        """Note one value, and return what is new."""
        key = frame.f_code.co_firstlineno, name, id(type(value))
        if key in self.met:
            return []
        self.met[key] = {"file": self.file, "value": f"{key[0]} {name}", "sorts": sorts_of(type(value))}
        return [self.met[key]]
