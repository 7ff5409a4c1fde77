"""Genes, and the small parts that make an evolutionary algorithm."""

from .._clipping import clipped
from ._algorithm import AbstractAlgorithm, Evaluation, GeneticAlgorithm
from ._crossover import AbstractCrossover, OnePoint, SimulatedBinary, Uniform
from ._dominance import crowding_distances, pareto_ranks, viable_objectives
from ._genes import Bits, Choice, Fixed, Gene, Real
from ._genome import Genes, Genome, Segment
from ._gradient import GradientAscent
from ._individuals import Anatomy
from ._map_elites import MAPElites
from ._mutation import Mutation
from ._nsga2 import NSGA2
from ._selection import AbstractSelection, Drift, Roulette, Tournament, Truncation
from ._strategies import CMAES, PGPE, AbstractStrategy, OpenES, SepCMAES

__all__ = [
    "CMAES",
    "NSGA2",
    "PGPE",
    "AbstractAlgorithm",
    "AbstractCrossover",
    "AbstractSelection",
    "AbstractStrategy",
    "Anatomy",
    "Bits",
    "Choice",
    "Drift",
    "Evaluation",
    "Fixed",
    "Gene",
    "Genes",
    "GeneticAlgorithm",
    "Genome",
    "GradientAscent",
    "MAPElites",
    "Mutation",
    "OnePoint",
    "OpenES",
    "Real",
    "Roulette",
    "Segment",
    "SepCMAES",
    "SimulatedBinary",
    "Tournament",
    "Truncation",
    "Uniform",
    "clipped",
    "crowding_distances",
    "pareto_ranks",
    "viable_objectives",
]
