"""Bringing measured spectra to common wavelengths, without inventing what was not measured."""

from collections.abc import Hashable, Mapping
from typing import NamedTuple, TypeVar

import numpy as np
import pandas as pd
from jaxtyping import Float

from ...errors import InputError, listed, notify
from .._series import FloatSeries
from ._spectra import NM, SpectrumTable, Wavelengths, names_where

_SLACK_NM = 0.5  # a spectrometer's pixels seldom fall on whole numbers
_SPARE_NM = 5  # a small part of a receptor's width
_NARROWEST_NM = 50  # that spectra must have in common
_WIDEST_GAP_NM = 25
_WIDEST_GAP_STEPS = 3  # so that a spectrum which is coarse throughout has no gaps
_POINTS_AVERAGED = 21  # in each step

_Table = TypeVar("_Table", pd.DataFrame, FloatSeries)


class Range(NamedTuple):
    """The wavelengths from `low` to `high` nm."""

    low: float
    high: float

    def __str__(self) -> str:
        return f"{self.low:g} to {self.high:g} nm"

    def covers(self, other: "Range") -> bool:
        return bool(self.low <= other.low + _SLACK_NM and self.high >= other.high - _SLACK_NM)


def resample(spectra: _Table, wavelengths: Wavelengths, *, average: bool = False, extend: bool = False) -> _Table:
    """Spectra that are indexed by nm, interpolated linearly to other wavelengths.

    Args:
        average: take the mean over each step instead, which quietens a raw measurement.
        extend: repeat the first and last readings beyond a spectrum's range, which is otherwise refused.
    """
    nm = np.asarray(wavelengths, float)
    source = spectra.attrs.get("source", "a table")
    offsets = _offsets_within_steps(nm) if average else np.zeros((1, 1))

    def resampled(name: Hashable, spectrum: FloatSeries) -> Float[np.ndarray, " nm"]:
        readings = spectrum.dropna().sort_index()
        measured_nm = readings.index.to_numpy(float)
        _check_measured(f"In {source}, {name}", measured_nm, nm, extend)
        return np.asarray(np.interp(nm + offsets, measured_nm, readings.to_numpy(float)).mean(0))

    index = pd.Index(nm, name=NM)
    if isinstance(spectra, pd.Series):
        return pd.Series(resampled(spectra.name, spectra), index, name=spectra.name)
    columns = [resampled(name, spectrum) for name, spectrum in spectra.items()]
    return pd.DataFrame(np.transpose(columns), index, spectra.columns)


def common_range(
    spectra: Mapping[str, SpectrumTable], low_nm: float, high_nm: float, needed: tuple[float, float] | None = None
) -> Range:
    """The part of `low_nm` to `high_nm` that every spectrum of the named tables covers.

    It must span what is `needed`, which by default is all but 5 nm at each end.
    """
    wanted = Range(float(low_nm), float(high_nm))
    ranges = {name: _shared_range(name, pd.DataFrame(table)) for name, table in spectra.items()}
    too_short = {name: measured for name, measured in ranges.items() if not measured.covers(wanted)}
    if not too_short:
        return wanted

    common = _intersection([wanted, *too_short.values()])
    causes = listed([f"{name} covers {measured}" for name, measured in too_short.items()])
    if common.high - common.low < min(_NARROWEST_NM, high_nm - low_nm - 2 * _SPARE_NM):
        raise InputError(f"The spectra have too little of {wanted} in common: {causes}.")

    if needed is None:
        needed = (low_nm + _SPARE_NM, high_nm - _SPARE_NM)
    needed_low, needed_high = needed
    fixes = []
    if common.low > needed_low + _SLACK_NM:
        fixes.append(f"low_nm to {common.low:.12g}")
    if common.high < needed_high - _SLACK_NM:
        fixes.append(f"high_nm to {common.high:.12g}")
    if fixes:
        raise InputError(
            f"The eye sees from {wanted}, but {causes}. To leave the rest out of every spectrum, set "
            f"{' and '.join(fixes)}."
        )
    notify(f"Only {common} is used, of {wanted}, because {causes}.")
    return common


def _offsets_within_steps(nm: Float[np.ndarray, " nm"]) -> Float[np.ndarray, "points nm"]:
    shares_of_a_step = np.linspace(-0.5, 0.5, _POINTS_AVERAGED)
    return np.outer(shares_of_a_step, np.gradient(nm))


def _check_measured(
    spectrum: str, measured_nm: Float[np.ndarray, " readings"], nm: Float[np.ndarray, " nm"], extend: bool
) -> None:
    """Refuse a spectrum whose readings do not reach over `nm`, or have a gap there. Messages begin with `spectrum`."""
    needed = Range(nm.min(), nm.max())
    if len(measured_nm) == 0:
        raise InputError(f"{spectrum} covers no wavelength, but {needed} is needed.")
    measured = Range(measured_nm[0], measured_nm[-1])
    if len(measured_nm) == 1 or not (extend or measured.covers(needed)):
        raise InputError(f"{spectrum} covers {measured}, but {needed} is needed.")

    starts = measured_nm[:-1]
    ends = measured_nm[1:]
    steps = ends - starts
    is_wide = steps > max(_WIDEST_GAP_NM, _WIDEST_GAP_STEPS * np.median(steps))
    gaps = np.flatnonzero(is_wide & (ends > needed.low) & (starts < needed.high))
    if len(gaps):
        raise InputError(f"{spectrum} has no reading between {starts[gaps[0]]:g} and {ends[gaps[0]]:g} nm.")


def _shared_range(name: str, spectra: pd.DataFrame) -> Range:
    """Each column has its own range, since two spectrometers may have no wavelength in common."""
    is_empty = spectra.isna().all()
    if is_empty.any():
        raise InputError(f"In {name}, {names_where(is_empty)} has no readings. Leave it out.")
    measured = [spectrum.dropna().index for _, spectrum in spectra.items()]
    return _intersection([Range(nm.min(), nm.max()) for nm in measured])


def _intersection(ranges: list[Range]) -> Range:
    lows, highs = zip(*ranges, strict=True)
    return Range(float(max(lows)), float(min(highs)))
