"""Operations in which an element of the result depends on a whole row. They are written out term by term."""

import functools
import itertools
import math
from collections.abc import Iterator, Sequence

from ._arrays import LazyArray
from ._formulas import apply, converted, in_total_order
from ._indices import Index, Position, are_equal, inserted, is_within, minus, replaced, where
from ._kernel import NotFusable
from ._program import Operation
from ._scalars import Scalar, formula, is_float, limits, literal

REDUCED_BY = {
    "reduce_and": "and",
    "reduce_max": "max",
    "reduce_min": "min",
    "reduce_or": "or",
    "reduce_prod": "mul",
    "reduce_sum": "add",
    "reduce_xor": "xor",
}
ACCUMULATED_BY = {"cummax": "max", "cummin": "min", "cumprod": "mul", "cumsum": "add"}
EXTREMES = {"argmax": "max", "argmin": "min"}
_MOST_TERMS = 2048


def reduced_axes(operation: Operation) -> tuple[int, ...]:
    """Of its one operand, if it is a reduction."""
    return tuple(operation.params["axes"]) if operation.name in REDUCED_BY | EXTREMES else ()


def reduce(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    axes = sorted(operation.params["axes"])
    terms = []
    for positions in _every_index([array.shape[axis] for axis in axes]):
        source = index
        for axis, position in zip(axes, positions, strict=True):
            source = inserted(source, axis, position)
        terms.append(array[source])
    return _combined(REDUCED_BY[operation.name], terms, operation.result.ctype)


def dot_general(operation: Operation, index: Index, left: LazyArray, right: LazyArray) -> Scalar:
    (left_summed, right_summed), (left_batch, right_batch) = operation.params["dimension_numbers"]
    # The result has the batch axes, then the left operand's other axes, then the right one's.
    batch = index[: len(left_batch)]
    left_end = len(left.shape) - len(left_summed)
    left_free = index[len(batch) : left_end]
    right_free = index[left_end:]

    def factor(array: LazyArray, axes: Sequence[int], positions: Index, free: Index) -> Scalar:
        placed = dict(zip(axes, positions, strict=True))
        others = iter(free)
        source = tuple(placed[axis] if axis in placed else next(others) for axis in range(len(array.shape)))
        return converted(array[source], operation.result.ctype)

    terms = []
    for summed in _every_index([left.shape[axis] for axis in left_summed]):
        left_factor = factor(left, (*left_batch, *left_summed), (*batch, *summed), left_free)
        right_factor = factor(right, (*right_batch, *right_summed), (*batch, *summed), right_free)
        terms.append(apply("mul", left_factor, right_factor))
    return _combined("add", terms, operation.result.ctype)


def accumulate(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    axis = operation.params["axis"]
    row = _row(array, index, axis)
    last = index[axis]
    if operation.params["reverse"]:
        row.reverse()
        last = minus(len(row) - 1, last)
    total = row[0]
    for number, term in enumerate(row[1:], start=1):
        is_included = is_within(minus(last, number), len(row))
        total = where(is_included, apply(ACCUMULATED_BY[operation.name], total, term), total)
    return total


def arg_extreme(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    """`argmax` or `argmin`: the first NaN if there is one, or else the first of the extremes."""
    (axis,) = operation.params["axes"]
    best, *rivals = _row(array, inserted(index, axis, 0), axis)
    comparison = ">" if operation.name == "argmax" else "<"
    place = literal(0, operation.result.ctype)
    for number, rival in enumerate(rivals, start=1):
        wins = formula(f"{{0}} {comparison} {{1}} || ({{0}} != {{0}} && {{1}} == {{1}})", "bool", rival, best)
        best = where(wins, rival, best)
        place = where(wins, literal(number, place.ctype), place)
    return place


def sort(operation: Operation, index: Index, *arrays: LazyArray) -> Scalar:
    axis = operation.params["dimension"]
    if operation.params["num_keys"] != 1:
        raise NotFusable("it sorts by several keys")
    keys = [_sort_key(element) for element in _row(arrays[0], index, axis)]
    return _of_rank(index[axis], keys, _row(arrays[operation.which], index, axis), descending=False)


def top_k(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    axis = operation.params.get("axis", len(index) - 1)
    values = _row(array, index, axis)
    places = [literal(place, "i32") for place in range(len(values))]
    keys = [in_total_order(value) for value in values]
    return _of_rank(index[axis], keys, places if operation.which else values, descending=True)


def _sort_key(number: Scalar) -> Scalar:
    """JAX sorts both zeros alike, and every NaN last."""
    if not is_float(number.ctype):
        return number
    nan = literal(math.nan, number.ctype)
    return in_total_order(formula("{0} != {0} ? {1} : {0} == 0 ? 0 : {0}", number.ctype, number, nan))


def _of_rank(wanted: Position, keys: list[Scalar], values: list[Scalar], descending: bool) -> Scalar:
    """The value whose key has `wanted` others before it. Equal keys keep their order."""
    if len(keys) ** 2 > _MOST_TERMS:
        raise NotFusable(f"it sorts {len(keys):,} values")
    before, before_or_equal = ("gt", "ge") if descending else ("lt", "le")
    chosen = values[0]
    for place in range(1, len(keys)):
        earlier = [apply(before_or_equal, other, keys[place]) for other in keys[:place]]
        later = [apply(before, other, keys[place]) for other in keys[place + 1 :]]
        rank = _combined("add", [converted(flag, "i32") for flag in earlier + later], "i32")
        chosen = where(are_equal(rank, wanted), values[place], chosen)
    return chosen


def _row(array: LazyArray, index: Index, axis: int) -> list[Scalar]:
    return [array[replaced(index, axis, position)] for (position,) in _every_index([array.shape[axis]])]


def _every_index(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    if math.prod(shape) > _MOST_TERMS:
        raise NotFusable(f"it combines {math.prod(shape):,} values into one")
    return itertools.product(*map(range, shape))


def _combined(name: str, terms: list[Scalar], ctype: str) -> Scalar:
    return functools.reduce(functools.partial(apply, name), terms) if terms else neutral(name, ctype)


def neutral(name: str, ctype: str) -> Scalar:
    """The term that changes nothing."""
    lowest, highest = limits(ctype)
    values = {"add": 0, "or": 0, "xor": 0, "mul": 1, "and": -1, "max": lowest, "min": highest}
    return literal(values[name], ctype)
