"""The kinds of gene that a task can declare in `Task.gene_kinds`."""

import dataclasses
import math

import jax.numpy as jnp
from jaxtyping import ArrayLike

from ..errors import InputError


@dataclasses.dataclass(frozen=True)
class Real:
    """Real numbers. Founders are clipped to the bounds, and mutations reflect off them.

    Mutations are in units of `scale`: by default half the range if both bounds are given, else 1.
    """

    low: float = -math.inf
    high: float = math.inf
    scale: float | None = None

    def __post_init__(self) -> None:
        _check_range(self)

    @property
    def step(self) -> ArrayLike:
        """The scale, worked out."""
        half_range = (self.high - self.low) / 2
        return jnp.where(jnp.isfinite(half_range), half_range, 1.0) if self.scale is None else self.scale


@dataclasses.dataclass(frozen=True)
class Bits:
    """Numbers written as bit strings: 2**`bits` evenly spaced values from `low` to `high`, in plain binary."""

    bits: int = 1
    low: float = 0.0
    high: float = 1.0

    def __post_init__(self) -> None:
        if not 1 <= self.bits <= 20:
            raise InputError(f"Bits needs 1 to 20 bits a gene, got {self.bits}. For finer values, use Real.")
        _check_range(self)

    @property
    def step(self) -> ArrayLike:
        """The scale, for algorithms that treat these genes as numbers."""
        return (self.high - self.low) / 2

    @property
    def per_word(self) -> int:
        return 32 // self.bits


@dataclasses.dataclass(frozen=True)
class Choice:
    """Whole numbers from 0 to `options` − 1, with no order among them."""

    options: int

    def __post_init__(self) -> None:
        if self.options < 1:
            raise InputError(f"Choice needs at least one option, got {self.options}.")


@dataclasses.dataclass(frozen=True)
class Fixed:
    """Arrays that do not evolve. They are drawn once for each run, and all its individuals share them."""


Gene = Real | Bits | Choice | Fixed


def _check_range(gene: Real | Bits) -> None:
    numbers = isinstance(gene.low, int | float) and isinstance(gene.high, int | float)  # not traced settings
    if numbers and not gene.low < gene.high:
        raise InputError(f"{type(gene).__name__} needs low below high, got {gene.low} and {gene.high}.")
