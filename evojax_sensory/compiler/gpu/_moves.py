"""Operations that only move values. Each rule says where an element of the result comes from."""

import math
from collections.abc import Iterator, Sequence

from ._arrays import LazyArray
from ._indices import (
    Index,
    Position,
    all_of,
    are_equal,
    clamped,
    inserted,
    is_within,
    minus,
    one_of,
    plus,
    quotient,
    raveled,
    remainder,
    removed,
    replaced,
    times,
    unraveled,
    where,
)
from ._program import Operation
from ._scalars import Scalar


def broadcast_in_dim(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    source = tuple(index[axis] for axis in operation.params["broadcast_dimensions"])
    return array[source]


def transpose(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    return array[_before_transposing(index, operation.params["permutation"])]


def _before_transposing(index: Index, permutation: Sequence[int]) -> Index:
    position_along = dict(zip(permutation, index, strict=True))
    return tuple(position_along[axis] for axis in range(len(index)))


def squeeze(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    for axis in sorted(operation.params["dimensions"]):
        index = inserted(index, axis, 0)
    return array[index]


def reshape(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    permutation = operation.params["dimensions"]  # a reshape may transpose its operand first
    if permutation is None:
        permutation = range(len(array.shape))
    old_shape = tuple(array.shape[axis] for axis in permutation)
    new_shape = operation.result.shape

    source: list[Position] = [0] * len(old_shape)
    for old_axes, new_axes in _matching_axes(old_shape, new_shape):
        new_positions = [index[axis] for axis in new_axes]
        new_lengths = [new_shape[axis] for axis in new_axes]
        old_lengths = [old_shape[axis] for axis in old_axes]
        place = raveled(new_positions, new_lengths)
        for axis, position in zip(old_axes, unraveled(place, old_lengths), strict=True):
            source[axis] = position
    return array[_before_transposing(tuple(source), permutation)]


def _matching_axes(old_shape: tuple[int, ...], new_shape: tuple[int, ...]) -> Iterator[tuple[list[int], list[int]]]:
    """The smallest groups of axes that hold the same elements before and after, so that untouched axes stay apart."""
    old_axes = (axis for axis, length in enumerate(old_shape) if length > 1)
    new_axes = (axis for axis, length in enumerate(new_shape) if length > 1)
    for first in old_axes:
        old_group = [first]
        new_group: list[int] = []
        while True:
            old_size = math.prod(old_shape[axis] for axis in old_group)
            new_size = math.prod(new_shape[axis] for axis in new_group)
            if old_size == new_size:
                break
            if old_size < new_size:
                old_group.append(next(old_axes))
            else:
                new_group.append(next(new_axes))
        yield old_group, new_group


def slice_(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    strides = operation.params["strides"]
    if strides is None:
        strides = (1,) * len(index)
    source = []
    for position, start, stride in zip(index, operation.params["start_indices"], strides, strict=True):
        offset = times(position, int(stride))
        source.append(plus(int(start), offset))
    return array[tuple(source)]


def rev(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    for axis in operation.params["dimensions"]:
        mirrored = minus(array.shape[axis] - 1, index[axis])
        index = replaced(index, axis, mirrored)
    return array[index]


def tile(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    for axis, repeats in enumerate(operation.params["reps"]):
        if repeats > 1:
            within_tile = remainder(index[axis], array.shape[axis])
            index = replaced(index, axis, within_tile)
    return array[index]


def split(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    axis = operation.params["axis"]
    earlier_sizes = operation.params["sizes"][: operation.result_number]
    position = plus(int(sum(earlier_sizes)), index[axis])
    return array[replaced(index, axis, position)]


def unstack(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    return array[inserted(index, operation.params["axis"], operation.result_number)]


def stack(operation: Operation, index: Index, *pieces: LazyArray) -> Scalar:
    axis = operation.params["axis"]
    position = index[axis]
    in_piece = removed(index, axis)
    if isinstance(position, int):
        return pieces[position][in_piece]
    return one_of(position, [piece[in_piece] for piece in pieces])


def concatenate(operation: Operation, index: Index, *pieces: LazyArray) -> Scalar:
    """At an unknown position, every piece gives its nearest element, and the right one is selected."""
    axis = operation.params["dimension"]
    element = None
    start = 0
    for piece in pieces:
        length = piece.shape[axis]
        position = minus(index[axis], start)
        start += length
        is_in_piece = is_within(position, length - 1)
        if length == 0 or is_in_piece is False:
            continue
        nearest = clamped(position, length - 1)
        candidate = piece[replaced(index, axis, nearest)]
        element = candidate if element is None else where(is_in_piece, candidate, element)
    assert element is not None
    return element


def pad(operation: Operation, index: Index, array: LazyArray, padding_value: LazyArray) -> Scalar:
    if 0 in array.shape:
        return padding_value[()]

    conditions = []
    for axis, (before, after, between) in enumerate(operation.params["padding_config"]):
        if before == after == between == 0:
            continue
        # The array's elements lie at every `spacing`-th position, from 0 to `last`.
        position = minus(index[axis], int(before))
        spacing = int(between) + 1
        last = (array.shape[axis] - 1) * spacing
        nearest = clamped(position, last)
        conditions.append(is_within(position, last))
        conditions.append(are_equal(remainder(nearest, spacing), 0))
        index = replaced(index, axis, quotient(nearest, spacing))

    is_in_array = all_of(conditions)
    if is_in_array is False:
        return padding_value[()]
    return where(is_in_array, array[index], padding_value[()])
