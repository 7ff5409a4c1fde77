"""Operations that only move values. Each rule says where an element of the result comes from."""

import math
from collections.abc import Iterator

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
    return array[tuple(index[axis] for axis in operation.params["broadcast_dimensions"])]


def transpose(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    return array[_before_transposing(index, operation.params["permutation"])]


def _before_transposing(index: Index, permutation: tuple[int, ...]) -> Index:
    return tuple(index[list(permutation).index(axis)] for axis in range(len(index)))


def squeeze(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    for axis in sorted(operation.params["dimensions"]):
        index = inserted(index, axis, 0)
    return array[index]


def reshape(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    order = operation.params["dimensions"] or tuple(range(len(array.shape)))
    old_shape = tuple(array.shape[axis] for axis in order)
    new_shape = operation.result.shape
    source: list[Position] = [0] * len(old_shape)
    for old_axes, new_axes in _matching_axes(old_shape, new_shape):
        place = raveled([index[axis] for axis in new_axes], [new_shape[axis] for axis in new_axes])
        positions = unraveled(place, [old_shape[axis] for axis in old_axes])
        for axis, position in zip(old_axes, positions, strict=True):
            source[axis] = position
    return array[_before_transposing(tuple(source), order)]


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
    strides = operation.params["strides"] or (1,) * len(index)
    steps = zip(operation.params["start_indices"], strides, index, strict=True)
    return array[tuple(plus(int(start), times(position, int(stride))) for start, stride, position in steps)]


def rev(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    for axis in operation.params["dimensions"]:
        index = replaced(index, axis, minus(array.shape[axis] - 1, index[axis]))
    return array[index]


def tile(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    for axis, repeats in enumerate(operation.params["reps"]):
        if repeats > 1:
            index = replaced(index, axis, remainder(index[axis], array.shape[axis]))
    return array[index]


def split(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    axis = operation.params["axis"]
    start = int(sum(operation.params["sizes"][: operation.which]))
    return array[replaced(index, axis, plus(start, index[axis]))]


def unstack(operation: Operation, index: Index, array: LazyArray) -> Scalar:
    return array[inserted(index, operation.params["axis"], operation.which)]


def stack(operation: Operation, index: Index, *pieces: LazyArray) -> Scalar:
    position = index[operation.params["axis"]]
    in_piece = removed(index, operation.params["axis"])
    if isinstance(position, int):
        return pieces[position][in_piece]
    return one_of(position, [piece[in_piece] for piece in pieces])


def concatenate(operation: Operation, index: Index, *pieces: LazyArray) -> Scalar:
    axis = operation.params["dimension"]
    element = None
    start = 0
    for piece in pieces:
        length = piece.shape[axis]
        position = minus(index[axis], start)
        is_here = is_within(position, length - 1)
        if length and is_here is not False:
            candidate = piece[replaced(index, axis, clamped(position, length - 1))]
            element = candidate if element is None else where(is_here, candidate, element)
        start += length
    assert element is not None
    return element


def pad(operation: Operation, index: Index, array: LazyArray, filler: LazyArray) -> Scalar:
    if 0 in array.shape:
        return filler[()]
    conditions = []
    for axis, (before, after, between) in enumerate(operation.params["padding_config"]):
        if before or after or between:
            spacing = int(between) + 1
            last = (array.shape[axis] - 1) * spacing
            position = minus(index[axis], int(before))
            nearest = clamped(position, last)
            conditions += [is_within(position, last), are_equal(remainder(nearest, spacing), 0)]
            index = replaced(index, axis, quotient(nearest, spacing))
    is_inside = all_of(conditions)
    return filler[()] if is_inside is False else where(is_inside, array[index], filler[()])
