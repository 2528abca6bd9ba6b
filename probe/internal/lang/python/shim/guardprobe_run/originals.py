"""Remembers what stood where hosts write. A host may start after other runs, and must not take their files for its own."""

from __future__ import annotations

import contextlib
import json
import os

from . import HOME, append, keepsakes, loader

LOG = os.path.join(HOME, "originals")


class Originals:
    """What the first host of an audit found at each path. Making it puts all that back."""

    def __init__(self, audit: str) -> None:
        self.known: set[str] = set()
        records = []
        with contextlib.suppress(OSError, ValueError):
            records = [json.loads(line) for line in loader.read(LOG).splitlines()]
        if records[:1] != [{"audit": audit}]:
            keepsakes.remove(LOG)
            append(LOG, {"audit": audit})
            return
        for record in records[1:]:
            self.known.add(record["path"])
            put_back(record["path"], record["content"])

    def note(self, path: str) -> None:
        """Call it before a path is written to. What a host could not keep is passed over."""
        if path in self.known or not keepsakes.is_private(path):
            return
        self.known.add(path)
        if not os.path.lexists(path):
            append(LOG, {"path": path, "content": None})
        elif os.path.isfile(path) and not os.path.islink(path) and os.path.getsize(path) <= keepsakes.MOST_BYTES:
            append(LOG, {"path": path, "content": loader.read(path).hex()})


def put_back(path: str, content: str | None) -> None:
    with contextlib.suppress(OSError):  # A test may have removed its folder, or locked it.
        if content is None:
            keepsakes.remove(path)
        else:
            with open(path, "wb") as file:
                file.write(bytes.fromhex(content))
