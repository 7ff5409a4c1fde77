"""The spectra of recorded calls, at the frequencies of the model."""

from pathlib import Path

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError, notify
from evojax_sensory.senses import read_calls, read_once
from evojax_sensory.senses.sound import sound_files

_LEAST_HEARD = 0.9  # the share of a call's energy that should lie in the model's range


def call_spectra(
    file: Path, hertz: Float[np.ndarray, " bins"], shortest_call_s: float | None
) -> list[Float[np.ndarray, " bins"]]:
    """Each call's share of its energy per Hz."""
    _, calls = read_calls(file, shortest_call_s=shortest_call_s)
    outside = sum(call.share_within(hertz[0], hertz[-1]) < _LEAST_HEARD for call in calls)
    if outside:
        notify(
            f"In {outside} of {len(calls)} calls from {file}, over a tenth of the energy lies outside "
            f"{hertz[0]:g} to {hertz[-1]:g} Hz, and is not heard. low_hz and high_hz set that range."
        )
    return [np.gradient(call.share_below(hertz), hertz).clip(0) for call in calls]


@read_once
def mean_call_spectrum(
    path: Path, hertz: Float[np.ndarray, " bins"], shortest_call_s: float | None
) -> Float[np.ndarray, " bins"]:
    """The mean over the calls in a recording or a folder. It is read-only, since the cells of a sweep share it."""
    spectra = []
    for file in sound_files(path):
        spectra += call_spectra(file, hertz, shortest_call_s)
    mean = np.asarray(np.mean(spectra, axis=0))
    heard = np.trapezoid(mean, hertz)
    if heard < _LEAST_HEARD:
        raise InputError(
            f"Of the energy of the calls in {path}, {1 - heard:.0%} lies outside {hertz[0]:g} to {hertz[-1]:g} Hz, "
            "where no ear could evolve to meet it. Change low_hz or high_hz."
        )
    mean.setflags(write=False)
    return mean
