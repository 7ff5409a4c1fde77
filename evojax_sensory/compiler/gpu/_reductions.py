"""Operations in which an element of the result depends on a whole row. They are written out term by term."""

import itertools
import math
from collections.abc import Iterator, Sequence

from ._arrays import LazyArray
from ._errors import NotFusable
from ._formulas import apply, converted, in_total_order
from ._indices import Index, Position, are_equal, inserted, is_within, minus, replaced, where
from ._program import Operation
from ._scalars import Scalar, formula, literal
from ._types import CType

# For each primitive, the one that combines two of its terms.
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
    """The axes of its one operand that a reduction combines. Any other operation has none."""
    if operation.name in REDUCED_BY or operation.name in EXTREMES:
        return tuple(operation.params["axes"])
    return ()


# Sums and their like


def reduce(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    axes = sorted(operation.params["axes"])
    terms = []
    for positions in _every_index([array.shape[axis] for axis in axes]):
        source = index
        for axis, position in zip(axes, positions, strict=True):
            source = inserted(source, axis, position)
        terms.append(array[source])
    return combined(REDUCED_BY[operation.name], terms, operation.result.ctype)


def dot_general(operation: Operation, index: Index, left: LazyArray, right: LazyArray) -> Scalar:
    (left_contracting, right_contracting), (left_batch, right_batch) = operation.params["dimension_numbers"]
    ctype = operation.result.ctype

    # The result has the batch axes, then the left operand's free axes, then the right one's.
    batch_end = len(left_batch)
    left_end = len(left.shape) - len(left_contracting)
    batch = index[:batch_end]
    left_free = index[batch_end:left_end]
    right_free = index[left_end:]

    # Both operands are read at the same positions along these.
    left_paired = (*left_batch, *left_contracting)
    right_paired = (*right_batch, *right_contracting)

    terms = []
    for contracted in _every_index([left.shape[axis] for axis in left_contracting]):
        paired = (*batch, *contracted)
        left_factor = left[_merged_index(left_paired, paired, left_free)]
        right_factor = right[_merged_index(right_paired, paired, right_free)]
        terms.append(apply("mul", converted(left_factor, ctype), converted(right_factor, ctype)))
    return combined("add", terms, ctype)


def _merged_index(axes: Sequence[int], positions: Index, other_positions: Index) -> Index:
    """The index that has `positions` along `axes`, and the other positions, in their order, along the other axes."""
    position_along = dict(zip(axes, positions, strict=True))
    index = list(other_positions)
    for axis in sorted(axes):
        index.insert(axis, position_along[axis])
    return tuple(index)


def accumulate(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    """A cumulative sum, or its like. Where it stops may be unknown, so each term is added only if it is included."""
    axis = operation.params["axis"]
    row = _row(array, index, axis)
    last_included = index[axis]
    if operation.params["reverse"]:
        row.reverse()
        last_included = minus(len(row) - 1, last_included)

    total = row[0]
    for number, term in enumerate(row[1:], start=1):
        terms_to_come = minus(last_included, number)
        is_included = is_within(terms_to_come, len(row))
        with_term = apply(ACCUMULATED_BY[operation.name], total, term)
        total = where(is_included, with_term, total)
    return total


def combined(primitive: str, terms: list[Scalar], ctype: CType) -> Scalar:
    """Combine the terms from the first to the last. There may be none."""
    if not terms:
        return neutral(primitive, ctype)
    total = terms[0]
    for term in terms[1:]:
        total = apply(primitive, total, term)
    return total


def neutral(primitive: str, ctype: CType) -> Scalar:
    """The term that changes nothing."""
    lowest, highest = ctype.limits
    values = {"add": 0, "or": 0, "xor": 0, "mul": 1, "and": -1, "max": lowest, "min": highest}
    return literal(values[primitive], ctype)


# Ranking


def arg_extreme(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    """`argmax` or `argmin`: the first NaN if there is one, or else the first of the extremes."""
    (axis,) = operation.params["axes"]
    beats = "{0} > {1}" if operation.name == "argmax" else "{0} < {1}"
    is_first_nan = "{0} != {0} && {1} == {1}"

    best, *rivals = _row(array, inserted(index, axis, 0), axis)
    best_place = literal(0, operation.result.ctype)
    for place, rival in enumerate(rivals, start=1):
        wins = formula(f"{beats} || ({is_first_nan})", CType.BOOL, rival, best)
        best = where(wins, rival, best)
        best_place = where(wins, literal(place, best_place.ctype), best_place)
    return best_place


def sort(operation: Operation, index: Index, *arrays: LazyArray) -> Scalar:
    """The first array holds the keys. There is a result for each array, sorted by them."""
    axis = operation.params["dimension"]
    if operation.params["num_keys"] != 1:
        raise NotFusable("it sorts by several keys")
    keys = [_sort_key(element) for element in _row(arrays[0], index, axis)]
    values = _row(arrays[operation.result_number], index, axis)
    return _of_rank(index[axis], keys, values, descending=False)


def top_k(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    """The first result has the largest values, and the second has their places."""
    axis = operation.params.get("axis", len(index) - 1)
    values = _row(array, index, axis)
    keys = [in_total_order(value) for value in values]
    if operation.result_number == 0:
        return _of_rank(index[axis], keys, values, descending=True)
    places = [literal(place, CType.I32) for place in range(len(values))]
    return _of_rank(index[axis], keys, places, descending=True)


def _sort_key(number: Scalar) -> Scalar:
    """JAX sorts both zeros alike, and every NaN last."""
    if not number.ctype.is_float:
        return number
    nan = literal(math.nan, number.ctype)
    canonical = formula("{0} != {0} ? {1} : {0} == 0 ? 0 : {0}", number.ctype, number, nan)
    return in_total_order(canonical)


def _of_rank(wanted_rank: Position, keys: list[Scalar], values: list[Scalar], descending: bool) -> Scalar:
    """The value whose key has `wanted_rank` others before it."""
    if len(keys) ** 2 > _MOST_TERMS:
        raise NotFusable(f"it sorts {len(keys):,} values")
    chosen = values[0]
    for place in range(1, len(keys)):
        rank = _rank(keys, place, descending)
        chosen = where(are_equal(rank, wanted_rank), values[place], chosen)
    return chosen


def _rank(keys: list[Scalar], place: int, descending: bool) -> Scalar:
    """How many keys come before the one at `place`, once they are sorted. Equal keys keep their order."""
    precedes = "gt" if descending else "lt"
    precedes_or_ties = "ge" if descending else "le"
    key = keys[place]
    earlier = [apply(precedes_or_ties, other, key) for other in keys[:place]]
    later = [apply(precedes, other, key) for other in keys[place + 1 :]]
    counts = [converted(comes_before, CType.I32) for comes_before in earlier + later]
    return combined("add", counts, CType.I32)


# Rows


def _row(array: LazyArray, index: Index, axis: int) -> list[Scalar]:
    """All the elements along one axis, at `index` along the others."""
    length = array.shape[axis]
    _require_few_terms(length)
    return [array[replaced(index, axis, position)] for position in range(length)]


def _every_index(shape: Sequence[int]) -> Iterator[tuple[int, ...]]:
    _require_few_terms(math.prod(shape))
    ranges = [range(length) for length in shape]
    return itertools.product(*ranges)


def _require_few_terms(terms: int) -> None:
    if terms > _MOST_TERMS:
        raise NotFusable(f"it combines {terms:,} values into one")
