"""Turning what a user gave for one setting into a value of its type, within its limits."""

import math
import reprlib
import types
import typing
from collections.abc import Callable, Iterator, Mapping
from pathlib import Path
from typing import Annotated, Any, Literal

import equinox as eqx
import jax
import numpy as np
import pydantic

from .._user_paths import user_path
from ..errors import InputError

NONE = "none"
"""How `None` is written on the command line and in TOML, which has no word for it."""


class Checker:
    """The check of one setting. What only Python can give, such as an array or a function, keeps its type."""

    def __init__(self, annotation: Any, default: Any, limits: Mapping[str, Any]) -> None:
        self._annotation = annotation
        self._default = default
        self._type = pydantic.TypeAdapter(annotation) if _is_plain(annotation) else None
        self._check_limits = _within(limits) if limits else None

    @property
    def reads_text(self) -> bool:
        return self._type is not None

    def __call__(self, given: Any, name: str) -> Any:
        if isinstance(given, jax.core.Tracer):
            return given
        try:
            value = self._of_its_type(given, name)
            self._check_numbers(value, given, name)
        except pydantic.ValidationError as error:
            raise _refusal(name, given, _broken_rule(error)) from None
        return value

    def _of_its_type(self, given: Any, name: str) -> Any:
        if self._type is None:
            if isinstance(given, str) and _is_one_of(self._annotation, (tuple, list, np.ndarray, jax.Array)):
                raise InputError(f"The setting {name} cannot be given as text. Declare it as in tuple[float, ...].")
            return given
        if isinstance(given, jax.Array):
            return given
        if isinstance(given, str):
            given = self._from_text(given, name)
        return _with_whole_paths(self._type.validate_python(given))

    def _from_text(self, text: str, name: str) -> str | list[str] | None:
        if text.lower() == NONE and types.NoneType in _alternatives(self._annotation):
            return None
        if not text.strip() and self._annotation is not str:
            raise InputError(f"The setting {name} is empty. Give it a value, or leave it out.")
        if _is_one_of(self._annotation, (tuple,)):
            return text.replace(",", " ").split()
        return text

    def _check_numbers(self, value: Any, given: Any, name: str) -> None:
        is_data = eqx.is_array(value) and self._type is None and self._check_limits is None
        if is_data:  # in which NaN may stand for a missing measurement
            return
        for number in _numbers_in(value):
            if self._check_limits is not None:
                self._check_limits(number)
            if isinstance(number, float) and not math.isfinite(number) and not self._is_in_default(number):
                raise _refusal(name, given, "it should be a finite number")

    def _is_in_default(self, number: float) -> bool:
        return any(np.array_equal(number, usual, equal_nan=True) for usual in _numbers_in(self._default))


def _within(limits: Mapping[str, Any]) -> Callable[[float], object]:
    limited: Any = Annotated[float, pydantic.Field(**limits)]
    return pydantic.TypeAdapter(limited).validate_python


def _broken_rule(error: pydantic.ValidationError) -> str:
    """From "Input should be a valid number, unable to parse …", "it should be a valid number"."""
    message = error.errors()[0]["msg"]
    rule, _, _ = message.partition(", unable")
    return rule.replace("Input should", "it should")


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
    return array.size > 0 and isinstance(array.dtype, np.dtype) and array.dtype.kind in "iuf"


def _with_whole_paths(value: Any) -> Any:
    if isinstance(value, tuple):
        return tuple(_with_whole_paths(item) for item in value)
    if isinstance(value, Path):
        return user_path(value).absolute()
    return value


def _alternatives(annotation: Any) -> tuple[Any, ...]:
    is_union = typing.get_origin(annotation) in (typing.Union, types.UnionType)
    return typing.get_args(annotation) if is_union else (annotation,)


def _is_one_of(annotation: Any, containers: tuple[type, ...]) -> bool:
    """Whether every value but `None` that the annotation allows is such a container."""
    allowed = [each for each in _alternatives(annotation) if each is not types.NoneType]
    return all((typing.get_origin(each) or each) in containers for each in allowed)


def _is_plain(annotation: Any) -> bool:
    """Whether its values can be written as text."""
    origin = typing.get_origin(annotation)
    if origin in (typing.Union, types.UnionType, tuple):
        members = [each for each in typing.get_args(annotation) if each not in (Ellipsis, types.NoneType)]
        return all(_is_plain(member) for member in members)
    return origin is Literal or annotation in (bool, int, float, str, Path)
