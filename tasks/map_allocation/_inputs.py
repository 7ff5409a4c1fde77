"""The examples that a map learns: touches on the synthetic hand, or the rows of a user's table."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from evojax_sensory import InputError
from evojax_sensory.errors import listed
from evojax_sensory.senses import Examples, read_examples, read_once
from evojax_sensory.senses.tables import LabelCase

from . import _skin as skin

_TOUCHES = 2700
_RIVALS = 2  # for each label of a table
_MOST_LABELS = 2000
_ALMOST_ONE = 0.999  # so that a third of three counts as one

_read_examples = read_once(read_examples)


class Inputs(NamedTuple):
    """What the task needs to know of its examples, wherever they come from. It has most as `derived()` fields."""

    examples: Examples
    values: Float[np.ndarray, " examples"]
    rivals: Int[np.ndarray, "labels rivals"]
    regions: Float[np.ndarray, "features regions"]
    region_names: tuple[str, ...]
    feature_units: tuple[str, ...]
    scaling: Float[np.ndarray, "2 _"]
    usual_noise: float  # in standard deviations of a feature
    account: str


class Columns(NamedTuple):
    """The columns of a table that the user has named."""

    label: str | None
    value: str | None
    group: str | None
    features: tuple[str, ...]


def hand_inputs(use: Float[np.ndarray, " regions"], worth: Sequence[float]) -> Inputs:
    """Touches, each labelled with its spot, and valued by its finger's `worth`."""
    touches = skin.touches(use, _TOUCHES)
    examples = Examples.of(touches.felt(), [f"{spot:02}" for spot in touches.spots()])
    if len(examples.names) < len(skin.FINGERS) * skin.SPOTS:
        raise InputError("With this use and tip_use, some spots are never touched. Make them less uneven.")
    patches_per_region = skin.PATCHES // len(skin.SEGMENTS)
    return Inputs(
        examples=examples,
        values=np.take(worth, touches.finger),
        rivals=_neighbouring_spots(),
        regions=np.repeat(np.eye(len(skin.REGIONS), dtype=np.float32), patches_per_region, axis=0),
        region_names=skin.REGIONS,
        feature_units=("",),
        scaling=np.zeros((2, 0)),
        usual_noise=0.5,
        account="Touches on a synthetic hand, each to be told from one on the next of a finger's 9 spots.",
    )


def _neighbouring_spots() -> Int[np.ndarray, "spots 2"]:
    """The spots on either side of each. At the end of a finger, the only neighbour stands twice."""
    spots = np.arange(len(skin.FINGERS) * skin.SPOTS)
    along = spots % skin.SPOTS
    towards_tip = np.where(along == skin.SPOTS - 1, spots - 1, spots + 1)
    towards_base = np.where(along == 0, spots + 1, spots - 1)
    return np.stack([towards_base, towards_tip], axis=1)


def table_inputs(path: Path, columns: Columns, label_case: LabelCase, held_out: float) -> Inputs:
    """The rows of a table, standardised. Each feature is a region of its own."""
    table = _read_examples(path, columns.label, columns.value, columns.group, columns.features, label_case)
    examples = table.examples
    if "label" in table.roles:
        _check_labels(path, table.roles["label"], examples)
    if held_out:
        _check_enough_to_hold_out(path, examples, held_out)

    usual_length = len(table.features) ** 0.5  # of a standardised row
    roles = "".join(f" The {role} is {column}." for role, column in table.roles.items())
    return Inputs(
        examples=examples._replace(vectors=examples.vectors / usual_length),
        values=table.values,
        rivals=_nearest_labels(examples),
        regions=np.eye(len(table.features), dtype=np.float32),
        region_names=table.features,
        feature_units=table.units,
        scaling=np.array([table.means, table.deviations * usual_length]),
        usual_noise=0.1,
        account=f"{len(examples.labels):,} rows of {listed(table.features)}.{roles}",
    )


def _check_labels(path: Path, column: str, examples: Examples) -> None:
    labels = len(examples.names)
    rows = len(examples.labels)
    if not 2 <= labels <= min(_MOST_LABELS, rows // 2):
        raise InputError(
            f"In {path}, {column} has {labels} labels for {rows} rows. There must be 2 to {_MOST_LABELS:,}, with two "
            "rows each on average. Set label to another column, or to absent."
        )


def _check_enough_to_hold_out(path: Path, examples: Examples, held_out: float) -> None:
    if examples.groups:
        count = examples.groups
        what = "groups"
    else:
        count = int(np.bincount(examples.labels).max())
        what = "rows of a label"
    smaller_share = min(held_out, 1 - held_out)
    if smaller_share * count < _ALMOST_ONE:
        raise InputError(f"{path} has {count} {what}, too few for held_out={held_out:.3g}. Try 0.5, or 0.")


def _nearest_labels(examples: Examples) -> Int[np.ndarray, "labels rivals"]:
    """For each label, the others whose mean vectors lie nearest to its own. A lone label is its own rival."""
    labels = len(examples.names)
    first_rows = np.searchsorted(examples.labels, np.arange(labels))  # examples are sorted by label
    means = np.add.reduceat(examples.vectors, first_rows) / np.bincount(examples.labels)[:, None]

    # |a − b|² = |a|² − 2a·b + |b|², where |a|² is the same along a row and so changes no ranking.
    remoteness = np.square(means).sum(axis=1) - 2 * means @ means.T
    np.fill_diagonal(remoteness, np.inf)
    rivals = max(1, min(_RIVALS, labels - 1))
    return np.argsort(remoteness, axis=1, kind="stable")[:, :rivals]
