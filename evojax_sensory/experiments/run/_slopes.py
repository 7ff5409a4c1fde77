"""Refuses a gradient method where fitness has no gradient."""

import jax
import jax.numpy as jnp
import jax.random as jr

from ...compiler import Target
from ...engine import Group, Run
from ...errors import InputError
from ...task import FOCAL


def check_slopes(group: Group) -> None:
    """Only numbers can tell: a fitness may be differentiable in form, and yet flat everywhere."""
    if not group.first.algorithm.needs_gradients:
        return

    @jax.jit
    def has_slope() -> jax.Array:
        run = Run(group.first, group.anatomies, jr.key(0), Target(jax.default_backend(), plain=True))
        gradients = run.evaluate(FOCAL, run.found({}), jr.key(1)).gradients
        return jnp.stack([(abs(each) > 0).any() for each in jax.tree.leaves(gradients)]).any()

    try:
        cause = "" if has_slope() else "every founder's is zero or not a number"
    except ValueError as error:
        if "differentiation" not in str(error):
            raise
        cause = "it has a while loop, which JAX cannot differentiate"
    if cause:
        raise InputError(
            f"{type(group.first.task).__name__}'s fitness has no gradient: {cause}. Use another algorithm."
        )
