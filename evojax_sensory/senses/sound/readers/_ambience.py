"""Recordings of a habitat's background, as a spectrum or as an ear's bands hear them."""

from pathlib import Path

import numpy as np
from jaxtyping import Float, Real

from ....errors import InputError
from ...files import read_once
from .._call import whole_call
from .._sonogram import Edges, band_power
from .._sound import Sound
from ._recordings import read_sound, sound_files

_MOST_WINDOWS = 256


@read_once
def ambient_spectrum(path: Path, hertz: Real[np.ndarray, " bins"]) -> Float[np.ndarray, " bins"]:
    """The mean power per Hz of a recording, or of a folder of them, each counting alike. Its mean is 1."""
    spectra = []
    for file in sound_files(path):
        recording = whole_call(_read_background(file, float(hertz[-1])))
        spectra.append(np.interp(hertz, recording.hertz, recording.power))
    return _with_mean_of_one(np.mean(spectra, axis=0), path)


@read_once
def ambient_sonogram(path: Path, edges: Edges, step: float, window: int) -> Float[np.ndarray, "steps bands"]:
    """The amplitude in each band at each step, scaled to a mean power of 1 over all bands together.

    It consists of windows of `window` steps. Of long recordings, up to 256 are taken in all, evenly spread.
    """
    files = sound_files(path)
    windows_per_file = max(1, _MOST_WINDOWS // len(files))
    powers = []
    for file in files:
        sound = _read_background(file, float(edges[-1]))
        whole_windows = int(sound.duration / (step * window))
        if whole_windows < 1:
            raise InputError(f"{file} is shorter than one window of {step * window:.2f} s. Give a longer background.")
        chosen = np.linspace(0, whole_windows - 1, min(whole_windows, windows_per_file)).round()
        steps = window * chosen[:, None] + np.arange(window)
        times = step * (0.5 + steps.ravel())
        powers.append(band_power(sound, times, edges, step))
    bands = len(edges) - 1
    power = _with_mean_of_one(np.concatenate(powers), path) / bands
    return np.asarray(np.sqrt(power), np.float32)


def _read_background(file: Path, highest_hz: float) -> Sound:
    sound = read_sound(file)
    nyquist_hz = sound.rate / 2
    if nyquist_hz < highest_hz:
        raise InputError(
            f"{file} holds nothing above {nyquist_hz:g} Hz, but the ear hears up to {highest_hz:g} Hz. Set the ear's "
            f"highest frequency to {nyquist_hz:g} Hz or less, or give a recording with a higher sample rate."
        )
    if np.ptp(sound.samples) == 0:
        raise InputError(f"{file} is silent, so it is no background. Give another recording.")
    return sound


def _with_mean_of_one(power: Float[np.ndarray, "*cells"], path: Path) -> Float[np.ndarray, "*cells"]:
    if not power.mean() > 0:
        raise InputError(f"{path} is silent at the frequencies that the ear hears. Give another recording.")
    return np.asarray(power / power.mean())
