"""The task `contrast-coding`."""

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

from ._code import HIGHEST, LOG_CONTRASTS, LOWEST, STEP, Trials, count_table, draw_trials, log_likelihoods
from ._inputs import photographed_contrasts

Prior = Literal["flat", "natural"]
PRIORS: tuple[Prior, ...] = "flat", "natural"

_RAREST = 1e-9  # no contrast is ruled out by its prior
_LEAST_ON_GRID = 1e-3  # of the contrasts' total weight
_ROUNDING_VARIANCE = 1 / 12  # of a contrast about its place on the grid, in steps²


class ContrastCoding(Task):
    """Identify a contrast from the spikes of V1 neurons, whose half-saturation constants ρ evolve.

    A Bayesian observer picks the most probable contrast. Fitness is 1 / its mean squared error in log₁₀ contrast.

    Example:
        A haze of one decade makes all contrasts ten times as low.

        >>> ContrastCoding(median=0.2, width=0.1, haze=1).report_facts()["Contrasts"]
        'Synthetic: a median of 0.02, and 90 % between 0.0137 and 0.0292'
    """

    protocols: ClassVar[Mapping[str, Mapping[str, Any]]] = {
        "default": {"generations": 100, "population": 32, "crossover": "uniform"}
    }

    images: Path | None = setting(None, "a photograph, or a folder of them; none: log-normal contrasts")
    linear: bool | None = setting(None, "whether their values are in proportion to light; none: as each file says")
    median: float = setting(0.1, "of the log-normal contrasts", ge=0.001, le=1.25)
    width: float = setting(0.4, "their standard deviation", unit="decades", ge=0.01)
    haze: float = setting(0.0, "how much lower all contrasts are than those", unit="decades", ge=-2, le=2)
    prior: Prior = setting("flat", "the observer's, over log contrast")
    neurons: int = setting(16, "neurons", ge=1, le=1024)
    exponent: float = setting(2.0, "n, in R·cⁿ / (cⁿ + ρⁿ)", gt=0, le=20)
    most_spikes: float = setting(10.0, "R, the highest mean count", gt=0, le=200)
    trials: int = setting(128, "contrasts in a generation", ge=2, le=10**6)

    chances: Float[np.ndarray, " contrasts"] = derived()  # of meeting each contrast of the grid
    table: Float[np.ndarray, "counts differences"] = derived()  # from `count_table`

    def read_inputs(self) -> Mapping[str, Any]:
        without_haze = LOG_CONTRASTS + self.haze
        if self.images is None:
            deviations = (without_haze - np.log10(self.median)) / self.width
            weights = np.exp(-0.5 * np.square(deviations))
        else:
            shares = photographed_contrasts(self.images, self.linear)
            weights = np.interp(without_haze, LOG_CONTRASTS, shares, left=0, right=0)
        if not weights.sum() > _LEAST_ON_GRID:
            raise InputError(f"With haze={self.haze:g}, no contrast lies between 0.001 and 1.26.")
        return {
            "chances": (weights / weights.sum()).astype(np.float32),
            "table": count_table(self.exponent, self.most_spikes),
        }

    def individual(self, key: PRNGKeyArray) -> dict[str, Float[Array, " neurons"]]:
        """Each neuron's log₁₀ ρ starts anywhere in the range of contrasts."""
        return {"log_rho": jr.uniform(key, (self.neurons,), minval=LOWEST, maxval=HIGHEST)}

    def gene_kinds(self) -> Real:
        return Real(LOWEST, HIGHEST)

    def stimuli(self, key: PRNGKeyArray) -> Trials:
        """Contrasts are shown as often as the animal meets them."""
        return draw_trials(self.chances, self.trials, self.neurons, key)

    def guesses(self, log_rhos: Float[Array, " neurons"], trials: Trials) -> dict[Prior, Int[Array, " trials"]]:
        """The most probable contrast in each trial, as a place on the grid, under each prior."""
        log_likelihood = log_likelihoods(self.table, log_rhos, trials)

        def most_probable(log_prior: Float[Array, "..."]) -> Int[Array, " trials"]:
            surprise = abs(log_likelihood + log_prior)  # since no log probability is above 0
            return jax.vmap(first_smallest)(surprise)

        return {"flat": most_probable(jnp.zeros(())), "natural": most_probable(jnp.log(self.chances + _RAREST))}

    def score(self, individual: dict[str, Float[Array, " neurons"]], stimuli: Trials, key: PRNGKeyArray) -> Score:
        """The error includes that of rounding a contrast to the grid, and so is never 0."""
        log_rhos = individual["log_rho"]
        guesses = self.guesses(log_rhos, stimuli)[self.prior]
        steps_off = guesses - stimuli.shown
        mean_squared_error = STEP**2 * (jnp.square(steps_off).mean() + _ROUNDING_VARIANCE)

        mean_log_contrast = self.chances @ LOG_CONTRASTS
        rho_distance = abs(log_rhos - mean_log_contrast).mean()
        return Score(1 / mean_squared_error, mean_log_rho=log_rhos.mean(), rho_distance=rho_distance)

    def quantiles(self, shares: Float[np.ndarray, "*shape"] | float) -> Float[np.ndarray, "*shape"]:
        """The log₁₀ contrasts below which these shares of all that the animal meets lie."""
        shares_below = np.cumsum(self.chances) - self.chances / 2
        return np.asarray(np.interp(shares, shares_below, LOG_CONTRASTS))

    def report_facts(self) -> Mapping[str, str]:
        low, median, high = 10 ** self.quantiles(np.array([0.05, 0.5, 0.95]))
        source = "Synthetic" if self.images is None else f"From {self.images.name}"
        return {"Contrasts": f"{source}: a median of {median:.3g}, and 90 % between {low:.3g} and {high:.3g}"}
