"""Family trees, and the ancestors that they imply."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int


def species_key(name: str) -> str:
    """What must agree for two names to be one species. Newick writes spaces as underscores."""
    return " ".join(name.replace("_", " ").casefold().split())


class Tree(NamedTuple):
    """Nodes, each after its parent and so the root first.

    Attributes:
        parents: each node's parent, or -1.
        lengths: of the branch that leads to each node. All are 1 if the file gave none.
        tips: the node of each species.
    """

    parents: Int[np.ndarray, " nodes"]
    lengths: Float[np.ndarray, " nodes"]
    tips: dict[str, int]

    def lineage(self, species: str) -> list[int]:
        """The nodes from the root down to a species."""
        nodes = [self.tips[species]]
        while self.parents[nodes[-1]] >= 0:
            nodes.append(int(self.parents[nodes[-1]]))
        return nodes[::-1]

    def reconstruct(self, values: Float[np.ndarray, "tips traits"]) -> Float[np.ndarray, "nodes traits"]:
        """Every node's traits, given those of `tips`, by squared-change parsimony.

        They minimise Σ change² / length over the branches, and so are also the likeliest under Brownian motion.
        """
        lengths = np.maximum(self.lengths, 1e-9 * self.lengths.max())
        # Going up, each node's subtree becomes one estimate with a variance, as in independent contrasts.
        sums, weights = np.zeros((len(lengths), np.shape(values)[1])), np.zeros(len(lengths))
        states, variances = np.zeros_like(sums), np.zeros_like(weights)
        states[list(self.tips.values())] = values
        for node in reversed(range(len(lengths))):
            if weights[node]:
                states[node], variances[node] = sums[node] / weights[node], 1 / weights[node]
            if (parent := self.parents[node]) >= 0:
                sums[parent] += states[node] / (variances[node] + lengths[node])
                weights[parent] += 1 / (variances[node] + lengths[node])
        for node in range(1, len(lengths)):
            pull = variances[node] / (variances[node] + lengths[node])
            states[node] += pull * (states[self.parents[node]] - states[node])
        return states
