"""What there is to see, and the light that it is seen in: measured, or else synthetic."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from jaxtyping import Float
from scipy.special import expit

from evojax_sensory import InputError, senses

VISIBLE_NM = 300.0, 700.0
_SAMPLES = 16
_DAYLIGHT_KELVIN, _RADIATION_NM_KELVIN = 6500, 1.438777e7
_read_illuminants = senses.read_once(senses.read_illuminants)
_read_reflectances = senses.read_once(senses.read_reflectances)


class Source(NamedTuple):
    path: Path | None
    columns: str
    scale: Any


def read_materials(
    sources: Mapping[str, Source],
    edges: Mapping[str, float],
    low: float | None,
    high: float | None,
    step: float,
    negatives: senses.light.Negatives,
) -> dict[str, Any]:
    """The wavelengths, and a row for each spectrum of each kind. `edges` places the synthetic colours."""
    tables = {
        kind: (_read_illuminants if kind == "illuminant" else _read_reflectances)(
            path, columns, scale, prefix=f"{kind}_"
        )
        for kind, (path, columns, scale) in sources.items()
        if path is not None
    }
    wanted = low or VISIBLE_NM[0], high or VISIBLE_NM[1]
    if wanted[1] - wanted[0] < 10 * step:
        raise InputError(f"{wanted[0]:g} to {wanted[1]:g} nm is under ten steps. Change low_nm, high_nm or step_nm.")
    named = {f"the {kind} {sources[kind].path}": table for kind, table in tables.items()}
    start, stop = senses.light.common_range(named, *wanted)
    start, stop = low or start, high or stop  # what the user asked for is refused below, if it is not covered
    nm = np.linspace(start, stop, 1 + round((stop - start) / step))
    found = {}
    for kind, source in sources.items():
        if kind not in tables:
            found[kind] = _synthetic(kind, nm, edges)
            continue
        table: pd.DataFrame = senses.resample(tables[kind], nm, average=True)
        found[kind] = senses.light.non_negative(table, str(source.path), negatives).T.to_numpy()
    found["illuminant"] = found["illuminant"] / found["illuminant"].mean(1, keepdims=True)
    return {f"{kind}_spectra": spectra.astype(np.float32) for kind, spectra in found.items()} | {"wavelengths": nm}


def _synthetic(kind: str, nm: Float[np.ndarray, " nm"], edges: Mapping[str, float]) -> Float[np.ndarray, "samples nm"]:
    if kind == "illuminant":
        return np.asarray(nm**-4.0 / np.expm1(_RADIATION_NM_KELVIN / (nm * _DAYLIGHT_KELVIN)))[None]
    shift, strength, floor = np.random.default_rng(list(kind.encode())).uniform(-1, 1, (3, _SAMPLES, 1))
    if kind == "background":  # leaves: a green hump, on a floor that rises into the far red
        colour = 0.10 * np.exp(-0.5 * ((nm - 550 - 10 * shift) / 35) ** 2) + 0.3 * expit((nm - 715) / 10)
    elif kind == "food":  # a carotenoid's edge
        colour = 0.10 * expit((nm - edges[kind] - 10 * shift) / 15)
    else:  # a structural colour's peak
        colour = 0.06 * np.exp(-0.5 * ((nm - edges[kind] - 10 * shift) / 35) ** 2)
    return np.asarray(0.05 * (1 + 0.3 * floor) + colour * (1 + 0.3 * strength))
