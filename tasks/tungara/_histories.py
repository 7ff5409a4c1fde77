"""The calls that a lineage had to recognise, one stage after another."""

import dataclasses
import re
from pathlib import Path
from typing import Literal

from evojax_sensory import InputError
from evojax_sensory.errors import listed
from evojax_sensory.senses import FrogCall, read_clade, read_once
from evojax_sensory.senses.trees import Clade

History = Literal["mimetic", "mirrored", "modern"]
_SYNTHETIC = Path(__file__).with_name("synthetic_clade")


@read_once
def chosen_clade(tree: Path | None, table: Path | None, species: str | None) -> tuple[Clade, str]:
    """The user's clade or the synthetic one, and the species whose history is followed."""
    if tree is None and table is None:
        clade = read_clade(_SYNTHETIC.with_suffix(".nwk"), _SYNTHETIC.with_suffix(".csv"))
        return clade, clade.species(species or "modern")
    if tree is None or table is None:
        raise InputError("A clade needs both its tree and its table of calls. Set tree=FILE and table=FILE.")
    clade = read_clade(tree, table)
    if species is None:
        raise InputError(f"Set species to the one whose history is followed: {listed(list(clade.calls))}.")
    return clade, clade.species(species)


def stages_of(history: History, clade: Clade, species: str) -> dict[str, FrogCall]:
    if history == "modern":
        return {species: clade.calls[species]}
    return clade.mimetic_history(species) if history == "mimetic" else clade.mirrored_history(species)


def with_only_half_frequency(stages: dict[str, FrogCall]) -> dict[str, FrogCall]:
    """The last call, with each stage's time to half frequency as a share of its duration."""
    modern = list(stages.values())[-1]
    shares = {name: call.parameters()["half_frequency_s"] / call.duration_s for name, call in stages.items()}
    return {name: dataclasses.replace(modern, half_frequency_s=x * modern.duration_s) for name, x in shares.items()}


def every_call(clade: Clade, species: str) -> dict[str, FrogCall]:
    """The calls of the species, first, and of its relatives and both its histories."""
    own = {species: clade.calls[species]}
    return own | clade.calls | clade.mimetic_history(species) | clade.mirrored_history(species)


def is_ancestor(name: str) -> bool:
    return re.fullmatch(r"(mirrored )?ancestor \d+", name) is not None
