"""Pictures of self-organised maps."""

from collections.abc import Sequence

import matplotlib
import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import ArrayLike, Int
from matplotlib.axes import Axes

from ._style import literal


def draw_patches(
    axes: Axes, labels: Int[ArrayLike, "rows columns"], names: Sequence[str], colours: ArrayLike | None = None
) -> None:
    """Colour each unit by its label, and write each label's name in the heart of its largest patch."""
    grid = np.asarray(labels)
    usual = matplotlib.colormaps["tab20"](np.arange(len(names)) % 20)[:, :3] * 0.6 + 0.4
    axes.imshow((usual if colours is None else np.asarray(colours))[grid], interpolation="nearest")
    for label in np.unique(grid):
        depth = scipy.ndimage.gaussian_filter((grid == label) * 1.0, 1 + len(grid) / 20, mode="constant") * (
            grid == label
        )
        row, column = np.unravel_index(depth.argmax(), grid.shape)
        axes.text(float(column), float(row), literal(names[label][:12]), ha="center", va="center", fontsize=8)
    axes.set_axis_off()
