"""Reductions along an axis that the threads of a warp share, as they do the units of a large map.

Each thread reduces what it holds. Then pairs of threads exchange their results five times, after which all 32 know the
whole one.
"""

from ._arrays import LazyArray
from ._formulas import apply, converted
from ._grid import Grid
from ._indices import Index, inserted, replaced, where
from ._program import Operation
from ._reductions import EXTREMES, REDUCED_BY, combined, neutral, reduced_axes
from ._rules import element_of
from ._scalars import Scalar, formula
from ._types import CType

_EXCHANGE_DISTANCES = (16, 8, 4, 2, 1)  # between the two threads of a pair, in each round


def reduces_across_warp(operation: Operation, grid: Grid) -> bool:
    if grid.warp_axis is None:
        return False
    return any(grid.axes_of(operation.operands[0])[axis] == grid.warp_axis for axis in reduced_axes(operation))


def reduced_element(operation: Operation, array: LazyArray, grid: Grid, index: Index) -> Scalar:
    """One element of the result of an operation that `reduces_across_warp`."""
    axis = grid.axes_of(operation.operands[0]).index(grid.warp_axis)
    own_position = grid.coordinates[-1]
    if operation.name in EXTREMES:
        own_value = array[inserted(index, axis, own_position)]
        place = _place_of_extreme(EXTREMES[operation.name], own_value, grid)
        return converted(place, operation.result.ctype)

    def own_element(own_index: Index) -> Scalar:
        return array[replaced(own_index, axis, own_position)]

    # The usual rule deals with any other reduced axes, if it is shown only the thread's own position along this one.
    own_shape = (*array.shape[:axis], 1, *array.shape[axis + 1 :])
    own_part = LazyArray(own_shape, own_element, array.budget)
    own_result = element_of(operation, [own_part], index)
    return _across_warp(REDUCED_BY[operation.name], own_result, grid)


def _place_of_extreme(primitive: str, own_value: Scalar, grid: Grid) -> Scalar:
    """The first position that holds a NaN or, if none does, the "max" or the "min"."""
    extreme = _across_warp(primitive, own_value, grid)
    is_extreme = formula("{0} == {1} || {0} != {0}", CType.BOOL, own_value, extreme)
    candidate = where(is_extreme, grid.coordinates[-1], neutral("min", CType.I32))
    return _across_warp("min", candidate, grid)


def _across_warp(primitive: str, term: Scalar, grid: Grid) -> Scalar:
    """Combine the values that `term` has at all positions along the warp's axis."""
    # The last threads may have no position of their own, and repeat the last one.
    is_own_position = formula(f"{{0}} < {grid.shape[-1]}", CType.BOOL, grid.positions[-1])
    term = where(is_own_position, term, neutral(primitive, term.ctype))

    other_axes = term.axes - {grid.warp_axis}
    own_terms = [
        Scalar(term.ctype, "{0}", (term,), scope=term.scope, axes=other_axes, of_copy=copy)
        for copy in range(grid.copies_in_warp)
    ]
    total = combined(primitive, own_terms, term.ctype)
    for distance in _EXCHANGE_DISTANCES:
        partners_total = formula(f"exchanged({{0}}, {distance})", total.ctype, total)
        total = apply(primitive, total, partners_total)
    return total
