"""Pictures of self-organised maps."""

from collections.abc import Sequence

import matplotlib
import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import ArrayLike, Bool, Float, Int
from matplotlib.axes import Axes

from ._statistics import Numbers
from ._style import literal

_LONGEST_NAME = 12


def draw_patches(
    axes: Axes, labels: Int[ArrayLike, "rows columns"], names: Sequence[str], colours: Numbers | None = None
) -> None:
    """Colour each unit by its label, and write each label's name in the heart of its largest patch."""
    grid = np.asarray(labels)
    palette = _pale_colours(len(names)) if colours is None else np.asarray(colours)
    axes.imshow(palette[grid], interpolation="nearest")
    for label in np.unique(grid):
        row, column = _heart_of(grid == label)
        axes.text(column, row, literal(names[label][:_LONGEST_NAME]), ha="center", va="center", fontsize=8)
    axes.set_axis_off()


def _pale_colours(count: int) -> Float[np.ndarray, "count 3"]:
    """They are mixed with white, so that black text can be read on them."""
    colour_map = matplotlib.colormaps["tab20"]
    rgba = colour_map(np.arange(count) % colour_map.N)
    return np.asarray(0.6 * rgba[:, :3] + 0.4)


def _heart_of(is_inside: Bool[np.ndarray, "rows columns"]) -> tuple[int, int]:
    """The row and the column of the unit that has most of the region around it."""
    blur = 1 + len(is_inside) / 20
    nearby = scipy.ndimage.gaussian_filter(is_inside.astype(float), blur, mode="constant")
    deepest = np.where(is_inside, nearby, 0).argmax()
    row, column = np.unravel_index(deepest, is_inside.shape)
    return int(row), int(column)
