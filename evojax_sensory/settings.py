"""Modules whose fields are settings: declared with units and limits, checked, and set by dotted name."""

import dataclasses
import functools
import math
import reprlib
import types
import typing
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar

import equinox as eqx
import jax
import numpy as np
import pydantic

from ._user_paths import user_path
from .errors import InputError, unknown_name

NONE = "none"
"""How `None` is written on the command line and in TOML, which has no word for it."""

C = TypeVar("C", bound="Configurable")


def setting(default: Any, meaning: str, *, unit: str = "", formerly: Any = dataclasses.MISSING, **limits: float) -> Any:
    """Declare a setting with its meaning, its unit and any of the limits `ge`, `gt`, `le` and `lt`.

    Where it holds several numbers, the limits are those of each.

    Args:
        formerly: for a new setting whose default changes the task, the value under which it is as it was. Results
            that were stored before the setting existed open with that value.
    """
    metadata = {"meaning": meaning, "unit": unit, "limits": limits, "formerly": formerly}
    return eqx.field(default=default, metadata=metadata)


def derived() -> Any:
    """Declare a field that is no setting, but is filled by `Task.read_inputs`."""
    return eqx.field(default=None, kw_only=True, repr=False, metadata={"derived": True})


class Configurable(eqx.Module):
    """An Equinox module whose fields are checked against their annotations, and can be set and swept by name.

    A field that holds another `Configurable` is a part, and its settings have dotted names
    (`mutation.size`). Where the field's type is abstract, its bare name picks a subclass by `kind`.
    """

    kind: ClassVar[str]

    def __check_init__(self) -> None:
        for name, declared in declared_settings(type(self)).items():
            object.__setattr__(self, name, declared.checked(getattr(self, name), name))


@dataclasses.dataclass(frozen=True)
class Declared:
    """One setting as its class declares it."""

    annotation: Any
    default: Any
    meaning: str
    unit: str
    adapter: pydantic.TypeAdapter[Any] | None  # None for what only Python can set: arrays, functions, parts
    limits: pydantic.TypeAdapter[float] | None  # of each number in it
    formerly: Any  # or `dataclasses.MISSING`

    @property
    def is_part(self) -> bool:
        return isinstance(self.annotation, type) and issubclass(self.annotation, Configurable)

    @property
    def kinds(self) -> dict[str, type[Configurable]]:
        """The classes that an abstract part can be."""
        return kinds_of(self.annotation) if self.is_part else {}

    def checked(self, value: Any, name: str) -> Any:
        if self.is_part and isinstance(value, str):
            return self.kind_called(value, name)()
        if isinstance(value, jax.core.Tracer):
            return value
        try:
            result = self._of_its_type(value, name)
            self._check_numbers(result, value, name)
        except pydantic.ValidationError as error:
            rule = error.errors()[0]["msg"].split(", unable")[0].replace("Input should", "it should")
            raise _refusal(name, value, rule) from None
        return result

    def _of_its_type(self, value: Any, name: str) -> Any:
        if self.adapter is None and isinstance(value, str) and _is_collection(self.annotation):
            raise InputError(f"The setting {name} cannot be given as text. Declare it as in tuple[float, ...].")
        if self.adapter is None or isinstance(value, jax.Array):
            return value
        if isinstance(value, str):
            alternatives = _alternatives(self.annotation)
            if value.lower() == NONE and type(None) in alternatives:
                return None
            if not value.strip() and self.annotation is not str:
                raise InputError(f"The setting {name} is empty. Give it a value, or leave it out.")
            if all(typing.get_origin(each) is tuple for each in alternatives if each is not type(None)):
                value = value.replace(",", " ").split()
        return _with_whole_paths(self.adapter.validate_python(value))

    def _check_numbers(self, result: Any, given: Any, name: str) -> None:
        is_data = eqx.is_array(result) and self.adapter is None and self.limits is None
        if is_data:  # in which NaN may stand for a missing measurement
            return
        for number in _numbers_in(result):
            if self.limits is not None:
                self.limits.validate_python(number)
            if isinstance(number, float) and not math.isfinite(number) and not self._is_in_default(number):
                raise _refusal(name, given, "it should be a finite number")

    def _is_in_default(self, number: float) -> bool:
        return any(number == usual or (math.isnan(number) and math.isnan(usual)) for usual in _numbers_in(self.default))

    def kind_called(self, kind: Any, name: str) -> type[Configurable]:
        if not self.kinds:
            example = next(iter(declared_settings(self.annotation)))
            raise InputError(f"{name} is a group of settings. Set one of them, such as {name}.{example}.")
        if kind not in self.kinds:
            raise unknown_name(f"{name} called", str(kind), self.kinds)
        return self.kinds[kind]


def _refusal(name: str, value: Any, rule: str) -> InputError:
    shown = repr(value) if isinstance(value, str) else reprlib.repr(value)
    return InputError(f"The setting {name} cannot be {shown}: {rule}.")


def _numbers_in(value: Any) -> Iterator[float]:
    """An array is stood for by its extremes, which are NaN if any of its numbers is."""
    if isinstance(value, int | float):
        yield value
    elif isinstance(value, tuple | list):
        for item in value:
            yield from _numbers_in(item)
    elif eqx.is_array(value) and not isinstance(value, jax.core.Tracer) and _holds_numbers(value):
        yield float(np.asarray(value).min())
        yield float(np.asarray(value).max())


def _holds_numbers(array: Any) -> bool:
    return bool(array.size) and isinstance(array.dtype, np.dtype) and array.dtype.kind in "iuf"


def _with_whole_paths(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(map(_with_whole_paths, value))
    return user_path(value).absolute() if isinstance(value, Path) else value


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def _is_collection(annotation: Any) -> bool:
    kinds = [typing.get_origin(each) or each for each in _alternatives(annotation) if each is not type(None)]
    return all(kind in (tuple, list, np.ndarray, jax.Array) for kind in kinds)


@functools.cache
def declared_settings(cls: type) -> dict[str, Declared]:
    try:
        hints = typing.get_type_hints(cls)
    except NameError:  # postponed annotations that name something local
        hints = {}
    found = {}
    for field in dataclasses.fields(cls):
        if field.metadata.get("derived") or not field.init:
            continue
        default = field.default if field.default_factory is dataclasses.MISSING else field.default_factory()
        annotation = hints.get(field.name, type(default))
        adapter = pydantic.TypeAdapter(annotation) if _is_plain(annotation) else None
        limits = _limits_of(field)
        meaning, unit = field.metadata.get("meaning", ""), field.metadata.get("unit", "")
        formerly = field.metadata.get("formerly", dataclasses.MISSING)
        found[field.name] = Declared(annotation, default, meaning, unit, adapter, limits, formerly)
    return found


def _limits_of(field: dataclasses.Field[Any]) -> pydantic.TypeAdapter[float] | None:
    if not (limits := field.metadata.get("limits")):
        return None
    limited: Any = Annotated[float, pydantic.Field(**limits)]
    return pydantic.TypeAdapter(limited)


class Described(NamedTuple):
    value: Any
    declared: Declared


def describe_settings(subject: Configurable | type[Configurable]) -> dict[str, Described]:
    """Every setting by its dotted name: the values of an instance, or the defaults of a class."""
    found = {}
    for name, declared in declared_settings(subject if isinstance(subject, type) else type(subject)).items():
        value = declared.default if isinstance(subject, type) else getattr(subject, name)
        if not isinstance(value, Configurable):
            found[name] = Described(value, declared)
            continue
        if declared.kinds:
            found[name] = Described(getattr(value, "kind", type(value).__qualname__), declared)
        found |= {f"{name}.{inner}": each for inner, each in describe_settings(value).items()}
    return found


def with_settings(subject: C | type[C], values: Mapping[str, Any], prefix: str = "") -> C:
    """Make an instance of a class, or a changed copy of an instance, from settings by dotted name."""
    if not isinstance(subject, type) and not values:
        return subject
    arguments = setting_arguments(subject, values, prefix)
    cls = subject if isinstance(subject, type) else type(subject)
    for name, declared in declared_settings(cls).items():
        if name not in arguments and declared.default is dataclasses.MISSING and isinstance(subject, type):
            raise InputError(f"The setting {prefix}{name} has no default. Give it a value.")
    return subject(**arguments) if isinstance(subject, type) else dataclasses.replace(subject, **arguments)


def setting_arguments(
    subject: Configurable | type[Configurable], values: Mapping[str, Any], prefix: str = ""
) -> dict[str, Any]:
    """The checked value of each field that `values` touches."""
    fields = declared_settings(subject if isinstance(subject, type) else type(subject))
    arguments = {}
    for name in dict.fromkeys(dotted.partition(".")[0] for dotted in values):
        inner = {key.partition(".")[2]: value for key, value in values.items() if key.startswith(f"{name}.")}
        declared = fields.get(name)
        part = declared and (declared.default if isinstance(subject, type) else getattr(subject, name))
        if declared is None or (inner and not isinstance(part, Configurable)):
            wrong = next(key for key in values if key.partition(".")[0] == name and (not inner or key != name))
            raise unknown_name("setting", prefix + wrong, (prefix + key for key in describe_settings(subject)))
        if not isinstance(part, Configurable):
            arguments[name] = declared.checked(values[name], prefix + name)
            continue
        chosen = values.get(name, part)
        if not isinstance(chosen, Configurable):
            chosen = part if chosen == getattr(part, "kind", None) else declared.kind_called(chosen, prefix + name)
        arguments[name] = with_settings(chosen, inner, f"{prefix}{name}.")
    return arguments


def _is_plain(annotation: Any) -> bool:
    origin, arguments = typing.get_origin(annotation), typing.get_args(annotation)
    if origin in (typing.Union, types.UnionType, tuple):
        return all(each in (Ellipsis, type(None)) or _is_plain(each) for each in arguments)
    return origin is Literal or annotation in (bool, int, float, str, Path)


def kinds_of(cls: type[C]) -> dict[str, type[C]]:
    """The subclasses that can be asked for by name."""
    found = {cls.kind: cls} if "kind" in vars(cls) else {}
    for subclass in cls.__subclasses__():
        found |= kinds_of(subclass)
    return found
