"""Where a run's random numbers come from: its seed, its replicate, a purpose and the generation."""

import enum

import jax.random as jr
from jaxtyping import Array, PRNGKeyArray, UInt32


class Purpose(enum.IntEnum):
    """Each role has a stream of keys for each of these. Stored runs depend on their number and order."""

    FOUNDERS = 0
    FIXED = 1
    MEMORY = 2
    LIFE = 3
    BREEDING = 4
    CONTEST = 5
    FRESH = 6


def run_key(seed: UInt32[Array, ""], replicate: UInt32[Array, ""]) -> PRNGKeyArray:
    # threefry4x32 draws faster, but in JAX 0.10 a chain of a few splits of it takes minutes to compile.
    return jr.fold_in(jr.key(seed, impl="threefry2x32"), replicate)
