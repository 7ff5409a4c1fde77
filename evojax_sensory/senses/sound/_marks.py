"""Calls that someone has marked in a recording, measured against what lies between them."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Bool, Float

from ...errors import InputError, listed, notify
from ._call import FRAME_S, HOP_S, Call
from ._detection import ABOVE_BACKGROUND, LOWEST_HZ, SAMPLED_FRAMES, steady_noise
from ._segmentation import SHORTEST_CALL_S
from ._sound import Sound
from ._spectra import frequencies, mean_spectrum, power_spectra

_FEWEST_FRAMES = 20  # between the marks, from which a background is taken
_ABOVE_CHANCE = 4  # times the background, which its own chance peaks do not reach in the mean over a call


class Box(NamedTuple):
    """The times and the frequencies between which a call lies.

    Attributes:
        onset: in seconds.
        offset: in seconds.
        low_hz: 0 if there is no limit.
        high_hz: infinite if there is no limit.
        where: the file and the line that say so, for messages.
    """

    onset: float
    offset: float
    low_hz: float
    high_hz: float
    where: str


def calls_in_boxes(sound: Sound, boxes: Sequence[Box], low_hz: float | None, high_hz: float | None) -> list[Call]:
    """A call for each box, in order. Its spectrum is what stands out in the box, between the frequencies given."""
    typical_s = float(np.median([box.offset - box.onset for box in boxes]))
    frame_s = FRAME_S * min(1, typical_s / SHORTEST_CALL_S)
    hertz = frequencies(sound, frame_s)
    background = _background(sound, boxes, frame_s)

    calls = []
    faint = []
    for box in sorted(boxes):
        bins = _bins_in(box, hertz, low_hz, high_hz)
        call = _call_in(box, sound, frame_s, bins, background)
        if not (call.power > _ABOVE_CHANCE * background).any():
            call = _call_in(box, sound, frame_s, bins, np.zeros_like(background))
            faint.append(box.where)
        if not call.power.any():
            raise InputError(f"{box.where}: the recording is silent at this mark. Check that the marks are its own.")
        calls.append(call)
    if faint:
        notify(
            f"At {len(faint)} of {len(boxes)} marks nothing stands out from the background, so they are heard with "
            f"it: {listed(faint, 2)}. Check that the marks are this recording's own."
        )
    return calls


def _background(sound: Sound, boxes: Sequence[Box], frame_s: float) -> Float[np.ndarray, " bins"]:
    """The steady noise between the boxes. A recording that they fill has none."""
    frames = min(SAMPLED_FRAMES, int(sound.duration / _hop_s(frame_s)))
    times = np.linspace(0, sound.duration, frames)
    is_between = np.ones(frames, bool)
    for box in boxes:
        is_between &= (times < box.onset - frame_s / 2) | (times > box.offset + frame_s / 2)
    if is_between.sum() < _FEWEST_FRAMES:
        return np.zeros_like(frequencies(sound, frame_s))
    return steady_noise(np.concatenate(list(power_spectra(sound, times[is_between], frame_s))))


def _bins_in(
    box: Box, hertz: Float[np.ndarray, " bins"], low_hz: float | None, high_hz: float | None
) -> Bool[np.ndarray, " bins"]:
    """Wind and hum are left out, unless the box or `low_hz` asks for their frequencies."""
    if low_hz is None:
        low_hz = box.low_hz or LOWEST_HZ
    lowest = max(box.low_hz, low_hz)
    highest = min(box.high_hz, high_hz or np.inf, hertz[-1])
    if lowest >= highest:
        raise InputError(
            f"{box.where}: the mark leaves nothing to hear, from {lowest:g} Hz up to {highest:g} Hz. Check its "
            "frequencies against the recording's sample rate, and against low_hz and high_hz."
        )
    half_bin = hertz[1] / 2
    return np.asarray((hertz + half_bin > lowest) & (hertz - half_bin < highest))


def _call_in(
    box: Box, sound: Sound, frame_s: float, bins: Bool[np.ndarray, " bins"], background: Float[np.ndarray, " bins"]
) -> Call:
    times = np.arange(box.onset, box.offset, _hop_s(frame_s))
    threshold = ABOVE_BACKGROUND * background
    foreground = (np.where(bins & (block > threshold), block, 0) for block in power_spectra(sound, times, frame_s))
    return Call(box.onset, box.offset, frequencies(sound, frame_s), mean_spectrum(foreground), background)


def _hop_s(frame_s: float) -> float:
    return frame_s * HOP_S / FRAME_S
