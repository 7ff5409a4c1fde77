"""Bringing measured spectra to common wavelengths, without inventing what was not measured."""

from collections.abc import Mapping
from typing import Any, Literal, TypeVar

import numpy as np
import pandas as pd
from jaxtyping import Float
from numpy.typing import ArrayLike

from ...errors import InputError, listed, notify

NM = "nm"
"""The name of the index of a table of spectra."""
_SLACK_NM = 0.5  # a spectrometer's pixels seldom fall on whole numbers
_SPARE_NM = 5  # a small part of a receptor's width
_WIDEST_GAP_NM, _NARROWEST_NM = 25, 50
_NOISE_SHARE = 0.005  # of a spectrum's light

Negatives = Literal["auto", "zero", "shift"]
Spectra = TypeVar("Spectra", pd.DataFrame, "pd.Series[float]")


def resample(spectra: Spectra, wavelengths: ArrayLike, *, average: bool = False, extend: bool = False) -> Spectra:
    """Spectra that are indexed by nm, at other wavelengths, by straight lines.

    Args:
        average: take the mean over each step instead, which quietens a raw measurement.
        extend: repeat the first and last readings beyond a spectrum's range, which is otherwise refused.
    """
    nm = np.asarray(wavelengths, float)
    source = spectra.attrs.get("source", "a table")
    offsets = np.linspace(-0.5, 0.5, 21)[:, None] * np.gradient(nm) if average else np.zeros((1, 1))

    def resampled(name: Any, spectrum: "pd.Series[float]") -> Float[np.ndarray, " nm"]:
        known = spectrum.dropna().sort_index()
        measured = known.index.to_numpy(float)
        _check_measured(f"In {source}, {name}", measured, nm, extend)
        return np.asarray(np.interp(nm + offsets, measured, known.to_numpy(float)).mean(0))

    index = pd.Index(nm, name=NM)
    if isinstance(spectra, pd.Series):
        return pd.Series(resampled(spectra.name, spectra), index, name=spectra.name)
    return pd.DataFrame(np.transpose([resampled(*each) for each in spectra.items()]), index, spectra.columns)


def common_range(
    spectra: Mapping[str, Any], low: float, high: float, needed: tuple[float, float] | None = None
) -> tuple[float, float]:
    """The part of `low` to `high` nm that every spectrum of the named tables covers.

    It must span what is `needed`, which by default is all but 5 nm at each end. Otherwise the message asks for
    `low_nm` or `high_nm`, as callers name these limits.
    """
    ranges = {name: _shared_range(name, pd.DataFrame(table)) for name, table in spectra.items()}
    short = {name: ends for name, ends in ranges.items() if not _covers(*ends, low, high)}
    if not short:
        return float(low), float(high)
    start = float(max(low, *(first for first, _ in short.values())))
    stop = float(min(high, *(last for _, last in short.values())))
    causes = listed([f"{name} covers {first:g} to {last:g} nm" for name, (first, last) in short.items()])
    if stop - start < min(_NARROWEST_NM, high - low - 2 * _SPARE_NM):
        raise InputError(f"The spectra have too little of {low:g} to {high:g} nm in common: {causes}.")

    needed_low, needed_high = needed or (low + _SPARE_NM, high - _SPARE_NM)
    limits = []
    if start > needed_low + _SLACK_NM:
        limits.append(f"low_nm to {start:.12g}")
    if stop < needed_high - _SLACK_NM:
        limits.append(f"high_nm to {stop:.12g}")
    if limits:
        raise InputError(
            f"The eye sees from {low:g} to {high:g} nm, but {causes}. To leave the rest out of every spectrum, set "
            f"{' and '.join(limits)}."
        )
    notify(f"Only {start:g} to {stop:g} nm is used, of {low:g} to {high:g} nm, because {causes}.")
    return start, stop


def non_negative(
    spectra: pd.DataFrame, source: str, negatives: Negatives = "auto", *, can_be_set: bool = True
) -> pd.DataFrame:
    """Evenly spaced spectra without readings below zero. Those with no light in them are refused.

    Args:
        negatives: "zero" raises such readings to zero, and "shift" raises the whole spectrum until its lowest is
            zero. "auto" raises them to zero if they are slight, and otherwise refuses them.
        can_be_set: whether messages may ask for `negatives`.
    """
    if negatives not in ("auto", "zero", "shift"):
        raise InputError(f"negatives is auto, zero or shift, not {negatives!r}.")
    raised = spectra - spectra.min().clip(upper=0) if negatives == "shift" else spectra.clip(lower=0)
    light = raised.mean() if negatives == "shift" else spectra.mean()
    if black := _names(light <= 0):
        raise InputError(f"In {source}, {black} is black or negative, and so has no colour. Leave it out.")
    if negatives != "auto":
        return raised
    if deep := _names(raised.mean() > (1 + _NOISE_SHARE) * light):
        setting = ", or set negatives to zero (to raise those readings) or shift (to raise the whole spectrum)"
        raise InputError(
            f"In {source}, {deep} falls too far below zero to ignore, as when the dark reading has drifted. "
            f"Correct it{setting if can_be_set else ''}."
        )
    if slight := _names(spectra.min() < 0):
        notify(f"In {source}, slightly negative readings of {slight} are taken as zero.")
    return raised


def _check_measured(
    spectrum: str, measured: Float[np.ndarray, " readings"], nm: Float[np.ndarray, " nm"], extend: bool
) -> None:
    if len(measured) < 2 or not (extend or _covers(measured[0], measured[-1], nm.min(), nm.max())):
        covered = f"{measured[0]:g} to {measured[-1]:g} nm" if len(measured) else "no wavelength"
        raise InputError(f"{spectrum} covers {covered}, but {nm.min():g} to {nm.max():g} nm is needed.")
    steps = np.diff(measured)
    is_wide = steps > max(_WIDEST_GAP_NM, 3 * np.median(steps))
    is_gap = is_wide & (measured[1:] > nm.min()) & (measured[:-1] < nm.max())
    if is_gap.any():
        gap = is_gap.argmax()
        raise InputError(f"{spectrum} has no reading between {measured[gap]:g} and {measured[gap + 1]:g} nm.")


def _covers(first: float, last: float, low: float, high: float) -> bool:
    return first <= low + _SLACK_NM and last >= high - _SLACK_NM


def _shared_range(name: str, spectra: pd.DataFrame) -> tuple[float, float]:
    """Each column has its own range, since two spectrometers may have no wavelength in common."""
    if empty := _names(spectra.isna().all()):
        raise InputError(f"In {name}, {empty} has no readings. Leave it out.")
    measured = [spectra.index[is_read] for is_read in spectra.notna().to_numpy().T]
    return max(nm.min() for nm in measured), min(nm.max() for nm in measured)


def _names(chosen: "pd.Series[bool]") -> str:
    """Those of the chosen spectra, for a message, or "" if there are none."""
    return listed([str(name) for name in chosen.index[chosen]], 5) if chosen.any() else ""
