"""The calls that a lineage had to recognise, one stage after another."""

import dataclasses
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Literal, NamedTuple

import numpy as np
from jaxtyping import Float

from evojax_sensory import InputError
from evojax_sensory.errors import listed
from evojax_sensory.senses import FrogCall, read_clade, read_once
from evojax_sensory.senses.trees import Clade

History = Literal["mimetic", "mirrored", "modern"]
"""The reconstructed ancestors' calls, that path turned about the modern call, or the modern call alone."""

_SYNTHETIC_TREE = Path(__file__).with_name("synthetic_clade.nwk")
_SYNTHETIC_TABLE = Path(__file__).with_name("synthetic_clade.csv")
_read_clade = read_once(read_clade)


class Lineage(NamedTuple):
    """A clade, and the species in it whose history is followed."""

    clade: Clade
    species: str

    def stages(self, history: History) -> dict[str, FrogCall]:
        """The call of each stage, by name. The last is the modern call."""
        if history == "mimetic":
            return self.clade.mimetic_history(self.species)
        if history == "mirrored":
            return self.clade.mirrored_history(self.species)
        return {self.species: self.clade.calls[self.species]}

    def every_call(self) -> dict[str, FrogCall]:
        """The modern call first, then those of its relatives and of both its histories."""
        return {**self.stages("modern"), **self.clade.calls, **self.stages("mimetic"), **self.stages("mirrored")}


def read_lineage(tree: Path | None, table: Path | None, species: str | None) -> Lineage:
    """From the user's files, or else from the synthetic clade."""
    if tree is None and table is None:
        clade = _read_clade(_SYNTHETIC_TREE, _SYNTHETIC_TABLE)
        return Lineage(clade, clade.species("modern" if species is None else species))
    if tree is None or table is None:
        raise InputError("A clade needs both its tree and its table of calls. Set tree=FILE and table=FILE.")
    clade = _read_clade(tree, table)
    if species is None:
        raise InputError(f"Set species to the one whose history is followed: {listed(list(clade.calls))}.")
    return Lineage(clade, clade.species(species))


def half_frequency_share(call: FrogCall) -> float:
    """The time in which a whine makes half of its sweep, as a share of its duration."""
    return call.parameters()["half_frequency_s"] / call.duration_s


def with_half_frequency_share(call: FrogCall, share: float) -> FrogCall:
    return dataclasses.replace(call, half_frequency_s=share * call.duration_s)


def varying_only_half_frequency(stages: Mapping[str, FrogCall]) -> dict[str, FrogCall]:
    """The same history, if each ancestor differed from the modern call only in its time to half frequency."""
    *_, modern = stages.values()
    return {name: with_half_frequency_share(modern, half_frequency_share(call)) for name, call in stages.items()}


def is_ancestor(name: str) -> bool:
    """Whether this is the name of a stage, as `Clade` gives them, and not that of a living species."""
    return re.fullmatch(r"(mirrored )?ancestor \d+", name) is not None


def calls_as_rows(calls: Mapping[str, FrogCall]) -> Float[np.ndarray, "..."]:
    """The settings of each call as numbers, which can be stored with the results. None becomes NaN."""
    return np.array([list(vars(call).values()) for call in calls.values()], float)


def calls_from_rows(names: Sequence[str], rows: Float[np.ndarray, "names settings"]) -> dict[str, FrogCall]:
    calls = {}
    for name, row in zip(names, rows.tolist(), strict=True):
        settings = [None if np.isnan(value) else value for value in row]
        calls[name] = FrogCall(*settings)  # type: ignore[arg-type]
    return calls
