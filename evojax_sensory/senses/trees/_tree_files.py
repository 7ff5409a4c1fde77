"""Reading a tree from Newick or NEXUS, as the programs of phylogenetics write them."""

import collections
import difflib
import os
import re
from collections.abc import Collection
from pathlib import Path
from typing import Any

import numpy as np

from ..._user_paths import user_path
from ...errors import InputError, listed, notify
from .._files import read_text
from ._tree import Tree, species_key

_NEXUS = re.compile(r"#nexus|\bbegin\s+\w+\s*;", re.I)
_TOKEN = re.compile(r"'[^']*'|[\[\];]|[^'\[\];]+|'")
_IN_COMMENT = re.compile(r"[\[\]]|[^\[\]]+")
_LONGEST_CAUSE = 200
_NAMES_SHOWN = 5


def read_tree(path: str | os.PathLike[str], species: Collection[str] | None = None) -> Tree:
    """The one tree of a Newick or NEXUS file, rooted as it is written.

    With `species`, it is pruned to them, so that its root is their last common ancestor.
    """
    whole = _only_tree(user_path(path))
    tree = whole if species is None else _pruned(path, whole, species)
    if len(tree.leaf_nodes()) < 2:
        raise InputError(f"{path} should hold one tree with two or more tips in use, such as ((A:1,B:1):1,C:2);")
    tree.suppress_unifurcations()
    _check_root(path, whole, tree)
    nodes = {node: number for number, node in enumerate(tree.preorder_node_iter())}
    if any(node.is_leaf() and node.taxon is None for node in nodes):
        raise InputError(f"{path} has a tip without a name. Look for a stray comma.")
    tips = [(node.taxon.label, number) for node, number in nodes.items() if node.is_leaf()]
    counts = collections.Counter(species_key(name) for name, _ in tips)
    if twice := [name for name, count in counts.items() if count > 1]:
        raise InputError(f"{path} has more than one tip for {listed(twice, _NAMES_SHOWN)}. Keep one.")
    lengths = np.array([node.edge_length for node in nodes][1:], float)
    if not np.isnan(lengths).all() and not (np.isfinite(lengths).all() and lengths.min() >= 0 and lengths.max() > 0):
        raise InputError(f"In {path}, some branch lengths are missing or negative, or all are zero. Give all, or none.")
    parents = np.array([nodes.get(node.parent_node, -1) for node in nodes])
    return Tree(parents, np.r_[0, np.nan_to_num(lengths, nan=1)], dict(tips))


def _only_tree(path: Path) -> Any:
    import dendropy

    text = read_text(path).strip()
    if text.startswith(("<", "{")):
        raise InputError(f"{path} is XML or JSON. Export the tree as Newick or NEXUS.")
    is_nexus = _NEXUS.search(text) is not None
    data = _plain_nexus(text) if is_nexus else text.removesuffix(";") + ";"
    try:
        trees = dendropy.TreeList.get(data=data, schema="nexus" if is_nexus else "newick") if text else []
    except RecursionError:
        raise InputError(f"{path} is nested too deeply, by some hundreds of levels. Prune it to your clade.") from None
    except dendropy.utility.error.DataParseError as error:
        if twice := re.search(r"Duplicate taxon labels: (.*)", error.message, re.DOTALL):
            raise InputError(
                f"{path} has more than one tip for {twice[1].strip()[:_LONGEST_CAUSE]}. Keep one."
            ) from None
        cause = " ".join(error.message.split())[:_LONGEST_CAUSE]
        raise InputError(f"{path} is not a Newick or NEXUS tree: {cause}") from None
    if len(trees) != 1:
        advice = "Keep one, such as their consensus." if trees else "Give one such as ((A:1,B:1):1,C:2);"
        raise InputError(f"{path} should hold one tree, but has {len(trees):,}. {advice}")
    return trees[0]


def _plain_nexus(text: str) -> str:
    """Only the commands that say what the tree is. DendroPy trips over many programs' other commands and blocks."""
    taxa, trees = "", []
    block = ""
    for command in _commands(re.sub("#nexus", "", text, count=1, flags=re.I)):
        word, rest = [*command.split(maxsplit=1), "", ""][:2]
        match word.lower():
            case "begin":
                block = rest.strip().lower()
            case "taxlabels":  # a tree may give its tips by their numbers in this list
                taxa = f"begin taxa; dimensions ntax={len(rest)}; taxlabels {rest}; end;"  # a bound on their number
            case "translate" if block == "trees":
                trees.append(f"translate {rest.rstrip().removesuffix(',')};")
            case "tree" if block == "trees":
                trees.append(f"tree {rest};")
            case "utree" if block == "trees":
                trees.append(f"tree {rest.replace('=', '= [&U]', 1)};")
    return f"#NEXUS\n{taxa}\nbegin trees; {' '.join(trees)} end;"


def _commands(text: str) -> list[str]:
    """What lies between semicolons, without comments, except those that say whether a tree is rooted."""
    commands: list[list[str]] = [[]]
    depth = 0
    position = 0
    while token := (_IN_COMMENT if depth else _TOKEN).match(text, position):
        position = token.end()
        if token[0] == "[":
            depth += 1
        elif token[0] == "]" and depth:
            depth -= 1
        elif depth:
            if token[0].upper() in ("&R", "&U"):
                commands[-1].append(f"[{token[0]}]")
        elif token[0] == ";":
            commands.append([])
        else:
            commands[-1].append(token[0])
    return ["".join(tokens) for tokens in commands]


def _pruned(path: object, tree: Any, species: Collection[str]) -> Any:
    wanted = {species_key(name): name for name in species}
    taxa = [leaf.taxon for leaf in tree.leaf_node_iter() if leaf.taxon is not None]
    known = {species_key(taxon.label): taxon.label for taxon in taxa}
    if lacking := [name for key, name in wanted.items() if key not in known]:
        nearest = difflib.get_close_matches(species_key(lacking[0]), known, n=1)
        hint = f" Its nearest name to {lacking[0]} is {known[nearest[0]]}." if nearest else ""
        raise InputError(
            f"{path} has no tip for {listed(lacking, _NAMES_SHOWN)}.{hint} Spell them as the tree does, or leave "
            "them out."
        )
    kept = {taxon for taxon in taxa if species_key(taxon.label) in wanted}
    if len(kept) == len(taxa):
        return tree
    notify(f"{path} is pruned to the {len(kept):,} species in use, of its {len(taxa):,}.")
    return tree.extract_tree(node_filter_fn=lambda leaf: leaf.taxon in kept)


def _check_root(path: object, whole: Any, tree: Any) -> None:
    """An unrooted tree is written from any of its forks, which is no ancestor unless an outgroup shows it to be."""
    root = getattr(tree.seed_node, "extraction_source", tree.seed_node)
    if root is not whole.seed_node or len(root.child_nodes()) < 3:
        return
    if whole.is_rooted is False:
        raise InputError(f"{path} is marked as unrooted, so it has no ancestors. Root it, as by an outgroup.")
    if whole.is_rooted is None:
        notify(f"The root of {path} has {len(root.child_nodes())} branches, as an unrooted tree's has. Check it.")
