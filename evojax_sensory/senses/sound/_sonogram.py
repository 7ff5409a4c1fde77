"""A call as a network hears it: amplitudes in a few frequency bands, step by step."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import Float

from ._call_finding import Call
from ._sound import Sound
from ._spectra import frequencies, power_spectra

_TAIL = 0.005  # of the energy may lie beyond each end of the range
_MARGIN = 0.15  # of the range is added at each end
_NARROWEST_HZ = 500


def band_edges(calls: Sequence[Call]) -> tuple[float, float]:
    """The range of frequencies that holds 99 % of the calls' energy, each call counting alike, with a margin."""
    hertz = np.arange(0, max(call.hertz[-1] for call in calls), 5.0)
    below = sum((call.share_below(hertz) for call in calls), np.zeros_like(hertz)) / len(calls)
    low, high = np.interp([_TAIL, 1 - _TAIL], below, hertz)
    margin = max(_MARGIN * (high - low), (_NARROWEST_HZ - (high - low)) / 2)
    return float(round(max(low - margin, low / 2))), float(round(high + margin))


def sonogram(
    sound: Sound, call: Call, edges: Float[np.ndarray, " edges"], step: float
) -> Float[np.ndarray, "steps bands"]:
    """The amplitude in each band at each step of a call, less the background, from 0 to 1.

    The loudest cell is 1 whatever the recording's level, if the bands hold all of the call. If they hold only
    a share of its energy, it is the square root of that share, so that what lies outside is not heard.
    """
    times = call.onset + step * (0.5 + np.arange(max(1, round(call.duration / step))))
    amplitude = np.sqrt(np.maximum(band_power(sound, times, edges, step, less_background_of=call), 0))
    heard = call.share_within(edges[0], edges[-1])
    return np.asarray(amplitude * np.sqrt(max(heard, 0)) / (amplitude.max() or 1), np.float32)


def band_power(
    sound: Sound,
    times: Float[np.ndarray, " steps"],
    edges: Float[np.ndarray, " edges"],
    step: float,
    less_background_of: Call | None = None,
) -> Float[np.ndarray, "steps bands"]:
    frame = max(2 * step, 2 / np.diff(edges).min())  # no gaps between frames, and no blur across bands
    hertz, call = frequencies(sound, frame), less_background_of
    lower, upper = hertz[:, None] - hertz[1] / 2, hertz[:, None] + hertz[1] / 2
    overlap = np.clip(np.minimum(upper, edges[1:]) - np.maximum(lower, edges[:-1]), 0, None)
    power = np.concatenate([block @ overlap for block in power_spectra(sound, times, frame)])
    return power if call is None else power - np.interp(hertz, call.hertz, call.background) @ overlap
