"""The calls of a clade, and the histories that lead to one species' call."""

from typing import NamedTuple

from ...errors import unknown_name
from ..sound import FrogCall
from ._call_space import CallSpace
from ._tree import Tree, species_key


class Clade(NamedTuple):
    """A tree, with the call of each species and the reconstructed call of each node."""

    tree: Tree
    calls: dict[str, FrogCall]
    nodes: list[FrogCall]
    space: CallSpace

    def species(self, name: str) -> str:
        """A species' name as the tree spells it."""
        spellings = {species_key(species): species for species in self.calls}
        if species_key(name) not in spellings:
            raise unknown_name("species in the tree called", name, self.calls)
        return spellings[species_key(name)]

    def mimetic_history(self, species: str) -> dict[str, FrogCall]:
        """The reconstructed calls from the root, "ancestor 1", down to the species' own."""
        species = self.species(species)
        return self._ancestors(species) | {species: self.calls[species]}

    def mirrored_history(self, species: str) -> dict[str, FrogCall]:
        """The mimetic history, reflected through the species' call in `space`: equal steps, and the same end."""
        species = self.species(species)
        modern = self.calls[species]
        history = {}
        for name, ancestor in self._ancestors(species).items():
            reflection = 2 * self.space.place(modern) - self.space.place(ancestor)
            mirrored_name = f"mirrored {name}"
            history[mirrored_name] = self.space.call_at(reflection, mirrored_name)
        return history | {species: modern}

    def _ancestors(self, species: str) -> dict[str, FrogCall]:
        nodes = self.tree.lineage(species)[:-1]
        return {f"ancestor {number}": self.nodes[node] for number, node in enumerate(nodes, 1)}
