"""Reading a tree, and a clade from a tree and a table of its species' calls."""

from ._clade_files import read_clade as read_clade
from ._tree_files import read_tree as read_tree
