"""A warm process that has imported the runner and none of the project. Each request gets a fork of it."""

import atexit
import contextlib
import gc
import importlib
import os
import sys
import traceback

from . import ROOT, checks, emit, in_copy, ledger, loader, redirect, watch
from .failure import Record
from .serve import Channel

RUNNER = sys.argv[1]
DRIVERS = {"pytest": "plugin", "unittest": "by_unittest", "django": "by_django"}  # The module that drives each runner.


def project_modules() -> list[str]:
    return [name for name, module in list(sys.modules.items()) if in_copy(getattr(module, "__file__", None) or "")]


def warm_up() -> None:
    """Import what every run needs. If that takes in a module of the project, start again without it."""
    gc.disable()  # All that is made here stays.
    if "--cold" not in sys.argv:
        with contextlib.suppress(Exception):
            for name in (f"{__package__}.{DRIVERS[RUNNER]}", "unittest", "difflib", "pdb", "email.parser"):
                importlib.import_module(name)
            for plugin in sys.modules["_pytest.config"].default_plugins if RUNNER == "pytest" else ():
                importlib.import_module(f"_pytest.{plugin}")
        if project_modules():
            os.execv(sys.executable, [sys.executable, "-m", str(__package__), RUNNER, "--cold"])
    for name in project_modules():
        del sys.modules[name]
    gc.freeze()
    gc.enable()


def meet(request: Record, channel: Channel) -> int:
    os.chdir(os.path.join(ROOT, request["Dir"]))
    os.environ["PWD"] = os.getcwd()
    sys.path.insert(0, os.getcwd())  # As python -m has it.
    sys.path_importer_cache.clear()
    loader.mutant, checks.points, checks.observing = request["Switch"], request["Points"] or {}, request["Observe"]
    loader.install()
    redirect.follow_children()
    watch.pass_on(request)
    seen = watch.Watch()
    if request["Record"] or request["Op"] == "host":
        seen.trace_loading()
    from . import host, listing

    if request["Audit"]:
        os.environ.update(host.ONE_THREAD | os.environ)
    if request["Op"] == "list":
        emit(apparent=listing.apparent(request["Files"] or []))
    driver = importlib.import_module(f"{__package__}.{DRIVERS[RUNNER]}")
    return int(driver.meet(host.Work(request, channel, seen)))


def main() -> None:
    if sys.path[0] == os.getcwd() and not getattr(sys.flags, "safe_path", False):
        del sys.path[0]
    warm_up()
    channel = Channel()
    ledger.install()
    request, code = channel.serve(), 1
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
