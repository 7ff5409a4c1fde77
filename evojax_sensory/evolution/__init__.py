"""Evolutionary algorithms, the operators that they are made of, and the genes that they work on."""

from ..genes import Bits as Bits, Choice as Choice, Fixed as Fixed, Gene as Gene, Real as Real
from .algorithms import (
    CMAES as CMAES,
    NSGA2 as NSGA2,
    PGPE as PGPE,
    AbstractAlgorithm as AbstractAlgorithm,
    AbstractStrategy as AbstractStrategy,
    Evaluation as Evaluation,
    GeneticAlgorithm as GeneticAlgorithm,
    GradientAscent as GradientAscent,
    MAPElites as MAPElites,
    OpenES as OpenES,
    SepCMAES as SepCMAES,
)
from .genes import Anatomy as Anatomy, Genes as Genes, Genome as Genome, Segment as Segment
from .operators import (
    AbstractCrossover as AbstractCrossover,
    AbstractSelection as AbstractSelection,
    Drift as Drift,
    Mutation as Mutation,
    OnePoint as OnePoint,
    PaternalLoci as PaternalLoci,
    Roulette as Roulette,
    SimulatedBinary as SimulatedBinary,
    Tournament as Tournament,
    Truncation as Truncation,
    Uniform as Uniform,
    crowding_distances as crowding_distances,
    pareto_ranks as pareto_ranks,
)
