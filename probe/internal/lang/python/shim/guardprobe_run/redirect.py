"""Turns imports that would come from the checkout, or from an installed twin, to the copy."""

from __future__ import annotations

import os
import sys
from importlib.machinery import EXTENSION_SUFFIXES, ModuleSpec, PathFinder

from . import CHECKOUT, HOME, PACKAGES, ROOT, is_library

TYPE_CHECKING = False  # Importing typing would slow down every child process.
if TYPE_CHECKING:
    from typing import Any

WATCH = "GUARDPROBE_PYTHON_WATCH"  # Tells child processes what to record, and which defect is on.
inherited = {"PYTHONDONTWRITEBYTECODE": "1"}  # What a child gets even with an environment of its own.
twins: set[str] = set()  # The folders of the project's packages that were imported from somewhere else.


def moved(path: str) -> str:
    """Return the copy's counterpart of a path in the checkout. Any other path stays as it is."""
    real = os.path.realpath(path) if path else path
    inside = (real + "/").startswith(CHECKOUT + "/") and not (real + "/").startswith((ROOT + "/", HOME + "/"))
    return ROOT + real[len(CHECKOUT) :] if inside and not is_library(real) else path


class Finder:
    """Asks the finders behind it, and corrects their answers."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        behind = sys.meta_path[sys.meta_path.index(self) + 1 :] if self in sys.meta_path else []
        answers = (finder.find_spec(name, path, target) for finder in behind if hasattr(finder, "find_spec"))
        spec = next(filter(None, answers), None)
        origin = spec.origin if spec and spec.has_location else None
        if origin and moved(origin) != origin:
            return from_copy(name, moved(origin))
        if name in PACKAGES and (spec is None or (origin and "-packages/" in origin)):
            if spec and has_extensions(spec):
                twins.add(os.path.normpath(os.path.join(PACKAGES[name], name)))
                return spec
            return PathFinder.find_spec(name, [os.path.join(ROOT, PACKAGES[name])]) or spec
        return spec


def from_copy(name: str, origin: str) -> ModuleSpec:
    from importlib.util import spec_from_file_location

    stem = origin.removesuffix(".py").removesuffix("/__init__")
    for candidate in (origin, stem + "/__init__.py", stem + ".py"):
        spec = spec_from_file_location(name, candidate) if os.path.exists(candidate) else None
        if spec:
            return spec
    # Returning None would let the next finder serve the checkout's file.
    raise ModuleNotFoundError(f"No module named {name!r}", name=name)


def has_extensions(spec: ModuleSpec) -> bool:
    """Report whether an installed package has compiled parts, without which the copy's could not run."""
    folders = spec.submodule_search_locations or []
    names = (name for folder in folders for _, _, files in os.walk(folder) for name in files)
    return any(name.endswith(tuple(EXTENSION_SUFFIXES)) for name in names)


def follow_children() -> None:
    """Keep this module in Python children that are given an environment of their own."""
    import subprocess

    start = subprocess.Popen.__init__

    def start_followed(self: Any, args: Any, *rest: Any, **options: Any) -> None:
        env = options.get("env")
        if env is not None and may_be_python(args) and all(isinstance(name, str) for name in env):
            entries = filter(None, [HOME, *os.fspath(env.get("PYTHONPATH", "")).split(os.pathsep)])
            options["env"] = {**env, "PYTHONPATH": os.pathsep.join(dict.fromkeys(entries)), **inherited}
        start(self, args, *rest, **options)

    start_followed.__wrapped__ = start  # type: ignore[attr-defined]
    subprocess.Popen.__init__ = start_followed  # type: ignore[method-assign]


def may_be_python(args: object) -> bool:
    program = str(args[0] if isinstance(args, (list, tuple)) and args else args)
    return "python" in program or program.endswith(".py") or program.startswith((os.path.dirname(sys.executable), ROOT))
