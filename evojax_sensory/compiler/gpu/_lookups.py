"""Reading and writing at places that are themselves computed.

In a gather or a scatter, the operand `indices` holds a *start* for each window, in a vector along its last axis.
"""

import itertools
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from jax import lax

from ._arrays import LazyArray
from ._errors import NotFusable
from ._formulas import apply
from ._indices import Condition, Index, Position, all_of, as_position, clamped, is_within, minus, plus, where
from ._program import Operation
from ._scalars import Scalar, literal
from ._types import CType, is_key

# For each scatter, the primitive that combines an element with an update.
COMBINED_BY = {
    "scatter-add": "add",
    "scatter-sub": "sub",
    "scatter-mul": "mul",
    "scatter-min": "min",
    "scatter-max": "max",
}


class _Window:
    """A block within an array. As in XLA, one that would stick out is moved until it fits.

    Attributes:
        fits: whether it is where it was asked to be.
    """

    def __init__(self, starts: Mapping[int, Scalar], sizes: Sequence[int], array_shape: tuple[int, ...]) -> None:
        """`starts` are by axis. Along any other axis, the window starts at 0."""
        self._sizes = [int(size) for size in sizes]
        self._array_shape = array_shape
        self._starts = []
        fits_by_axis = []
        for axis, (size, length) in enumerate(zip(self._sizes, array_shape, strict=True)):
            start = as_position(starts[axis]) if axis in starts else 0
            latest_start = length - size
            self._starts.append(clamped(start, latest_start))
            fits_by_axis.append(is_within(start, latest_start))
        self.fits = all_of(fits_by_axis)

    def in_array(self, offsets: Sequence[Position]) -> Index:
        """A place in the window, as a place in the array."""
        return tuple(plus(start, offset) for start, offset in zip(self._starts, offsets, strict=True))

    def in_window(self, index: Index) -> tuple[Index, Condition]:
        """The nearest place in the window to a place in the array, and whether it is that very place."""
        offsets = list(index)
        conditions = []
        for axis, size in enumerate(self._sizes):
            if size < self._array_shape[axis]:
                offset = minus(index[axis], self._starts[axis])
                conditions.append(is_within(offset, size - 1))
                offsets[axis] = clamped(offset, size - 1)
        return tuple(offsets), all_of(conditions)


# One window


def dynamic_slice(operation: Operation, index: Index, array: LazyArray, *starts: LazyArray) -> Scalar:
    window = _Window(_by_axis(starts), operation.result.shape, array.shape)
    return array[window.in_array(index)]


def dynamic_update_slice(
    operation: Operation, index: Index, array: LazyArray, update: LazyArray, *starts: LazyArray
) -> Scalar:
    if 0 in update.shape:
        return array[index]
    window = _Window(_by_axis(starts), update.shape, array.shape)
    in_update, is_updated = window.in_window(index)
    return where(is_updated, update[in_update], array[index])


def _by_axis(starts: Sequence[LazyArray]) -> dict[int, Scalar]:
    return {axis: start[()] for axis, start in enumerate(starts)}


# Many windows


def gather(operation: Operation, index: Index, array: LazyArray, indices: LazyArray) -> Scalar:
    """Some axes of the result say which window an element is from, and the others give its offset within that."""
    dimensions = operation.params["dimension_numbers"]
    which_window = tuple(position for axis, position in enumerate(index) if axis not in dimensions.offset_dims)
    starts = _starts(indices, which_window, dimensions.start_index_map)
    window = _Window(starts, operation.params["slice_sizes"], array.shape)

    offsets: list[Position] = [0] * len(array.shape)
    window_axes = _axes_except(array, (*dimensions.collapsed_slice_dims, *dimensions.operand_batching_dims))
    for axis, result_axis in zip(window_axes, dimensions.offset_dims, strict=True):
        offsets[axis] = index[result_axis]
    batch_axes = zip(dimensions.operand_batching_dims, dimensions.start_indices_batching_dims, strict=True)
    for axis, indices_axis in batch_axes:
        offsets[axis] = which_window[indices_axis]

    element = array[window.in_array(offsets)]
    if operation.params["mode"] != lax.GatherScatterMode.FILL_OR_DROP:
        return element
    return where(window.fits, element, literal(_fill_value(operation), element.ctype))


def _fill_value(operation: Operation) -> Any:
    """What a gather gives for a window that does not fit."""
    if is_key(operation.result.dtype):
        return CType.U64.limits.highest
    value = operation.params["fill_value"]
    if value is None:
        raise NotFusable("it gathers with no value to fill in")
    return value


def scatter(operation: Operation, index: Index, array: LazyArray, indices: LazyArray, updates: LazyArray) -> Scalar:
    """An element meets every window of updates in turn, and takes those that fall on it."""
    if operation.name == "scatter" and operation.params["update_jaxpr"] is not None:
        raise NotFusable("it uses .at[…].apply")
    element = array[index]
    if 0 in updates.shape:
        return element

    dimensions = operation.params["dimension_numbers"]
    window_axes = _axes_except(array, (*dimensions.inserted_window_dims, *dimensions.operand_batching_dims))
    update_axis_of = dict(zip(window_axes, dimensions.update_window_dims, strict=True))
    sizes = [1] * len(array.shape)
    for axis, update_axis in update_axis_of.items():
        sizes[axis] = updates.shape[update_axis]
    for axis in dimensions.operand_batching_dims:
        sizes[axis] = array.shape[axis]  # so that any position along it is in the window

    for which_window in _windows_that_may_hit(index, indices, dimensions):
        starts = _starts(indices, which_window, dimensions.scatter_dims_to_operand_dims)
        window = _Window(starts, sizes, array.shape)
        offsets, is_hit = window.in_window(index)
        if operation.params["mode"] != lax.GatherScatterMode.CLIP:  # a window that does not fit is dropped
            is_hit = all_of([is_hit, window.fits])

        in_updates = list(which_window)
        for axis, update_axis in update_axis_of.items():
            in_updates.insert(update_axis, offsets[axis])
        updated = updates[tuple(in_updates)]
        if operation.name in COMBINED_BY:
            updated = apply(COMBINED_BY[operation.name], element, updated)
        element = where(is_hit, updated, element)
    return element


def _windows_that_may_hit(index: Index, indices: LazyArray, dimensions: lax.ScatterDimensionNumbers) -> Iterator[Index]:
    """Along a batch axis, an element meets only the windows at its own position."""
    positions_by_axis: list[Sequence[Position]] = [range(length) for length in indices.shape[:-1]]
    batch_axes = zip(dimensions.operand_batching_dims, dimensions.scatter_indices_batching_dims, strict=True)
    for axis, indices_axis in batch_axes:
        positions_by_axis[indices_axis] = [index[axis]]
    return itertools.product(*positions_by_axis)


def _starts(indices: LazyArray, which_window: Index, axes: Sequence[int]) -> dict[int, Scalar]:
    """Where one window starts, along each of the array's `axes` that `indices` has a column for."""
    return {axis: indices[(*which_window, column)] for column, axis in enumerate(axes)}


def _axes_except(array: LazyArray, dropped: Sequence[int]) -> list[int]:
    return [axis for axis in range(len(array.shape)) if axis not in dropped]
