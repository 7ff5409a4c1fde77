"""A genome that is selected for directly, with no brain in between."""

from collections.abc import Mapping
from typing import Any, ClassVar

import jax.numpy as jnp
import jax.random as jr
from jaxtyping import Array, Bool, PRNGKeyArray

from evojax_sensory import Score, Task, setting


class BitMatching(Task):
    """Each right bit of a genome raises survival a little: a test of the speed limit of evolution (Worden, §63).

    Founders are right at half of their loci.

    Example:
        >>> task = BitMatching(loci=4, variation=0.5)
        >>> score = task.score(jnp.array([True, True, True, False]), None, jr.key(0))
        >>> float(score.measures["right"]), round(float(score.fitness), 2)
        (0.75, 1.65)
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {
            "generations": 100,
            "selection": "roulette",
            "crossover": "uniform",
            "crossover.rate": 1.0,
            "mutation.bit_rate": 0.0,
            "elites": 0,
        }
    }

    loci: int = setting(1024, "bits in a genome", ge=1, le=10**6)
    variation: float = setting(0.1, "standard deviation of the logarithm of founders' survival", ge=0, le=1)

    def individual(self, key: PRNGKeyArray) -> Bool[Array, " loci"]:
        return jr.bernoulli(key, shape=(self.loci,))

    def score(self, individual: Bool[Array, " loci"], stimuli: None, key: PRNGKeyArray) -> Score:
        """Fitness is survival, whose logarithm rises by the same amount with each right bit."""
        share_right = individual.mean()
        lead = 2 * share_right - 1  # among founders its mean is 0, and its standard deviation 1/√loci
        log_survival = self.variation * lead * self.loci**0.5
        return Score(jnp.exp(log_survival), right=share_right)
