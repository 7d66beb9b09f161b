"""What tells one function from another, so that a results folder is continued only by the one that began it.

It is a hash of the bytecode and of the values that the function can read: its defaults, and the variables around it,
through any functions and objects of the user's own. What comes from an installed package counts by its name.
"""

import dis
import hashlib
import sys
import sysconfig
from argparse import Namespace
from collections import deque
from collections.abc import Iterator, Mapping
from enum import Enum
from functools import partial
from numbers import Number
from pathlib import Path, PurePath
from site import getusersitepackages
from types import CodeType, FunctionType, MethodType, ModuleType, SimpleNamespace
from typing import Any

import numpy as np

_LIBRARIES = [*map(sysconfig.get_path, ("stdlib", "platstdlib", "purelib", "platlib")), getusersitepackages()]
_LOADS = ("LOAD_GLOBAL", "LOAD_NAME", "LOAD_DEREF")
_STORES = ("STORE_GLOBAL", "STORE_DEREF")


def fingerprint(function: Any) -> str:
    walk = _Walk(getattr(getattr(function, "func", function), "__module__", None) or "")
    walk.add(function)
    return walk.hash.hexdigest()[:16]


class _Walk:
    def __init__(self, home: str) -> None:
        self.hash = hashlib.sha256()
        self._package = home.partition(".")[0]
        # It holds the objects too, so that no other takes the address of one.
        self._seen: dict[int, tuple[int, Any]] = {}

    def _note(self, *parts: object) -> None:
        self.hash.update(repr(parts).encode())

    def _is_own(self, module: str | None) -> bool:
        """Whether it is a script, a notebook, a module outside the installed ones, or in the method's own package."""
        if module is None or module not in sys.modules:
            return module != "builtins"
        file = getattr(sys.modules[module], "__file__", None)
        if file is None:
            return module == "__main__"
        return module.partition(".")[0] == self._package or not any(map(Path(file).is_relative_to, _LIBRARIES))

    def add(self, value: Any) -> None:
        if value is None or isinstance(value, Number | str | bytes | range | slice | PurePath | Enum | np.dtype):
            return self._note(value)
        if isinstance(value, set | frozenset):
            return self._note(sorted(map(fingerprint, value)))
        if isinstance(value, tuple):
            return self._add_all(value)
        if id(value) in self._seen:
            return self._note("again", self._seen[id(value)][0])
        self._seen[id(value)] = len(self._seen), value
        if isinstance(value, list | deque):
            self._add_all(value)
        elif isinstance(value, Mapping):
            self._add_all(list(value.items()))
        elif isinstance(value, partial):
            self.add((value.func, value.args, sorted(value.keywords.items())))
        elif isinstance(value, MethodType):
            self.add((value.__func__, value.__self__))
        elif isinstance(value, ModuleType):
            self._note(value.__name__)
        elif isinstance(value, FunctionType) and self._is_own(value.__globals__.get("__name__")):
            self._add_function(value)
        elif isinstance(value, type):
            self._add_class(value)
        else:
            self._add_object(value)

    def _add_all(self, items: Any) -> None:
        self._note(len(items))
        for item in items:
            self.add(item)

    def _add_function(self, function: FunctionType) -> None:
        codes = list(_nested(function.__code__))
        for code in codes:
            self._note(code.co_argcount, code.co_kwonlyargcount)
            for instruction in _instructions(code):
                self._note(instruction.opname)
                # A constant's position would change with a docstring.
                is_constant = instruction.opcode in dis.hasconst
                if is_constant and not isinstance(constant := code.co_consts[instruction.arg or 0], CodeType):
                    self.add(constant)
                elif not is_constant:
                    self._note(instruction.argrepr or instruction.arg)
        self.add((function.__defaults__, function.__kwdefaults__))
        cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
        attributes = sorted({name for code in codes for name in code.co_names})
        for name, is_global in _variables_read(codes):
            try:
                value = function.__globals__[name] if is_global else cells[name].cell_contents
            except (KeyError, ValueError):
                continue
            self._add_variable(value, attributes, ())

    def _add_variable(self, value: Any, attributes: list[str], within: tuple[ModuleType, ...]) -> None:
        """Of a module of the user's own, the `attributes` that the function names count too."""
        self.add(value)
        if isinstance(value, ModuleType) and value not in within and self._is_own(value.__name__):
            for name in filter(vars(value).__contains__, attributes):
                self._add_variable(vars(value)[name], attributes, (*within, value))

    def _add_class(self, kind: type) -> None:
        self._note(kind.__name__)
        for base in kind.__mro__:
            for name, member in vars(base).items() if self._is_own(base.__module__) else ():
                if isinstance(member, FunctionType) or not name.startswith(("__", "_abc_")):
                    self.add((name, member.fget if isinstance(member, property) else member))

    def _add_object(self, value: Any) -> None:
        kind = type(value)
        self.add(kind)
        if self._is_own(kind.__module__) or isinstance(value, SimpleNamespace | Namespace):
            slots = [name for base in kind.__mro__ for name in vars(base).get("__slots__", ())]
            self.add((getattr(value, "__dict__", None), [getattr(value, name, None) for name in slots]))
        elif hasattr(kind, "tocoo"):
            entries = value.tocoo()
            self.add((entries.shape, entries.row, entries.col, entries.data))
        elif hasattr(kind, "__array__"):
            array = np.asarray(value.detach().cpu() if hasattr(kind, "detach") else value)
            self._note(array.shape, array.dtype)
            self.add(array.tolist() if array.dtype.hasobject else hashlib.sha256(array.tobytes()).digest())
        elif callable(value) or isinstance(value, classmethod):
            # A decorator of a library, such as a compiler, keeps the function that it stands for.
            self.add((getattr(value, "__name__", None), getattr(value, "__wrapped__", None)))


def _nested(code: CodeType) -> Iterator[CodeType]:
    yield code
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _nested(constant)


def _instructions(code: CodeType) -> list[dis.Instruction]:
    return [each for each in dis.get_instructions(code) if each.opname != "EXTENDED_ARG"]


def _variables_read(codes: list[CodeType]) -> list[tuple[str, bool]]:
    """Their names, and whether they are global. Counters and logs are left out, since every call changes them."""
    read, assigned = set(), set()
    for code in codes:
        instructions = _instructions(code)
        for position, instruction in enumerate(instructions):
            variable = instruction.argval, "DEREF" not in instruction.opname
            if instruction.opname in _STORES:
                assigned.add(variable)
            elif instruction.opname in _LOADS and not _only_writes(instructions[position + 1 : position + 3]):
                read.add(variable)
    return sorted(read - assigned)


def _only_writes(following: list[dis.Instruction]) -> bool:
    """Whether the variable before these is used as in `log.append(x)`, `log[key] = x` or `log[key] += x`."""
    first, second = following[0], following[-1]
    if first.opname in ("LOAD_METHOD", "LOAD_ATTR"):
        return first.argval in ("append", "extend")
    is_key = first.opname in ("LOAD_CONST", "LOAD_SMALL_INT", "LOAD_FAST", "LOAD_FAST_BORROW")
    return is_key and (second.opname == "STORE_SUBSCR" or (second.opname, second.arg) == ("COPY", 2))
