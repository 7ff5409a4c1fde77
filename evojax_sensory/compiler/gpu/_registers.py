"""Decides what a thread keeps in its registers, and how many trials it lives at once.

A small network's weights are read once, and stay in registers for a whole life. A larger one's would be spilled, so
they are read again at every step, from a *stash* that holds them in the order of their use. Those reads then set the
pace, so a thread lives two or three trials side by side, and each weight that it reads serves them all.
"""

import collections
import math
from typing import NamedTuple

from ._grid import WARP, Grid
from ._scalars import Scalar

_REGISTERS = 200  # of a thread's 255, which leaves some for sums in progress and for addresses
_BUSY_CARD = 2**16  # threads. With fewer, a card has time to spare, and each thread should have less to do


class RegisterPlan(NamedTuple):
    stashed: frozenset[Scalar] = frozenset()
    stash_axes: tuple[int, ...] = ()  # the grid's axes along which those differ
    copied_axis: int | None = None  # that of the trials, or of the units that a warp shares
    copies: int = 1  # the positions along it that one thread takes


def plan_registers(scalars: list[Scalar], grid: Grid) -> RegisterPlan:
    """`scalars` are all that a thread computes."""
    if grid.warp_axis is not None:
        return RegisterPlan(copied_axis=grid.warp_axis, copies=grid.extents[-1] // WARP)
    in_loops = [scalar for scalar in scalars if scalar.scope is not None]
    loops = {scalar.scope for scalar in in_loops if scalar.scope is not None}
    carried = max((len(loop.carries) for loop in loops), default=0)
    operands = dict.fromkeys(operand for scalar in in_loops for operand in scalar.operands)
    weights = [each for each in operands if each.scope is None and each.ctype == "f32" and each.operands]

    # The state is held twice while the next one is being computed.
    if not weights or len(weights) + 2 * carried <= _REGISTERS:
        return RegisterPlan()
    ((stash_axes, _),) = collections.Counter(weight.axes for weight in weights).most_common(1)
    stashed = frozenset(weight for weight in weights if weight.axes <= stash_axes)
    plan = RegisterPlan(stashed, tuple(sorted(stash_axes)))

    # Trials that stop at different times cannot share a loop.
    ending = frozenset[int]().union(*(loop.going.axes for loop in loops))
    trial_axes = [axis for axis in range(len(grid.shape)) if axis not in stash_axes | ending]
    if not trial_axes:
        return plan
    for trials in (3, 2):
        fits = trials * (len(weights) - len(stashed) + 2 * carried) <= _REGISTERS
        keeps_busy = math.prod(grid.shape) >= trials * _BUSY_CARD
        if fits and keeps_busy and grid.shape[trial_axes[-1]] % trials == 0:
            return plan._replace(copied_axis=trial_axes[-1], copies=trials)
    return plan
