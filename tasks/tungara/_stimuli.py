"""What the networks hear in a generation: calls placed in a window, their matched noise, and speckle.

Random numbers are drawn flat and then reshaped: with a short last axis, a draw takes seconds to compile.
"""

import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Float, Int, PRNGKeyArray


def placed_calls(
    calls: Float[Array, "calls steps bands"], lengths: Int[Array, " calls"], count: int, key: PRNGKeyArray
) -> Float[Array, "count steps bands"]:
    """Draw calls, which fill their first `lengths` steps, and move each to a random place where it still fits."""
    steps = calls.shape[1]
    for_call, for_place = jr.uniform(key, (2 * count,)).reshape(2, count)
    which = (for_call * len(calls)).astype(int)
    delay = (for_place * (steps - lengths[which] + 1)).astype(int)
    return calls[which[:, None], (jnp.arange(steps) - delay[:, None]) % steps]


def matched_noise(sound: Float[Array, "steps bands"], key: PRNGKeyArray) -> Float[Array, "steps bands"]:
    """The same energies at each step, moved to random frequencies."""
    steps, bands = sound.shape
    band = jnp.arange(bands, dtype=jnp.uint32)
    # Ranking lots that cannot tie is an exact shuffle, and on a CPU far quicker than sorting short rows.
    lots = jr.bits(key, (sound.size,), jnp.uint32).reshape(bands, steps)
    lots = (lots << bands.bit_length()) | band[:, None]
    rank = sum((lot < lots).astype(jnp.uint32) for lot in lots)
    return jnp.take_along_axis(sound, jnp.asarray(rank).T, axis=1, mode="clip")


def speckled(sound: Float[Array, "*cells"], chance: float, key: PRNGKeyArray) -> Float[Array, "*cells"]:
    """Each cell is replaced, with this chance, by a uniform value between 0 and 1."""
    lots = jr.uniform(key, (sound.size,)).reshape(sound.shape)
    return jnp.where(lots < chance, lots / chance, sound)  # a lot below `chance` is itself uniform up to it


def against_background(
    sounds: Float[Array, "*kinds trials steps bands"],
    ambient: Float[Array, "time bands"],
    starts: Float[Array, " trials"],
) -> Float[Array, "*kinds trials steps bands"]:
    """Add the power of a stretch of the background to each trial. `starts` are shares of the way through it."""
    moments = (starts * len(ambient)).astype(int)[:, None] + jnp.arange(sounds.shape[-2])
    return jnp.sqrt(jnp.square(sounds) + jnp.square(ambient[moments % len(ambient)]))
