"""The contrasts that an animal meets, and measured half-saturation constants."""

from pathlib import Path

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError
from evojax_sensory.senses import equivalent_contrasts, read_luminance, read_once
from evojax_sensory.senses.images import image_files
from evojax_sensory.senses.tables import Column, read_table

from ._code import HIGHEST_RHO, LOG_CONTRASTS, LOWEST, STEP

_SMALLEST_SIDE, _LEAST_SHARE = 64, 0.05
_RHO = [
    Column("rho", "share", ("c50", "ρ", "half_saturation", "semi_saturation"), required=True),
    Column("animal", "text", ("species", "set")),
]


@read_once
def photographed(path: Path, linear: bool | None) -> Float[np.ndarray, " contrasts"]:
    """The share of places and bands with each contrast, every picture counting alike."""
    edges, shares = np.append(LOG_CONTRASTS - STEP / 2, LOG_CONTRASTS[-1] + STEP / 2), []
    for file in image_files(path):
        light, darkest = read_luminance(file, linear)
        if min(light.shape) < _SMALLEST_SIDE:
            raise InputError(f"{file} is too small to measure contrast in. Each side needs {_SMALLEST_SIDE} pixels.")
        contrasts = equivalent_contrasts(light, darkest=darkest)
        counts = np.histogram(np.log10(contrasts[contrasts > 0]), edges)[0]
        if counts.sum() < _LEAST_SHARE * contrasts.size:
            raise InputError(f"{file} is nearly all black or blank, so it has no contrasts to measure. Take it out.")
        shares.append(counts / counts.sum())
    return np.asarray(np.mean(shares, axis=0))


def read_rhos(path: Path) -> dict[str, Float[np.ndarray, " neurons"]]:
    """Each animal's log₁₀ ρ."""
    table = read_table(path, _RHO)
    for line, rho in table["rho"][~table["rho"].between(10**LOWEST, 10**HIGHEST_RHO)].items():
        raise InputError(
            f"{path}, line {line}: ρ is {rho:g}, but must be a contrast from {10**LOWEST:g} to {10**HIGHEST_RHO:.2f}. "
            "If it is in percent, call the column rho (%)."
        )
    animals = table["animal"].str.casefold().replace("", "unnamed") if "animal" in table else ["yours"] * len(table)
    return {str(name): np.log10(rhos.to_numpy()) for name, rhos in table["rho"].groupby(np.array(animals))}
