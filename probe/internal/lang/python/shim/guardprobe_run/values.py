"""Sums up the values that a test looks at. No code of theirs is run for that, and none of them is kept alive."""

import contextlib
import types
import zlib
from typing import Any

MOST_PARTS = 2000  # Of one value.
SORTS = {type(None): "nothing", bool: "truth", int: "whole", str: "text", bytes: "data", float: "fraction"}
SEQUENCES = (list, tuple, set, frozenset)
FUNCTIONS = (types.FunctionType, types.MethodType, types.BuiltinMethodType)
TRUSTED = ("datetime", "decimal")  # Modules whose values show all that they hold, and hold no other objects.

seen: dict[int, dict[str, Any]] = {}  # By the id of a point.


def see(point: int, value: Any) -> Any:
    with contextlib.suppress(RuntimeError, ValueError):  # Another thread changes it, or it is too deep or too long.
        parts: list[type] = []
        shape = shape_of(value, parts, depth=6)
        kind = bool if is_truth(type(value)) else type(value)
        sort = SORTS.get(kind, "data" if {*parts} <= {*SORTS, *SEQUENCES, dict} else "object")
        shown = "a function" if type(value) in FUNCTIONS else ""
        if sort in ("text", "whole", "truth"):
            shown = str(value)[:200]
        sighting = seen.setdefault(point, {"digest": "0", "sort": sort, "shown": shown})
        if sort == "text" and not value:
            sighting["blank"] = True
        sighting["empty"] = sighting.get("empty", True) and type(value) in SEQUENCES and not value
        sighting["digest"] = str(zlib.crc32(shape.encode(errors="replace"), int(sighting["digest"])))
    return value


def is_truth(kind: type) -> bool:
    return kind.__module__ in ("builtins", "numpy") and kind.__name__ in ("bool", "bool_")


def shape_of(value: Any, parts: list[type], depth: int) -> str:
    """Return a text that is equal for equal values, and add the types of their parts to a list."""
    kind = type(value)
    parts.append(kind)
    if kind in SORTS or kind.__module__ in TRUSTED or is_truth(kind):
        return repr(value)
    if not depth or len(parts) > MOST_PARTS or issubclass(kind, (type, type(zlib))):
        return kind.__name__
    inner: list[Any] = [base.__repr__(value) for base in (str, int, float) if issubclass(kind, base)]
    inner += [part for base in SEQUENCES if issubclass(kind, base) for part in base.__iter__(value)]
    if issubclass(kind, dict):
        inner += dict.items(value)
    with contextlib.suppress(AttributeError, TypeError):
        inner += object.__getattribute__(value, "__dict__").items()
    shapes = [shape_of(part, parts, depth - 1) for part in inner[:MOST_PARTS]]
    return f"{kind.__name__}{len(inner)}({','.join(sorted(shapes) if issubclass(kind, (set, frozenset)) else shapes)})"
