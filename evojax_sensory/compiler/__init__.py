"""Turns one individual's JAX function into a fast program for a population. It knows nothing of evolution.

On a CPU the population goes into the lanes of vector registers (`cpu`). On a GPU each loop becomes one kernel (`gpu`).
Start at `_population_map`. The `Target` that it is given says which of the two to use, if either.

The back ends rest on `_jaxprs`, `_dependence`, `_tiles`, `_threefry` and `_launcher`, and use nothing else here.
They are themselves imported only when a target uses them, so that a plain target works on any version of JAX.
"""

from ._detection import (
    PLAIN_SWITCH as PLAIN_SWITCH,
    fused_target as fused_target,
    plain_is_asked_for as plain_is_asked_for,
    plain_is_ruled_out as plain_is_ruled_out,
    rewrites_are_allowed as rewrites_are_allowed,
    usual_target as usual_target,
)
from ._jaxprs import called as called, calls_python as calls_python, evaluated as evaluated, interpret as interpret
from ._launcher import LoopOutcome as LoopOutcome
from ._options import compiler_options as compiler_options, options_for_one_call as options_for_one_call
from ._population_map import population_map as population_map
from ._target import Target as Target
from ._tiles import Layout as Layout, pad_population as pad_population
