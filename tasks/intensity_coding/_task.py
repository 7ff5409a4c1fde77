from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, ArrayLike, Float, PRNGKeyArray

from evojax_sensory import InputError, Real, Score, Task, setting
from evojax_sensory.costs import SIGNALLING_COSTS, Costs
from evojax_sensory.observers import gaussian_information
from evojax_sensory.senses.tables import Column, read_table

from ._neurons import LevelCoder

_LOWEST_GAIN = 0.02  # per dB: a rate then rises from 10 to 90 % over 220 dB
_HIGHEST_GAIN = 0.5  # and here over 9 dB


class IntensityCoding(Task):
    """Report a sound's level through noisy neurons, whose number, thresholds, gains and rates evolve.

    Fitness is the information in the output minus the neural costs. All values are assumed.

    Example:
        >>> task = IntensityCoding(most_neurons=1)
        >>> one = jnp.ones(1)
        >>> coder = LevelCoder(threshold=60 * one, gain=0.1 * one, peak=one, weight=one, present=one > 0)
        >>> score = jax.jit(task.score)(coder, jnp.linspace(20, 100, 32), jr.key(0))
        >>> round(float(score.measures["information"]), 1)  # bits
        1.2
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 600, "crossover": "uniform", "mutation.rate": 0.03, "mutation.bit_rate": 0.005}
    }

    most_neurons: int = setting(16, "neurons that a founder has", ge=1, le=4096)
    quietest_db: float = setting(20.0, "the lowest level", unit="dB SPL")
    loudest_db: float = setting(100.0, "the highest level", unit="dB SPL")
    levels: int = setting(32, "levels heard in a generation, evenly spaced from a random start", ge=3, le=100_000)
    spikes: float = setting(20.0, "mean spike count at the highest rate; counts are Poisson", gt=0)
    output_noise: float = setting(0.05, "standard deviation of the output's own noise", gt=0)
    costs: Costs = setting(Costs(), "prices")
    signalling_cost: Literal["accelerating", "linear"] = setting("accelerating", "how cost grows with activity")

    def __check_init__(self) -> None:
        if not self.quietest_db < self.loudest_db:
            raise InputError(f"loudest_db should exceed quietest_db, got {self.loudest_db} and {self.quietest_db}.")

    def individual(self, key: PRNGKeyArray) -> LevelCoder:
        """A founder has every neuron, with each of its genes uniform over its range."""
        uniforms = jr.uniform(key, (4 * self.most_neurons,)).reshape(4, self.most_neurons)
        return LevelCoder(
            threshold=_between(self.quietest_db, self.loudest_db, uniforms[0]),
            gain=_between(_LOWEST_GAIN, _HIGHEST_GAIN, uniforms[1]),
            peak=uniforms[2],
            weight=2 * uniforms[3] - 1,
            present=jnp.ones(self.most_neurons, bool),
        )

    def gene_kinds(self) -> Mapping[str, Real]:
        return {
            "threshold": Real(self.quietest_db, self.loudest_db),
            "gain": Real(_LOWEST_GAIN, _HIGHEST_GAIN),
            "peak": Real(0, 1),
            "weight": Real(-1, 1),
        }

    def stimuli(self, key: PRNGKeyArray) -> Float[Array, " levels"]:
        """Levels in dB, evenly spaced over the range from a random start."""
        shares = (jnp.arange(self.levels) + jr.uniform(key)) / self.levels
        return _between(self.quietest_db, self.loudest_db, shares)

    def score(self, individual: LevelCoder, stimuli: Float[Array, " levels"], key: PRNGKeyArray) -> Score:
        """Information minus the neural costs.

        Information is −½ log₂(1 − R²), for the best straight line between level and output. No spikes are drawn:
        their noise enters by its variance, which gives what endless trials would.
        """
        signalling_cost = SIGNALLING_COSTS[self.signalling_cost]
        responses = jax.vmap(lambda level: individual.respond(level, signalling_cost))(stimuli)
        outputs = responses.output[:, 0]

        standard_levels = (stimuli - stimuli.mean()) / stimuli.std()
        slope = (outputs * standard_levels).mean()
        residuals = outputs - outputs.mean() - slope * standard_levels
        distortion = jnp.square(residuals).mean()
        spike_variance = jax.vmap(lambda level: individual.spike_variance(level, self.spikes))(stimuli).mean()
        signal_to_noise = slope**2 / (distortion + spike_variance + self.output_noise**2)
        information = gaussian_information(signal_to_noise)

        cost, cost_measures = self.costs.charge(individual.usage(responses.signalling))
        return Score(
            information - cost,
            information=information,
            coding_neurons=individual.coding_neurons(),
            threshold_spread_db=individual.threshold_spread(),
            **cost_measures,
        )

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, ""]]:
        """The levels in a table's column `level_db`."""
        table = read_table(path, [Column("level_db", "db", required=True)])
        return [np.asarray(level) for level in table["level_db"]]

    def answer_probe(self, individual: LevelCoder, stimulus: Float[ArrayLike, ""]) -> Mapping[str, Float[Array, ""]]:
        return {"output": individual.respond(stimulus).output[0], "total_rate": individual.rates(stimulus).sum()}


def _between(
    low: float | Float[Array, ""], high: float | Float[Array, ""], shares: Float[Array, " n"]
) -> Float[Array, " n"]:
    """The values that lie these shares of the way from `low` to `high`."""
    return low + shares * (high - low)
