"""What a nervous system costs: its neurons, its synapses and its signalling.

Phelps's equation 2.5 subtracts c_m·n + c_w·Σw + ΣΣ c_s(a) from fitness. We take Σ|w|: as printed,
inhibition would earn fitness.
"""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple, Self

import jax.numpy as jnp
from jaxtyping import Array, ArrayLike, Float

from .errors import InputError
from .settings import Configurable, setting

SignallingCost = Callable[[Float[Array, " neurons"]], Float[Array, " neurons"]]
"""c_s: what one step at a given activity costs each neuron."""

AMES_SHARES = 0.10, 0.35, 0.55
"""Of a brain's energy, Ames gives 5–15 % to neurons, 30–50 % to synapses and 50–60 % to signalling."""
COST_TERMS = "neuron_cost", "synapse_cost", "signalling_cost"
"""The measures under which `Costs.charge` records what each quantity of a `Usage` cost."""


def accelerating(activity: Float[Array, "*neurons"]) -> Float[Array, "*neurons"]:
    """Doubling activity more than doubles its cost, as Laughlin found. The square is our assumption."""
    return jnp.square(activity)


def linear(activity: Float[Array, "*neurons"]) -> Float[Array, "*neurons"]:
    """Every spike costs the same."""
    return jnp.abs(activity)


SIGNALLING_COSTS: dict[str, SignallingCost] = {"accelerating": accelerating, "linear": linear}


class Usage(NamedTuple):
    """The three quantities that a network is charged for."""

    neurons: Float[ArrayLike, ""]
    synaptic_weight: Float[ArrayLike, ""]
    signalling: Float[ArrayLike, ""]

    @classmethod
    def of(cls, neurons: ArrayLike, weights: Iterable[ArrayLike], signalling: ArrayLike) -> "Usage":
        """Count `neurons`, add up the size of all `weights`, and average `signalling` over its trials."""
        total_weight = sum(jnp.abs(weight).sum() for weight in weights)
        return cls(jnp.asarray(neurons, float), total_weight, jnp.mean(jnp.asarray(signalling)))

    @classmethod
    def total(cls, parts: Iterable["Usage"]) -> "Usage":
        """The usage of a brain that is made of several networks."""
        neurons, synaptic_weights, signalling = zip(*parts, strict=True)
        return cls(sum(neurons), sum(synaptic_weights), sum(signalling))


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

    @classmethod
    def calibrated(cls, usage: Usage, total: float = 0.1, shares: Sequence[float] = AMES_SHARES) -> Self:
        """The prices, to three digits, at which `usage` costs `total` in these shares.

        Example:
            >>> Costs.calibrated(Usage(10, 100, 1000), total=1.0)
            Costs(neurons=0.01, synapses=0.0035, signalling=0.00055)
        """
        if not total > 0 or min(shares) < 0 or not sum(shares) > 0:
            raise InputError(f"Calibration needs a positive total and shares, got {total} and {shares}.")
        prices = []
        for (name, quantity), share in zip(usage._asdict().items(), shares, strict=True):
            used = float(quantity)
            if share == 0:
                prices.append(0.0)
            elif 0 < used < math.inf:
                price = total * share / sum(shares) / used
                prices.append(float(f"{price:.3g}"))
            else:
                raise InputError(f"No price makes {name} a share of the costs, since it is {used}.")
        return cls(*prices)

    def as_settings(self, name: str = "costs") -> dict[str, float]:
        """The prices by dotted name, as `--set` and `evolve` take them."""
        return {f"{name}.{price}": value for price, value in vars(self).items()}

    def charge(self, usage: Usage) -> tuple[Float[Array, ""], dict[str, ArrayLike]]:
        """The total to subtract from fitness, and each quantity and its cost as measures for `Score`."""
        prices = self.neurons, self.synapses, self.signalling
        terms = {term: price * used for term, price, used in zip(COST_TERMS, prices, usage, strict=True)}
        total = jnp.asarray(sum(terms.values()))
        return total, usage._asdict() | terms
