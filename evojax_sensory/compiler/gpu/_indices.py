"""Arithmetic on places in arrays, which are plain integers wherever they are known before the kernel runs."""

import functools
from collections.abc import Iterable, Sequence

from ._scalars import Scalar, formula, literal

Position = int | Scalar
"""A place along one axis."""
Index = tuple[Position, ...]
Condition = bool | Scalar


def as_scalar(position: Position) -> Scalar:
    return literal(position, "i32") if isinstance(position, int) else position


def as_flag(condition: Condition) -> Scalar:
    return literal(condition, "bool") if isinstance(condition, bool) else condition


def as_position(number: Scalar) -> Position:
    return number if number.value is None else int(number.value)


def _computed(text: str, *operands: Position) -> Scalar:
    return formula(text, "i32", *map(as_scalar, operands))


def plus(left: Position, right: Position) -> Position:
    if isinstance(left, int) and isinstance(right, int):
        return left + right
    if left == 0:
        return right
    return left if right == 0 else _computed("{0} + {1}", left, right)


def minus(left: Position, right: Position) -> Position:
    return plus(left, times(right, -1))


def times(position: Position, factor: int) -> Position:
    if isinstance(position, int):
        return position * factor
    return position if factor == 1 else _computed("{0} * {1}", position, factor)


def quotient(position: Position, divisor: int) -> Position:
    """Of a position that is not negative. So is `remainder`."""
    if isinstance(position, int):
        return position // divisor
    return position if divisor == 1 else _computed("(u32){0} / {1}", position, divisor)


def remainder(position: Position, divisor: int) -> Position:
    return position % divisor if isinstance(position, int) else _computed("(u32){0} % {1}", position, divisor)


def clamped(position: Position, highest: int) -> Position:
    """The nearest position from 0 to `highest`, for an integer of any type."""
    if isinstance(position, int):
        return min(max(position, 0), highest)
    return 0 if highest == 0 else _computed("{0} < 0 ? 0 : {0} > {1} ? {1} : (i32){0}", position, highest)


def is_within(position: Position, highest: int) -> Condition:
    if isinstance(position, int):
        return 0 <= position <= highest
    return formula("{0} >= 0 && {0} <= {1}", "bool", position, as_scalar(highest))


def are_equal(left: Position, right: Position) -> Condition:
    if isinstance(left, int) and isinstance(right, int):
        return left == right
    return formula("{0} == {1}", "bool", as_scalar(left), as_scalar(right))


def all_of(conditions: Iterable[Condition]) -> Condition:
    undecided = [condition for condition in conditions if condition is not True]
    if False in undecided:
        return False
    if not undecided:
        return True
    return functools.reduce(lambda left, right: formula("{0} && {1}", "bool", left, right), map(as_flag, undecided))


def where(condition: Condition, chosen: Scalar, otherwise: Scalar) -> Scalar:
    if isinstance(condition, bool):
        return chosen if condition else otherwise
    return chosen if chosen is otherwise else formula("{0} ? {1} : {2}", chosen.ctype, condition, chosen, otherwise)


def one_of(position: Position, options: Sequence[Scalar]) -> Scalar:
    """`options[position]`. Registers cannot be indexed, so each option is compared with the position."""
    if isinstance(position, int):
        return options[position]
    chosen = options[0]
    for number, option in enumerate(options[1:], start=1):
        chosen = where(are_equal(position, number), option, chosen)
    return chosen


def raveled(index: Sequence[Position], shape: Sequence[int]) -> Position:
    """The place in a flattened array. Terms that change least are added first, so that loops share their sum."""
    known = 0
    terms: list[Scalar] = []
    stride = 1
    for position, length in zip(reversed(index), reversed(shape), strict=True):
        term = times(position, stride)
        if isinstance(term, int):
            known += term
        else:
            terms.append(term)
        stride *= length
    total: Position = 0
    for term in sorted(terms, key=lambda term: term.depth):
        total = plus(total, term)
    return plus(total, known)


def unraveled(place: Position, shape: Sequence[int]) -> Index:
    index = []
    for length in reversed(shape[1:]):
        index.append(remainder(place, length))
        place = quotient(place, length)
    return (place, *reversed(index)) if shape else ()


def replaced(index: Index, axis: int, position: Position) -> Index:
    return (*index[:axis], position, *index[axis + 1 :])


def inserted(index: Index, axis: int, position: Position) -> Index:
    return (*index[:axis], position, *index[axis:])


def removed(index: Index, axis: int) -> Index:
    return (*index[:axis], *index[axis + 1 :])
