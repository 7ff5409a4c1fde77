"""Quantum catches from tables of measured spectra, each of which may have its own wavelengths."""

import numpy as np
import pandas as pd

from ...errors import InputError
from .._series import FloatSeries
from ._catches import quantum_catch
from ._negatives import Negatives, non_negative
from ._resampling import Range, common_range, resample
from ._spectra import NM, SpectrumTable

_SPARE_SENSITIVITY = 0.01  # the share of a receptor's curve that may go unmeasured, at each end
_NARROWEST_NM = 2


def catch_table(
    reflectances: pd.DataFrame,
    sensitivities: pd.DataFrame,
    illuminant: FloatSeries | None = None,
    transmittance: FloatSeries | None = None,
    *,
    low_nm: float | None = None,
    high_nm: float | None = None,
    negatives: Negatives | str = "auto",
) -> pd.DataFrame:
    """The catch of each sample (a row) by each receptor (a column), from spectra that are indexed by nm.

    It spans the receptors' wavelengths, or `low_nm` to `high_nm`, in steps of 1 nm. The other spectra may fall short
    of that only by the faint tails of the receptors' curves. `negatives` is as for `non_negative`.
    """
    reflectances = reflectances.rename_axis(NM)
    sensitivities = sensitivities.rename_axis(NM)
    lighting: dict[str, SpectrumTable] = {}
    if illuminant is not None:
        lighting["illuminant"] = illuminant.rename_axis(NM)
    if transmittance is not None:
        lighting["transmittance"] = transmittance.rename_axis(NM)

    wanted = _with_limits(Range(sensitivities.index.min(), sensitivities.index.max()), low_nm, high_nm)
    if wanted.high - wanted.low < _NARROWEST_NM:
        raise InputError(f"{wanted.low:g} to {wanted.high:g} nm is no range of wavelengths. Change low_nm or high_nm.")
    needed = _with_limits(_sensed_range(sensitivities), low_nm, high_nm)
    spectra = {"reflectances": reflectances, "sensitivities": sensitivities, **lighting}
    used = common_range(spectra, wanted.low, wanted.high, needed)
    nm = np.arange(np.ceil(used.low), np.floor(used.high) + 1)

    samples = non_negative(resample(reflectances, nm), "the reflectances", negatives).T.to_numpy()
    catches = quantum_catch(samples[:, None], sensitivities, nm, **lighting)
    return pd.DataFrame(np.asarray(catches, float), index=reflectances.columns, columns=sensitivities.columns)


def _with_limits(default: Range, low_nm: float | None, high_nm: float | None) -> Range:
    low = default.low if low_nm is None else low_nm
    high = default.high if high_nm is None else high_nm
    return Range(float(low), float(high))


def _sensed_range(sensitivities: pd.DataFrame) -> Range:
    """The wavelengths that hold all but the tails of every receptor's curve."""
    curves = sensitivities.sort_index().fillna(0)
    nm = curves.index.to_numpy(float)
    areas = curves.mul(np.gradient(nm), axis=0)
    shares_below = areas.cumsum() / areas.sum()
    starts = (shares_below > _SPARE_SENSITIVITY).idxmax()
    ends = (shares_below >= 1 - _SPARE_SENSITIVITY).idxmax()
    return Range(float(starts.min()), float(ends.max()))
