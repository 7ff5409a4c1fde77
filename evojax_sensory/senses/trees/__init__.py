"""Family trees and the calls of a clade, and in `readers` the files that they come in."""

from ._call_space import CallSpace as CallSpace
from ._clade import Clade as Clade
from ._tree import species_key as species_key
from .readers import read_clade as read_clade, read_tree as read_tree
