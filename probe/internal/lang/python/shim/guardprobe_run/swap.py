"""Switches a defect on in a process that has already imported its module, by giving functions new code."""

from __future__ import annotations
import __future__

import ast
import collections
import gc
import os
import warnings
from collections.abc import Iterator
from types import CodeType, FunctionType

from guardprobe_inject.text import first_line

from . import ROOT, in_copy, loader

Swaps = list[tuple[FunctionType, CodeType]]  # Functions, with the code that they are to get.


class Functions:
    """The live functions of the copy, by file."""

    def __init__(self, early: dict[str, set[int]], in_fixtures: dict[str, set[int]]) -> None:
        self.early, self.in_fixtures = early, in_fixtures
        self.mutant: loader.Mutant | None = None  # The last one that was prepared.
        self.swaps: Swaps | None = None
        self.live: dict[str, list[FunctionType]] = collections.defaultdict(list)
        self.scan()

    def scan(self) -> None:
        """Add the functions that were made since the heap was last frozen."""
        self.mutant = None
        for value in gc.get_objects():
            if type(value) is FunctionType and value.__code__.co_filename.startswith(ROOT):
                self.live[in_copy(os.path.normpath(value.__code__.co_filename))].append(value)

    def prepare(self, mutant: loader.Mutant | None) -> None:
        """Compile a defect, if there is one, for the next fork. That changes no function."""
        if mutant and mutant != self.mutant:
            self.mutant, self.swaps = mutant, self.swaps_for(mutant)

    def switch_on(self) -> bool:
        """Report whether the process is now as if it had imported the defective text. If not, it must not be used."""
        loader.mutant = self.mutant
        for function, code in self.swaps or ():
            function.__code__ = code
        return self.swaps is not None

    def swaps_for(self, mutant: loader.Mutant) -> Swaps | None:
        """Return None if the defect takes an import."""
        file, (first, last) = mutant["File"], mutant["Unit"]
        if file not in loader.loaded:
            return []
        if not first or not self.early.get(file, set()).isdisjoint(range(mutant["From"], mutant["To"] + 1)):
            return None
        if not self.in_fixtures.get(file, set()).isdisjoint(range(first, last + 1)):
            return None  # It may be a generator that is still under way, with its old code.
        starts = range(first, min(last, mutant["Line"]) + 1)
        affected = [function for function in self.live[file] if function.__code__.co_firstlineno in starts]
        if not affected:  # Something has taken the function apart, and may hold its code in another form.
            return None
        swaps = []
        try:
            with warnings.catch_warnings():  # What the host prints or remembers would reach every later fork.
                warnings.simplefilter("ignore")
                codes = list(nested(compile_unit(mutant, [function.__code__ for function in affected])))
            for function in affected:
                old = function.__code__
                (new,) = (c for c in codes if (c.co_name, c.co_firstlineno) == (old.co_name, old.co_firstlineno))
                if new.co_freevars != old.co_freevars:
                    return None
                swaps.append((function, new))
        except (SyntaxError, ValueError, OSError, RecursionError):
            return None
        return swaps


def compile_unit(mutant: loader.Mutant, live: list[CodeType]) -> CodeType:
    """Compile only the function that holds the defect, on its own lines and inside a class of the right name."""
    source = loader.read(os.path.join(ROOT, mutant["File"]))
    changed = loader.mutated(source, mutant).splitlines(keepends=True)
    first, last = mutant["Unit"]
    text = b"".join(changed[first - 1 : last + len(changed) - len(source.splitlines())])
    lead = b"\n" * (first - 1)
    if text[:1].isspace():
        owners = mutant["Scope"].split(".")[:-1]
        lead = (f"class {owners[-1]}:" if owners else "if 1:").encode() + lead
    tree = ast.parse(lead + text)
    keep_closures(tree, live)
    flags = live[0].co_flags & __future__.annotations.compiler_flag
    code: CodeType = compile(tree, live[0].co_filename, "exec", flags, dont_inherit=True)
    return code


def keep_closures(tree: ast.AST, live: list[CodeType]) -> None:
    """Have each function name the outer variables that it has now. New code must fit the closure, used or not."""
    outer = {(code.co_name, code.co_firstlineno): sorted({*code.co_freevars} - {"__class__"}) for code in live}
    for node in ast.walk(tree) if any(outer.values()) else ():
        if isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)):
            names = outer.get((node.name, first_line(node)))
            if names:
                node.body.insert(0, ast.copy_location(ast.Nonlocal(names), node.body[0]))


def nested(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested(constant)
