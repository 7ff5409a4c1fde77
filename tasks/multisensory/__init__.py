"""Maps that join what is seen with what is heard."""

from ._hierarchy import Hierarchy as Hierarchy, Percept as Percept
from ._task import Multisensory as Multisensory
