from collections.abc import Mapping
from pathlib import Path
from typing import Any, ClassVar, Literal

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jaxtyping import Array, Float, Int, PRNGKeyArray

from evojax_sensory import InputError, Real, Score, Task, derived, setting
from evojax_sensory.networks import first_smallest

from ._code import HIGHEST, LOG_CONTRASTS, LOWEST, STEP, Trials, count_table, log_likelihoods
from ._inputs import photographed

_RAREST = 1e-9  # no contrast is ruled out by its prior


class ContrastCoding(Task):
    """Identify a contrast from the spikes of V1 neurons, whose half-saturation constants ρ evolve.

    A Bayesian observer picks the most probable contrast. Fitness is 1 / its mean squared error in log₁₀ contrast.
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 100, "population": 32, "crossover": "uniform"}
    }

    images: Path | None = setting(None, "a photograph, or a folder of them; none: log-normal contrasts")
    linear: bool | None = setting(None, "whether their values are in proportion to light; none: as each file says")
    median: float = setting(0.1, "of the log-normal contrasts", ge=0.001, le=1.25)
    width: float = setting(0.4, "their standard deviation", unit="decades", ge=0.01)
    haze: float = setting(0.0, "how much lower all contrasts are than those", unit="decades", ge=-2, le=2)
    prior: Literal["flat", "natural"] = setting("flat", "the observer's, over log contrast")
    neurons: int = setting(16, "neurons", ge=1, le=1024)
    exponent: float = setting(2.0, "n, in R·cⁿ / (cⁿ + ρⁿ)", gt=0, le=20)
    most_spikes: float = setting(10.0, "R, the highest mean count", gt=0, le=200)
    trials: int = setting(128, "contrasts in a generation", ge=2, le=10**6)

    chances: Float[np.ndarray, " contrasts"] = derived()
    table: Float[np.ndarray, "counts differences"] = derived()

    def read_inputs(self) -> Mapping[str, Any]:
        unhazed = LOG_CONTRASTS + self.haze
        if self.images is None:
            chances = np.exp(-0.5 * np.square((unhazed - np.log10(self.median)) / self.width))
        else:
            chances = np.interp(unhazed, LOG_CONTRASTS, photographed(self.images, self.linear), left=0, right=0)
        if not chances.sum() > 1e-3:
            raise InputError(f"With haze={self.haze:g}, no contrast lies between 0.001 and 1.26.")
        return {"chances": np.float32(chances / chances.sum()), "table": count_table(self.exponent, self.most_spikes)}

    def quantiles(self, shares: Float[np.ndarray, "*shape"] | float) -> Float[np.ndarray, "*shape"]:
        """Of the log₁₀ contrasts that the animal meets."""
        return np.asarray(np.interp(shares, np.cumsum(self.chances) - self.chances / 2, LOG_CONTRASTS))

    def individual(self, key: PRNGKeyArray) -> dict[str, Float[Array, " neurons"]]:
        return {"log_rho": jr.uniform(key, (self.neurons,), minval=LOWEST, maxval=HIGHEST)}

    def gene_kinds(self) -> Real:
        return Real(LOWEST, HIGHEST)

    def stimuli(self, key: PRNGKeyArray) -> Trials:
        return self.drawn(self.chances, self.trials, key)

    def drawn(self, chances: Float[Any, " contrasts"], count: int, key: PRNGKeyArray) -> Trials:
        """Contrasts at even quantiles from a random start, which is steadier than independent draws."""
        lots = jr.uniform(key, (1 + count * self.neurons,))
        shown = jnp.searchsorted(jnp.cumsum(chances)[:-1], (jnp.arange(count) + lots[0]) / count)
        return Trials(shown, lots[1:].reshape(count, -1))

    def guesses(self, log_rhos: Float[Array, " neurons"], trials: Trials) -> dict[str, Int[Array, " trials"]]:
        """Places on the grid, under each prior."""
        evidence = log_likelihoods(self.table, log_rhos, trials)
        log_priors = {"flat": jnp.zeros(()), "natural": jnp.log(self.chances + _RAREST)}
        return {name: jax.vmap(first_smallest)(abs(evidence + each)) for name, each in log_priors.items()}

    def score(self, individual: dict[str, Float[Array, " neurons"]], stimuli: Trials, key: PRNGKeyArray) -> Score:
        rhos, usual = individual["log_rho"], self.chances @ LOG_CONTRASTS
        misses = self.guesses(rhos, stimuli)[self.prior] - stimuli.shown
        error = STEP**2 * (jnp.square(misses).mean() + 1 / 12)  # with that of the grid, so it is never 0
        return Score(1 / error, mean_log_rho=rhos.mean(), rho_distance=abs(rhos - usual).mean())

    def report_facts(self) -> Mapping[str, str]:
        low, median, high = 10 ** self.quantiles(np.array([0.05, 0.5, 0.95]))
        source = "Synthetic" if self.images is None else f"From {self.images.name}"
        return {"Contrasts": f"{source}: a median of {median:.3g}, and 90 % between {low:.3g} and {high:.3g}"}
