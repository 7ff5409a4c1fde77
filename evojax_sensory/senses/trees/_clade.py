"""The calls of a clade: their ancestors, the space that they span, and a history mirrored in it."""

import os
from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np
import scipy  # whose slow parts load only when used
from jaxtyping import Float

from ...errors import InputError, listed, notify, unknown_name
from ..sound import FrogCall
from ..tables import CALL_COLUMNS, Column, call_with, read_table
from ._tree import Tree, species_key
from ._tree_files import read_tree

_SPECIES = Column("species", "text", ("taxon", "sp", "name", "species name", "tip", "label"), required=True)
_UNBOUNDED = "start_hz", "end_hz", "duration_s"


class CallSpace(NamedTuple):
    """The principal components of some calls' standardised parameters.

    Frequencies and duration are first taken as logarithms, and times as logits of their share of the duration,
    so that every point of the space is a call that can be made.
    """

    names: tuple[str, ...]
    centre: Float[np.ndarray, " parameters"]
    scale: Float[np.ndarray, " parameters"]
    axes: Float[np.ndarray, "components parameters"]
    explained: Float[np.ndarray, " components"]  # each one's share of the variance

    @classmethod
    def of(cls, calls: Sequence[FrogCall], names: Sequence[str]) -> Self:
        values = np.array([_stretched(call, names) for call in calls])
        centre, scale = values.mean(0), values.std(0, ddof=1)
        scale = np.where(scale > 1e-9, scale, 1)
        standard = (values - centre) / scale
        variances, axes = np.linalg.eigh(standard.T @ standard)
        axes, variances = axes.T[::-1], np.maximum(variances[::-1], 0)
        signs = np.sign(np.take_along_axis(axes, np.abs(axes).argmax(1, keepdims=True), 1))
        return cls(tuple(names), centre, scale, signs * axes, variances / (variances.sum() or 1))

    def place(self, call: FrogCall) -> Float[np.ndarray, " components"]:
        return np.asarray(self.axes @ ((_stretched(call, self.names) - self.centre) / self.scale))

    def call_at(self, place: Float[np.ndarray, " components"], name: str = "a point of the call space") -> FrogCall:
        values = dict(zip(self.names, self.centre + self.scale * (place @ self.axes), strict=True))
        duration = np.exp(values["duration_s"]) if "duration_s" in values else FrogCall().duration_s
        parameters = {
            each: np.exp(x) if each in _UNBOUNDED else scipy.special.expit(x) * (duration if each.endswith("_s") else 1)
            for each, x in values.items()
        }
        return call_with(parameters, name)


def _stretched(call: FrogCall, names: Sequence[str]) -> Float[np.ndarray, " parameters"]:
    def stretched(name: str, value: float) -> float:
        share = value / call.duration_s if name.endswith("_s") else value
        return float(np.log(value) if name in _UNBOUNDED else scipy.special.logit(min(share, 0.9999)))

    return np.array([stretched(name, call.parameters()[name]) for name in names])


class Clade(NamedTuple):
    """A tree, with the call of each species and of each node."""

    tree: Tree
    calls: dict[str, FrogCall]
    nodes: list[FrogCall]
    space: CallSpace

    def species(self, name: str) -> str:
        """A species' name as the tree spells it."""
        known = {species_key(each): each for each in self.calls}
        if species_key(name) not in known:
            raise unknown_name("species in the tree called", name, self.calls)
        return known[species_key(name)]

    def mimetic_history(self, species: str) -> dict[str, FrogCall]:
        """The reconstructed calls from the root, "ancestor 1", down to the species' own."""
        species = self.species(species)
        ancestors = enumerate(self.tree.lineage(species)[:-1], 1)
        return {f"ancestor {number}": self.nodes[node] for number, node in ancestors} | {species: self.calls[species]}

    def mirrored_history(self, species: str) -> dict[str, FrogCall]:
        """That path, turned half a circle about the species' call in `space`: equal steps, and the same end."""
        *ancestors, (species, modern) = self.mimetic_history(species).items()
        places = {f"mirrored {name}": 2 * self.space.place(modern) - self.space.place(call) for name, call in ancestors}
        return {name: self.space.call_at(place, name) for name, place in places.items()} | {species: modern}


def read_clade(tree: str | os.PathLike[str], table: str | os.PathLike[str]) -> Clade:
    """A Newick or NEXUS tree, and a table with a `species` column and any of `FrogCall`'s parameters.

    The tree is pruned to the table's species.
    """
    rows = read_table(table, [_SPECIES, *CALL_COLUMNS])
    names = [name for name in rows.columns if name != "species" and rows[name].notna().any()]
    if not names:
        raise InputError(f"{table} gives no call parameter. Add any of {', '.join(x.name for x in CALL_COLUMNS)}.")
    family = read_tree(tree, rows["species"].unique().tolist())
    for line, row in rows.drop_duplicates().to_dict("index").items():
        if empty := [name for name in names if np.isnan(row[name])]:
            raise InputError(
                f"{table}, line {line}: {row['species']} has no {empty[0]}. Fill it in, or drop the column."
            )
        call_with({name: row[name] for name in names}, f"{table}, line {line} ({row['species']})")
    keys = rows["species"].map(species_key)
    if keys.duplicated().any():
        repeated = rows["species"][keys.duplicated()].unique().tolist()
        notify(f"{table} has several rows for {listed(repeated, 5)}. Their mean is used.")
    means = rows.groupby(keys)[names].mean()
    states = family.reconstruct(means.loc[list(map(species_key, family.tips))].to_numpy())
    nodes = [call_with(dict(zip(names, state, strict=True)), str(table)) for state in states]
    calls = {name: nodes[node] for name, node in family.tips.items()}
    return Clade(family, calls, nodes, CallSpace.of(list(calls.values()), names))
