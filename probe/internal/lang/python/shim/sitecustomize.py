"""Makes every Python process of a scratch copy import the copy's code. Any version of Python may load this file."""

import os
import sys


def _load_hidden():  # type: () -> None
    """Run the sitecustomize module that this one hides."""
    import importlib.machinery
    import importlib.util

    here = os.path.dirname(os.path.abspath(__file__))
    spec = importlib.machinery.PathFinder.find_spec("sitecustomize", [entry for entry in sys.path if entry != here])
    # That of an outer guardprobe is about another copy.
    if spec and spec.loader and not os.path.isdir(os.path.join(os.path.dirname(spec.origin or ""), "guardprobe_run")):
        spec.loader.exec_module(importlib.util.module_from_spec(spec))


if sys.hexversion >= 0x03090000:
    from guardprobe_run import redirect

    sys.path[:] = map(redirect.moved, sys.path)
    sys.meta_path.insert(0, redirect.Finder())
    if redirect.WATCH in os.environ:
        from guardprobe_run import watch

        watch.join(os.environ[redirect.WATCH])
    _load_hidden()
