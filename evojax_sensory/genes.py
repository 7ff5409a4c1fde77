"""The kinds of gene that a task can declare in `Task.gene_kinds`."""

import dataclasses
import math

import jax
import jax.numpy as jnp
import numpy as np
from jaxtyping import ArrayLike

from .errors import InputError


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


def check_bounds(gene: Real | Bits, name: str) -> None:
    """For bounds and scales that may be arrays, with a value for each gene. Traced ones cannot be looked at."""
    if any(isinstance(value, jax.core.Tracer) for value in vars(gene).values()):
        return
    if not np.less_equal(gene.low, gene.high).all():
        raise InputError(f"In gene_kinds, {name} has a low bound above its high one, or a bound that is NaN.")
    if isinstance(gene, Bits) and not np.isfinite(np.subtract(gene.high, gene.low)).all():
        raise InputError(f"In gene_kinds, {name} is Bits, which needs finite bounds. Give some, or use Real.")
    scales = np.asarray(gene.scale if isinstance(gene, Real) and gene.scale is not None else 1.0)
    if not (np.isfinite(scales) & (scales >= 0)).all():
        raise InputError(f"In gene_kinds, {name} has a scale that is negative or not finite.")


def _check_range(gene: Real | Bits) -> None:
    numbers = isinstance(gene.low, int | float) and isinstance(gene.high, int | float)  # not traced settings
    if numbers and not gene.low < gene.high:
        raise InputError(f"{type(gene).__name__} needs low below high, got {gene.low} and {gene.high}.")
