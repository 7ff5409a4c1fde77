"""The rules by which one scored generation breeds the next. Importing a class makes its `kind` known by name."""

from ._base import AbstractAlgorithm as AbstractAlgorithm, Evaluation as Evaluation
from ._genetic import GeneticAlgorithm as GeneticAlgorithm
from ._gradient import GradientAscent as GradientAscent
from ._map_elites import MAPElites as MAPElites
from ._nsga2 import NSGA2 as NSGA2
from ._strategies import (
    CMAES as CMAES,
    PGPE as PGPE,
    AbstractStrategy as AbstractStrategy,
    OpenES as OpenES,
    SepCMAES as SepCMAES,
)
