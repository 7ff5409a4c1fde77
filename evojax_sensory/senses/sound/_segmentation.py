"""Cutting a series of levels, which is the power in each frame, into calls."""

from typing import NamedTuple, Self

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Bool, Float

from ._call import FRAME_S, HOP_S

SHORTEST_CALL_S = 0.03
CALL_GAP_S = 0.1  # notes that are closer belong to one call
EDGE = 0.05**2  # a call begins and ends at 5 % of its peak amplitude

_FAINTEST = 0.1**2  # calls under a tenth of the loudest one's amplitude are other, distant animals
_HIGHEST_FLOOR = 0.1  # of the loudest call's power
_ABOVE_FLOOR = 4  # times the floor's power, which a call must reach
_SPREAD = 2.5  # call lengths to either side of a frame, over which a call's notes may be spread


class Timing(NamedTuple):
    """The length of the shortest call, and of the longest gap within a call."""

    call_frames: int
    gap_frames: int

    @classmethod
    def of(cls, shortest_call_s: float, call_gap_s: float) -> Self:
        blurred_call_s = shortest_call_s + FRAME_S / 2
        return cls(call_frames=round(blurred_call_s / HOP_S), gap_frames=round(call_gap_s / HOP_S))


class Stretch(NamedTuple):
    """The frames from `start` up to, but not including, `stop`."""

    start: int
    stop: int

    @property
    def length(self) -> int:
        return self.stop - self.start


def call_stretches(levels: Float[np.ndarray, " frames"], floor: float, timing: Timing) -> list[Stretch]:
    """The frames of each call. Levels below `floor` count as silence."""
    sustained = sustained_levels(levels, timing.call_frames)
    loudest = sustained.max()
    floor = min(floor, _HIGHEST_FLOOR * loudest)
    faintest = max(_FAINTEST * loudest, _ABOVE_FLOOR * floor)

    # A call's edges depend on its own peak. So bouts are found by the lowest edge of any call, and then trimmed.
    calls = []
    for bout in stretches(levels > max(EDGE * faintest, floor), timing.gap_frames):
        peak = sustained[bout.start : bout.stop].max()
        is_above_edge = levels[bout.start : bout.stop] > max(EDGE * peak, floor)
        for part in stretches(is_above_edge, timing.gap_frames):
            call = Stretch(bout.start + part.start, bout.start + part.stop)
            if call.length >= timing.call_frames and sustained[call.start : call.stop].max() > faintest:
                calls.append(call)
    return calls


def sustained_levels(levels: Float[np.ndarray, " frames"], call_frames: int) -> Float[np.ndarray, " frames"]:
    """The level that is held for a call's length near each frame. A click, however loud, has none."""
    reach = round(_SPREAD * call_frames)
    padded = np.pad(levels, reach)
    held_nearby = scipy.ndimage.rank_filter(padded, rank=-call_frames, size=2 * reach + 1)
    return np.asarray(np.minimum(levels, held_nearby[reach:-reach]))


def stretches(is_sounding: Bool[np.ndarray, " frames"], gap_frames: int) -> list[Stretch]:
    """The runs of sounding frames, joined where the gap between them is short."""
    frames = np.flatnonzero(is_sounding)
    if len(frames) == 0:
        return []
    after_gaps = np.flatnonzero(np.diff(frames) > gap_frames) + 1
    return [Stretch(int(run[0]), int(run[-1]) + 1) for run in np.split(frames, after_gaps)]
