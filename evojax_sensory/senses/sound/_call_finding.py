"""Finds calls in a field recording: those of the loudest animal, against the steady background."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Bool, Float, Shaped

from ._sound import Sound
from ._spectra import frequencies, power_spectra

SHORTEST_CALL_S = 0.03
_SHORTEST_PULSE_S = 0.002  # of ultrasound
_ULTRASOUND_HZ = 15_000  # nearly all bats call above this, and nearly all frogs and birds below
_FULL_RANGE_RATE = 48_000  # a recording at a higher rate may have been made for its ultrasound

_FRAME, _HOP = 0.02, 0.005  # seconds
_LONGEST_CLIP = 2.0
_GAP_FRAMES = 20  # 0.1 s
_LOWEST_HZ = 150  # below lie wind, handling and mains hum
_ABOVE_BACKGROUND = 16  # 12 dB: a frequency that counts as sounding
_SHARE_OF_BACKGROUND = 0.25  # of its power at all frequencies, which a call must reach
_EDGE = 0.05**2  # a call begins and ends at 5 % of its peak amplitude
_FAINTEST = 0.1**2  # calls under a tenth of the loudest one's amplitude are other, distant animals
_QUIET_SHARE, _SAMPLED_FRAMES = 0.2, 4000

_Spectrum = Float[np.ndarray, " bins"]
_Levels = Float[np.ndarray, " frames"]


class Call(NamedTuple):
    """A stretch of a sound, with the mean spectra of the call itself and of the background, per Hz."""

    onset: float
    offset: float
    hertz: _Spectrum
    power: _Spectrum
    background: _Spectrum

    @property
    def duration(self) -> float:
        return self.offset - self.onset

    def share_below(self, hertz: Float[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
        """The share of the call's energy that lies below each frequency."""
        cumulative = np.cumsum(self.power) / max(self.power.sum(), np.finfo(float).tiny)
        return np.asarray(np.interp(hertz, self.hertz + self.hertz[1] / 2, cumulative))

    def share_within(self, low: float, high: float) -> float:
        return float(np.diff(self.share_below(np.array([low, high])))[0])


def whole_call(sound: Sound, onset: float = 0.0, offset: float | None = None) -> Call:
    """A sound, or a stretch of it, taken as one call with no background."""
    offset, hertz = sound.duration if offset is None else offset, frequencies(sound, _FRAME)
    power = _mean(power_spectra(sound, _frame_times(onset, offset), _FRAME))
    return Call(onset, offset, hertz, power, np.zeros_like(hertz))


def find_calls(
    sound: Sound, low_hz: float | None = None, high_hz: float | None = None, shortest_s: float | None = None
) -> list[Call]:
    """The calls in a recording, in order. They are looked for above 150 Hz, or between the frequencies given.

    A call lasts at least `shortest_s`, and notes that are under 10/3 of that apart belong to one call.
    By default it is 30 ms, or 2 ms if the loudest animal calls in ultrasound.
    """
    lowest = _LOWEST_HZ if low_hz is None else low_hz
    highest = high_hz or np.inf
    calls = _calls_lasting(shortest_s or SHORTEST_CALL_S, sound, lowest, highest)
    if shortest_s is not None or sound.rate <= _FULL_RANGE_RATE:
        return calls
    brief = _calls_lasting(_SHORTEST_PULSE_S, sound, max(lowest, _ULTRASOUND_HZ), highest)
    pulses = [call for call in brief if not _is_broadband(call, sound)]
    if len(pulses) == len(calls) and all(pulse.duration > SHORTEST_CALL_S for pulse in pulses):
        return calls  # long whistles, whose ends are better found in longer frames
    audible = [call for call in calls if call.hertz[call.power.argmax()] < _ULTRASOUND_HZ]
    return pulses if _greatest_power(pulses) > _greatest_power(audible) else calls


def _is_broadband(pulse: Call, sound: Sound) -> bool:
    """A snapping twig or a raindrop reaches into ultrasound too, but it also fills the frequencies below."""
    frame = 1 / pulse.hertz[1]
    times = np.arange(pulse.onset, pulse.offset, frame * _HOP / _FRAME)
    excess = _mean(power_spectra(sound, times, frame)) - pulse.background
    return bool(np.median(excess[pulse.hertz < _ULTRASOUND_HZ]) > 0.03 * pulse.power.max())


def _greatest_power(calls: list[Call]) -> float:
    return max((call.power.sum() * call.hertz[1] for call in calls), default=0.0)


def _calls_lasting(shortest_s: float, sound: Sound, lowest: float, highest: float) -> list[Call]:
    """As a bat detector does, this slows the sound down until the shortest call is of an ordinary length."""
    slowed = Sound(sound.samples, max(1, round(sound.rate * shortest_s / SHORTEST_CALL_S)))
    factor = sound.rate / slowed.rate
    return [
        Call(onset / factor, offset / factor, hertz * factor, power / factor, background / factor)
        for onset, offset, hertz, power, background in _ordinary_calls(slowed, lowest / factor, highest / factor)
    ]


def _ordinary_calls(sound: Sound, lowest: float, highest: float) -> list[Call]:
    times, hertz = _frame_times(0, sound.duration), frequencies(sound, _FRAME)
    audible = (hertz >= lowest) & (hertz <= highest)
    if np.ptp(sound.samples) == 0 or not audible.any():
        return []
    spectra = np.concatenate(list(power_spectra(sound, _sample(times), _FRAME)))
    background = _background(spectra, audible, is_clip=sound.duration <= _LONGEST_CLIP)

    def sounding(at: _Levels, bins: Bool[np.ndarray, " bins"]) -> Iterator[Float[np.ndarray, "block bins"]]:
        for block in power_spectra(sound, at, _FRAME):
            # Gusts come and go, so they are no part of the background, and they reach up from the lowest bins.
            rumble = block[:, hertz < min(lowest, _LOWEST_HZ)].max(1, keepdims=True, initial=0)
            floor = np.maximum(_ABOVE_BACKGROUND * background, rumble * (100 / np.maximum(hertz, 1)) ** 3)
            yield np.where(bins & (block > floor), block, 0)

    def levels_in(bins: Bool[np.ndarray, " bins"]) -> _Levels:
        return np.concatenate([block.sum(1) for block in sounding(times, bins)])

    held = _sustained(levels_in(audible))
    leakage = 1e-3 * np.quantile(spectra[:, hertz >= _LOWEST_HZ].sum(1), 0.95)  # from beyond the given limits
    if held.max() <= max(_SHARE_OF_BACKGROUND * background[audible].sum(), leakage):
        return []
    # A chorus would join the calls into one, so frequencies that are about as busy between them are ignored.
    loud = held >= 0.1 * held.max()
    between = times[~_around(loud, _GAP_FRAMES, "constant").any(1)]
    own = audible.copy()
    if len(between) >= _GAP_FRAMES and (sound.duration > _LONGEST_CLIP or len(_stretches(loud)) > 1):
        busy = np.quantile(_broadened(np.concatenate(list(sounding(_sample(between), audible)))), 0.6, axis=0)
        own &= _broadened(_mean(sounding(times[loud], audible))) >= 30 * busy
    levels = levels_in(own)
    stray = 0.1 * background[own].sum()  # the background's own chance peaks
    stretches = list(_calls(levels, chorus=max(stray, 10 * np.quantile(levels, _QUIET_SHARE))))
    if sound.duration <= _LONGEST_CLIP and len(stretches) == 1 and np.ptp(stretches[0]) > 0.4 * len(times):
        stretches = list(_calls(levels, chorus=stray))  # a trimmed clip, whose quietest part is still the call
    spans = [(first * _HOP, min(end * _HOP, sound.duration)) for first, end in stretches]
    return [Call(*span, hertz, _mean(sounding(_frame_times(*span), own)), background) for span in spans]


def _sample(times: _Levels) -> _Levels:
    return times[:: 1 + len(times) // _SAMPLED_FRAMES]


def _broadened(spectra: Float[np.ndarray, "*frames bins"]) -> Float[np.ndarray, "*frames bins"]:
    """Summed over 500 Hz to either side."""
    return np.asarray(np.apply_along_axis(lambda row: np.convolve(row, np.ones(21))[10:-10], -1, spectra))


def _frame_times(onset: float, offset: float) -> _Levels:
    return np.arange(onset, max(offset, onset + _HOP), _HOP)


def _mean(blocks: Iterator[Float[np.ndarray, "block bins"]]) -> _Spectrum:
    sums, counts = zip(*((block.sum(0), len(block)) for block in blocks), strict=True)
    return np.asarray(np.sum(sums, axis=0) / sum(counts))


def _background(
    spectra: Float[np.ndarray, "frames bins"], audible: Bool[np.ndarray, " bins"], is_clip: bool
) -> _Spectrum:
    """The mean power of the noise at each frequency, from the quietest frames: it is exponentially distributed."""
    noise = np.quantile(spectra, _QUIET_SHARE, axis=0) / -np.log1p(-_QUIET_SHARE)
    loudness = spectra[:, audible].sum(1)
    if is_clip and np.quantile(loudness, _QUIET_SHARE) > _EDGE * loudness.max():
        # A clip trimmed to one call has no quiet frames, but it has quiet frequencies next to the call's own.
        noise = np.r_[noise[0], np.minimum(noise[1:], np.median(_around(noise[1:], 15, "edge"), axis=1))]
    return np.asarray(np.maximum(noise, 1e-9 * spectra.max()))  # edited files hold digital silence


def _around(values: Shaped[np.ndarray, " n"], reach: int, beyond: str) -> Shaped[np.ndarray, "n neighbours"]:
    return np.lib.stride_tricks.sliding_window_view(np.pad(values, reach, mode=beyond), 2 * reach + 1)  # type: ignore[call-overload]


def _sustained(levels: _Levels) -> _Levels:
    """The level that is held for a call's length near each frame. A click, however loud, has none."""
    frames = round((SHORTEST_CALL_S + _FRAME / 2) / _HOP)
    held_nearby = scipy.ndimage.rank_filter(np.pad(levels, _GAP_FRAMES), -frames, size=2 * _GAP_FRAMES + 1)
    return np.asarray(np.minimum(levels, held_nearby[_GAP_FRAMES:-_GAP_FRAMES]))


def _calls(levels: _Levels, chorus: float) -> Iterator[tuple[int, int]]:
    """The first frame of each call, and the frame after its last. Below `chorus`, nothing counts."""
    sustained = _sustained(levels)
    chorus = min(chorus, 0.1 * sustained.max())
    faintest = max(_FAINTEST * sustained.max(), 4 * chorus)
    for start, stop in _stretches(levels > max(_EDGE * faintest, chorus)):
        own = sustained[start:stop]
        for first, end in _stretches(levels[start:stop] > max(_EDGE * own.max(), chorus)):
            if own[first:end].max() > faintest:
                yield start + first, start + end


def _stretches(sounding: Bool[np.ndarray, " frames"]) -> list[tuple[int, int]]:
    frames = np.flatnonzero(sounding)
    breaks = np.flatnonzero(np.diff(frames) > _GAP_FRAMES) + 1
    return [(int(part[0]), int(part[-1]) + 1) for part in np.split(frames, breaks) if len(part)]
