"""`Configurable`, whose fields are checked as they are set, and what its class declares about them."""

import copy
import dataclasses
import functools
import types
import typing
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, ClassVar, TypeVar, dataclass_transform

import equinox as eqx

from ..errors import InputError, unknown_name
from ._checking import Checker
from ._fields import default_of, setting_fields

if TYPE_CHECKING:  # type checkers cannot follow `type(…)`, and would then let a misspelt setting pass
    from equinox._module._module import _ModuleMeta as _ModuleType
else:
    _ModuleType = type(eqx.Module)


@dataclass_transform(field_specifiers=(dataclasses.field, eqx.field))
class ConfigurableType(_ModuleType):
    """Gives each setting of a new class an Equinox converter, so that `__check_init__` meets checked values."""

    def __init__(cls: Any, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        for field in setting_fields(cls):
            cls.__dataclass_fields__[field.name] = _checked_field(cls, field)
        if cls.__dataclass_params__.init:
            typing.no_type_check(cls.__init__)  # it takes text too, which a run-time type checker would refuse


class Configurable(eqx.Module, metaclass=ConfigurableType):
    """An Equinox module whose fields are checked against their annotations, and can be set and swept by name.

    A field that holds another `Configurable` is a part, and its settings have dotted names
    (`mutation.size`). Where the field's type is abstract, its bare name picks a subclass by `kind`.
    """

    kind: ClassVar[str]


C = TypeVar("C", bound=Configurable)


@dataclasses.dataclass(frozen=True)
class _Converted:
    """A value that has already been through the converter that the user gave its field."""

    value: Any


def _checked_field(cls: type, field: dataclasses.Field[Any]) -> dataclasses.Field[Any]:
    """A copy, since an inherited field is shared with the class that declared it."""
    own_converter = field.metadata.get("own_converter", field.metadata.get("converter"))

    def checked(value: Any) -> Any:
        if isinstance(value, _Converted):
            value = value.value
        elif own_converter is not None:
            value = own_converter(value)
        return declared_settings(cls)[field.name].checked(value, field.name)

    copied = copy.copy(field)
    copied.metadata = types.MappingProxyType({**field.metadata, "converter": checked, "own_converter": own_converter})
    return copied


def as_converted(cls: type, values: Mapping[str, Any]) -> dict[str, Any]:
    """Arguments with which the fields get these values, even if the user's converter would change them again."""
    if makes_its_own_fields(cls):
        return dict(values)
    with_converters = {field.name for field in setting_fields(cls) if field.metadata["own_converter"] is not None}
    arguments = dict(values)
    for name in with_converters.intersection(values):
        if not isinstance(values[name], _Converted):
            arguments[name] = _Converted(values[name])
    return arguments


def makes_its_own_fields(cls: Any) -> bool:
    has_generated_init = cls.__dataclass_params__.init
    return hasattr(cls, "__post_init__") or not has_generated_init


@dataclasses.dataclass(frozen=True)
class Declared:
    """One setting as its class declares it."""

    annotation: Any
    default: Any
    meaning: str
    unit: str
    formerly: Any  # or `dataclasses.MISSING`
    checker: Checker

    @property
    def is_part(self) -> bool:
        return isinstance(self.annotation, type) and issubclass(self.annotation, Configurable)

    @property
    def can_be_text(self) -> bool:
        """Whether the command line can give it. Arrays and functions need Python."""
        return self.is_part or self.checker.reads_text

    @property
    def kinds(self) -> dict[str, type[Configurable]]:
        """The classes that an abstract part can be."""
        return kinds_of(self.annotation) if self.is_part else {}

    def checked(self, value: Any, name: str) -> Any:
        if self.is_part and isinstance(value, str):
            return self.kind_called(value, name)()
        return self.checker(value, name)

    def kind_called(self, kind: Any, name: str) -> type[Configurable]:
        if not self.kinds:
            example = next(iter(declared_settings(self.annotation)))
            raise InputError(f"{name} is a group of settings. Set one of them, such as {name}.{example}.")
        if kind not in self.kinds:
            raise unknown_name(f"{name} called", str(kind), self.kinds)
        return self.kinds[kind]


@functools.cache
def declared_settings(cls: type) -> types.MappingProxyType[str, Declared]:
    try:
        annotations = typing.get_type_hints(cls)
    except NameError:  # postponed annotations that name something local
        annotations = {}
    found = {}
    for field in setting_fields(cls):
        default = default_of(field)
        annotation = annotations.get(field.name, type(default))
        found[field.name] = Declared(
            annotation=annotation,
            default=default,
            meaning=field.metadata.get("meaning", ""),
            unit=field.metadata.get("unit", ""),
            formerly=field.metadata.get("formerly", dataclasses.MISSING),
            checker=Checker(annotation, default, field.metadata.get("limits", {})),
        )
    return types.MappingProxyType(found)


def kind_of(part: Configurable) -> str:
    """The name by which it is asked for, or else that of its class."""
    return getattr(part, "kind", type(part).__qualname__)


def kinds_of(cls: type[C]) -> dict[str, type[C]]:
    """The subclasses that can be asked for by name."""
    found = {cls.kind: cls} if "kind" in vars(cls) else {}
    for subclass in cls.__subclasses__():
        found |= kinds_of(subclass)
    return found
