"""Labelled examples, in the form from which a compiled lifetime draws them."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from jaxtyping import Float, Int, Real


class Examples(NamedTuple):
    """Vectors, sorted by their labels.

    Attributes:
        labels: the index in `names` of each example's label.
        turns: each example's place on a circle from 0 to 1, of which `held_out` takes an arc. The examples of one
            speaker or individual share their place, so that they are held out together.
        groups: how many speakers or individuals there are; 0 if they are not known.
        order: the index that each example had among those given.
    """

    vectors: Float[np.ndarray, "examples features"]
    labels: Int[np.ndarray, " examples"]
    names: tuple[str, ...]
    turns: Float[np.ndarray, " examples"]
    groups: int
    order: Int[np.ndarray, " examples"]

    @classmethod
    def of(
        cls, vectors: Real[np.ndarray, "examples features"], labels: Sequence[str], groups: Sequence[str] | None = None
    ) -> Self:
        """From vectors in any order, with the label of each and perhaps its speaker or individual."""
        names, label_indices = np.unique(labels, return_inverse=True)
        if groups is not None and len(set(groups)) > 1:
            group_count = len(set(groups))
            turns = _turns_by_group(groups)
        else:
            group_count = 0
            turns = _turns_within_labels(label_indices)
        order = np.argsort(label_indices, kind="stable")
        return cls(
            vectors=vectors[order].astype(np.float32),
            labels=label_indices[order].astype(np.int32),
            names=tuple(names.tolist()),
            turns=turns[order].astype(np.float32),
            groups=group_count,
            order=order,
        )


def _turns_by_group(groups: Sequence[str]) -> Float[np.ndarray, " examples"]:
    """The groups are spaced evenly round the circle."""
    names, group_indices = np.unique(groups, return_inverse=True)
    places = _shuffled_range(len(names))
    return np.asarray((places[group_indices] + 0.5) / len(names))


def _turns_within_labels(labels: Int[np.ndarray, " examples"]) -> Float[np.ndarray, " examples"]:
    """Each label's examples are spaced evenly round the circle, so that all labels give up the same share."""
    by_label = pd.Series(_shuffled_range(len(labels))).groupby(labels)
    turns = (by_label.rank() - 0.5) / by_label.transform("size")
    return turns.to_numpy()


def _shuffled_range(count: int) -> Int[np.ndarray, " count"]:
    """The seed is fixed, since the same file must always give the same examples."""
    return np.random.default_rng(0).permutation(count)
