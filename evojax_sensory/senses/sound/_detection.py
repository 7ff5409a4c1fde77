"""Detecting calls of an ordinary length: those of the loudest animal, against the steady background.

1. The quietest frames give the background's spectrum. What stands well above it is the foreground.
2. Frequencies that are about as busy between the loud stretches as in them belong to a chorus, and are dropped.
3. The foreground's power at the other frequencies, frame by frame, is cut into calls.
"""

from collections.abc import Iterator
from typing import Literal, NamedTuple

import numpy as np
from jaxtyping import Bool, Float, Shaped

from ._call import FRAME_S, HOP_S, Call, frame_times
from ._segmentation import EDGE, Stretch, Timing, call_stretches, stretches, sustained_levels
from ._sound import Sound
from ._spectra import frequencies, mean_spectrum, power_spectra

LOWEST_HZ = 150  # below lie wind, handling and mains hum
_LONGEST_CLIP_S = 2.0  # a shorter recording may have been trimmed to one call
SAMPLED_FRAMES = 4000  # the most that are held at once, for quantiles

# The background. Here and below, ratios are of power.
_QUIET_SHARE = 0.2  # of the frames, which are taken to hold no call
_NEIGHBOURING_BINS = 15  # to either side, in which a trimmed clip shows its background
_LOWEST_BACKGROUND = 1e-9  # of the loudest bin, since edited files hold digital silence

# The foreground.
ABOVE_BACKGROUND = 16  # 12 dB
_RUMBLE_HZ = 100  # from here up, a gust's power is taken to fall with the cube of the frequency
_SHARE_OF_BACKGROUND = 0.25  # of its power at all frequencies, which a call must reach
_LEAKAGE = 1e-3  # of a loud frame's power, which leaks in from beyond the frequencies that are searched
_LOUD_FRAME_QUANTILE = 0.95

# A chorus.
_LOUD_SHARE = 0.1  # of the greatest sustained level, which marks a stretch as the caller's
_NEAR_FRAMES = 20  # to either side of such a stretch, which may still be the caller's
_BUSY_QUANTILE = 0.6  # of the frames between those stretches
_ABOVE_CHORUS = 30  # by which the caller must outdo the chorus at a frequency, for that to count
_BROADENING_BINS = 10  # 500 Hz to either side

# The floor under the calls.
_CHANCE_PEAKS = 0.1  # of the background's power, which its own chance peaks put into the foreground
_ABOVE_QUIET = 10  # times the foreground's level in quiet frames
_TRIMMED_SHARE = 0.4  # of a clip; if its one call fills more, the clip was trimmed to it

_Times = Float[np.ndarray, " frames"]
_Bins = Bool[np.ndarray, " bins"]


class _Foreground(NamedTuple):
    """What stands out from a sound's background, in some of its frequency bins."""

    sound: Sound
    hertz: Float[np.ndarray, " bins"]
    background: Float[np.ndarray, " bins"]
    bins: _Bins  # those that count
    rumble_bins: _Bins  # those that show the wind

    def spectra(self, times: _Times) -> Iterator[Float[np.ndarray, "block bins"]]:
        """Power spectra, in blocks, with zero in every bin that does not stand out."""
        rumble_shape = (_RUMBLE_HZ / np.maximum(self.hertz, 1)) ** 3
        for block in power_spectra(self.sound, times, FRAME_S):
            # Gusts come and go, so they are no part of the background, and they reach up from the lowest bins.
            rumble = block[:, self.rumble_bins].max(1, keepdims=True, initial=0)
            threshold = np.maximum(ABOVE_BACKGROUND * self.background, rumble * rumble_shape)
            yield np.where(self.bins & (block > threshold), block, 0)

    def levels(self, times: _Times) -> Float[np.ndarray, " frames"]:
        return np.concatenate([block.sum(1) for block in self.spectra(times)])

    def background_level(self) -> float:
        return float(self.background[self.bins].sum())

    def call_in(self, stretch: Stretch) -> Call:
        onset = stretch.start * HOP_S
        offset = min(stretch.stop * HOP_S, self.sound.duration)
        power = mean_spectrum(self.spectra(frame_times(onset, offset)))
        return Call(onset, offset, self.hertz, power, self.background)


def detect_calls(sound: Sound, low_hz: float, high_hz: float, timing: Timing) -> list[Call]:
    """The calls between two frequencies, in order."""
    hertz = frequencies(sound, FRAME_S)
    searched_bins = (hertz >= low_hz) & (hertz <= high_hz)
    if np.ptp(sound.samples) == 0 or not searched_bins.any():
        return []

    times = frame_times(0, sound.duration)
    sampled_spectra = np.concatenate(list(power_spectra(sound, _sample(times), FRAME_S)))
    background = _background(sampled_spectra, searched_bins, is_clip=_is_clip(sound))
    rumble_bins = hertz < min(low_hz, LOWEST_HZ)
    foreground = _Foreground(sound, hertz, background, searched_bins, rumble_bins)

    sustained = sustained_levels(foreground.levels(times), timing.call_frames)
    whole_levels = sampled_spectra[:, hertz >= LOWEST_HZ].sum(1)
    leakage = _LEAKAGE * np.quantile(whole_levels, _LOUD_FRAME_QUANTILE)
    if sustained.max() <= max(_SHARE_OF_BACKGROUND * foreground.background_level(), leakage):
        return []

    is_loud = sustained >= _LOUD_SHARE * sustained.max()
    caller = _without_chorus(foreground, times, is_loud, timing)
    return [caller.call_in(stretch) for stretch in _stretches_of(caller, times, timing)]


def steady_noise(spectra: Float[np.ndarray, "frames bins"]) -> Float[np.ndarray, " bins"]:
    """The mean power of the noise at each frequency, from the quietest frames."""
    # The power of noise is exponentially distributed, so its quantile q is −log(1 − q) times its mean.
    return np.asarray(np.quantile(spectra, _QUIET_SHARE, axis=0) / -np.log1p(-_QUIET_SHARE))


def _background(spectra: Float[np.ndarray, "frames bins"], bins: _Bins, is_clip: bool) -> Float[np.ndarray, " bins"]:
    noise = steady_noise(spectra)
    levels = spectra[:, bins].sum(1)
    is_never_quiet = np.quantile(levels, _QUIET_SHARE) > EDGE * levels.max()
    if is_clip and is_never_quiet:
        # A clip trimmed to one call has no quiet frames, but it has quiet frequencies next to the call's own.
        neighbours = _neighbourhoods(noise[1:], _NEIGHBOURING_BINS, "edge")
        noise[1:] = np.minimum(noise[1:], np.median(neighbours, axis=1))
    return np.asarray(np.maximum(noise, _LOWEST_BACKGROUND * spectra.max()))


def _without_chorus(
    foreground: _Foreground, times: _Times, is_loud: Bool[np.ndarray, " frames"], timing: Timing
) -> _Foreground:
    """A chorus would join the calls into one, so frequencies that are about as busy between them are dropped."""
    is_near_a_call = _neighbourhoods(is_loud, _NEAR_FRAMES, "constant").any(1)
    times_between = times[~is_near_a_call]
    is_clip_of_one_call = _is_clip(foreground.sound) and len(stretches(is_loud, timing.gap_frames)) <= 1
    if len(times_between) < _NEAR_FRAMES or is_clip_of_one_call:
        return foreground
    spectra_between = np.concatenate(list(foreground.spectra(_sample(times_between))))
    chorus = np.quantile([_broadened(spectrum) for spectrum in spectra_between], _BUSY_QUANTILE, axis=0)
    caller = _broadened(mean_spectrum(foreground.spectra(times[is_loud])))
    return foreground._replace(bins=foreground.bins & (caller >= _ABOVE_CHORUS * chorus))


def _stretches_of(caller: _Foreground, times: _Times, timing: Timing) -> list[Stretch]:
    levels = caller.levels(times)
    chance_level = _CHANCE_PEAKS * caller.background_level()
    quiet_level = np.quantile(levels, _QUIET_SHARE)
    calls = call_stretches(levels, floor=max(chance_level, _ABOVE_QUIET * quiet_level), timing=timing)
    is_trimmed = _is_clip(caller.sound) and len(calls) == 1 and calls[0].length > _TRIMMED_SHARE * len(times)
    if is_trimmed:  # so its quietest frames are still the call
        return call_stretches(levels, floor=chance_level, timing=timing)
    return calls


def _is_clip(sound: Sound) -> bool:
    return sound.duration <= _LONGEST_CLIP_S


def _sample(times: _Times) -> Float[np.ndarray, " sampled"]:
    stride = 1 + len(times) // SAMPLED_FRAMES
    return times[::stride]


def _broadened(spectrum: Float[np.ndarray, " bins"]) -> Float[np.ndarray, " bins"]:
    """The sum of each bin and its neighbours."""
    sums = np.convolve(spectrum, np.ones(2 * _BROADENING_BINS + 1))
    return sums[_BROADENING_BINS:-_BROADENING_BINS]


def _neighbourhoods(
    values: Shaped[np.ndarray, " n"], reach: int, padding: Literal["edge", "constant"]
) -> Shaped[np.ndarray, "n neighbours"]:
    """A row for each value, with `reach` others to either side of it."""
    padded = np.pad(values, reach, mode=padding)
    return np.lib.stride_tricks.sliding_window_view(padded, 2 * reach + 1)
