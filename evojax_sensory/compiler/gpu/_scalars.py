"""What one thread computes: single numbers, each a formula of others, and the loops that carry them.

Equal formulas of equal operands are the same object, so nothing is computed twice.
"""

import dataclasses
import weakref
from collections.abc import Hashable, Iterable
from typing import Any, NamedTuple

import numpy as np

from ._types import CType, Number


@dataclasses.dataclass(eq=False, repr=False)
class Scalar:
    """A number, or a pointer. One without a formula gets its name from the loop or the kernel that it belongs to.

    Attributes:
        ctype: its type or, for a pointer, that of what it points at.
        formula: C++, with {0}, {1}, … for the operands.
        operands: the scalars that the formula is of.
        scope: the innermost loop in which it changes.
        axes: the axes of the grid of threads along which it changes.
        value: its value, if that is known before the kernel runs.
        made_by: the loop that must run before it can be read.
        of_copy: where a thread holds several copies of the operands, the one that this is made from.
    """

    ctype: CType
    formula: str = ""
    operands: tuple["Scalar", ...] = ()
    scope: "Loop | None" = None
    axes: frozenset[int] = frozenset()
    value: Number | None = None
    made_by: "Loop | None" = None
    of_copy: int | None = None

    @property
    def depth(self) -> int:
        """The number of loops that it is computed inside."""
        return 0 if self.scope is None else self.scope.depth


class Carry(NamedTuple):
    """A number that a loop hands on: before the loop, at the start of a step, at its end, and after the loop."""

    initial: Scalar
    current: Scalar
    next: Scalar
    final: Scalar


class Store(NamedTuple):
    """`if (condition) pointer[offset] = value`."""

    pointer: Scalar
    offset: Scalar
    value: Scalar
    condition: Scalar


class Buffer(NamedTuple):
    """An array of a thread's own, for what a loop within a loop records."""

    pointer: Scalar
    size: int


class Loop:
    """Runs `length` steps or, without a length, for as long as `condition` holds."""

    def __init__(self, parent: "Loop | None", length: int | None) -> None:
        self.parent = parent
        self.depth: int = 1 if parent is None else parent.depth + 1
        self.length = length
        self.step = Scalar(CType.I32, scope=self)
        self.condition = literal(True, CType.BOOL)
        self.carries: list[Carry] = []
        self.stores: list[Store] = []
        self.buffers: list[Buffer] = []

    def needs(self) -> list[Scalar]:
        """The scalars that must be computed to run it."""
        initial_values = [carry.initial for carry in self.carries]
        next_values = [carry.next for carry in self.carries]
        return [*initial_values, self.condition, *next_values, *scalars_in(self.stores)]


_existing_formulas: weakref.WeakValueDictionary[Hashable, Scalar] = weakref.WeakValueDictionary()


def formula(text: str, ctype: CType, *operands: Scalar) -> Scalar:
    """The scalar that is computed by `text`, which has {0}, {1}, … for the operands.

    It belongs to the innermost loop of any operand, so what does not change in a loop is computed before it.
    """
    # The key holds no operand, so that it keeps none alive.
    operand_ids = [id(operand) for operand in operands]
    key = (text, ctype, *operand_ids)
    scalar = _existing_formulas.get(key)
    if scalar is None:
        scalar = Scalar(ctype, text, operands, scope=_innermost_scope(operands), axes=axes_of_any(operands))
        _existing_formulas[key] = scalar
    return scalar


def _innermost_scope(scalars: tuple[Scalar, ...]) -> Loop | None:
    if not scalars:
        return None
    return max(scalars, key=lambda scalar: scalar.depth).scope


def axes_of_any(scalars: Iterable[Scalar]) -> frozenset[int]:
    """The axes of the grid along which any of these scalars changes."""
    axes: frozenset[int] = frozenset()
    for scalar in scalars:
        axes |= scalar.axes
    return axes


def literal(value: Any, ctype: CType) -> Scalar:
    """A Python or NumPy number, as a scalar of this type."""
    number: Number
    if ctype is CType.BOOL:
        number = bool(value)
        text = "true" if number else "false"
    elif ctype.is_float:
        number = float(np.array(value, f"float{ctype.bits}"))
        text = _float_text(number, ctype)
    else:
        number = int(value)
        text = _integer_text(number, ctype)
    scalar = formula(text, ctype)
    scalar.value = number
    return scalar


def _float_text(number: float, ctype: CType) -> str:
    if not np.isfinite(number):  # C++ has no literals for these
        bits = np.float32(number).view(np.uint32)
        return f"(({ctype})bitcast<f32>({bits}u))"
    suffix = "f" if ctype is CType.F32 else ""
    return f"({number!r}{suffix})"


def _integer_text(number: int, ctype: CType) -> str:
    if ctype is CType.I32 and number >= 0:
        return str(number)
    twos_complement = number % 2**64
    return f"(({ctype}){twos_complement}ull)"


def scalars_in(stores: Iterable[Store]) -> list[Scalar]:
    scalars: list[Scalar] = []
    for store in stores:
        scalars.extend(store)
    return scalars


def needed_for(roots: list[Scalar]) -> list[Scalar]:
    """The roots and everything that they are computed from, in an order that does not vary."""
    found = dict.fromkeys(roots)  # unlike a set, it keeps its order
    waiting = list(found)
    loops_seen: set[Loop] = set()
    while waiting:
        scalar = waiting.pop()
        sources = list(scalar.operands)
        if scalar.made_by is not None and scalar.made_by not in loops_seen:
            loops_seen.add(scalar.made_by)
            sources += scalar.made_by.needs()
        for source in sources:
            if source not in found:
                found[source] = None
                waiting.append(source)
    return list(found)
