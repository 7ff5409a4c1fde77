"""New stimuli for a map that has been learned."""

import unicodedata
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError
from evojax_sensory.errors import listed
from evojax_sensory.senses.tables import Column, read_table

from . import _skin as skin

_ALIKE_WITHIN = 5  # a factor in size; units differ by ten or more


class Feature(NamedTuple):
    """A column of the table that a map learned. Its unit is empty if that is not known."""

    name: str
    unit: str
    learned: Float[np.ndarray, " examples"]


def read_touches(path: Path) -> Float[np.ndarray, "rows features"]:
    """What the hand feels, from rows with a finger and a place along it."""
    table = read_table(path, [Column("finger", "text", required=True), Column("along", "share", required=True)])
    finger_numbers = {name: number for number, name in enumerate(skin.FINGERS)}
    fingers = table["finger"].str.lower().map(finger_numbers)
    is_wrong = fingers.isna() | ~table["along"].between(0, 1)
    if is_wrong.any():
        raise InputError(
            f"{path}, line {is_wrong.idxmax()}: finger should be one of {listed(skin.FINGERS)}, and along from 0 to 1."
        )
    return skin.Touches(fingers.to_numpy(int), table["along"].to_numpy()).felt()


def read_features(path: Path, features: list[Feature]) -> Float[np.ndarray, "rows features"]:
    """Rows with the features that the map learned, in the units that it learned them in."""
    columns = [Column(name, aliases=(f"{name} {unit}",), required=True) for name, unit, _ in features]
    table = read_table(path, columns)
    rows = table.to_numpy(float)
    for feature, values in zip(features, rows.T, strict=True):
        _check_unit(path, feature, table.attrs["units"][feature.name], values)
    return rows


def _check_unit(path: Path, feature: Feature, unit: str, values: Float[np.ndarray, " rows"]) -> None:
    if _folded(unit) == _folded(feature.unit):
        return
    if unit and feature.unit:
        raise InputError(
            f"In {path}, {feature.name} has the unit {unit}, but the map learned it with the unit {feature.unit}. "
            "Write it as in the map's table."
        )
    # With a unit on one side only, nothing but the sizes can show that the two are the same.
    size = np.abs(values).mean()
    learned_size = np.abs(feature.learned).mean()
    if not learned_size / _ALIKE_WITHIN <= size <= learned_size * _ALIKE_WITHIN:
        fix = "leave the unit out" if unit else f"put {feature.unit} in a row of units"
        raise InputError(
            f"In {path}, {feature.name} is about {size:.3g} and the map learned about {learned_size:.3g}, so their "
            f"units may differ. Convert it or, if they are the same, {fix}."
        )


def _folded(unit: str) -> str:
    return unicodedata.normalize("NFKC", unit).casefold().replace(" ", "")
