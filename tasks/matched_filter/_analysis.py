"""What the study works out from its runs."""

from typing import Any

import equinox as eqx
import jax
import numpy as np
import pandas as pd
from jaxtyping import Array, Float

from evojax_sensory import Results
from evojax_sensory.senses import tuning_curve
from evojax_sensory.senses.sound import sound_energy
from evojax_sensory.settings import with_settings

from ._animals import Ear

HABITATS = {
    "open": {"habitat.excess_db": 0.05, "habitat.noise_db": 45.0},
    "forest": {"habitat.excess_db": 0.3, "habitat.noise_db": 55.0},
}
"""Both are assumed."""
SIZE_PRICES = 1.0, 0.0
_THIRD_OCTAVE = 2 ** (1 / 6) - 2 ** (-1 / 6)


def swept(results: Results, name: str) -> Float[np.ndarray, " cells"]:
    return np.array([cell[name] for cell in results.manifest.cells])


def first_crossing(weights: Float[np.ndarray, " n"], values: Float[np.ndarray, " n"], level: float) -> float:
    """Between the two weights on either side, by a straight line; NaN if `values` never rise through the level."""
    if np.isnan(values).any():  # a run has failed, and the crossing may have been there
        return np.nan
    after = int(np.argmax(values >= level))
    return float(np.interp(level, values[after - 1 : after + 1], weights[after - 1 : after + 1])) if after else np.nan


def window_db(task: Any) -> Float[np.ndarray, " bins"]:
    """How well each frequency serves a call: transmission over the noise in a third of an octave, the ear's own too."""

    @eqx.filter_jit
    def ratio(own: Any) -> Any:
        bands = jax.vmap(lambda hz: tuning_curve(hz, _THIRD_OCTAVE * hz, own.hertz))(own.hertz)
        noise = sound_energy(own.background_spectrum(), bands, own.hertz) + 10 ** (own.internal_noise_db / 10)
        return own.transmission() / noise

    return np.asarray(10 * np.log10(ratio(task)))


def window_quality(results: Results) -> Float[np.ndarray, "replicates cells"]:
    """Of each last population's mean call. Under drift, a champion would be picked for this very quality."""
    task = results.task()
    calls = results.by_cell(results.history["caller.mean_call_hz"][:, -1])
    return np.asarray(np.interp(calls, task.hertz, window_db(task)))


def transplants(results: Results) -> pd.DataFrame:
    """The bits that each run's champion ear takes from its champion caller, in each habitat."""
    homes = [(price, home) for price in SIZE_PRICES for home in HABITATS]
    runs = pd.concat(
        cell.assign(size_price=price, evolved_in=home)
        for (price, home), cell in zip(homes, results.runs_by_cell(), strict=True)
    )
    pairs = [runs[name].to_numpy() for name in ("caller.call_hz", "best_hz", "bandwidth_hz")]
    bits = {name: np.asarray(_bits(with_settings(results.task(), place), *pairs)) for name, place in HABITATS.items()}
    return runs[["size_price", "evolved_in", "replicate", "caller.call_hz", "best_hz", "bandwidth_hz"]].assign(**bits)


@eqx.filter_jit
def _bits(task: Any, *pairs: Float[np.ndarray, " runs"]) -> Float[Array, " runs"]:
    def of_pair(call_hz: Any, best_hz: Any, bandwidth_hz: Any) -> Any:
        return task.information(task.call_spectrum(call_hz), Ear.tuned(best_hz, bandwidth_hz)(task.hertz))

    return jax.vmap(of_pair)(*pairs)  # type: ignore[no-any-return]
