"""Finds calls in a field recording: stretches that stand well above its steady background."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from ._recordings import Sound
from ._spectra import frequencies, power_spectra

_FRAME, _HOP = 0.02, 0.005  # seconds
_LOWEST_HZ = 150  # below lie wind, handling and mains hum
_ABOVE_BACKGROUND = 16  # 12 dB: a frequency that counts as sounding
_PEAK_ABOVE_BACKGROUND = 100  # 20 dB: what a call must reach somewhere
_EDGE = 0.05**2  # a call begins and ends at 5 % of its peak amplitude
_FAINTEST = 0.1**2  # calls under a tenth of the loudest one's amplitude are other, distant animals
_LONGEST_GAP, _SHORTEST_CALL, _LONGEST_CLIP = 0.1, 0.03, 2.0  # seconds
_QUIET_SHARE, _BACKGROUND_FRAMES = 0.2, 4000


class Call(NamedTuple):
    """A stretch of a sound, with the mean spectra of the call itself and of the background, per Hz."""

    onset: float
    offset: float
    hertz: Float[np.ndarray, " bins"]
    power: Float[np.ndarray, " bins"]
    background: Float[np.ndarray, " bins"]

    @property
    def duration(self) -> float:
        return self.offset - self.onset

    def share_below(self, hertz: Float[np.ndarray, " n"]) -> Float[np.ndarray, " n"]:
        """The share of the call's energy that lies below each frequency."""
        cumulative = np.cumsum(self.power) / max(self.power.sum(), np.finfo(float).tiny)
        return np.asarray(np.interp(hertz, self.hertz + self.hertz[1] / 2, cumulative))


def whole_call(sound: Sound, onset: float = 0.0, offset: float | None = None) -> Call:
    """A sound, or a stretch of it, taken as one call with no background."""
    offset = sound.duration if offset is None else offset
    return _measure(sound, onset, offset, np.zeros_like(frequencies(sound, _FRAME)))


def find_calls(sound: Sound) -> list[Call]:
    """The calls in a recording, in order. Notes less than 0.1 s apart belong to one call."""
    times = np.arange(0, sound.duration, _HOP)
    audible = frequencies(sound, _FRAME) >= _LOWEST_HZ
    sampled = np.concatenate(
        list(power_spectra(sound, times[:: 1 + len(times) // _BACKGROUND_FRAMES], _FRAME))
    )
    if not sampled[:, audible].any():
        return []
    background = _background(sampled, audible, is_clip=sound.duration <= _LONGEST_CLIP)

    level, prominence = [], []
    for block in power_spectra(sound, times, _FRAME):
        ratio = block[:, audible] / background[audible]
        level.append(np.where(ratio > _ABOVE_BACKGROUND, block[:, audible], 0).sum(1))
        prominence.append(ratio.max(1))
    levels, prominent = np.concatenate(level), np.concatenate(prominence) > _PEAK_ABOVE_BACKGROUND

    # A click is over within one frame, so it neither counts as a call nor sets the level for those that do.
    sustained = _sustained(levels * prominent, round((_SHORTEST_CALL + _FRAME / 2) / _HOP))
    calls = []
    for start, end in _stretches(levels > sustained.max() * _FAINTEST * _EDGE):
        calls += _calls_within(levels[start:end], sustained[start:end], start, sustained.max() * _FAINTEST)
    return [
        _measure(sound, first * _HOP, min(last * _HOP, sound.duration), background) for first, last in calls
    ]


def _background(
    spectra: Float[np.ndarray, "frames bins"], audible: Bool[np.ndarray, " bins"], is_clip: bool
) -> Float[np.ndarray, " bins"]:
    """The mean power of the noise at each frequency, from the quietest frames: it is exponentially distributed."""
    noise = np.quantile(spectra, _QUIET_SHARE, axis=0) / -np.log1p(-_QUIET_SHARE)
    loudness = spectra[:, audible].sum(1)
    if is_clip and np.quantile(loudness, _QUIET_SHARE) > _EDGE * loudness.max():
        # A clip trimmed to one call has no quiet frames, but it has quiet frequencies next to the call's own.
        nearby = np.lib.stride_tricks.sliding_window_view(np.pad(noise, 15, mode="edge"), 31)
        noise = np.minimum(noise, np.median(nearby, axis=1))
    return np.asarray(np.maximum(noise, 1e-9 * spectra.max()))  # edited files hold digital silence


def _sustained(levels: Float[np.ndarray, " frames"], frames: int) -> Float[np.ndarray, " frames"]:
    """The level that is reached in at least `frames` of those within a gap's length around each one."""
    reach = round(_LONGEST_GAP / _HOP)
    around = np.lib.stride_tricks.sliding_window_view(np.pad(levels, reach), 2 * reach + 1)
    return np.asarray(np.minimum(levels, np.partition(around, -frames, axis=1)[:, -frames]))


def _stretches(sounding: Bool[np.ndarray, " frames"]) -> list[tuple[int, int]]:
    frames = np.flatnonzero(sounding)
    breaks = np.flatnonzero(np.diff(frames) > _LONGEST_GAP / _HOP) + 1
    return [(int(part[0]), int(part[-1]) + 1) for part in np.split(frames, breaks) if len(part)]


def _calls_within(
    levels: Float[np.ndarray, " frames"], sustained: Float[np.ndarray, " frames"], start: int, faintest: float
) -> list[tuple[int, int]]:
    parts = _stretches(levels > _EDGE * sustained.max())
    return [(start + first, start + end) for first, end in parts if sustained[first:end].max() > faintest]


def _measure(sound: Sound, onset: float, offset: float, background: Float[np.ndarray, " bins"]) -> Call:
    times, hertz = np.arange(onset, max(offset, onset + _HOP), _HOP), frequencies(sound, _FRAME)
    blocks = power_spectra(sound, times, _FRAME)
    total = np.sum(
        [np.where(block > _ABOVE_BACKGROUND * background, block, 0).sum(0) for block in blocks], axis=0
    )
    power = total / len(times) * ((hertz >= _LOWEST_HZ) | ~background.any())
    return Call(onset, offset, hertz, power, background)
