"""Decides what a thread keeps in its registers, and how many trials it lives at once.

A small network's weights are read once, and stay in registers for a whole life. A larger one's would be spilled, so
they are read again at every step, from a *stash* that holds them in the order of their use. Those reads then set the
pace, so a thread lives two or three trials side by side, and each weight that it reads serves them all.
"""

import math
import statistics
from typing import NamedTuple

from ._grid import Grid
from ._scalars import Loop, Scalar, axes_of_any
from ._types import CType

_REGISTERS = 200  # of a thread's 255, which leaves some for sums in progress and for addresses
_BUSY_CARD = 2**16  # threads. With fewer, a card has time to spare, and each thread should have less to do
_TRIALS_SIDE_BY_SIDE = (3, 2)  # in order of preference


class RegisterPlan(NamedTuple):
    """How a thread uses its registers. By default it keeps everything in them, for one trial.

    Attributes:
        stashed: the weights that are read again at every step.
        stash_axes: the grid's axes along which those differ.
        copied_axis: the grid's axis along which a thread takes several positions. It is that of the trials, or of the
            units that a warp shares.
        copies: how many positions it takes.
    """

    stashed: frozenset[Scalar] = frozenset()
    stash_axes: tuple[int, ...] = ()
    copied_axis: int | None = None
    copies: int = 1


def plan_registers(scalars: list[Scalar], grid: Grid) -> RegisterPlan:
    """The plan for a thread that computes these scalars."""
    if grid.warp_axis is not None:
        return RegisterPlan(copied_axis=grid.warp_axis, copies=grid.copies_in_warp)

    loops = {scalar.scope for scalar in scalars if scalar.scope is not None}
    carried = max((len(loop.carries) for loop in loops), default=0)
    registers_for_carry = 2 * carried  # it is held twice while the next one is being computed
    weights = _weights_among(scalars)
    if not weights or len(weights) + registers_for_carry <= _REGISTERS:
        return RegisterPlan()

    stash_axes = statistics.mode(weight.axes for weight in weights)
    stashed = frozenset(weight for weight in weights if weight.axes <= stash_axes)
    one_trial = RegisterPlan(stashed, tuple(sorted(stash_axes)))

    trial_axis = _trial_axis(grid, stash_axes, loops)
    if trial_axis is None:
        return one_trial
    registers_for_a_trial = len(weights) - len(stashed) + registers_for_carry
    for trials in _TRIALS_SIDE_BY_SIDE:
        fits = trials * registers_for_a_trial <= _REGISTERS
        keeps_card_busy = math.prod(grid.shape) >= trials * _BUSY_CARD
        divides_evenly = grid.shape[trial_axis] % trials == 0
        if fits and keeps_card_busy and divides_evenly:
            return one_trial._replace(copied_axis=trial_axis, copies=trials)
    return one_trial


def _weights_among(scalars: list[Scalar]) -> list[Scalar]:
    """The floats that are read or computed before the loops, and used within them."""
    used_in_loops: dict[Scalar, None] = {}  # unlike a set, it keeps its order
    for scalar in scalars:
        if scalar.scope is not None:
            used_in_loops |= dict.fromkeys(scalar.operands)
    floats_from_outside = [scalar for scalar in used_in_loops if scalar.scope is None and scalar.ctype is CType.F32]
    return [scalar for scalar in floats_from_outside if scalar.operands]  # a literal or a pointer has none


def _trial_axis(grid: Grid, stash_axes: frozenset[int], loops: set[Loop]) -> int | None:
    """The last axis along which threads have the same weights, and also stop at the same time, if there is one."""
    ending_apart = axes_of_any(loop.condition for loop in loops)
    trial_axes = set(range(len(grid.shape))) - stash_axes - ending_apart
    return max(trial_axes, default=None)
