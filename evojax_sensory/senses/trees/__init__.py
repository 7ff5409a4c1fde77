"""Family trees, the files that they come in, and the calls of a clade."""

from ._clade import CallSpace as CallSpace, Clade as Clade, read_clade as read_clade
from ._tree import Tree as Tree, species_key as species_key
from ._tree_files import read_tree as read_tree
