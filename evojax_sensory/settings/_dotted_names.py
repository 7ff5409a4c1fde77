"""Reading and changing settings by dotted name, such as `mutation.size`."""

import dataclasses
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from ..errors import InputError, unknown_name
from ._configurable import C, Configurable, Declared, as_converted, declared_settings, kind_of

_Subject = Configurable | type[Configurable]  # a class stands for its defaults


class Described(NamedTuple):
    value: Any
    declared: Declared


def describe_settings(subject: _Subject) -> dict[str, Described]:
    """Every setting by its dotted name: the values of an instance, or the defaults of a class."""
    found = {}
    for name, declared in declared_settings(class_of(subject)).items():
        value = _value_of(subject, name)
        if not isinstance(value, Configurable):
            found[name] = Described(value, declared)
            continue
        if declared.kinds:
            found[name] = Described(kind_of(value), declared)
        for inner_name, described in describe_settings(value).items():
            found[f"{name}.{inner_name}"] = described
    return found


def with_settings(
    subject: C | type[C], values: Mapping[str, Any], prefix: str = "", make: Callable[..., C] | None = None
) -> C:
    """Make an instance of a class, or a changed copy of an instance, from settings by dotted name.

    Args:
        prefix: what stands before these names where the user wrote them, for messages.
        make: what takes the fields' values, if not the class itself.
    """
    if isinstance(subject, type):
        arguments = _changed_fields(subject, values, prefix)
        _require_those_without_defaults(subject, arguments, prefix)
        return (make or subject)(**arguments)
    if not values:
        return subject
    unchanged = {name: getattr(subject, name) for name in declared_settings(type(subject))}
    arguments = as_converted(type(subject), unchanged) | _changed_fields(subject, values, prefix)
    return (make or type(subject))(**arguments)


def _require_those_without_defaults(cls: type, arguments: Mapping[str, Any], prefix: str) -> None:
    for name, declared in declared_settings(cls).items():
        if name not in arguments and declared.default is dataclasses.MISSING:
            raise InputError(f"The setting {prefix}{name} has no default. Give it a value.")


def _changed_fields(subject: _Subject, values: Mapping[str, Any], prefix: str) -> dict[str, Any]:
    """The checked value of each field that `values` touches."""
    fields = declared_settings(class_of(subject))
    changed = {}
    for dotted in values:
        name, dot, _ = dotted.partition(".")
        is_part = name in fields and isinstance(_value_of(subject, name), Configurable)
        if name not in fields or (dot and not is_part):
            known = [prefix + each for each in describe_settings(subject)]
            raise unknown_name("setting", prefix + dotted, known)
        if not is_part:
            changed[name] = fields[name].checked(values[name], prefix + name)
        elif name not in changed:
            changed[name] = _changed_part(subject, name, values, prefix)
    return changed


def _changed_part(subject: _Subject, name: str, values: Mapping[str, Any], prefix: str) -> Configurable:
    present = _value_of(subject, name)
    chosen = values.get(name, present)
    part: _Subject
    if isinstance(chosen, Configurable):
        part = chosen
    elif chosen == getattr(present, "kind", None):
        part = present
    else:
        part = declared_settings(class_of(subject))[name].kind_called(chosen, prefix + name)
    inside = f"{name}."
    inner_values = {key.removeprefix(inside): value for key, value in values.items() if key.startswith(inside)}
    return with_settings(part, inner_values, prefix + inside)


def class_of(subject: C | type[C]) -> type[C]:
    return subject if isinstance(subject, type) else type(subject)


def _value_of(subject: _Subject, name: str) -> Any:
    if isinstance(subject, type):
        return declared_settings(subject)[name].default
    return getattr(subject, name)
