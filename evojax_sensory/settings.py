"""Modules whose fields are settings: declared with units and limits, checked, and set by dotted name."""

import dataclasses
import functools
import math
import types
import typing
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, TypeVar

import equinox as eqx
import jax
import pydantic

from .errors import InputError, unknown_name

NONE = "none"
"""How `None` is written on the command line and in TOML, which has no word for it."""

C = TypeVar("C", bound="Configurable")


def setting(default: Any, meaning: str, *, unit: str = "", formerly: Any = dataclasses.MISSING, **limits: float) -> Any:
    """Declare a setting with its meaning, its unit and any of the limits `ge`, `gt`, `le` and `lt`.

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
    formerly: Any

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
        if self.adapter is None or isinstance(value, jax.Array):
            return value
        if isinstance(value, str):
            if value.lower() == NONE and type(None) in typing.get_args(self.annotation):
                return None
            if not value.strip() and self.annotation is not str:
                raise InputError(f"The setting {name} is empty. Give it a value, or leave it out.")
            if typing.get_origin(self.annotation) is tuple:
                value = value.replace(",", " ").split()
        try:
            result = self.adapter.validate_python(value)
        except pydantic.ValidationError as error:
            rule = error.errors()[0]["msg"].split(", unable")[0].replace("Input should", "it should")
            raise InputError(f"The setting {name} cannot be {value!r}: {rule}.") from None
        if isinstance(result, float) and not math.isfinite(result) and result != self.default:
            raise InputError(f"The setting {name} cannot be {value!r}: it should be a finite number.")
        return result.expanduser().absolute() if isinstance(result, Path) else result

    def kind_called(self, kind: Any, name: str) -> type[Configurable]:
        if not self.kinds:
            example = next(iter(declared_settings(self.annotation)))
            raise InputError(f"{name} is a group of settings. Set one of them, such as {name}.{example}.")
        if kind not in self.kinds:
            raise unknown_name(f"{name} called", str(kind), self.kinds)
        return self.kinds[kind]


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
        annotation, limits = hints.get(field.name, type(default)), field.metadata.get("limits", {})
        adapter: pydantic.TypeAdapter[Any] | None = None
        if _is_plain(annotation):
            limited: Any = Annotated[annotation, pydantic.Field(**limits)]
            adapter = pydantic.TypeAdapter(limited)
        meaning, unit = field.metadata.get("meaning", ""), field.metadata.get("unit", "")
        formerly = field.metadata.get("formerly", dataclasses.MISSING)
        found[field.name] = Declared(annotation, default, meaning, unit, adapter, formerly)
    return found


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
