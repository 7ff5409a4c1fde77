"""Which replicate of which cell a run is."""

from typing import NamedTuple, TypeVar

import numpy as np
from jaxtyping import Int
from numpy.typing import NDArray

Integer = int | np.integer
"""A run or a generation as users give it: one that is taken from a table is NumPy's."""

Numbers = TypeVar("Numbers", int, np.integer, NDArray[np.integer])


class RunNumbering(NamedTuple):
    """Runs are numbered replicate by replicate, so that adding replicates renumbers none.

    Example:
        >>> numbering = RunNumbering(replicates=4, cells=3)
        >>> numbering.replicate_of(7), numbering.cell_of(7)
        (2, 1)
    """

    replicates: int
    cells: int

    @property
    def run_count(self) -> int:
        return self.replicates * self.cells

    def cell_of(self, run: Numbers) -> Numbers:
        return run % self.cells

    def replicate_of(self, run: Numbers) -> Numbers:
        return run // self.cells

    def run_of(self, replicate: Numbers, cell: Numbers) -> Numbers:
        run: Numbers = replicate * self.cells + cell
        return run

    def table(self) -> Int[np.ndarray, "replicates cells"]:
        """The number of every run."""
        return self.run_of(np.arange(self.replicates)[:, None], np.arange(self.cells))
