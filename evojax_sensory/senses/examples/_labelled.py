"""The examples of one sense as they were read, and the matching of labels between senses."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from jaxtyping import Float

from ...errors import InputError, listed


class Labelled(NamedTuple):
    """Vectors in the order in which they were read, with the label of each."""

    vectors: Float[np.ndarray, "examples features"]
    labels: list[str]
    groups: list[str] | None  # speakers or writers
    sources: list[str]  # where each example is, for messages


def paired(senses: Sequence[Labelled]) -> list[Labelled]:
    """The senses' examples, after a check that every label occurs in every sense.

    Labels are put in lower case, unless some sense has two that differ only in case.
    """
    if not any(_needs_case(sense) for sense in senses):
        senses = [_without_case(sense) for sense in senses]
    label_sets = [set(sense.labels) for sense in senses]
    shared = set.intersection(*label_sets)
    for sense in senses:
        _check_has_only(shared, sense)
    if len(shared) < 2:
        raise InputError(f"{senses[0].sources[0]} and all the others have one label. There must be at least two.")
    return list(senses)


def _needs_case(sense: Labelled) -> bool:
    return len(set(_without_case(sense).labels)) < len(set(sense.labels))


def _without_case(sense: Labelled) -> Labelled:
    return sense._replace(labels=[label.casefold() for label in sense.labels])


def _check_has_only(shared: set[str], sense: Labelled) -> None:
    sources = dict(zip(sense.labels, sense.sources, strict=True))
    lone = [label for label in sources if label not in shared]
    if lone:
        raise InputError(
            f"{sources[lone[0]]} has the label {lone[0]!r}, which the other sense lacks. Labels without a partner: "
            f"{listed(sorted(lone))}. Name files LABEL_SPEAKER_TAKE, or put them in a folder for each label."
        )
