"""Refuses a gradient method where fitness has no gradient."""

import jax
import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool

from ...compiler import Target
from ...engine import Group, Run
from ...errors import InputError
from ...task import FOCAL


def check_gradients(group: Group) -> None:
    if not group.first.algorithm.needs_gradients:
        return
    cause = _why_there_is_none(group)
    if cause is not None:
        task = type(group.first.task).__name__
        raise InputError(f"{task}'s fitness has no gradient: {cause}. Use another algorithm.")


def _why_there_is_none(group: Group) -> str | None:
    """Only numbers can tell: a fitness may be differentiable in form, and yet flat everywhere."""

    @jax.jit
    def any_founder_has_one() -> Bool[Array, ""]:
        run = Run(group.first, group.anatomies, jr.key(0), Target(jax.default_backend(), plain=True))
        founders = run.found({})
        gradients = run.evaluate(FOCAL, founders, jr.key(1)).gradients
        is_nonzero = [jnp.any(jnp.abs(gradient) > 0) for gradient in jax.tree.leaves(gradients)]  # NaN is not
        return jnp.stack(is_nonzero).any()

    try:
        return None if any_founder_has_one() else "every founder's is zero or not a number"
    except ValueError as error:
        if "differentiation" not in str(error):
            raise
        return "it has a while loop, which JAX cannot differentiate"
