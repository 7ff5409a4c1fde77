"""A synthetic hand: five fingers of three segments, each segment with two patches of receptors."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

FINGERS = "thumb", "index", "middle", "ring", "little"
SEGMENTS = "base", "mid", "tip"
REGIONS = tuple(f"{finger} {segment}" for finger in FINGERS for segment in SEGMENTS)
PATCHES = 6  # of receptors, along a finger
SPOTS = 9  # that are to be told apart, along a finger

_REACH = 0.14  # of a patch, in lengths of its finger
_SPILL = 0.25  # of a touch onto the fingers beside it


class Touches(NamedTuple):
    """Where the hand is touched."""

    finger: Int[np.ndarray, " touches"]
    along: Float[np.ndarray, " touches"]  # from the base (0) to the tip (1)

    def felt(self, fused: Sequence[int] = ()) -> Float[np.ndarray, "touches patches"]:
        """Each patch's activity, scaled to unit length. Fingers that are `fused` are touched as one."""
        fingers = np.arange(len(FINGERS))
        apart = np.abs(fingers[:, None] - fingers)
        coupling = np.where(apart <= 1, _SPILL**apart, 0)  # from the touched finger to each finger
        if fused:
            coupling[list(fused)] = coupling[list(fused)].max(axis=0)

        patch_centres = (np.arange(PATCHES) + 0.5) / PATCHES
        lengthwise = np.exp(-0.5 * ((self.along[:, None] - patch_centres) / _REACH) ** 2)
        by_finger_and_patch = coupling[self.finger][:, :, None] * lengthwise[:, None]
        activity = by_finger_and_patch.reshape(len(self.finger), -1)
        return np.asarray(activity / np.linalg.norm(activity, axis=1, keepdims=True), np.float32)

    def regions(self) -> Int[np.ndarray, " touches"]:
        """The number, in `REGIONS`, of the segment that each touch is on."""
        return self._stretches(per_finger=len(SEGMENTS))

    def spots(self) -> Int[np.ndarray, " touches"]:
        """The number of the spot that each touch is on, counted finger by finger."""
        return self._stretches(per_finger=SPOTS)

    def _stretches(self, per_finger: int) -> Int[np.ndarray, " touches"]:
        return np.asarray(self.finger * per_finger + (self.along * per_finger).astype(int))


def touches(use: Float[np.ndarray, " regions"], count: int) -> Touches:
    """Touches from the thumb's base to the little finger's tip, as many in each region as its use asks for."""
    shares_before = np.concatenate([[0], np.cumsum(use / use.sum())])
    region_edges = np.linspace(0, len(FINGERS), len(REGIONS) + 1)  # with the fingers laid end to end
    places = np.interp((np.arange(count) + 0.5) / count, shares_before, region_edges)
    finger, along = np.divmod(places, 1)
    return Touches(finger.astype(int), along)
