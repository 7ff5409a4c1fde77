import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float


def efficiency(
    achieved: Float[ArrayLike, "*shape"],
    ideal: Float[ArrayLike, "*shape"],
    blind: Float[ArrayLike, "*shape"],
    survival: bool = False,
) -> Float[Array, "*shape"]:
    """Worden's E = log(P / P₀) / log(P₁ / P₀): 1 for the ideal, 0 for an animal without the sense.

    Payoffs add to log survival, so that E = (V − V₀) / (V₁ − V₀), unless they are `survival` itself. E is NaN where the
    sense is of no use.

    Example:
        >>> float(efficiency(0.5, 1.0, 0.25, survival=True))
        0.5
    """
    own, best, worst = map(jnp.log if survival else jnp.asarray, (achieved, ideal, blind))
    return (own - worst) / jnp.where(best > worst, best - worst, jnp.nan)
