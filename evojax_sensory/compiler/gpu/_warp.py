"""Reductions along an axis that the threads of a warp share, as they do the units of a large map.

Each thread reduces what it holds. Then pairs of threads exchange their results five times, after which all 32 know the
whole one.
"""

import functools

from ._arrays import LazyArray
from ._formulas import apply, converted
from ._grid import WARP, Grid
from ._indices import Index, inserted, replaced, where
from ._program import Operation
from ._reductions import EXTREMES, REDUCED_BY, neutral, reduced_axes
from ._rules import element_of
from ._scalars import Scalar, formula


def reduces_across_warp(operation: Operation, grid: Grid) -> bool:
    if grid.warp_axis is None:
        return False
    return any(grid.axes_of(operation.operands[0])[axis] == grid.warp_axis for axis in reduced_axes(operation))


def reduced_element(operation: Operation, array: LazyArray, grid: Grid, index: Index) -> Scalar:
    axis = grid.axes_of(operation.operands[0]).index(grid.warp_axis)
    position = grid.coordinates[-1]
    if operation.name in EXTREMES:
        value = array[inserted(index, axis, position)]
        extreme = _across_warp(EXTREMES[operation.name], value, grid)
        is_extreme = formula("{0} == {1} || {0} != {0}", "bool", value, extreme)
        first = _across_warp("min", where(is_extreme, position, neutral("min", "i32")), grid)
        return converted(first, operation.result.ctype)

    own_shape = (*array.shape[:axis], 1, *array.shape[axis + 1 :])
    own_part = LazyArray(own_shape, lambda within: array[replaced(within, axis, position)], array.budget)
    return _across_warp(REDUCED_BY[operation.name], element_of(operation, [own_part], index), grid)


def _across_warp(name: str, term: Scalar, grid: Grid) -> Scalar:
    # The last threads may have no position of their own, and repeat the last one.
    is_real = formula(f"{{0}} < {grid.shape[-1]}", "bool", grid.positions[-1])
    term = where(is_real, term, neutral(name, term.ctype))
    other_axes = term.axes - {grid.warp_axis}
    held = [
        Scalar(term.ctype, "{0}", (term,), term.scope, other_axes, of_copy=copy)
        for copy in range(grid.extents[-1] // WARP)
    ]
    total = functools.reduce(functools.partial(apply, name), held)
    for distance in (16, 8, 4, 2, 1):
        total = apply(name, total, formula(f"exchanged({{0}}, {distance})", total.ctype, total))
    return total
