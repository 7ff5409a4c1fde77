"""What there is to see, and the light that it is seen in: read from files, or else synthetic."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import ArrayLike, Float

from evojax_sensory import InputError
from evojax_sensory.senses import read_illuminants, read_once, read_reflectances, resample
from evojax_sensory.senses.light import LightUnits, Negatives, Scale, common_range, non_negative

from ._synthetic import Surface, daylight, reflectances

_USUAL_LOW_NM = 300.0
_USUAL_HIGH_NM = 700.0
_FEWEST_STEPS = 10

_read_illuminants = read_once(read_illuminants)
_read_reflectances = read_once(read_reflectances)


class Spectra(NamedTuple):
    """A row for each reflectance of each kind of surface, and for each light. A light has a mean of 1."""

    wavelengths: Float[ArrayLike, " nm"]
    mate: Float[ArrayLike, "_ nm"]
    food: Float[ArrayLike, "_ nm"]
    background: Float[ArrayLike, "_ nm"]
    rival: Float[ArrayLike, "_ nm"]
    illuminant: Float[ArrayLike, "_ nm"]


class SurfaceSource(NamedTuple):
    """The task's settings for one kind of surface. With no path, it is synthetic and has its colour at `colour_nm`."""

    path: Path | None
    columns: str
    scale: Scale
    colour_nm: float


class LightSource(NamedTuple):
    """The task's settings for the illuminant. With no path, it is daylight."""

    path: Path | None
    columns: str
    units: LightUnits


class Sampling(NamedTuple):
    """The wavelengths that were asked for. An end that is None is the usual one, if the files reach that far."""

    low_nm: float | None
    high_nm: float | None
    step_nm: float


def read_spectra(
    surfaces: Mapping[Surface, SurfaceSource], light: LightSource, sampling: Sampling, negatives: Negatives
) -> Spectra:
    tables: dict[str, pd.DataFrame] = {}
    paths: dict[str, Path] = {}
    for kind, source in surfaces.items():
        if source.path is not None:
            tables[kind] = _read_reflectances(source.path, source.columns, source.scale, prefix=f"{kind}_")
            paths[kind] = source.path
    if light.path is not None:
        tables["illuminant"] = _read_illuminants(light.path, light.columns, light.units, prefix="illuminant_")
        paths["illuminant"] = light.path

    nm = _wavelengths(sampling, {f"the {kind} {paths[kind]}": table for kind, table in tables.items()})

    def measured(kind: str) -> Float[np.ndarray, "samples nm"]:
        table = resample(tables[kind], nm, average=True)
        return np.asarray(non_negative(table, str(paths[kind]), negatives).T.to_numpy())

    found: dict[str, Float[np.ndarray, "samples nm"]] = {}
    for kind, source in surfaces.items():
        found[kind] = measured(kind) if kind in tables else reflectances(kind, source.colour_nm, nm)
    lights = measured("illuminant") if "illuminant" in tables else daylight(nm)
    found["illuminant"] = lights / lights.mean(1, keepdims=True)
    return Spectra(nm, **{kind: rows.astype(np.float32) for kind, rows in found.items()})


def _wavelengths(sampling: Sampling, tables: Mapping[str, pd.DataFrame]) -> Float[np.ndarray, " nm"]:
    """An end that the user gave is kept. If a table does not reach it, resampling that table says so."""
    low = _USUAL_LOW_NM if sampling.low_nm is None else sampling.low_nm
    high = _USUAL_HIGH_NM if sampling.high_nm is None else sampling.high_nm
    if high - low < _FEWEST_STEPS * sampling.step_nm:
        raise InputError(f"{low:g} to {high:g} nm is under ten steps. Change low_nm, high_nm or step_nm.")
    lowest_covered, highest_covered = common_range(tables, low, high)
    if sampling.low_nm is None:
        low = lowest_covered
    if sampling.high_nm is None:
        high = highest_covered
    return np.linspace(low, high, 1 + round((high - low) / sampling.step_nm))
