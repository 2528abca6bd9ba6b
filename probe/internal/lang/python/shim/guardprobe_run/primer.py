"""Has a host import the modules that its tests would import as they run, each in a fork of its own."""

from __future__ import annotations

import gc
import os
import sys
from collections.abc import Callable

from . import libraries
from .swap import Functions
from .watch import Watch


class Primer:
    """Once an import has reached beyond the process's memory, the host is spoiled, and no fork of it may be used."""

    def __init__(self, seen: Watch, obstacle: Callable[[], str], functions: Functions, folder: str) -> None:
        self.seen, self.obstacle, self.functions, self.folder = seen, obstacle, functions, folder
        self.tried: set[str] = set()
        self.spoiled = False

    def load(self, names: list[str]) -> None:
        missing = [name for name in names if name not in sys.modules and name not in self.tried]
        if self.spoiled or not missing:
            return
        self.tried.update(missing)
        os.chdir(self.folder)  # The copy may have been made anew.
        seen, made = self.seen, set(self.seen.made)
        seen.spawned, seen.preparing = False, True
        with seen.loading():
            seen.trace()
            libraries.load(missing)
            lost = seen.pause()
        seen.preparing = False
        self.spoiled = lost or seen.spawned or seen.made != made or bool(self.obstacle())
        self.functions.scan()
        gc.freeze()
