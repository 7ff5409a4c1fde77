"""A call: when it sounds, and at which frequencies."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Real, ScalarLike

from ._sound import Sound
from ._spectra import frequencies, mean_spectrum, power_spectra

FRAME_S = 0.02
HOP_S = 0.005


class Call(NamedTuple):
    """A stretch of a sound.

    Attributes:
        onset: when it begins, in seconds.
        offset: when it ends.
        hertz: the frequencies of the two spectra, evenly spaced from 0.
        power: the mean power per Hz of the call itself.
        background: that of the background.
    """

    onset: float
    offset: float
    hertz: Float[np.ndarray, " bins"]
    power: Float[np.ndarray, " bins"]
    background: Float[np.ndarray, " bins"]

    @property
    def duration(self) -> float:
        return self.offset - self.onset

    @property
    def bin_width_hz(self) -> float:
        return float(self.hertz[1])

    def share_below(self, hertz: Real[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
        """The share of the call's energy that lies below each frequency."""
        total = max(self.power.sum(), np.finfo(float).tiny)
        cumulative_share = np.cumsum(self.power) / total
        tops_of_bins = self.hertz + self.bin_width_hz / 2
        return np.asarray(np.interp(hertz, tops_of_bins, cumulative_share))

    def share_within(self, low: ScalarLike, high: ScalarLike) -> float:
        """The share of the call's energy that lies between two frequencies."""
        below_low, below_high = self.share_below(np.array([low, high]))
        return float(below_high - below_low)


def whole_call(sound: Sound, onset: float = 0.0, offset: float | None = None) -> Call:
    """A sound, or a stretch of it, taken as one call with no background."""
    if offset is None:
        offset = sound.duration
    hertz = frequencies(sound, FRAME_S)
    power = mean_spectrum(power_spectra(sound, frame_times(onset, offset), FRAME_S))
    return Call(onset, offset, hertz, power, background=np.zeros_like(hertz))


def frame_times(onset: float, offset: float) -> Float[np.ndarray, " frames"]:
    """The centres of the frames of a stretch, which has at least one however short it is."""
    return np.arange(onset, max(offset, onset + HOP_S), HOP_S)
