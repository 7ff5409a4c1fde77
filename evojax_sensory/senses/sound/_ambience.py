"""Recordings of a habitat's background, as a spectrum or as an ear's bands hear them."""

from pathlib import Path

import numpy as np
from jaxtyping import Float

from ...errors import InputError
from .._caching import read_once
from ._call_finding import whole_call
from ._recordings import read_sound, sound_files
from ._sonogram import band_power
from ._sound import Sound

_MOST_WINDOWS = 256


@read_once
def ambient_spectrum(path: Path, hertz: Float[np.ndarray, " bins"]) -> Float[np.ndarray, " bins"]:
    """The mean power per Hz of a recording, or of a folder of them, each counting alike. Its scale is arbitrary."""
    stretches = [whole_call(_ambience(file, hertz[-1])) for file in sound_files(path)]
    return _normalised(np.mean([np.interp(hertz, each.hertz, each.power) for each in stretches], axis=0), path)


@read_once
def ambient_sonogram(
    path: Path, edges: Float[np.ndarray, " edges"], step: float, window: int
) -> Float[np.ndarray, "steps bands"]:
    """Amplitudes in bands, scaled to a mean power of 1 over all bands together.

    Of long recordings, up to 256 stretches of `window` steps are taken, evenly spread.
    """
    files, parts = sound_files(path), []
    for file in files:
        sound = _ambience(file, edges[-1])
        if (windows := int(sound.duration / (step * window))) < 1:
            raise InputError(f"{file} is shorter than one window of {step * window:.2f} s. Give a longer background.")
        starts = np.linspace(0, windows - 1, min(windows, max(1, _MOST_WINDOWS // len(files)))).round()
        parts.append(
            band_power(sound, step * (0.5 + window * starts[:, None] + np.arange(window)).ravel(), edges, step)
        )
    return np.asarray(np.sqrt(_normalised(np.concatenate(parts), path) / (len(edges) - 1)), np.float32)


def _ambience(file: Path, highest_hz: float) -> Sound:
    sound = read_sound(file)
    if sound.rate < 2 * highest_hz:
        raise InputError(
            f"{file} holds nothing above {sound.rate / 2:g} Hz, but the ear hears up to {highest_hz:g} Hz. "
            "Lower high_hz, or give a recording with a higher sample rate."
        )
    if np.ptp(sound.samples) == 0:
        raise InputError(f"{file} is silent, so it is no background. Give another recording.")
    return sound


def _normalised(power: Float[np.ndarray, "*cells"], path: Path) -> Float[np.ndarray, "*cells"]:
    if not power.mean() > 0:
        raise InputError(f"{path} is silent at the frequencies that the ear hears. Give another recording.")
    return np.asarray(power / power.mean())
