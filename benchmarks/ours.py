"""Our side of the benchmarks: the very programs that `evolve` runs, on the path that it would choose."""

import numpy as np

from evojax_sensory.engine import Batch, choose_path, group_cells


class Ours:
    def __init__(self, evolution, runs, seed=0):
        (group,) = group_cells({0: evolution})
        self.runs = runs
        self.batch, self.reason, _ = choose_path(Batch(group, runs))
        self.batch.compile("advance", "found")
        self.slots = self.batch.slots_for([0] * runs, [seed] * runs, range(runs))
        self.founders = self.batch.found(self.slots)

    def advance(self, generations):
        return self.batch.advance(self.slots, self.founders, np.full(self.runs, generations))
