"""What the study works out from its runs."""

import equinox as eqx
import jax
import numpy as np
import pandas as pd
from jaxtyping import Array, Float, Real

from evojax_sensory import Results
from evojax_sensory.senses import tuning_curve
from evojax_sensory.senses.sound import sound_energy
from evojax_sensory.settings import with_settings

from ._pairs import Pairs
from ._task import MatchedFilter

HABITATS = {
    "open": {"habitat.excess_db": 0.05, "habitat.noise_db": 45.0},
    "forest": {"habitat.excess_db": 0.3, "habitat.noise_db": 55.0},
}
"""The settings of two habitats, both assumed."""

_THIRD_OCTAVE = 2 ** (1 / 6) - 2 ** (-1 / 6)  # its width, as a share of the frequency at its centre


def swept(results: Results, name: str) -> Real[np.ndarray, " cells"]:
    """A setting's value in each cell."""
    return np.array([cell[name] for cell in results.manifest.cells])


def tuning_correlations(results: Results) -> Float[np.ndarray, " replicates"]:
    """Over species, between log best frequency and log dominant frequency. NaN where a run has failed."""
    dominant = pd.Series(np.log(swept(results, "dominant_hz")))
    correlations = []
    for best in np.log(results.by_cell("best_hz")):
        if np.isnan(best).any():
            correlations.append(np.nan)
        elif np.ptp(best) == 0:  # under drift, one ear may be a replicate's champion for every species
            correlations.append(0.0)
        else:
            correlations.append(dominant.corr(pd.Series(best)))
    return np.array(correlations)


def bits_per_db(results: Results) -> Float[np.ndarray, " replicates"]:
    """The slope of information against the background's level, for each replicate whose runs all finished."""
    levels = swept(results, "habitat.noise_db")
    complete = pd.DataFrame(results.by_cell("information")).dropna()
    return np.array([np.polyfit(levels, bits, 1)[0] for bits in complete.to_numpy()])


def first_crossing(weights: Real[np.ndarray, " n"], values: Real[np.ndarray, " n"], level: float) -> float:
    """The weight at which `values` first rise through a level, by a straight line; NaN if they never do.

    Example:
        >>> first_crossing(np.array([0.0, 0.5, 1.0]), np.array([10.0, 50.0, 250.0]), level=100)
        0.625
    """
    if np.isnan(values).any():  # a run has failed, and the crossing may have been there
        return np.nan
    reached = np.flatnonzero(values >= level)
    if len(reached) == 0 or reached[0] == 0:
        return np.nan
    either_side = slice(reached[0] - 1, reached[0] + 1)
    return float(np.interp(level, values[either_side], weights[either_side]))


def window_db(task: MatchedFilter) -> Float[np.ndarray, " bins"]:
    """How well each frequency serves a call: transmission over the noise in a third of an octave, the ear's own too."""
    return np.asarray(10 * np.log10(_transmission_over_noise(task)))


@eqx.filter_jit
def _transmission_over_noise(task: MatchedFilter) -> Float[Array, " bins"]:
    bands = jax.vmap(lambda hz: tuning_curve(hz, _THIRD_OCTAVE * hz, task.hertz))(task.hertz)
    noise = sound_energy(task.background_spectrum(), bands, task.hertz) + task.internal_noise()
    return task.transmission() / noise


def window_quality(results: Results) -> Float[np.ndarray, "replicates cells"]:
    """`window_db` at each last population's mean call. Under drift, a champion would be picked for this quality."""
    task: MatchedFilter = results.task()
    calls_hz = results.by_cell(results.history["caller.mean_call_hz"][:, -1])
    return np.asarray(np.interp(calls_hz, task.hertz, window_db(task)))


def octaves_off_tuning(results: Results) -> Float[np.ndarray, " replicates"]:
    """The distance between the evolved call and the fixed ear's best frequency, averaged over the ears."""
    octaves = np.log2(results.by_cell("call_hz") / swept(results, "ear_hz"))
    return np.asarray(np.abs(octaves).mean(1))


def transplants(results: Results) -> pd.DataFrame:
    """The bits that each run's champion ear takes from its champion caller, with a column for each habitat."""
    cells = []
    for settings, runs in zip(results.manifest.cells, results.runs_by_cell(), strict=True):
        (home,) = (name for name, habitat in HABITATS.items() if habitat.items() <= settings.items())
        cells.append(runs.assign(evolved_in=home))
    table = pd.concat(cells)[["size_price", "evolved_in", "replicate", "caller.call_hz", "best_hz", "bandwidth_hz"]]

    task: MatchedFilter = results.task()
    pairs = Pairs.of(task, table)
    bits = {name: np.asarray(_bits(with_settings(task, habitat), pairs)) for name, habitat in HABITATS.items()}
    return table.assign(**bits)


@eqx.filter_jit
def _bits(task: MatchedFilter, pairs: Pairs) -> Float[Array, " runs"]:
    return jax.vmap(task.information)(pairs.call_spectra(task), pairs.sensitivities(task))
