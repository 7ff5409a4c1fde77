"""What one thread computes: single numbers, each a formula of others, and the loops that carry them.

Equal formulas of equal operands are the same object, so nothing is computed twice.
"""

import dataclasses
import weakref
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np

from ._kernel import NotFusable

_CTYPES = {
    "bool": "bool",
    "float32": "f32",
    "float64": "f64",
    "key<fry>": "u64",  # both words of a random key, the first in the low half
    **{f"int{bits}": f"i{bits}" for bits in (8, 16, 32, 64)},
    **{f"uint{bits}": f"u{bits}" for bits in (8, 16, 32, 64)},
}


@dataclasses.dataclass(eq=False, repr=False)
class Scalar:
    """A number, or a pointer. One without a formula gets its name from the loop or the kernel that it belongs to."""

    ctype: str
    formula: str = ""  # C++, with {0}, {1}, … for the operands
    operands: tuple["Scalar", ...] = ()
    scope: "Loop | None" = None  # the innermost loop in which it changes
    axes: frozenset[int] = frozenset()  # the axes of the grid of threads along which it changes
    value: Any = None  # if that is known now
    made_by: "Loop | None" = None  # the loop that must run before it can be read
    of_copy: int | None = None  # where a thread holds several copies of the operands, the one that this is made from

    @property
    def depth(self) -> int:
        return 0 if self.scope is None else self.scope.depth


class Carry(NamedTuple):
    """A number that a loop hands from step to step."""

    start: Scalar
    now: Scalar
    next: Scalar
    final: Scalar


class Store(NamedTuple):
    """`if (wanted) pointer[offset] = value`."""

    pointer: Scalar
    offset: Scalar
    value: Scalar
    wanted: Scalar


class Buffer(NamedTuple):
    """An array of a thread's own, for what a loop within a loop records."""

    pointer: Scalar
    size: int


class Loop:
    """Runs `length` steps or, without a length, for as long as `going` holds."""

    def __init__(self, parent: "Loop | None", length: int | None) -> None:
        self.parent = parent
        self.depth: int = 1 if parent is None else parent.depth + 1
        self.length = length
        self.step = Scalar("i32", scope=self)
        self.going = literal(True, "bool")
        self.carries: list[Carry] = []
        self.stores: list[Store] = []
        self.buffers: list[Buffer] = []

    def needs(self) -> list[Scalar]:
        starts = [carry.start for carry in self.carries]
        nexts = [carry.next for carry in self.carries]
        stored = [scalar for store in self.stores for scalar in store]
        return [*starts, self.going, *nexts, *stored]


_known: weakref.WeakValueDictionary[tuple[Any, ...], Scalar] = weakref.WeakValueDictionary()


def formula(text: str, ctype: str, *operands: Scalar) -> Scalar:
    """It belongs to the innermost loop of any operand, so what does not change in a loop is computed before it."""
    key = (text, ctype, *map(id, operands))
    scalar = _known.get(key)
    if scalar is None:
        scope = max(operands, key=lambda operand: operand.depth).scope if operands else None
        axes = frozenset[int]().union(*(operand.axes for operand in operands))
        scalar = _known[key] = Scalar(ctype, text, operands, scope, axes)
    return scalar


def literal(value: Any, ctype: str) -> Scalar:
    if ctype == "bool":
        value = bool(value)
        text = "true" if value else "false"
    elif is_float(ctype):
        value = float(np.array(value, f"float{width(ctype)}"))
        text = _float_text(value, ctype)
    else:
        value = int(value)
        text = str(value) if ctype == "i32" and value >= 0 else f"(({ctype}){value % 2**64}ull)"
    scalar = formula(text, ctype)
    scalar.value = value
    return scalar


def _float_text(value: float, ctype: str) -> str:
    if np.isfinite(value):
        return f"({value!r}f)" if ctype == "f32" else f"({value!r})"
    bits = np.float32(value).view(np.uint32)
    return f"(({ctype})bitcast<f32>({bits}u))"


def ctype_of(dtype: Any) -> str:
    name = str(dtype)
    if name not in _CTYPES:
        kind = "random keys of the kind" if jnp.issubdtype(dtype, jax.dtypes.prng_key) else "numbers of the type"
        raise NotFusable(f"it has {kind} {name}")
    return _CTYPES[name]


def is_float(ctype: str) -> bool:
    return ctype in ("f32", "f64")


def width(ctype: str) -> int:
    """In bits."""
    return int(ctype[1:])


def limits(ctype: str) -> tuple[Any, Any]:
    """The lowest and the highest value of a type."""
    if ctype == "bool":
        return False, True
    if is_float(ctype):
        return -np.inf, np.inf
    count = 2 ** width(ctype)
    return (0, count - 1) if ctype.startswith("u") else (-count // 2, count // 2 - 1)


def needed_for(roots: list[Scalar]) -> list[Scalar]:
    """The roots and everything that they are computed from, in an order that does not vary."""
    found = dict.fromkeys(roots)
    waiting = list(found)
    loops: set[Loop] = set()
    while waiting:
        scalar = waiting.pop()
        sources = list(scalar.operands)
        if scalar.made_by is not None and scalar.made_by not in loops:
            loops.add(scalar.made_by)
            sources += scalar.made_by.needs()
        for source in sources:
            if source not in found:
                found[source] = None
                waiting.append(source)
    return list(found)
