"""Sets up pytest's session fixtures in a host, so that its forks find them there."""

from __future__ import annotations

import contextlib
import os
import sys
from typing import Any

from . import database, emit, local
from .host import Work, decline

DATABASE = "django_db_setup"  # pytest-django asks for this one only as a test starts.


def definitions(item: Any) -> dict[str, Any]:
    """Return the session fixtures of a test, in their order."""
    known = item._fixtureinfo.name2fixturedefs if hasattr(item, "_fixtureinfo") else {}
    used = {name: known[name][-1] for name in getattr(item, "fixturenames", ()) if known.get(name)}
    return {name: definition for name, definition in used.items() if definition.scope == "session"}


def varies(item: Any) -> bool:
    parameters = getattr(getattr(item, "callspec", None), "params", {})
    return any(definition.params or name in parameters for name, definition in definitions(item).items())


def needs_database(item: Any) -> bool:
    if not item.config.pluginmanager.has_plugin("django") or "django.test" not in sys.modules:
        return False
    is_case = issubclass(getattr(item, "cls", None) or object, sys.modules["django.test"].TransactionTestCase)
    asks = not {"db", "transactional_db", DATABASE}.isdisjoint(getattr(item, "fixturenames", ()))
    return is_case or asks or bool(item.get_closest_marker("django_db"))


def shared(items: list[Any]) -> list[str]:
    """Return the session fixtures that each of some tests would set up. With none of the project's own, that is cheap
    enough as it is."""
    used = [definitions(item) for item in items]
    if not used or any(map(varies, items)):
        return []
    names = [name for name, definition in used[0].items() if all(own.get(name) is definition for own in used)]
    if any(map(needs_database, items)):
        # The tests that do not ask for the database are kept from it. One that others lack may have to come first.
        others = {name for own in used for name in own} - {*names, DATABASE, "django_db_blocker"}
        if not any(is_own(own[name]) for own in used for name in others & own.keys()):
            return list(dict.fromkeys([*names, DATABASE]))
    return names if any(is_own(used[0][name]) for name in names) else []


def is_own(definition: Any) -> bool:
    return bool(local(getattr(getattr(definition.func, "__code__", None), "co_filename", "<>")))


def set_up(session: Any, names: list[str]) -> None:
    """Ask for some fixtures in a test's name. Nothing else of that test is started."""
    item = next((item for item in session.items if DATABASE in names and needs_database(item)), session.items[0])
    state = session._setupstate
    state.setup(session)
    state.stack[item] = ([], None)
    try:
        for name in names:
            item._request.getfixturevalue(name)
    finally:
        del state.stack[item]
        item._initrequest()


def open_files() -> int:
    return len(os.listdir("/dev/fd")) if os.path.isdir("/dev/fd") else 0


def attempt(session: Any, work: Work, names: list[str]) -> str:
    """Set up some fixtures, and return why forks cannot share them, or ""."""
    before, seen = open_files(), work.seen
    seen.spawned, seen.preparing = False, True
    seen.trace()
    try:
        if DATABASE in names:
            set_up(session, names[: names.index(DATABASE)])
            with seen.loading():  # Migrations are no part of any test.
                set_up(session, [DATABASE])
        set_up(session, names)
    except BaseException as error:  # If the fault is the fixture's, each run will show it.
        return f"a session fixture raised {type(error).__name__} when it was set up by itself"
    finally:
        lost, seen.preparing = seen.pause(), False
    if lost or seen.spawned or open_files() > before or work.obstacle():
        return "a session fixture leaves a file open, a connection, a thread or a process; keep what it makes in memory"
    return ""


def prepare(session: Any, work: Work) -> None:
    """Set up what the tests share. If that reaches beyond the process's memory, undo it and end the process."""
    names = shared(session.items)
    if not names or work.obstacle():
        return
    emit(prepared=True)
    work.database = DATABASE in names
    why = (DATABASE in names and database.obstacle()) or attempt(session, work, names)
    if why:
        with contextlib.suppress(BaseException):
            session._setupstate.teardown_exact(None)
        decline(why)
