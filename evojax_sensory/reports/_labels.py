"""How settings and their values are named in figures and tables."""

import os
from collections.abc import Sequence
from pathlib import Path
from typing import TypeGuard

import pandas as pd

from ..experiments.results import Results
from ._style import literal

LONGEST_IN_A_FIGURE = 24  # characters
LONGEST_IN_A_TABLE = 200


def setting_label(results: Results, name: str) -> str:
    """A setting's name with its unit, for an axis or a legend."""
    unit = results.manifest.provenance["units"].get(name)
    return literal(f"{name} ({unit})" if unit else name)


def legend_title(results: Results, settings: Sequence[str]) -> str:
    return ", ".join(setting_label(results, name) for name in settings)


def cell_label(results: Results, cell: int) -> str:
    """The swept settings of a cell, as in "noise = 0.1, size = 4"."""
    swept = results.manifest.cells[cell]
    return ", ".join(f"{name} = {_value_label(value)}" for name, value in swept.items())


def group_labels(
    groups: Sequence[pd.DataFrame], settings: Sequence[str], longest: int = LONGEST_IN_A_FIGURE
) -> list[tuple[str, ...]]:
    """For each group of runs, the values of the settings that its runs share."""
    by_setting = [value_labels([group[name].iloc[0] for group in groups], longest) for name in settings]
    return list(zip(*by_setting, strict=True))


def value_labels(values: Sequence[object], longest: int = LONGEST_IN_A_FIGURE) -> list[str]:
    """Short names for a setting's values. Paths lose the folders that they share, and long text its middle."""
    folders = [Path(value).parent for value in values if _is_path(value)]
    shared_folder = os.path.commonpath(folders) if folders else ""
    return [_shortened(_as_text(value, shared_folder), longest) for value in values]


def _value_label(value: object) -> str:
    (label,) = value_labels([value])
    return label


def _is_path(value: object) -> TypeGuard[str]:
    return isinstance(value, str) and Path(value).is_absolute()


def _as_text(value: object, shared_folder: str) -> str:
    if _is_path(value):
        return os.path.relpath(value, shared_folder)
    if isinstance(value, float):
        return f"{value:.4g}"
    return str(value)


def _shortened(text: str, longest: int) -> str:
    if len(text) <= longest:
        return text
    kept = longest // 2
    return f"{text[:kept]}…{text[-kept:]}"
