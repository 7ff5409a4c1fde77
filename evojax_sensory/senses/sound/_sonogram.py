"""A call as a network hears it: amplitudes in a few frequency bands, step by step."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float, Real

from ._call import Call
from ._sound import Sound
from ._spectra import frequencies, power_spectra

_TAIL = 0.005  # of the energy may lie beyond each end of the range
_MARGIN = 0.15  # of the range is added at each end
_NARROWEST_HZ = 500
_RESOLUTION_HZ = 5.0

Edges = Real[np.ndarray, " edges"]
"""The frequencies between which the bands lie, rising. There is one more than there are bands."""


def band_edges(calls: Sequence[Call]) -> tuple[float, float]:
    """The range of frequencies that holds 99 % of the calls' energy, each call counting alike, with a margin."""
    highest_hz = max(call.hertz[-1] for call in calls)
    hertz = np.arange(0, highest_hz, _RESOLUTION_HZ)
    summed_shares = np.zeros_like(hertz)
    for call in calls:
        summed_shares += call.share_below(hertz)
    low, high = np.interp([_TAIL, 1 - _TAIL], summed_shares / len(calls), hertz)
    width = high - low
    margin = max(_MARGIN * width, (_NARROWEST_HZ - width) / 2)
    lower_edge = max(low - margin, low / 2)  # never more than an octave below
    upper_edge = high + margin
    return float(round(lower_edge)), float(round(upper_edge))


def sonogram(sound: Sound, call: Call, edges: Edges, step: float) -> Float[np.ndarray, "steps bands"]:
    """The amplitude in each band at each step of a call, from 0 to 1, with the background's power taken off.

    The loudest cell is 1 whatever the recording's level, if the bands hold all of the call. If they hold only
    a share of its energy, it is the square root of that share, so that what lies outside is not heard.
    """
    steps = max(1, round(call.duration / step))
    times = call.onset + step * (0.5 + np.arange(steps))
    power = band_power(sound, times, edges, step) - _background_power(sound, call, edges, step)
    amplitude = np.sqrt(np.maximum(power, 0))
    if not amplitude.any():
        return np.zeros(amplitude.shape, np.float32)
    share_heard = max(call.share_within(edges[0], edges[-1]), 0)
    return np.asarray(amplitude * np.sqrt(share_heard) / amplitude.max(), np.float32)


def band_power(
    sound: Sound, times: Float[np.ndarray, " steps"], edges: Edges, step: float
) -> Float[np.ndarray, "steps bands"]:
    """The power in each band at each of `times`, which stand for steps of `step` seconds."""
    frame_s = _frame_length(edges, step)
    overlaps = _overlaps(frequencies(sound, frame_s), edges)
    return np.concatenate([block @ overlaps for block in power_spectra(sound, times, frame_s)])


def _background_power(sound: Sound, call: Call, edges: Edges, step: float) -> Float[np.ndarray, " bands"]:
    hertz = frequencies(sound, _frame_length(edges, step))
    background = np.interp(hertz, call.hertz, call.background)
    return np.asarray(background @ _overlaps(hertz, edges))


def _frame_length(edges: Edges, step: float) -> float:
    """In seconds: long enough to leave no gaps between steps, and no blur across bands."""
    narrowest_band = np.diff(edges).min()
    return float(max(2 * step, 2 / narrowest_band))


def _overlaps(hertz: Float[np.ndarray, " bins"], edges: Edges) -> Float[np.ndarray, "bins bands"]:
    """How many Hz of each bin lie in each band."""
    half_bin = hertz[1] / 2
    lower = np.maximum(hertz[:, None] - half_bin, edges[:-1])
    upper = np.minimum(hertz[:, None] + half_bin, edges[1:])
    return np.asarray(np.maximum(upper - lower, 0))
