"""Maps that join what is seen with what is heard."""

from ._hierarchy import Hierarchy, Percept
from ._task import Multisensory

__all__ = ["Hierarchy", "Multisensory", "Percept"]
