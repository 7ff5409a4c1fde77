"""Taking a population a part at a time, so that its arrays fit in a cache or in a card's memory."""

import math
from collections.abc import Callable
from typing import Literal

import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Shaped

Layout = Literal["auto", "first", "last"]
"""The axis that holds the individuals of a tile while it is evaluated on a CPU. "auto" has it chosen."""


def even_tile(population: int, most: int) -> int:
    """The size of the fewest equal tiles that hold at most `most` individuals each, and at least one."""
    tiles = math.ceil(population / max(1, most))
    return math.ceil(population / tiles)


def in_tiles(evaluate: Callable[[list[Array]], list[Array]], population: list[Array], tile: int) -> list[Array]:
    """Apply `evaluate` to `tile` individuals at a time."""
    size = len(population[0])
    if size == tile:
        return evaluate(population)
    count = math.ceil(size / tile)
    padded_size = count * tile
    tiles = [pad_population(array, padded_size).reshape(count, tile, *array.shape[1:]) for array in population]
    results = lax.map(evaluate, tiles)
    return [array.reshape(padded_size, *array.shape[2:])[:size] for array in results]


def pad_population(array: Shaped[Array, " individuals *shape"], size: int) -> Shaped[Array, " padded *shape"]:
    """Repeat the last individual: unlike zeros, it is a valid input, on which loops end."""
    if len(array) == size:
        return array
    copies = jnp.broadcast_to(array[-1:], (size - len(array), *array.shape[1:]))
    return jnp.concatenate([array, copies])
