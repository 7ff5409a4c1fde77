"""A synthetic hand: five fingers of three segments, each segment with two patches of receptors."""

from collections.abc import Sequence

import numpy as np
from jaxtyping import ArrayLike, Float, Int

FINGERS, SEGMENTS = ("thumb", "index", "middle", "ring", "little"), ("base", "mid", "tip")
REGIONS = tuple(f"{finger} {segment}" for finger in FINGERS for segment in SEGMENTS)
PATCHES, SPOTS = 6, 9  # along a finger
_REACH, _SPILL = 0.14, 0.25  # of a patch along its finger, and of a touch onto the fingers beside it


def felt(
    finger: Int[ArrayLike, " touches"], along: Float[ArrayLike, " touches"], fused: Sequence[int] = ()
) -> Float[np.ndarray, "touches patches"]:
    """Each patch's activity, for touches from the base (0) to the tip (1). Fused fingers are touched as one."""
    apart = np.abs(np.arange(len(FINGERS))[:, None] - np.arange(len(FINGERS)))
    coupling = np.where(apart <= 1, _SPILL**apart, 0)
    coupling[list(fused)] = coupling[list(fused)].max(0, initial=0)
    lengthwise = np.exp(-0.5 * ((np.asarray(along)[:, None] - (np.arange(PATCHES) + 0.5) / PATCHES) / _REACH) ** 2)
    activity = (coupling[np.asarray(finger)][:, :, None] * lengthwise[:, None]).reshape(len(lengthwise), -1)
    return np.asarray(activity / np.linalg.norm(activity, axis=1, keepdims=True), np.float32)


def touches(
    use: Float[np.ndarray, " regions"], count: int
) -> tuple[Int[np.ndarray, " touches"], Float[np.ndarray, " touches"]]:
    """Fingers and places along them, in order, as many in each region as its use asks for."""
    edges = np.concatenate([[0], np.cumsum(use / use.sum())])
    finger, along = np.divmod(
        np.interp((np.arange(count) + 0.5) / count, edges, np.linspace(0, len(FINGERS), len(edges))), 1
    )
    return finger.astype(int), along


def stretch_of(
    finger: Int[np.ndarray, " touches"], along: Float[np.ndarray, " touches"], parts: int
) -> Int[np.ndarray, " touches"]:
    """Which stretch of the hand each touch is on, if every finger has this many."""
    return np.asarray(finger * parts + (along * parts).astype(int))
