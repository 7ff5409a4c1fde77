"""Chooses how to lay a population out in memory, by counting the work in one individual's jaxpr.

Nothing is timed: a choice made by timing would let noise change the rounding, and so the results.
"""

import dataclasses
import math
from fractions import Fraction
from typing import NamedTuple

from .. import _dependence, _jaxprs
from .._dependence import MappedEquation
from .._jaxprs import Jaxpr
from .._tiles import even_tile
from ._rules import UNROLL_LIMIT, has_rule

_RECURRENT_REPEATS = 8  # this many steps or products make a computation recurrent
_LIBRARY_TERMS = 32  # from sums of this length on, the library's matrix products fill their registers
_SMALL_KERNEL = 40  # values, below which calling a kernel takes longer than running it
_WIDE_ROW = 64  # values on a last axis, which fill vector registers without our help
_CACHED_VALUES = 2**18  # about one core's L2 cache
_CACHED_VALUES_OF_ONE_ARRAY = 2**16  # which leaves room in that cache for the others
_LONGEST_RECURRENT_SUM = 2 * UNROLL_LIMIT  # terms, beyond which a loop gains nothing from lanes
_MOSTLY_PRODUCTS = 2.5  # multiply-adds for each elementwise value

# Lanes are not used if more than these shares of the arithmetic are in wide rows, or are awkward.
_WIDE_SHARE = Fraction(1, 3)
_AWKWARD_SHARE_IF_RECURRENT = Fraction(1, 2)
_AWKWARD_SHARE_IF_LAYERED = Fraction(1, 4)

_MIN_POPULATION_FOR_LANES = 4
_REGISTER_LANES = 16  # float32 values in a register of 512 bits
_NARROW_TILE = 32
_MEDIUM_TILE = 64
_WIDE_TILE = 128

_FREE_PRIMITIVES = ("broadcast_in_dim", "reshape", "squeeze", "transpose")  # they compute nothing


class ChosenLayout(NamedTuple):
    """How a population is to be evaluated."""

    lanes: bool  # whether the population is on the last axis; otherwise it is on the first, as under `jax.vmap`
    tile: int  # how many individuals are evaluated together


@dataclasses.dataclass
class Work:
    """What one individual computes that no other does. Work inside a loop is counted once for each step.

    A matrix product is the individual's *own* if neither of its operands is shared.
    """

    multiply_adds: int = 0  # in all matrix products
    library_multiply_adds: int = 0  # in long sums with a shared operand, which are left to the library
    own_products: int = 0
    longest_own_sum: int = 0  # the most terms that one of those adds up

    elementwise_operations: int = 0  # all else that has a rule and computes something, such as reductions too
    elementwise_values: int = 0  # in their results
    wide_values: int = 0  # those of them that loops compute in wide rows
    largest_wide_array: int = 1

    awkward: int = 0  # the values and multiply-adds that gain nothing from lanes
    longest_loop: int = 0  # the most times that any equation runs
    largest_array: int = 1

    @property
    def arithmetic(self) -> int:
        return self.multiply_adds + self.elementwise_values

    @property
    def is_recurrent(self) -> bool:
        """A chain of many products counts too, since it is like a loop that has been written out."""
        return max(self.longest_loop, self.own_products) >= _RECURRENT_REPEATS


def measure_work(jaxpr: Jaxpr) -> Work:
    """Count the work that depends on the inputs of a closed jaxpr."""
    work = Work()
    for mapped in _dependence.mapped_equations(jaxpr):
        equation = mapped.equation
        size = _jaxprs.largest_result(equation)
        work.largest_array = max(work.largest_array, size)
        if _jaxprs.body_parameters(equation):  # the equations inside it are counted instead
            continue

        work.longest_loop = max(work.longest_loop, mapped.times)
        if equation.primitive.name == "dot_general":
            _count_product(work, mapped, size)
        elif not has_rule(equation):
            work.awkward += mapped.times * size
        elif equation.primitive.name not in _FREE_PRIMITIVES:
            _count_elementwise(work, mapped, size)
    return work


def _count_product(work: Work, product: MappedEquation, size: int) -> None:
    terms = _jaxprs.summed_terms(product.equation)
    multiply_adds = product.times * size * terms
    work.multiply_adds += multiply_adds
    if all(product.mapped):
        work.own_products += product.times
        work.longest_own_sum = max(work.longest_own_sum, terms)
        if terms >= _LIBRARY_TERMS:
            work.awkward += multiply_adds
    elif terms > UNROLL_LIMIT:
        work.library_multiply_adds += multiply_adds


def _count_elementwise(work: Work, operation: MappedEquation, size: int) -> None:
    values = operation.times * size
    work.elementwise_operations += operation.times
    work.elementwise_values += values

    shape = operation.equation.outvars[0].aval.shape
    has_wide_rows = len(shape) > 0 and shape[-1] >= _WIDE_ROW
    if has_wide_rows and operation.times >= _RECURRENT_REPEATS:
        work.wide_values += values
        work.largest_wide_array = max(work.largest_wide_array, size)


def choose_layout(work: Work, population: int) -> ChosenLayout:
    """Use lanes where an individual's own axes are too short to vectorise, and size the tile to stay in cache."""
    if _loops_over_wide_rows(work):
        fitting = max(1, _CACHED_VALUES_OF_ONE_ARRAY // work.largest_wide_array)
        return ChosenLayout(lanes=False, tile=min(population, fitting))

    gains_from_lanes = _has_small_recurrent_steps(work) or _has_small_layers(work)
    if gains_from_lanes and population >= _MIN_POPULATION_FOR_LANES:
        in_whole_registers = _REGISTER_LANES * math.ceil(population / _REGISTER_LANES)
        return ChosenLayout(lanes=True, tile=min(_best_width(work), in_whole_registers))

    fitting = _CACHED_VALUES // work.largest_array
    return ChosenLayout(lanes=False, tile=even_tile(population, most=fitting))


def _loops_over_wide_rows(work: Work) -> bool:
    """Such work, as in a map that learns, is already vectorised along its rows."""
    return work.wide_values > _WIDE_SHARE * work.arithmetic


def _has_small_recurrent_steps(work: Work) -> bool:
    mostly_gains = work.awkward < _AWKWARD_SHARE_IF_RECURRENT * work.arithmetic
    has_short_sums = work.longest_own_sum <= _LONGEST_RECURRENT_SUM
    return work.is_recurrent and mostly_gains and has_short_sums


def _has_small_layers(work: Work) -> bool:
    """Their short axes leave even elementwise work unvectorised. One large product on shared stimuli needs no help."""
    mostly_gains = work.awkward + work.library_multiply_adds < _AWKWARD_SHARE_IF_LAYERED * work.arithmetic
    has_short_sums = 0 < work.longest_own_sum <= UNROLL_LIMIT
    fits_in_cache = work.largest_array * _NARROW_TILE <= _CACHED_VALUES
    return mostly_gains and has_short_sums and fits_in_cache


def _best_width(work: Work) -> int:
    """Narrow tiles keep the weights of a loop in cache. Wide ones suit small kernels, such as closed loops have."""
    if not work.is_recurrent:
        for width in (_WIDE_TILE, _MEDIUM_TILE):
            if width * work.largest_array <= _CACHED_VALUES_OF_ONE_ARRAY:
                return width
        return _NARROW_TILE

    is_mostly_products = work.multiply_adds > _MOSTLY_PRODUCTS * work.elementwise_values
    if is_mostly_products:
        return _NARROW_TILE
    has_small_kernels = work.elementwise_values < _SMALL_KERNEL * work.elementwise_operations
    return _WIDE_TILE if has_small_kernels else _MEDIUM_TILE
