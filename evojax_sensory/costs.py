"""What a nervous system costs: its neurons, its synapses and its signalling.

Phelps's equation 2.5 subtracts c_m·n + c_w·Σw + ΣΣ c_s(a) from fitness. We take Σ|w|: as printed,
inhibition would earn fitness.
"""

from collections.abc import Callable, Iterable
from typing import NamedTuple

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from .settings import Configurable, setting

SignallingCost = Callable[[Float[Array, " neurons"]], Float[Array, " neurons"]]
"""c_s: what one step at a given activity costs each neuron."""


def accelerating(activity: Float[Array, " neurons"]) -> Float[Array, " neurons"]:
    """Doubling activity more than doubles its cost, as Laughlin found. The square is our assumption."""
    return jnp.square(activity)


def linear(activity: Float[Array, " neurons"]) -> Float[Array, " neurons"]:
    """Every spike costs the same."""
    return jnp.abs(activity)


class Usage(NamedTuple):
    """The three quantities that a network is charged for."""

    neurons: Float[ArrayLike, ""]
    synaptic_weight: Float[ArrayLike, ""]
    signalling: Float[ArrayLike, ""]

    @classmethod
    def of(cls, neurons: ArrayLike, weights: Iterable[Float[Array, "..."]], signalling: ArrayLike) -> "Usage":
        """Count `neurons`, add up the size of all `weights`, and average `signalling` over its trials."""
        total_weight = sum(jnp.abs(weight).sum() for weight in weights)
        return cls(jnp.asarray(neurons, float), total_weight, jnp.mean(jnp.asarray(signalling)))


class Costs(Configurable):
    """The price, in fitness, of each quantity in `Usage`. As a field of a task, it gives `costs.*` settings.

    Example:
        >>> usage = Usage.of(3, [jnp.array([1.0, -1.0])], signalling=5.0)
        >>> total, measures = Costs(neurons=0.5, synapses=0.25).charge(usage)
        >>> float(total), float(measures["synapse_cost"])
        (2.0, 0.5)
    """

    neurons: float = setting(0.0, "price of one neuron", unit="fitness", ge=0)
    synapses: float = setting(0.0, "price of one unit of synaptic weight, Σ|w|", unit="fitness", ge=0)
    signalling: float = setting(0.0, "price of one neuron at full activity for one step", unit="fitness", ge=0)

    def charge(self, usage: Usage) -> tuple[Float[Array, ""], dict[str, ArrayLike]]:
        """The total to subtract from fitness, and each quantity and its cost as measures for `Score`."""
        terms = {
            "neuron_cost": self.neurons * usage.neurons,
            "synapse_cost": self.synapses * usage.synaptic_weight,
            "signalling_cost": self.signalling * usage.signalling,
        }
        return jnp.asarray(sum(terms.values())), {**usage._asdict(), **terms}
