"""What the networks hear in a generation: calls placed in a window, their matched noise, a background and speckle.

Random numbers are drawn flat and then reshaped: with a short last axis, a draw takes seconds to compile.
"""

import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, ArrayLike, Float, Int, PRNGKeyArray, Shaped


def placed_calls(
    calls: Float[Array, "calls steps bands"], lengths: Int[Array, " calls"], count: int, key: PRNGKeyArray
) -> Float[Array, "count steps bands"]:
    """Draw calls, which fill their first `lengths` steps, and move each to a random place where it still fits."""
    steps = calls.shape[1]
    call_uniforms, place_uniforms = jr.uniform(key, (2 * count,)).reshape(2, count)
    chosen = (call_uniforms * len(calls)).astype(int)
    places_that_fit = steps - lengths[chosen] + 1
    delays = (place_uniforms * places_that_fit).astype(int)
    delayed_steps = (jnp.arange(steps) - delays[:, None]) % steps
    return calls[chosen[:, None], delayed_steps]


def matched_noise(sound: Shaped[ArrayLike, "steps bands"], key: PRNGKeyArray) -> Shaped[Array, "steps bands"]:
    """The same energies at each step, moved to random frequencies.

    Example:
        >>> noise = matched_noise(jnp.array([[0.0, 1.0, 0.5]]), jr.key(0))
        >>> sorted(noise[0].tolist())
        [0.0, 0.5, 1.0]
    """
    steps, bands = jnp.shape(sound)
    # Ranking random numbers that cannot tie is an exact shuffle, and on a CPU far quicker than sorting short rows.
    tie_breakers = jnp.arange(bands, dtype=jnp.uint32)
    draws = jr.bits(key, (steps * bands,), jnp.uint32).reshape(bands, steps)
    draws = (draws << bands.bit_length()) | tie_breakers[:, None]
    ranks = sum((of_band < draws).astype(jnp.uint32) for of_band in draws)
    return jnp.take_along_axis(sound, jnp.asarray(ranks).T, axis=1, mode="clip")


def against_background(
    sounds: Float[Array, "trials steps bands"],
    background: Float[Array, "time bands"],
    starts: Float[Array, " trials"],
) -> Float[Array, "trials steps bands"]:
    """Add the power of a stretch of the background to each trial. `starts` are shares of the way through it."""
    first_steps = (starts * len(background)).astype(int)
    steps = first_steps[:, None] + jnp.arange(sounds.shape[-2])
    stretches = background[steps % len(background)]
    return jnp.sqrt(jnp.square(sounds) + jnp.square(stretches))


def speckled(sound: Float[Array, "*cells"], chance: Float[ArrayLike, ""], key: PRNGKeyArray) -> Float[Array, "*cells"]:
    """Each cell is replaced, with this chance, by a uniform value between 0 and 1."""
    uniforms = jr.uniform(key, (sound.size,)).reshape(sound.shape)
    # A number that fell below `chance` is itself uniform up to it, so one draw both picks a cell and fills it.
    return jnp.where(uniforms < chance, uniforms / chance, sound)
