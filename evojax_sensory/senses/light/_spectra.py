"""The two forms that spectra take: arrays with wavelength on the last axis, and tables that are indexed by nm."""

from collections.abc import Sequence
from typing import TypeAlias

import jax.numpy as jnp
import pandas as pd
from jaxtyping import Array, ArrayLike, Float, Real

from ...errors import listed
from .._series import BoolSeries, FloatIndex, FloatSeries

NM = "nm"
"""The name of the index of a table of spectra."""

SpectrumTable: TypeAlias = pd.DataFrame | FloatSeries
"""A spectrum in each column."""
Numbers: TypeAlias = Real[ArrayLike, "..."] | Sequence[ArrayLike | Sequence[float]] | SpectrumTable | FloatIndex
"""A number, or an array of any shape, or the same in a list or in pandas."""
Wavelengths: TypeAlias = Real[ArrayLike, " nm"] | Sequence[float] | FloatSeries | FloatIndex
"""In nm."""

_NAMES_SHOWN = 5


def as_array(values: Numbers) -> Float[Array, "..."]:
    if isinstance(values, pd.DataFrame | pd.Series | pd.Index):
        return jnp.asarray(values.to_numpy(), float)
    return jnp.asarray(values, float)


def names_where(is_chosen: BoolSeries) -> str:
    """The names of some of a table's spectra, for a message."""
    return listed([str(name) for name in is_chosen.index[is_chosen]], _NAMES_SHOWN)
