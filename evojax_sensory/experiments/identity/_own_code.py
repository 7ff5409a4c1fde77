"""A digest of the user's own Python that a method runs, for what a traced program cannot show.

It is made from bytecode. It follows the functions, classes and constants that the code names, and stops at installed
libraries. Which object an attribute belongs to is not known before the code runs, so every attribute that is named is
looked for in every class and module of the user's that has been met.
"""

import dataclasses
import functools
import itertools
import types
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import jax
import numpy as np

from ...settings import Configurable
from ...task import Task
from ..design import is_users_own
from ._bytecode import BytecodeReader
from ._digests import describe_array, digest_of_text

_CALLED_IMPLICITLY = ("__call__", "__init__", "__post_init__", "__getitem__")


def digest_of_code(
    roots: Iterable[object], classes: Iterable[type] = (), settings: Mapping[str, object] | None = None
) -> str:
    """Digest the functions in `roots`. The attributes that they name are also sought in `classes` and `settings`."""
    describer = _Describer(classes, {} if settings is None else settings)
    lines = [describer.describe(root) for root in roots]
    lines += describer.describe_named_attributes()
    return digest_of_text("\n".join(lines))


class _Namespace:
    """Unlike `types.SimpleNamespace`, it can be a key."""

    def __init__(self, values: Mapping[str, object]) -> None:
        vars(self).update(values)


class _Describer:
    """Turns Python objects into text. Dicts whose values are None serve as sets that keep their order."""

    def __init__(self, classes: Iterable[type], settings: Mapping[str, object]) -> None:
        self._numbers: dict[int, int] = {}  # of all that has been described, by its id
        self._alive: list[object] = []  # so that no id is used twice
        self._owners: dict[object, None] = {_Namespace(settings): None}  # in which attributes are looked for
        self._attributes = dict.fromkeys(_CALLED_IMPLICITLY)
        for cls in classes:
            self._note_class(cls)

    def describe_named_attributes(self) -> list[str]:
        """Describing one may name more, so this goes on until nothing is new."""
        lines = []
        done: set[tuple[object, str]] = set()
        while new := [pair for pair in itertools.product(self._owners, self._attributes) if pair not in done]:
            done.update(new)
            for owner, name in new:
                if name in vars(owner) and not _belongs_to_settings(owner, name):
                    lines.append(f"{name}: {self.describe(vars(owner)[name])}")
        return lines

    def describe(self, value: object) -> str:
        if _is_a_path(value):
            return "a path"  # which changes when a project is moved
        if value is None or isinstance(value, int | float | complex | str | bytes | range | slice):
            return repr(value)
        if isinstance(value, np.ndarray | np.generic | jax.Array) and not isinstance(value, jax.core.Tracer):
            return describe_array(value)
        if isinstance(value, tuple):
            self._note_class(type(value))  # a named tuple may have methods
            return self._describe_all(value)
        if callable(value) and hasattr(value, "__wrapped__") and not _is_own_function(value):  # as by jax.jit
            return self.describe(value.__wrapped__)

        # Anything else may refer to itself, so it is described once, and from then on known by its number.
        if id(value) in self._numbers:
            return f"#{self._numbers[id(value)]}"
        self._numbers[id(value)] = len(self._numbers)
        self._alive.append(value)
        return self._describe_new(value)

    def _describe_new(self, value: Any) -> str:
        if isinstance(value, list):
            return self._describe_all(value)
        if isinstance(value, set | frozenset):
            return self._describe_all(sorted(value, key=repr))
        if isinstance(value, Mapping):
            return self._describe_all(value.items())
        if isinstance(value, types.ModuleType):
            return self._describe_module(value)
        if isinstance(value, type):
            self._note_class(value)
            return "class" if own_bases_of(value) else value.__name__
        if _is_own_function(value):
            return self._describe_function(value)
        if isinstance(value, functools.partial):
            return self._describe_all([value.func, value.args, value.keywords])
        if isinstance(value, types.MethodType):
            return self._describe_all([value.__func__, value.__self__])
        if isinstance(value, property):
            return self.describe(value.fget)
        if isinstance(value, functools.cached_property):
            return self.describe(value.func)
        return self._describe_instance(value)

    def _describe_all(self, values: Iterable[object]) -> str:
        texts = [self.describe(value) for value in values]
        return f"[{', '.join(texts)}]"

    def _describe_module(self, module: types.ModuleType) -> str:
        if not is_users_own(module.__name__):
            return module.__name__
        self._owners[module] = None
        return "module"

    def _describe_function(self, function: types.FunctionType) -> str:
        defaults = self._describe_all([function.__defaults__, function.__kwdefaults__])
        body = BytecodeReader(function, self.describe, self._note_attribute).text()
        return f"{defaults} {body}"

    def _describe_instance(self, instance: object) -> str:
        cls = type(instance)
        self._note_class(cls)
        if own_bases_of(cls):
            return self.describe(getattr(instance, "__dict__", None))
        if hasattr(instance, "__name__"):  # such as a library's function
            return str(instance.__name__)
        return cls.__name__ + self._describe_all(_arrays_in(instance))

    def _note_attribute(self, name: str) -> None:
        self._attributes[name] = None

    def _note_class(self, cls: type) -> None:
        own_bases = own_bases_of(cls)
        self._owners |= dict.fromkeys(own_bases)

        # What a library calls on the user's subclass is named nowhere in the user's code.
        inherited: set[str] = set()
        for base in cls.__mro__:
            if base not in own_bases:
                inherited.update(vars(base))
        for base in own_bases:
            for name in vars(base):
                if name in inherited and _may_be_a_hook(name):
                    self._note_attribute(name)


def own_bases_of(cls: type) -> list[type]:
    """Those of a class and its ancestors that the user wrote."""
    return [base for base in cls.__mro__ if is_users_own(base.__module__)]


def _is_own_function(value: object) -> bool:
    return isinstance(value, types.FunctionType) and is_users_own(value.__globals__.get("__name__", ""))


def _is_a_path(value: object) -> bool:
    if isinstance(value, str):
        return Path(value).is_absolute()
    return isinstance(value, Path)


def _arrays_in(instance: object) -> list[np.ndarray]:
    """The numbers that a library's object holds, such as a table or an interpolated curve."""
    if hasattr(instance, "__array__") and not isinstance(instance, jax.core.Tracer):
        return [np.asarray(instance)]
    attributes = getattr(instance, "__dict__", {})
    return [value for value in attributes.values() if isinstance(value, np.ndarray)]


def _may_be_a_hook(name: str) -> bool:
    """A task's own hooks have digests of their own, or like its figures, compute nothing that is stored."""
    return not name.startswith("__") and not hasattr(Task, name)


def _belongs_to_settings(owner: object, name: str) -> bool:
    """A setting's value is compared as such, and a new setting or default changes no stored experiment."""
    if not (isinstance(owner, type) and issubclass(owner, Configurable)):
        return False
    return name == "__init__" or any(field.name == name for field in dataclasses.fields(owner))
