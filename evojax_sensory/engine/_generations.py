"""The loop over generations. It gives the last state, and `records` with a row filled in for each generation."""

from collections.abc import Callable
from typing import NamedTuple

import jax
import jax.numpy as jnp
from jax import lax
from jaxtyping import Array, Bool, Float, Int

from ._evolution import RunState

SLOTS = "slots"
"""The name of the axis over which the runs on one accelerator are vmapped."""

Step = Callable[[RunState], tuple[RunState, Float[Array, " columns"]]]
IsGoing = Callable[[RunState], Bool[Array, ""]]
Records = Float[Array, "stride columns"]


class _Carry(NamedTuple):
    row: Int[Array, ""]  # of the records, which the next generation fills
    state: RunState
    records: Records


def alone(step: Step, is_going: IsGoing, first: RunState, records: Records) -> tuple[RunState, Records]:
    """For a run that has a device to itself."""

    def goes_on(carry: tuple[RunState, Records]) -> Bool[Array, ""]:
        state, _ = carry
        return is_going(state)

    def advance(carry: tuple[RunState, Records]) -> tuple[RunState, Records]:
        state, records = carry
        after, record = step(state)
        row = state.generation - first.generation
        return after, records.at[row].set(record)

    return lax.while_loop(goes_on, advance, (first, records))


def in_lockstep(step: Step, is_going: IsGoing, first: RunState, records: Records) -> tuple[RunState, Records]:
    """For runs that are vmapped over `SLOTS`. Those that have ended wait for the others.

    `vmap` would do the same with `alone`, but would copy all the records twice in every generation.
    """

    def any_goes_on(carry: _Carry) -> Bool[Array, ""]:
        going = is_going(carry.state).astype(jnp.int32)
        return jnp.asarray(lax.pmax(going, SLOTS) > 0)

    def advance(carry: _Carry) -> _Carry:
        going = is_going(carry.state)
        after, record = step(carry.state)
        state = jax.tree.map(lambda new, old: jnp.where(going, new, old), after, carry.state)
        record = jnp.where(going, record, jnp.nan)
        records = lax.dynamic_update_index_in_dim(carry.records, record, carry.row, axis=0)
        return _Carry(carry.row + 1, state, records)

    last = lax.while_loop(any_goes_on, advance, _Carry(jnp.int32(0), first, records))
    return last.state, last.records
