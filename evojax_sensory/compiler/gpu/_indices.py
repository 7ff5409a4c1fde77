"""Arithmetic on places in arrays, which are plain integers wherever they are known before the kernel runs.

Each function works its answer out at once if it can, and otherwise gives the formula for it.
"""

from collections.abc import Iterable, Sequence

from ._scalars import Scalar, formula, literal
from ._types import CType

Position = int | Scalar
"""A place along one axis."""
Index = tuple[Position, ...]
"""A position for each axis of an array."""
Condition = bool | Scalar


def as_scalar(position: Position) -> Scalar:
    return literal(position, CType.I32) if isinstance(position, int) else position


def as_flag(condition: Condition) -> Scalar:
    return literal(condition, CType.BOOL) if isinstance(condition, bool) else condition


def as_position(number: Scalar) -> Position:
    return number if number.value is None else int(number.value)


# Positions


def _computed(text: str, *operands: Position) -> Scalar:
    scalars = [as_scalar(operand) for operand in operands]
    return formula(text, CType.I32, *scalars)


def plus(left: Position, right: Position) -> Position:
    if isinstance(left, int) and isinstance(right, int):
        return left + right
    if left == 0:
        return right
    if right == 0:
        return left
    return _computed("{0} + {1}", left, right)


def minus(left: Position, right: Position) -> Position:
    return plus(left, times(right, -1))


def times(position: Position, factor: int) -> Position:
    if isinstance(position, int):
        return position * factor
    if factor == 1:
        return position
    return _computed("{0} * {1}", position, factor)


def quotient(position: Position, divisor: int) -> Position:
    """`position // divisor`, for a position that is not negative."""
    if isinstance(position, int):
        return position // divisor
    if divisor == 1:
        return position
    return _computed("(u32){0} / {1}", position, divisor)


def remainder(position: Position, divisor: int) -> Position:
    """`position % divisor`, for a position that is not negative."""
    if isinstance(position, int):
        return position % divisor
    return _computed("(u32){0} % {1}", position, divisor)


def clamped(position: Position, highest: int) -> Position:
    """The nearest position from 0 to `highest`, for an integer of any type."""
    if isinstance(position, int):
        return min(max(position, 0), highest)
    if highest == 0:
        return 0
    return _computed("{0} < 0 ? 0 : {0} > {1} ? {1} : (i32){0}", position, highest)


# Conditions


def is_within(position: Position, highest: int) -> Condition:
    """Whether a position lies from 0 to `highest`."""
    if isinstance(position, int):
        return 0 <= position <= highest
    return formula("{0} >= 0 && {0} <= {1}", CType.BOOL, position, as_scalar(highest))


def are_equal(left: Position, right: Position) -> Condition:
    if isinstance(left, int) and isinstance(right, int):
        return left == right
    return formula("{0} == {1}", CType.BOOL, as_scalar(left), as_scalar(right))


def all_of(conditions: Iterable[Condition]) -> Condition:
    undecided = []
    for condition in conditions:
        if isinstance(condition, Scalar):
            undecided.append(condition)
        elif not condition:
            return False
    if not undecided:
        return True
    combined, *others = undecided
    for other in others:
        combined = formula("{0} && {1}", CType.BOOL, combined, other)
    return combined


def where(condition: Condition, chosen: Scalar, otherwise: Scalar) -> Scalar:
    if isinstance(condition, bool):
        return chosen if condition else otherwise
    if chosen is otherwise:
        return chosen
    return formula("{0} ? {1} : {2}", chosen.ctype, condition, chosen, otherwise)


def one_of(position: Position, options: Sequence[Scalar]) -> Scalar:
    """`options[position]`. Registers cannot be indexed, so each option is compared with the position."""
    if isinstance(position, int):
        return options[position]
    chosen = options[0]
    for number, option in enumerate(options[1:], start=1):
        chosen = where(are_equal(position, number), option, chosen)
    return chosen


# Whole indices


def raveled(index: Sequence[Position], shape: Sequence[int]) -> Position:
    """The place in a flattened array, as `numpy.ravel_multi_index` gives it."""
    known_part = 0
    unknown_terms: list[Scalar] = []
    stride = 1
    for position, length in zip(reversed(index), reversed(shape), strict=True):
        term = times(position, stride)
        if isinstance(term, int):
            known_part += term
        else:
            unknown_terms.append(term)
        stride *= length

    # Terms that change least are added first, so that their sum is computed outside the loops.
    unknown_part: Position = 0
    for term in sorted(unknown_terms, key=lambda term: term.depth):
        unknown_part = plus(unknown_part, term)
    return plus(unknown_part, known_part)


def unraveled(place: Position, shape: Sequence[int]) -> Index:
    """The inverse of `raveled`."""
    if not shape:
        return ()
    from_the_back = []
    for length in reversed(shape[1:]):
        from_the_back.append(remainder(place, length))
        place = quotient(place, length)
    return (place, *reversed(from_the_back))


def replaced(index: Index, axis: int, position: Position) -> Index:
    return (*index[:axis], position, *index[axis + 1 :])


def inserted(index: Index, axis: int, position: Position) -> Index:
    return (*index[:axis], position, *index[axis:])


def removed(index: Index, axis: int) -> Index:
    return (*index[:axis], *index[axis + 1 :])
