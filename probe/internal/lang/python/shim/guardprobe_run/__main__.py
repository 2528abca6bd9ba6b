"""A warm process that has imported pytest and none of the project. Each request gets a fork of it."""

import atexit
import contextlib
import gc
import importlib
import os
import sys
import traceback

from . import CACHE, ROOT, TEMP, checks, emit, in_copy, loader, redirect, watch
from .failure import Record
from .serve import Channel


def project_modules() -> list[str]:
    return [name for name, module in list(sys.modules.items()) if in_copy(getattr(module, "__file__", None) or "")]


def warm_up() -> None:
    """Import what every run needs. If that takes in a module of the project, start again without it."""
    if "--cold" not in sys.argv:
        with contextlib.suppress(Exception):
            builtin = [f"_pytest.{plugin}" for plugin in importlib.import_module("_pytest.config").default_plugins]
            for name in ("pytest", f"{__package__}.plugin", "unittest", "difflib", "pdb", *builtin):
                importlib.import_module(name)
        if project_modules():
            os.execv(sys.executable, [sys.executable, "-m", str(__package__), "--cold"])
    for name in project_modules():
        del sys.modules[name]
    gc.freeze()


def meet(request: Record, channel: Channel) -> int:
    os.chdir(os.path.join(ROOT, request["Dir"]))
    os.environ["PWD"] = os.getcwd()
    sys.path.insert(0, os.getcwd())  # As python -m pytest has it.
    options = [f"--basetemp={TEMP}", "-o", f"cache_dir={CACHE}", *filter(None, [request["Path"]])]
    sys.argv[:] = ["pytest"]  # The code under test may parse these.
    sys.path_importer_cache.clear()
    loader.mutant, checks.points, checks.observing = request["Switch"], request["Points"] or {}, request["Observe"]
    loader.install()
    redirect.follow_children()
    watch.pass_on(request)
    seen = watch.Watch()
    if request["Record"] or request["Op"] == "host":
        seen.trace()
    import pytest

    from . import listing, plugin

    if request["Op"] == "list":
        emit(apparent=listing.apparent(request["Files"] or []))
    loader.cache_rewriting()
    return int(pytest.main(options, plugins=[plugin.Plugin(request, channel, seen)]))


def main() -> None:
    if sys.path[0] == os.getcwd() and not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    warm_up()
    channel = Channel()
    request, code = channel.serve(hosting=False), 1
    try:
        code = meet(request, channel)
        emit(done=True)
        atexit._run_exitfuncs()
    except BaseException:
        traceback.print_exc()
    finally:
        with contextlib.suppress(Exception):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(code)


main()
