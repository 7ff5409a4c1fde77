"""Measured spectra in the units that models need: reflectance as a proportion, and light in photons."""

import fnmatch
import os
import re
from pathlib import Path
from typing import Literal

import numpy as np
import pandas as pd

from ..errors import InputError, listed, notify
from ._light import photon_flux
from ._sheets import visible_files
from ._spectrum_files import read_spectra

Scale = Literal["auto", "percent", "proportion"]
LightUnits = Literal["auto", "photons", "energy"]
_JUDGED_NM = slice(350, 700)  # beyond these, a lamp is dim and raw readings are wild


def read_reflectances(path: str | os.PathLike[str], columns: str = "*", scale: Scale = "auto") -> pd.DataFrame:
    """Proportions, from a file or a folder of them. `columns` is a pattern for their names, such as "*_adax".

    "auto" follows % or "proportion" in the headings. Otherwise it judges by the highest readings, with a notice:
    over 2 is percent, and up to 1.2 a proportion.
    """
    table, headings = _chosen(Path(path), columns)
    judged = table.loc[_JUDGED_NM] if len(table.loc[_JUDGED_NM].dropna(how="all")) else table
    highest, dimmest = float((tops := judged.quantile(0.95)).max()), float(tops.min())
    if scale == "auto" and (other := re.search(r"\bcounts\b|absorbance|irradiance", headings, re.I)):
        raise InputError(
            f"{path} holds {other[0].lower()}, not reflectance. Export it as reflectance, or state its scale."
        )
    if scale == "auto" and "%" not in headings and "proportion" in headings.lower():
        scale = "proportion"
    if scale == "auto" and "%" not in headings:
        if Path(path).is_dir() and dimmest <= 1.2 and highest > 2:
            raise InputError(
                f"In {path}, {tops.idxmax()} reaches {highest:.3g} and {tops.idxmin()} only {dimmest:.3g}. Save all "
                "the files on one scale, and state it: percent or proportion."
            )
        if 1.2 < highest <= 2 or highest > 400:
            raise InputError(
                f"The readings in {path} reach {highest:.3g}, which may be percent, a proportion or neither. State "
                "its scale: percent or proportion."
            )
        scale = "percent" if highest > 2 else "proportion"
        notify(
            f"The readings in {path} reach {highest:.3g}, so their scale is taken as {scale}. If it is not, state it."
        )
    if scale == "proportion" and highest > 5:
        raise InputError(f"The readings in {path} reach {highest:.3g}, which is no proportion. Is its scale percent?")
    return table / (1 if scale == "proportion" else 100)


def read_illuminants(path: str | os.PathLike[str], columns: str = "*", units: LightUnits = "auto") -> pd.DataFrame:
    """Photon flux, in any unit. "auto" converts what is headed with watts, and takes the rest to be photons."""
    table, headings = _chosen(Path(path), columns)
    if units == "auto":
        units = "energy" if re.search(r"watt|\b[µμum]?W ?[/·. ]? ?c?m", headings, re.I) else "photons"
        if units == "photons" and not re.search(r"photon|quant|mol\b", headings, re.I):
            notify(
                f"{path} names no unit, so it is taken to count photons. If it is in watts, state its units as energy."
            )
    return (
        table if units == "photons" else table.mul(np.asarray(photon_flux(1.0, table.index.to_numpy()), float), axis=0)
    )


def _chosen(path: Path, pattern: str) -> tuple[pd.DataFrame, str]:
    """The matching spectra, and their headings. Those of a folder are named after their files."""
    tables, headings = [], []
    for file in visible_files(path) if path.is_dir() else [path]:
        table = read_spectra(file)
        results, units = table.attrs["results"], table.attrs["units"]
        names = results if file == path else [file.stem if len(results) == 1 else f"{file.stem} {x}" for x in results]
        table.attrs = {}
        tables.append(table[results].set_axis(names, axis=1))
        headings += [units[name] for name in results]
    if not tables:
        raise InputError(f"The folder {path} holds no spectra.")
    table = pd.concat(tables, axis=1).sort_index()
    matches = [name == pattern or fnmatch.fnmatch(name.casefold(), pattern.casefold()) for name in table.columns]
    if not any(matches):
        raise InputError(f"No spectrum in {path} matches {pattern!r}. It has {listed(list(table.columns))}.")
    table = table.loc[:, matches]
    table.attrs = {"source": str(path)}
    return table, " ".join(heading for heading, match in zip(headings, matches, strict=True) if match)
