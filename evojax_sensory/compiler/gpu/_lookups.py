"""Reading and writing at places that are themselves computed."""

import itertools
from collections.abc import Mapping, Sequence

from jax import lax

from ._arrays import LazyArray
from ._formulas import apply
from ._indices import Condition, Index, Position, all_of, as_position, clamped, is_within, minus, plus, where
from ._kernel import NotFusable
from ._program import Operation
from ._scalars import Scalar, literal

COMBINED_BY = {
    "scatter-add": "add",
    "scatter-sub": "sub",
    "scatter-mul": "mul",
    "scatter-min": "min",
    "scatter-max": "max",
}


class _Window:
    """A block within an array. As in XLA, one that would stick out is moved until it fits."""

    def __init__(self, starts: Mapping[int, Scalar], sizes: Sequence[int], shape: tuple[int, ...]) -> None:
        """`starts` are by axis, and 0 along the others."""
        self.sizes = [int(size) for size in sizes]
        self.shape = shape
        asked = [as_position(starts[axis]) if axis in starts else 0 for axis in range(len(shape))]
        latest = [length - size for length, size in zip(shape, self.sizes, strict=True)]
        self.starts = list(map(clamped, asked, latest))
        self.fits = all_of(map(is_within, asked, latest))

    def in_array(self, index: Sequence[Position]) -> Index:
        return tuple(map(plus, self.starts, index))

    def in_window(self, index: Index) -> tuple[Index, Condition]:
        """The nearest place in the window to a place in the array, and whether it is that very place."""
        positions = list(index)
        conditions = []
        for axis, size in enumerate(self.sizes):
            if size < self.shape[axis]:
                position = minus(index[axis], self.starts[axis])
                conditions.append(is_within(position, size - 1))
                positions[axis] = clamped(position, size - 1)
        return tuple(positions), all_of(conditions)


def dynamic_slice(operation: Operation, index: Index, array: LazyArray, *starts: LazyArray) -> Scalar:
    window = _Window(_by_axis(starts), operation.result.shape, array.shape)
    return array[window.in_array(index)]


def dynamic_update_slice(
    operation: Operation, index: Index, array: LazyArray, update: LazyArray, *starts: LazyArray
) -> Scalar:
    if 0 in update.shape:
        return array[index]
    in_update, is_updated = _Window(_by_axis(starts), update.shape, array.shape).in_window(index)
    return where(is_updated, update[in_update], array[index])


def _by_axis(starts: Sequence[LazyArray]) -> dict[int, Scalar]:
    return {axis: start[()] for axis, start in enumerate(starts)}


def gather(operation: Operation, index: Index, array: LazyArray, places: LazyArray) -> Scalar:
    dimensions = operation.params["dimension_numbers"]
    which_place = tuple(position for axis, position in enumerate(index) if axis not in dimensions.offset_dims)
    starts = {axis: places[(*which_place, column)] for column, axis in enumerate(dimensions.start_index_map)}
    window = _Window(starts, operation.params["slice_sizes"], array.shape)

    offsets: list[Position] = [0] * len(array.shape)
    dropped = (*dimensions.collapsed_slice_dims, *dimensions.operand_batching_dims)
    kept = [axis for axis in range(len(array.shape)) if axis not in dropped]
    for axis, result_axis in zip(kept, dimensions.offset_dims, strict=True):
        offsets[axis] = index[result_axis]
    for axis, place_axis in zip(dimensions.operand_batching_dims, dimensions.start_indices_batching_dims, strict=True):
        offsets[axis] = which_place[place_axis]

    element = array[window.in_array(offsets)]
    if operation.params["mode"] != lax.GatherScatterMode.FILL_OR_DROP:
        return element
    return where(window.fits, element, literal(_fill_value(operation), element.ctype))


def _fill_value(gathering: Operation) -> object:
    value = gathering.params["fill_value"]
    if gathering.result.dtype.name.startswith("key"):
        return 2**64 - 1
    if value is None:
        raise NotFusable("it gathers with no value to fill in")
    return value


def scatter(operation: Operation, index: Index, array: LazyArray, places: LazyArray, updates: LazyArray) -> Scalar:
    """An element meets every update in turn, and takes those that fall on it."""
    if operation.name == "scatter" and operation.params["update_jaxpr"] is not None:
        raise NotFusable("it uses .at[…].apply")
    dimensions = operation.params["dimension_numbers"]
    dropped = (*dimensions.inserted_window_dims, *dimensions.operand_batching_dims)
    kept = [axis for axis in range(len(array.shape)) if axis not in dropped]
    update_axis_of = dict(zip(kept, dimensions.update_window_dims, strict=True))
    sizes = [updates.shape[update_axis_of[axis]] if axis in kept else 1 for axis in range(len(array.shape))]

    choices: list[Sequence[Position]] = [range(length) for length in places.shape[:-1]]
    for axis, place_axis in zip(
        dimensions.operand_batching_dims, dimensions.scatter_indices_batching_dims, strict=True
    ):
        choices[place_axis] = [index[axis]]
        sizes[axis] = array.shape[axis]  # so that any position along it is in the window

    element = array[index]
    if 0 in updates.shape:
        return element
    for which_place in itertools.product(*choices):
        columns = enumerate(dimensions.scatter_dims_to_operand_dims)
        window = _Window({axis: places[(*which_place, column)] for column, axis in columns}, sizes, array.shape)
        in_window, is_hit = window.in_window(index)
        if operation.params["mode"] != lax.GatherScatterMode.CLIP:
            is_hit = all_of([is_hit, window.fits])
        in_updates = list(which_place)
        for axis in kept:
            in_updates.insert(update_axis_of[axis], in_window[axis])
        update = updates[tuple(in_updates)]
        if operation.name in COMBINED_BY:
            update = apply(COMBINED_BY[operation.name], element, update)
        element = where(is_hit, update, element)
    return element
