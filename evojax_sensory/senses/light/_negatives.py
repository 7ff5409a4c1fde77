"""Readings below zero, which a spectrometer's noise or drift leaves in measured spectra."""

from typing import Literal, get_args

import pandas as pd

from ...errors import InputError, notify
from ._spectra import names_where

Negatives = Literal["auto", "zero", "shift"]

_NOISE_SHARE = 0.005  # of a spectrum's light, which raising its negative readings may add unasked


def non_negative(
    spectra: pd.DataFrame, source: str, negatives: Negatives | str = "auto", *, can_be_set: bool = True
) -> pd.DataFrame:
    """Evenly spaced spectra without readings below zero. Those with no light in them are refused.

    Args:
        source: where the spectra are from, for messages.
        negatives: "zero" raises such readings to zero, and "shift" raises the whole spectrum until its lowest is
            zero. "auto" raises them to zero if they are slight, and otherwise refuses them.
        can_be_set: whether the reader of a message can choose `negatives`, so that it is worth suggesting.
    """
    if negatives not in get_args(Negatives):
        raise InputError(f"negatives is auto, zero or shift, not {negatives!r}.")
    if negatives == "shift":
        spectra = spectra - spectra.min().clip(upper=0)
    is_black = spectra.mean() <= 0
    if is_black.any():
        raise InputError(
            f"In {source}, {names_where(is_black)} is black or negative, and so has no colour. Leave it out."
        )
    raised = spectra.clip(lower=0)
    if negatives != "auto":
        return raised

    has_drifted = raised.mean() > (1 + _NOISE_SHARE) * spectra.mean()
    if has_drifted.any():
        fix = "Correct it"
        if can_be_set:
            fix += ", or set negatives to zero (to raise those readings) or shift (to raise the whole spectrum)"
        raise InputError(
            f"In {source}, {names_where(has_drifted)} falls too far below zero to ignore, as when the dark reading "
            f"has drifted. {fix}."
        )
    is_noisy = spectra.min() < 0
    if is_noisy.any():
        notify(f"In {source}, slightly negative readings of {names_where(is_noisy)} are taken as zero.")
    return raised
