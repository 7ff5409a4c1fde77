"""`Configurable`, whose fields are checked as they are set, and what its class declares about them."""

import copy
import dataclasses
import functools
import inspect
import types
import typing
from typing import Any, ClassVar, TypeVar

import equinox as eqx

from ..errors import InputError, unknown_name
from ._checking import Checker
from ._fields import default_of, setting_fields


class Configurable(eqx.Module):
    """An Equinox module whose fields are checked against their annotations, and can be set and swept by name.

    A field that holds another `Configurable` is a part, and its settings have dotted names
    (`mutation.size`). Where the field's type is abstract, its bare name picks a subclass by `kind`.
    """

    kind: ClassVar[str]

    def __init_subclass__(cls, **options: Any) -> None:
        """Give each field an Equinox converter, so that `__check_init__` meets checked values."""
        super().__init_subclass__(**options)
        _adopt_fields_of_plain_bases(cls)
        for name, annotation in inspect.get_annotations(cls).items():
            if typing.get_origin(annotation) not in (ClassVar, eqx.AbstractVar, eqx.AbstractClassVar):
                setattr(cls, name, _checked_field(cls, name))


C = TypeVar("C", bound=Configurable)


def _adopt_fields_of_plain_bases(cls: type) -> None:
    """A base that is not `Configurable` has given its fields no converters, so they are declared again here."""
    for base in cls.__bases__:
        if issubclass(base, Configurable) or not dataclasses.is_dataclass(base):
            continue
        declared_here = inspect.get_annotations(cls)
        adopted = [field for field in dataclasses.fields(base) if field.name not in declared_here]
        annotations = typing.get_type_hints(base)
        cls.__annotations__ = {field.name: annotations[field.name] for field in adopted} | declared_here
        for field in adopted:
            setattr(cls, field.name, field)


def _checked_field(cls: type, name: str) -> Any:
    written = getattr(cls, name, dataclasses.MISSING)
    field = copy.copy(written) if isinstance(written, dataclasses.Field) else eqx.field(default=written)
    own_converter = field.metadata.get("converter")

    def checked(value: Any) -> Any:
        if own_converter is not None:
            value = own_converter(value)
        declared = declared_settings(cls).get(name)
        return value if declared is None else declared.checked(value, name)

    field.metadata = types.MappingProxyType({**field.metadata, "converter": checked})
    return field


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
