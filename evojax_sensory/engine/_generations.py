"""The loop over generations. It gives the last state, and `records` with a row filled in for each generation."""

from collections.abc import Callable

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


def alone(step: Step, is_going: IsGoing, first: RunState, records: Records) -> tuple[RunState, Records]:
    """For a run that has a device to itself."""

    def advance(carry: tuple[RunState, Records]) -> tuple[RunState, Records]:
        state, records = carry
        after, record = step(state)
        return after, records.at[state.generation - first.generation].set(record)

    return lax.while_loop(lambda carry: is_going(carry[0]), advance, (first, records))


def in_lockstep(step: Step, is_going: IsGoing, first: RunState, records: Records) -> tuple[RunState, Records]:
    """For runs that are vmapped over `SLOTS`. Those that have ended wait for the others.

    `vmap` would do the same with `alone`, but would copy all the records twice in every generation.
    """
    Carry = tuple[Int[Array, ""], RunState, Records]

    def any_is_going(carry: Carry) -> Bool[Array, ""]:
        _, state, _ = carry
        return jnp.asarray(lax.pmax(is_going(state).astype(jnp.int32), SLOTS) > 0)

    def advance(carry: Carry) -> Carry:
        row, state, records = carry
        going = is_going(state)
        after, record = step(state)
        state = jax.tree.map(lambda new, old: jnp.where(going, new, old), after, state)
        records = lax.dynamic_update_index_in_dim(records, jnp.where(going, record, jnp.nan), row, 0)
        return row + 1, state, records

    _, last, records = lax.while_loop(any_is_going, advance, (jnp.int32(0), first, records))
    return last, records
