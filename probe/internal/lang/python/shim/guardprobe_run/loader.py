"""Compiles the copy's modules from their present text, with the defect that is switched on."""

from __future__ import annotations

import ast
import contextlib
import marshal
import os
import posix
from collections.abc import Callable
from importlib.machinery import SourceFileLoader
from importlib.util import MAGIC_NUMBER, cache_from_source, source_hash
from io import FileIO
from types import CodeType
from typing import Any

from . import HOME, TEST_SIDE, checks, in_copy, is_library

Mutant = dict[str, Any]  # As Go's type switched has it.

mutant: Mutant | None = None
loaded: set[str] = set()  # The files that came through here, from the copy's root.
reading = False  # Whether a file is being opened in order to be imported.


def read(path: str) -> bytes:
    global reading
    reading = True
    try:
        with FileIO(path) as file:
            return file.read()
    finally:
        reading = False


def mutated(source: bytes, defect: Mutant) -> bytes:
    return source[: defect["Start"]] + str(defect["Text"]).encode() + source[defect["End"] :]


def cached(path: str, source: bytes, settings: str, build: Callable[[Any], CodeType]) -> CodeType:
    """Return a file's code. The cache is keyed by content, so it can't answer for other bytes as a .pyc can."""
    watched = checks.points.get(in_copy(os.path.normpath(path)), [])
    variant = str(checks.observing) if watched else ""
    entry = os.path.join(HOME, "bytecode", source_hash(os.fsencode(path + variant)).hex())
    watcher = read(checks.__file__) if watched else b""  # The cache outlives an upgrade.
    stamp = MAGIC_NUMBER + source_hash(source + watcher + repr([settings, watched]).encode()) + bytes([__debug__])
    with contextlib.suppress(OSError, ValueError, EOFError):
        data = read(entry)
        if data.startswith(stamp):
            code: CodeType = marshal.loads(data[len(stamp) :])
            return code
    try:
        code = build(checks.instrument(path, source, watched) if watched else source)
    except SyntaxError:  # Python limits how deeply blocks nest. A failure that ends the test is seen all the same.
        code = build(source)
    with contextlib.suppress(OSError):
        with FileIO(f"{entry}.{posix.getpid()}", "w") as file:
            file.write(stamp + marshal.dumps(code))
        posix.replace(f"{entry}.{posix.getpid()}", entry)
    return code


def has_bytecode(path: str) -> bool:
    """A fresh environment may have none, and no run writes any there."""
    return posix.access(cache_from_source(path), posix.F_OK)


def install() -> None:
    ordinary = SourceFileLoader.get_code

    def get_code(self: SourceFileLoader, fullname: str) -> CodeType | None:
        path = self.get_filename(fullname)
        file = in_copy(os.path.normpath(path))
        if not file and (not is_library(path) or has_bytecode(path)):
            return ordinary(self, fullname)
        source = read(path)
        if file:
            loaded.add(file)
        if mutant and mutant["File"] == file:
            return self.source_to_code(mutated(source, mutant), path)
        return cached(path, source, "", lambda code: self.source_to_code(code, path))

    SourceFileLoader.get_code = get_code  # type: ignore[method-assign,assignment]


def cache_rewriting() -> None:
    """Give the modules whose assertions pytest rewrites the same cache, and keep it from reading a .pyc of the copy."""
    import pytest
    from _pytest.assertion import rewrite

    module: Any = rewrite
    read_pyc = module._read_pyc

    def rewrite_cached(path: Any, config: Any) -> tuple[os.stat_result, CodeType]:
        source, file = read(str(path)), in_copy(os.path.normpath(path))
        defect = mutant if mutant and mutant["File"] == file else None
        if file and file not in TEST_SIDE:  # The guarded code is a plugin, or has asked for this.
            loaded.add(file)
        if defect:
            source = mutated(source, defect)

        def build(code: Any) -> CodeType:
            tree = ast.parse(code, str(path))
            module.rewrite_asserts(tree, source, str(path), config)
            return compile(tree, str(path), "exec", dont_inherit=True)

        settings = f"{pytest.__version__} {config.getini('enable_assertion_pass_hook')}"
        return os.stat(path), build(source) if defect else cached(str(path), source, settings, build)

    module._rewrite_test = rewrite_cached
    module._read_pyc = lambda source, *rest: None if in_copy(str(source)) else read_pyc(source, *rest)
