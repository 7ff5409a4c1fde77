"""Family trees, and the ancestors that they imply."""

import os
import re
from pathlib import Path
from typing import NamedTuple

import numpy as np
from jaxtyping import Float, Int

from ..errors import InputError
from ._sheets import read_text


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


def read_tree(path: str | os.PathLike[str]) -> Tree:
    """The one tree of a Newick or NEXUS file, rooted as it is written."""
    import dendropy

    text = read_text(Path(path)).strip()
    schema = "nexus" if text.upper().startswith("#NEXUS") else "newick"
    try:
        trees = dendropy.TreeList.get(data=text.removesuffix(";") + ";", schema=schema) if text else []
    except RecursionError:
        raise InputError(f"{path} is nested too deeply, by some hundreds of levels. Prune it to your clade.") from None
    except dendropy.utility.error.DataParseError as error:
        if twice := re.search(r"Duplicate taxon labels: (.*)", error.message, re.DOTALL):
            raise InputError(f"{path} has more than one tip for {twice[1].strip()}. Keep one.") from None
        raise InputError(f"{path}, line {error.line_num}, is not a Newick or NEXUS tree: {error.message}") from None
    if len(trees) != 1 or len(trees[0].leaf_nodes()) < 2:
        raise InputError(f"{path} should hold one tree with two or more tips, such as ((A:1,B:1):1,C:2);")
    trees[0].suppress_unifurcations()
    nodes = {node: number for number, node in enumerate(trees[0].preorder_node_iter())}
    if any(node.is_leaf() and node.taxon is None for node in nodes):
        raise InputError(f"{path} has a tip without a name. Look for a stray comma.")
    lengths = np.array([node.edge_length for node in nodes][1:], float)
    if not np.isnan(lengths).all() and not (np.isfinite(lengths).all() and lengths.min() >= 0 and lengths.max() > 0):
        raise InputError(f"In {path}, some branch lengths are missing or negative, or all are zero. Give all, or none.")
    parents = np.array([nodes.get(node.parent_node, -1) for node in nodes])
    tips = {node.taxon.label: number for node, number in nodes.items() if node.is_leaf()}
    return Tree(parents, np.r_[0, np.nan_to_num(lengths, nan=1)], tips)
