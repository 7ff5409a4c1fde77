"""The kinds of gene that a task can declare in `Task.gene_kinds`."""

import dataclasses
import math

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import Array

from .errors import InputError

WORD_BITS = 32
"""Bit strings are packed into unsigned words of this size."""
_MOST_BITS = 20

PerGene = float | Array | np.ndarray
"""One number for all the genes of an array, or an array that broadcasts to them. It may be a traced setting."""


@dataclasses.dataclass(frozen=True)
class Real:
    """Real numbers. Founders are clipped to the bounds, and mutations reflect off them.

    Mutations are in units of `scale`: by default half the range if both bounds are given, else 1.
    """

    low: PerGene = -math.inf
    high: PerGene = math.inf
    scale: PerGene | None = None

    def __post_init__(self) -> None:
        _check_range(self)

    @property
    def step(self) -> PerGene:
        """The scale that was given, or else the default one."""
        if self.scale is not None:
            return self.scale
        half_range = (self.high - self.low) / 2
        return jnp.where(jnp.isfinite(half_range), half_range, 1.0)


@dataclasses.dataclass(frozen=True)
class Bits:
    """Numbers written as bit strings: 2**`bits` evenly spaced values from `low` to `high`, in plain binary."""

    bits: int = 1
    low: PerGene = 0.0
    high: PerGene = 1.0

    def __post_init__(self) -> None:
        if not 1 <= self.bits <= _MOST_BITS:
            raise InputError(f"Bits needs 1 to {_MOST_BITS} bits a gene, got {self.bits}. For finer values, use Real.")
        _check_range(self)

    @property
    def step(self) -> PerGene:
        """The scale, for algorithms that treat these genes as numbers."""
        return (self.high - self.low) / 2

    @property
    def top_level(self) -> int:
        """The whole number that stands for `high`, as 0 does for `low`."""
        return (1 << self.bits) - 1

    @property
    def per_word(self) -> int:
        """How many genes fit in a word. None is split between two."""
        return WORD_BITS // self.bits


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


def check_bounds(gene: Real | Bits, name: str) -> None:
    """Refuse impossible bounds or scales for the array `name`. Traced ones cannot be looked at, and pass."""
    if any(isinstance(value, jax.core.Tracer) for value in vars(gene).values()):
        return
    if not np.less_equal(gene.low, gene.high).all():
        raise InputError(f"In gene_kinds, {name} has a low bound above its high one, or a bound that is NaN.")
    if isinstance(gene, Bits) and not np.isfinite(np.subtract(gene.high, gene.low)).all():
        raise InputError(f"In gene_kinds, {name} is Bits, which needs finite bounds. Give some, or use Real.")
    if isinstance(gene, Real) and gene.scale is not None:
        scales = np.asarray(gene.scale)
        if not (np.isfinite(scales) & (scales >= 0)).all():
            raise InputError(f"In gene_kinds, {name} has a scale that is negative or not finite.")


def _check_range(gene: Real | Bits) -> None:
    """Plain numbers are checked at once. Arrays are left to `check_bounds`, which can name what they are for."""
    are_numbers = isinstance(gene.low, int | float) and isinstance(gene.high, int | float)
    if are_numbers and not gene.low < gene.high:
        raise InputError(f"{type(gene).__name__} needs low below high, got {gene.low} and {gene.high}.")
