"""How near an animal comes to the best possible brain."""

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float


def efficiency(
    achieved: Float[ArrayLike, "*#shape"],
    ideal: Float[ArrayLike, "*#shape"],
    blind: Float[ArrayLike, "*#shape"],
    survival: bool = False,
) -> Float[Array, "*shape"]:
    """Worden's E = log(P / P₀) / log(P₁ / P₀): 1 for the ideal, 0 for an animal without the sense.

    Payoffs add to log survival, so that E = (V − V₀) / (V₁ − V₀), unless they are `survival` itself. E is NaN where the
    sense is of no use.

    Example:
        >>> float(efficiency(0.5, 1.0, 0.25, survival=True))
        0.5
    """

    def value_of(payoff: Float[ArrayLike, "..."]) -> Array:
        return jnp.log(payoff) if survival else jnp.asarray(payoff)

    ideal_value = value_of(ideal)
    blind_value = value_of(blind)
    possible_gain = jnp.where(ideal_value > blind_value, ideal_value - blind_value, jnp.nan)
    return (value_of(achieved) - blind_value) / possible_gain
