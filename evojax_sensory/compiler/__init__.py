"""Turns one individual's JAX function into a fast program for a population. It knows nothing of evolution.

On a CPU the population goes into the lanes of vector registers (`cpu`). On a GPU each loop becomes one kernel (`gpu`).
Every function here is told its `Target`.
"""

from ._detection import (
    PLAIN_SWITCH,
    fused_target,
    plain_is_asked_for,
    plain_is_ruled_out,
    rewrites_are_allowed,
    usual_target,
)
from ._jaxprs import called, calls_python, evaluated, interpret
from ._options import compiler_options, options_for_one_call
from ._population_map import Layout, population_map
from ._target import Target
from ._tiles import pad_population

__all__ = [
    "PLAIN_SWITCH",
    "Layout",
    "Target",
    "called",
    "calls_python",
    "compiler_options",
    "evaluated",
    "fused_target",
    "interpret",
    "options_for_one_call",
    "pad_population",
    "plain_is_asked_for",
    "plain_is_ruled_out",
    "population_map",
    "rewrites_are_allowed",
    "usual_target",
]
