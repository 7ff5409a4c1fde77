"""Family trees, the files that they come in, and the calls of a clade."""

from ._clade import CallSpace, Clade, read_clade
from ._tree import Tree, species_key
from ._tree_files import read_tree

__all__ = [
    "CallSpace",
    "Clade",
    "Tree",
    "read_clade",
    "read_tree",
    "species_key",
]
