"""Names for pandas's one-dimensional types, which take an element type only under a type checker."""

from typing import TYPE_CHECKING, TypeAlias

import pandas as pd

if TYPE_CHECKING:
    BoolSeries: TypeAlias = pd.Series[bool]
    FloatSeries: TypeAlias = pd.Series[float]
    TextSeries: TypeAlias = pd.Series[str]
    FloatIndex: TypeAlias = pd.Index[float]
else:
    BoolSeries = pd.Series
    FloatSeries = pd.Series
    TextSeries = pd.Series
    FloatIndex = pd.Index
