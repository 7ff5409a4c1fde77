"""The spectra of recorded calls, at the frequencies of the model."""

from pathlib import Path

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError, notify
from evojax_sensory.senses import read_calls, read_once, sound_files


def call_spectra(file: Path, hertz: Float[np.ndarray, " bins"]) -> list[Float[np.ndarray, " bins"]]:
    """Each call's share of its energy per Hz."""
    _, calls = read_calls(file)
    if outside := sum(call.share_within(hertz[0], hertz[-1]) < 0.9 for call in calls):
        notify(
            f"In {outside} of {len(calls)} calls from {file}, over a tenth of the energy lies outside "
            f"{hertz[0]:g} to {hertz[-1]:g} Hz, and is not heard. low_hz and high_hz set that range."
        )
    return [np.gradient(call.share_below(hertz), hertz).clip(0) for call in calls]


@read_once
def mean_call_spectrum(path: Path, hertz: Float[np.ndarray, " bins"]) -> Float[np.ndarray, " bins"]:
    mean = np.mean([spectrum for file in sound_files(path) for spectrum in call_spectra(file, hertz)], axis=0)
    if np.trapezoid(mean, hertz) < 0.5:
        raise InputError(
            f"The calls in {path} lie mostly outside {hertz[0]:g} to {hertz[-1]:g} Hz. Change low_hz or high_hz."
        )
    return np.asarray(mean)
