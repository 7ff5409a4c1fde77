"""The figure that only the study `sensory-drive` has."""

import numpy as np
from jaxtyping import Float

from evojax_sensory import Illustration
from evojax_sensory.reports import new_figure

from ._ideal import DichromatGrid


def evolved_and_ideal_tuning(grid: DichromatGrid, evolved_peaks: Float[np.ndarray, "runs 2"]) -> Illustration:
    is_in_order = grid.peaks[:, None] >= grid.peaks  # the other half of the grid is its mirror image
    shorter, longer = evolved_peaks.T

    figure = new_figure(3.8)
    axes = figure.subplots()
    image = axes.pcolormesh(grid.peaks, grid.peaks, np.where(is_in_order, grid.d_primes, np.nan), rasterized=True)
    axes.plot(shorter, longer, "o", color="white", markeredgecolor="black", markersize=4, clip_on=False)
    axes.set(xlabel="Shorter peak (nm)", ylabel="Longer peak (nm)", aspect="equal")
    figure.colorbar(image, label="d′ for food against background")
    return Illustration("Evolved and ideal tuning", "What each pair of cones allows, and each run's champion.", figure)
