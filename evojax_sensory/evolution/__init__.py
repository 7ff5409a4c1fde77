"""Genes, and the small parts that make an evolutionary algorithm."""

from ._algorithm import AbstractAlgorithm, Evaluation, GeneticAlgorithm
from ._crossover import AbstractCrossover, OnePoint, SimulatedBinary, Uniform
from ._genes import Bits, Choice, Fixed, Gene, Real
from ._genome import Genes, Genome
from ._individuals import Anatomy
from ._mutation import Mutation
from ._pareto import NSGA2, crowding_distances, pareto_ranks, viable_objectives
from ._selection import AbstractSelection, Drift, Roulette, Tournament, Truncation

__all__ = [
    "NSGA2",
    "AbstractAlgorithm",
    "AbstractCrossover",
    "AbstractSelection",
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
    "Mutation",
    "OnePoint",
    "Real",
    "Roulette",
    "SimulatedBinary",
    "Tournament",
    "Truncation",
    "Uniform",
    "crowding_distances",
    "pareto_ranks",
    "viable_objectives",
]
