"""A digest of the user's own Python that a method runs, for what a traced program cannot show.

It is made from bytecode, so comments, docstrings, layout and the names of variables do not count. It follows the
functions, classes and constants that the code names, and stops at installed libraries.
"""

import contextlib
import dataclasses
import dis
import functools
import hashlib
import itertools
import types
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np

from ...settings import Configurable
from ...task import Task
from ..design import import_own, is_users_own

_CALLED_UNNAMED = "__call__", "__init__", "__post_init__", "__getitem__"
_SAY_NOTHING = {"NOP", "EXTENDED_ARG", "RESUME", "MAKE_CELL", "COPY_FREE_VARS"}


def digest_of_code(
    roots: Iterable[Any], classes: Iterable[type] = (), settings: Mapping[str, Any] | None = None
) -> str:
    """Of the functions in `roots`. The attributes that they name are also looked for in `classes` and `settings`."""
    reader = _Reader(classes, settings or {})
    text = "\n".join([*map(reader.describe, roots), *reader.named_attributes()])
    return hashlib.sha256(text.encode()).hexdigest()[:24]


def describe_array(array: Any) -> str:
    """As a program would see it, which is usually in 32 bits."""
    if isinstance(array, jax.Array) and jnp.issubdtype(array.dtype, jax.dtypes.prng_key):
        array = jr.key_data(array)
    values = np.asarray(array)
    if values.dtype.kind in "fc":
        with np.errstate(over="ignore"):
            values = values.astype(jax.dtypes.canonicalize_dtype(values.dtype))
    content = repr(values.tolist()).encode() if values.dtype == object else values.tobytes()
    return f"{values.dtype}{values.shape} {hashlib.sha256(content).hexdigest()}"


class _Settings:
    def __init__(self, values: Mapping[str, Any]) -> None:
        vars(self).update(values)


class _Reader:
    def __init__(self, classes: Iterable[type], settings: Mapping[str, Any]) -> None:
        self._numbers: dict[int, int] = {}  # of all that has been described, by its id
        self._alive: list[Any] = []  # so that no id is used twice
        self._owners: dict[Any, None] = {_Settings(settings): None}  # in which attributes are looked for
        self._attributes = dict.fromkeys(_CALLED_UNNAMED)
        for cls in classes:
            self._add_class(cls)

    def named_attributes(self) -> Iterator[str]:
        """Describing one may name more, so this goes on until nothing is new."""
        done: set[tuple[Any, str]] = set()
        while new := [pair for pair in itertools.product(self._owners, self._attributes) if pair not in done]:
            done.update(new)
            for owner, name in new:
                if name in vars(owner) and not _belongs_to_settings(owner, name):
                    yield f"{name}: {self.describe(vars(owner)[name])}"

    def describe(self, value: Any) -> str:
        if isinstance(value, Path) or (isinstance(value, str) and Path(value).is_absolute()):
            return "a path"  # which changes when a project is moved
        if value is None or isinstance(value, int | float | complex | str | bytes | range | slice):
            return repr(value)
        if isinstance(value, np.ndarray | np.generic | jax.Array) and not isinstance(value, jax.core.Tracer):
            return describe_array(value)
        if isinstance(value, tuple):
            self._add_class(type(value))
            return self._each(value)
        if callable(value) and hasattr(value, "__wrapped__") and not _is_own_function(value):  # as by jax.jit
            return self.describe(value.__wrapped__)
        if id(value) in self._numbers:
            return f"#{self._numbers[id(value)]}"
        self._numbers[id(value)] = len(self._numbers)
        self._alive.append(value)
        return self._describe_once(value)

    def _describe_once(self, value: Any) -> str:
        if isinstance(value, list):
            return self._each(value)
        if isinstance(value, set | frozenset):
            return self._each(sorted(value, key=repr))
        if isinstance(value, Mapping):
            return self._each(value.items())
        if isinstance(value, types.ModuleType):
            if not is_users_own(value.__name__):
                return value.__name__
            self._owners[value] = None
            return "module"
        if isinstance(value, type):
            return "class" if self._add_class(value) else value.__name__
        if _is_own_function(value):
            return self._function(value)
        return self._wrapper_or_instance(value)

    def _wrapper_or_instance(self, value: Any) -> str:
        if isinstance(value, functools.partial):
            return self._each([value.func, value.args, value.keywords])
        if isinstance(value, types.MethodType):
            return self._each([value.__func__, value.__self__])
        if isinstance(value, property):
            return self.describe(value.fget)
        if isinstance(value, functools.cached_property):
            return self.describe(value.func)
        if self._add_class(type(value)):
            return self.describe(getattr(value, "__dict__", None))
        if hasattr(value, "__name__"):
            return str(value.__name__)
        return type(value).__name__ + self._each(_arrays_in(value))

    def _each(self, values: Iterable[Any]) -> str:
        return f"[{', '.join(self.describe(value) for value in values)}]"

    def _add_class(self, cls: type) -> bool:
        """Whether it is the user's."""
        own = [base for base in cls.__mro__ if is_users_own(base.__module__)]
        self._owners |= dict.fromkeys(own)
        # What a library calls on the user's subclass is named nowhere in the user's code.
        inherited = {name for base in cls.__mro__ if base not in own for name in vars(base)}
        overridden = [name for base in own for name in vars(base) if name in inherited]
        self._attributes |= dict.fromkeys(name for name in overridden if _may_be_a_hook(name))
        return bool(own)

    def _function(self, function: types.FunctionType) -> str:
        defaults = self._each([function.__defaults__, function.__kwdefaults__])
        names = {}
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or (), strict=True):
            with contextlib.suppress(ValueError):  # the variable has no value yet
                names[name] = cell.cell_contents
        return f"{defaults} {self._code(function.__code__, function.__globals__, names, {})}"

    def _code(
        self, code: types.CodeType, module: Mapping[str, Any], closure: Mapping[str, Any], outer: dict[str, int]
    ) -> str:
        """Variables are numbered: the arguments in their order, and then the others as they appear."""
        variables = dict(outer)

        def variable(name: str) -> str:
            if name in closure and name in code.co_freevars:
                return self.describe(closure[name])
            return f"v{variables.setdefault(name, len(variables))}"

        words = [variable(name) for name in code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]]
        constants: list[Any] = []
        for step in dis.get_instructions(code):
            if step.opname in _SAY_NOTHING or step.opname == "LOAD_CLOSURE":
                continue
            words.append(step.opname)
            if step.opcode in dis.haslocal or step.opcode in dis.hasfree:
                names = step.argval if isinstance(step.argval, tuple) else [step.argval]
                words += map(variable, names)
            elif step.opname == "LOAD_GLOBAL":
                words.append(self.describe(module[step.argval]) if step.argval in module else step.argval)
            elif step.opname == "IMPORT_NAME":
                level, names = constants[-2:]
                modules = import_own(module, "." * level + step.argval, names or ())
                words += [step.argval, *map(self.describe, modules)]
            elif step.opcode in dis.hasname:
                self._attributes[step.argval] = None
                words.append(step.argval)
            elif step.opcode in dis.hasconst:
                constant = code.co_consts[step.arg or 0]
                constants.append(constant)
                is_code = isinstance(constant, types.CodeType)
                words.append(self._code(constant, module, closure, variables) if is_code else self.describe(constant))
            else:
                if step.opname == "LOAD_SMALL_INT":  # from Python 3.14 on
                    constants.append(step.arg)
                words.append(str(step.arg))
        return " ".join(words)


def _is_own_function(value: Any) -> bool:
    return isinstance(value, types.FunctionType) and is_users_own(value.__globals__.get("__name__", ""))


def _arrays_in(instance: Any) -> list[Any]:
    """The numbers that a library's object holds, such as a table or an interpolated curve."""
    if hasattr(instance, "__array__") and not isinstance(instance, jax.core.Tracer):
        return [np.asarray(instance)]
    return [value for value in getattr(instance, "__dict__", {}).values() if isinstance(value, np.ndarray)]


def _may_be_a_hook(name: str) -> bool:
    """A task's own hooks have digests of their own, or like its figures, compute nothing that is stored."""
    return not name.startswith("__") and not hasattr(Task, name)


def _belongs_to_settings(owner: Any, name: str) -> bool:
    """A setting's value is compared as such, and a new setting or default changes no stored experiment."""
    if not (isinstance(owner, type) and issubclass(owner, Configurable)):
        return False
    return name == "__init__" or any(field.name == name for field in dataclasses.fields(owner))
