"""The parts that algorithms are made of: selection, crossover, mutation, and ranking by dominance."""

from ._crossover import (
    AbstractCrossover as AbstractCrossover,
    OnePoint as OnePoint,
    PaternalLoci as PaternalLoci,
    SimulatedBinary as SimulatedBinary,
    Uniform as Uniform,
)
from ._dominance import crowding_distances as crowding_distances, pareto_ranks as pareto_ranks
from ._mutation import Mutation as Mutation
from ._selection import (
    AbstractSelection as AbstractSelection,
    Drift as Drift,
    Roulette as Roulette,
    Tournament as Tournament,
    Truncation as Truncation,
)
