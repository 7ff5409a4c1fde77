"""The forms that an individual's genes take.

`Anatomy` turns an individual into named arrays, and `Genome` packs those into `Genes`, which the operators work on.
`Coordinates` turns genes into a point in space. The kinds of gene that a task declares are in `evojax_sensory.genes`.
"""

from ._anatomy import Anatomy as Anatomy
from ._coordinates import Coordinates as Coordinates
from ._genome import Genes as Genes, Genome as Genome
from ._segment import Segment as Segment
