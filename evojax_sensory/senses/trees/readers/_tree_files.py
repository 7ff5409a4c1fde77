"""Reading a tree from Newick or NEXUS, as the programs of phylogenetics write them."""

import collections
import difflib
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from jaxtyping import Float

from ...._user_paths import user_path
from ....errors import InputError, listed, notify
from ...files import StrPath, read_text
from .._tree import NO_PARENT, Tree, species_key
from ._nexus import is_nexus, plain_nexus

NAMES_SHOWN = 5
_LONGEST_CAUSE = 200
_EXAMPLE = "((A:1,B:1):1,C:2);"

# DendroPy declares no types, and is imported only when a tree is read.
_ParsedTree: TypeAlias = Any
_ParsedNode: TypeAlias = Any


def read_tree(path: StrPath, species: Collection[str] | None = None) -> Tree:
    """The one tree of a Newick or NEXUS file, rooted as it is written.

    With `species`, it is pruned to them, so that its root is their last common ancestor.
    """
    whole = _only_tree(user_path(path))
    tree = whole if species is None else _pruned(path, whole, species)
    if len(tree.leaf_nodes()) < 2:
        raise InputError(f"{path} should hold one tree with two or more tips in use, such as {_EXAMPLE}")
    tree.suppress_unifurcations()
    _check_root(path, whole, tree)

    nodes = list(tree.preorder_node_iter())
    numbers = {node: number for number, node in enumerate(nodes)}
    leaves = [node for node in nodes if node.is_leaf()]
    _check_names(path, leaves)
    return Tree(
        parents=np.array([numbers.get(node.parent_node, NO_PARENT) for node in nodes]),
        lengths=_branch_lengths(path, nodes),
        tips={leaf.taxon.label: numbers[leaf] for leaf in leaves},
    )


def _only_tree(path: Path) -> _ParsedTree:
    trees = _trees_in(path)
    if len(trees) != 1:
        advice = "Keep one, such as their consensus." if trees else f"Give one such as {_EXAMPLE}"
        raise InputError(f"{path} should hold one tree, but has {len(trees):,}. {advice}")
    return trees[0]


def _trees_in(path: Path) -> list[_ParsedTree]:
    import dendropy

    text = read_text(path).strip()
    if not text:
        return []
    if text.startswith(("<", "{")):
        raise InputError(f"{path} is XML or JSON. Export the tree as Newick or NEXUS.")
    try:
        if is_nexus(text):
            return list(dendropy.TreeList.get(data=plain_nexus(text), schema="nexus"))
        return list(dendropy.TreeList.get(data=text.removesuffix(";") + ";", schema="newick"))
    except RecursionError:
        raise InputError(f"{path} is nested too deeply, by some hundreds of levels. Prune it to your clade.") from None
    except dendropy.utility.error.DataParseError as error:
        raise _parsing_error(path, error.message) from None


def _parsing_error(path: Path, complaint: str) -> InputError:
    duplicates = re.search(r"Duplicate taxon labels: (.*)", complaint, re.DOTALL)
    if duplicates is not None:
        return _repeated_tips(path, duplicates[1].strip()[:_LONGEST_CAUSE])
    cause = " ".join(complaint.split())[:_LONGEST_CAUSE]
    return InputError(f"{path} is not a Newick or NEXUS tree: {cause}")


def _pruned(path: StrPath, tree: _ParsedTree, species: Collection[str]) -> _ParsedTree:
    wanted = {species_key(name): name for name in species}
    taxa = [leaf.taxon for leaf in tree.leaf_node_iter() if leaf.taxon is not None]
    known = {species_key(taxon.label): taxon.label for taxon in taxa}
    lacking = [name for key, name in wanted.items() if key not in known]
    if lacking:
        nearest = difflib.get_close_matches(species_key(lacking[0]), known, n=1)
        hint = f" Its nearest name to {lacking[0]} is {known[nearest[0]]}." if nearest else ""
        raise InputError(
            f"{path} has no tip for {listed(lacking, NAMES_SHOWN)}.{hint} Spell them as the tree does, or leave "
            "them out."
        )
    kept = {taxon for taxon in taxa if species_key(taxon.label) in wanted}
    if len(kept) == len(taxa):
        return tree
    notify(f"{path} is pruned to the {len(kept):,} species in use, of its {len(taxa):,}.")
    return tree.extract_tree(node_filter_fn=lambda leaf: leaf.taxon in kept)


def _check_root(path: StrPath, whole: _ParsedTree, pruned: _ParsedTree) -> None:
    """An unrooted tree is written from any of its forks, which is no ancestor unless an outgroup shows it to be."""
    root = getattr(pruned.seed_node, "extraction_source", pruned.seed_node)  # the same node in the whole tree
    has_outgroup = root is not whole.seed_node
    branches = len(root.child_nodes())
    if has_outgroup or branches < 3:
        return
    if whole.is_rooted is False:
        raise InputError(f"{path} is marked as unrooted, so it has no ancestors. Root it, as by an outgroup.")
    if whole.is_rooted is None:
        notify(f"The root of {path} has {branches} branches, as an unrooted tree's has. Check it.")


def _check_names(path: StrPath, leaves: list[_ParsedNode]) -> None:
    if any(leaf.taxon is None for leaf in leaves):
        raise InputError(f"{path} has a tip without a name. Look for a stray comma.")
    counts = collections.Counter(species_key(leaf.taxon.label) for leaf in leaves)
    repeated = [name for name, count in counts.items() if count > 1]
    if repeated:
        raise _repeated_tips(path, listed(repeated, NAMES_SHOWN))


def _branch_lengths(path: StrPath, nodes: list[_ParsedNode]) -> Float[np.ndarray, " nodes"]:
    """The root, which is first, has no branch, and gets 0. The others get 1 if the file gives no lengths."""
    lengths = np.array([node.edge_length for node in nodes[1:]], float)  # None becomes NaN
    if np.isnan(lengths).all():
        lengths = np.ones_like(lengths)
    if not np.isfinite(lengths).all() or lengths.min() < 0 or lengths.max() == 0:
        raise InputError(f"In {path}, some branch lengths are missing or negative, or all are zero. Give all, or none.")
    return np.concatenate([[0], lengths])


def _repeated_tips(path: StrPath, names: str) -> InputError:
    return InputError(f"{path} has more than one tip for {names}. Keep one.")
