"""Telling values that can be checked now from those that compiled code will only compute later."""

import jax
from jaxtyping import PyTree


def is_concrete(values: PyTree) -> bool:
    return not any(isinstance(leaf, jax.core.Tracer) for leaf in jax.tree.leaves(values))
