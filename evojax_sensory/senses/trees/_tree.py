"""Family trees, and the ancestors that they imply."""

from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int, Real

NO_PARENT = -1
_SHORTEST_BRANCH = 1e-9  # of the longest, so that no variance is zero


def species_key(name: str) -> str:
    """What must agree for two names to be one species. Newick writes spaces as underscores."""
    return " ".join(name.replace("_", " ").casefold().split())


class Tree(NamedTuple):
    """Nodes, each after its parent and so the root first.

    Attributes:
        parents: each node's parent, or -1 for the root.
        lengths: of the branch that leads to each node. All are 1 if the file gave none.
        tips: the node of each species.
    """

    parents: Int[np.ndarray, " nodes"]
    lengths: Float[np.ndarray, " nodes"]
    tips: dict[str, int]

    def lineage(self, species: str) -> list[int]:
        """The nodes from the root down to a species."""
        nodes = [self.tips[species]]
        while self.parents[nodes[-1]] != NO_PARENT:
            nodes.append(int(self.parents[nodes[-1]]))
        return nodes[::-1]

    def reconstruct(self, values: Real[np.ndarray, "tips traits"]) -> Float[np.ndarray, "nodes traits"]:
        """Every node's traits, given those of `tips`, by squared-change parsimony.

        They minimise Σ change² / length over the branches, and so are also the likeliest under Brownian motion.
        """
        lengths = np.maximum(self.lengths, _SHORTEST_BRANCH * self.lengths.max())
        node_count = len(lengths)
        states = np.zeros((node_count, values.shape[1]))
        states[list(self.tips.values())] = values

        # Going up, each node's subtree becomes one estimate with a variance, as in independent contrasts.
        variances = np.zeros(node_count)
        weighted_sums = np.zeros_like(states)  # of the children's estimates, each weighted by 1 / its variance
        weights = np.zeros(node_count)
        for node in reversed(range(node_count)):
            has_children = weights[node] > 0
            if has_children:
                states[node] = weighted_sums[node] / weights[node]
                variances[node] = 1 / weights[node]
            parent = self.parents[node]
            if parent != NO_PARENT:
                variance_at_parent = variances[node] + lengths[node]
                weighted_sums[parent] += states[node] / variance_at_parent
                weights[parent] += 1 / variance_at_parent

        # Going down, each estimate moves towards its parent's, the further the less certain it is.
        for node in range(1, node_count):
            pull = variances[node] / (variances[node] + lengths[node])
            states[node] += pull * (states[self.parents[node]] - states[node])
        return states
