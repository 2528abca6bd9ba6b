"""Meets a request with unittest alone."""

from __future__ import annotations

import importlib
import os
import sys
import unittest

from . import ROOT, emit, libraries, local
from .cases import Chosen, Row, flattened, unloaded
from .failure import Record
from .host import Work


def load(file: str) -> list[Row]:
    """Import a file by the name that discovery gives it: from the first folder above it that is no package."""
    folder, name = os.path.split(os.path.join(ROOT, file).removesuffix(".py"))
    while os.path.exists(os.path.join(folder, "__init__.py")) and folder != os.getcwd():
        folder, package = os.path.split(folder)
        name = f"{package}.{name}"
    sys.path.insert(0, folder)
    if local(getattr(sys.modules.get(name), "__file__", None) or "<>") not in ("", file):
        del sys.modules[name]  # A file of another folder has the same name.
    suite = unittest.TestLoader().loadTestsFromModule(importlib.import_module(name))
    rows = [Row(case) for case in flattened(suite)]
    for row in rows:
        if hasattr(row.case, "_exception"):  # Its load_tests has failed.
            raise row.case._exception
    return rows


def meet(work: Work) -> int:
    sys.argv[:] = ["python -m unittest"]
    work.watch_files()
    work.stock()
    request = work.request
    rows: list[Row] = []
    uncollected: list[Record] = []
    for file in [request["File"]] if request["Path"] else request["Files"] or []:
        try:
            rows += [row for row in load(file) if row.file == file]
        except (Exception, SystemExit) as error:
            uncollected.append({"row": file, **unloaded(error)})
    if request["Op"] == "list":
        emit(listed=[row.test() for row in rows], uncollected=uncollected, modules=libraries.own())
        return 0
    result = unittest.TextTestRunner(warnings=None if sys.warnoptions else "default").run(
        Chosen(work, rows, uncollected)
    )
    return int(not result.wasSuccessful())
