"""The contrasts in a user's photographs, and measured half-saturation constants."""

from pathlib import Path

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError
from evojax_sensory.senses import equivalent_contrasts, read_luminance, read_once
from evojax_sensory.senses.images import image_files
from evojax_sensory.senses.tables import Column, read_table

from ._code import HIGHEST_RHO, LOG_CONTRASTS, LOWEST, STEP

_SMALLEST_SIDE = 64  # pixels
_LEAST_ON_GRID = 0.05  # of a picture's contrasts
_RHO_COLUMNS = [
    Column("rho", "share", ("c50", "ρ", "half_saturation", "semi_saturation"), required=True),
    Column("animal", "text", ("species", "set")),
]


@read_once
def photographed_contrasts(path: Path, linear: bool | None) -> Float[np.ndarray, " contrasts"]:
    """The share of places and bands that have each contrast of the grid. Every picture counts alike."""
    shares = [_contrasts_in_picture(file, linear) for file in image_files(path)]
    return np.asarray(np.mean(shares, axis=0))


def _contrasts_in_picture(file: Path, linear: bool | None) -> Float[np.ndarray, " contrasts"]:
    light, darkest = read_luminance(file, linear)
    if min(light.shape) < _SMALLEST_SIDE:
        raise InputError(f"{file} is too small to measure contrast in. Each side needs {_SMALLEST_SIDE} pixels.")
    contrasts = equivalent_contrasts(light, darkest=darkest)
    edges = np.append(LOG_CONTRASTS - STEP / 2, LOG_CONTRASTS[-1] + STEP / 2)
    counts, _ = np.histogram(np.log10(contrasts[contrasts > 0]), edges)
    if counts.sum() < _LEAST_ON_GRID * contrasts.size:
        raise InputError(f"{file} is nearly all black or blank, so it has no contrasts to measure. Take it out.")
    return np.asarray(counts / counts.sum())


def read_rhos(path: Path) -> dict[str, Float[np.ndarray, " _"]]:
    """The log₁₀ ρ of each animal's neurons."""
    table = read_table(path, _RHO_COLUMNS)
    rhos = table["rho"]
    lowest = 10**LOWEST
    highest = 10**HIGHEST_RHO
    off_grid = rhos[~rhos.between(lowest, highest)]
    if not off_grid.empty:
        raise InputError(
            f"{path}, line {off_grid.index[0]}: ρ is {off_grid.iloc[0]:g}, but must be a contrast from {lowest:g} to "
            f"{highest:.2f}. If it is in percent, call the column rho (%)."
        )
    if "animal" not in table:
        return {"yours": np.log10(rhos.to_numpy())}
    animals = table["animal"].str.casefold().replace("", "unnamed")
    return {str(animal): np.log10(own.to_numpy()) for animal, own in rhos.groupby(animals.to_numpy())}
