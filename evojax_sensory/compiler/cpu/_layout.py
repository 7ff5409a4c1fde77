"""Chooses how to lay a population out in memory, from one individual's jaxpr.

Nothing is timed: a choice made by timing would let noise change the rounding, and so the results.
"""

import dataclasses
import math
from typing import NamedTuple

from .. import _jaxprs
from .._jaxprs import Equation, Jaxpr
from .._tiles import even_tile
from ._lane_rules import UNROLL_LIMIT, is_vectorised

_REPEATS = 8  # this many steps or products make a computation recurrent
_LIBRARY_TERMS = 32  # from this length on, the library's matrix products fill their registers
_SMALL_KERNEL = 40  # values, below which calling a kernel takes longer than running it
_WIDE_ROW = 64  # values on a last axis, which fill vector registers unaided
_CACHED_VALUES = 2**18  # about one core's L2 cache
_CARRIED_VALUES = 2**16  # of one array, which leaves room in that cache for the others


class Layout(NamedTuple):
    lanes: bool  # the population is on the last axis; otherwise on the first, as under `jax.vmap`
    tile: int  # how many individuals are evaluated together


@dataclasses.dataclass
class Work:
    """What one individual computes that no other does."""

    multiply_adds: float = 0  # in all matrix products
    in_long_sums: float = 0  # those of them, with a shared array, that are left to the library
    awkward: float = 0  # values that gain nothing from lanes
    elementwise: float = 0  # all other values
    operations: float = 0  # that compute them
    wide: float = 0  # those of them that loops compute in long rows
    widest: int = 1  # the size of the largest such array
    repeats: float = 0  # the longest loop, or the number of products between an individual's own arrays
    largest: int = 1  # the size of the largest array
    longest_sum: int = 0  # in a product between an individual's own arrays


def measure_work(jaxpr: Jaxpr) -> Work:
    work, own_products = Work(), 0
    for equation, mapped, times in _jaxprs.mapped_equations(jaxpr, [True] * len(jaxpr.in_avals), 1):
        size = max((_jaxprs.size(variable) for variable in equation.outvars), default=0)
        work.largest = max(work.largest, size)
        if _has_mapped_body(equation):
            continue
        if equation.primitive.name == "dot_general":
            terms = _jaxprs.summed_terms(equation)
            work.multiply_adds += times * size * terms
            if all(mapped):
                own_products += times
                work.longest_sum = max(work.longest_sum, terms)
                work.awkward += times * size * terms * (terms >= _LIBRARY_TERMS)
            elif terms > UNROLL_LIMIT:
                work.in_long_sums += times * size * terms
        elif not is_vectorised(equation):
            work.awkward += times * size
        elif equation.primitive.name not in ("broadcast_in_dim", "reshape", "squeeze", "transpose"):
            work.elementwise, work.operations = work.elementwise + times * size, work.operations + times
            if times >= _REPEATS and equation.outvars[0].aval.shape[-1:] >= (_WIDE_ROW,):
                work.wide, work.widest = work.wide + times * size, max(work.widest, size)
        work.repeats = max(work.repeats, times, own_products)
    return work


def choose_layout(work: Work, population: int) -> Layout:
    if 3 * work.wide > work.elementwise + work.multiply_adds:  # such as a map that learns
        return Layout(False, min(population, max(1, _CARRIED_VALUES // work.widest)))
    if population >= 4 and (_is_recurrent(work) or _has_small_layers(work)):
        return Layout(True, min(_lanes_on_a_core(work), 16 * math.ceil(population / 16)))
    return Layout(False, even_tile(population, most=_CACHED_VALUES // work.largest))


def _is_recurrent(work: Work) -> bool:
    mostly_vectorised = 2 * work.awkward < work.multiply_adds + work.elementwise
    return work.repeats >= _REPEATS and mostly_vectorised and work.longest_sum <= 2 * UNROLL_LIMIT


def _has_small_layers(work: Work) -> bool:
    """Their short axes leave even elementwise work unvectorised. One large product on shared stimuli needs no help."""
    vectorised = 4 * (work.awkward + work.in_long_sums) < work.multiply_adds + work.elementwise
    return vectorised and 0 < work.longest_sum <= UNROLL_LIMIT and work.largest * 32 <= _CACHED_VALUES


def _lanes_on_a_core(work: Work) -> int:
    """Narrow tiles keep the weights of a loop in cache; wide ones suit small kernels, as closed loops have."""
    if work.repeats < _REPEATS:
        return next((lanes for lanes in (128, 64) if lanes * work.largest <= _CARRIED_VALUES), 32)
    if work.multiply_adds > 2.5 * work.elementwise:
        return 32
    return 128 if work.elementwise < _SMALL_KERNEL * work.operations else 64


def _has_mapped_body(equation: Equation) -> bool:
    return equation.primitive.name in ("scan", "while", "cond") or _jaxprs.called(equation) is not None
