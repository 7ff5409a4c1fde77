"""Genes, and the small parts that make an evolutionary algorithm."""

from .._clipping import clipped as clipped
from ..genes import Bits as Bits, Choice as Choice, Fixed as Fixed, Gene as Gene, Real as Real
from ._algorithm import (
    AbstractAlgorithm as AbstractAlgorithm,
    Evaluation as Evaluation,
    GeneticAlgorithm as GeneticAlgorithm,
)
from ._crossover import (
    AbstractCrossover as AbstractCrossover,
    OnePoint as OnePoint,
    SimulatedBinary as SimulatedBinary,
    Uniform as Uniform,
)
from ._dominance import (
    crowding_distances as crowding_distances,
    pareto_ranks as pareto_ranks,
    viable_objectives as viable_objectives,
)
from ._genome import Genes as Genes, Genome as Genome, Segment as Segment
from ._gradient import GradientAscent as GradientAscent
from ._individuals import Anatomy as Anatomy
from ._map_elites import MAPElites as MAPElites
from ._mutation import Mutation as Mutation
from ._nsga2 import NSGA2 as NSGA2
from ._selection import (
    AbstractSelection as AbstractSelection,
    Drift as Drift,
    Roulette as Roulette,
    Tournament as Tournament,
    Truncation as Truncation,
)
from ._strategies import (
    CMAES as CMAES,
    PGPE as PGPE,
    AbstractStrategy as AbstractStrategy,
    OpenES as OpenES,
    SepCMAES as SepCMAES,
)
