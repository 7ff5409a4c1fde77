from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, ClassVar, Literal

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, PRNGKeyArray

from evojax_sensory import InputError, Real, Score, Task, setting
from evojax_sensory.costs import SIGNALLING_COSTS, Costs
from evojax_sensory.observers import gaussian_information
from evojax_sensory.senses.tables import Column, read_table

from ._neurons import LevelCoder

_GAINS = 0.02, 0.5  # per dB: a rate then rises from 10 to 90 % over 220 to 9 dB
_TINY = 1e-12


class IntensityCoding(Task):
    """Report a sound's level through noisy neurons, whose number, thresholds, gains and rates evolve.

    Fitness is the information in the output less the neural costs. All values are assumed.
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
        place, gain, peak, weight = jr.uniform(key, (4 * self.most_neurons,)).reshape(4, -1)
        threshold = self.quietest_db + place * (self.loudest_db - self.quietest_db)
        gain = _GAINS[0] + gain * (_GAINS[1] - _GAINS[0])
        return LevelCoder(threshold, gain, peak, 2 * weight - 1, jnp.ones(self.most_neurons, bool))

    def gene_kinds(self) -> Mapping[str, Real]:
        levels = Real(self.quietest_db, self.loudest_db)
        return {"threshold": levels, "gain": Real(*_GAINS), "peak": Real(0, 1), "weight": Real(-1, 1)}

    def stimuli(self, key: PRNGKeyArray) -> Float[Array, " levels"]:
        places = (jnp.arange(self.levels) + jr.uniform(key)) / self.levels
        return self.quietest_db + places * (self.loudest_db - self.quietest_db)

    def score(self, individual: LevelCoder, stimuli: Float[Array, " levels"], key: PRNGKeyArray) -> Score:
        """Information is −½ log₂(1 − R²) for the best straight line from output to level.

        The noise enters by its variance, which gives what endless trials would.
        """
        responses = jax.vmap(lambda level: individual.respond(level, SIGNALLING_COSTS[self.signalling_cost]))(stimuli)
        output, standard = responses.output[:, 0], (stimuli - stimuli.mean()) / stimuli.std()
        slope = (output * standard).mean()
        distortion = jnp.square(output - output.mean() - slope * standard).mean()
        noise = jax.vmap(lambda level: individual.spike_variance(level, self.spikes))(stimuli).mean()
        information = gaussian_information(slope**2 / (distortion + noise + self.output_noise**2))
        cost, terms = self.costs.charge(individual.usage(responses.signalling))
        return Score(information - cost, information=information, **_sharing(individual), **terms)

    def read_probe(self, path: Path) -> Sequence[Float[np.ndarray, ""]]:
        return list(map(np.asarray, read_table(path, [Column("level_db", "db", required=True)])["level_db"]))

    def answer_probe(self, individual: LevelCoder, stimulus: Float[Array, ""]) -> Mapping[str, Float[Array, ""]]:
        return {"output": individual(stimulus)[0], "total_rate": individual.rates(stimulus).sum()}


def _sharing(coder: LevelCoder) -> dict[str, Float[Array, ""]]:
    """Each neuron counts by how far it can move the output, so that one that is present but idle does not."""
    reach = coder.present * coder.peak * jnp.abs(coder.weight)
    shares = reach / (reach.sum() + _TINY)
    spread = jnp.sqrt(shares @ jnp.square(coder.threshold - shares @ coder.threshold))
    return {"coding_neurons": shares.sum() / (shares @ shares + _TINY), "threshold_spread_db": spread}
