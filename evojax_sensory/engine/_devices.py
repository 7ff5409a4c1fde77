"""How runs and individuals are spread over the devices. On a CPU, each core is a device."""

import math
from collections.abc import Callable, Sequence
from typing import Any

import jax
import numpy as np
from jax import lax
from jax.sharding import Mesh
from jaxtyping import PyTree

from ..compiler import pad_population

RUNS, INDIVIDUALS = "runs", "individuals"
_FEWEST_INDIVIDUALS = 64  # on one device; fewer would spend their time waiting for each other


def device_mesh(runs: int, population: int, devices: Sequence[Any]) -> Mesh:
    """Runs go side by side. Devices that no run is left for take parts of the populations."""
    across_runs = min(runs, len(devices))
    across_individuals = max(1, min(len(devices) // across_runs, population // _FEWEST_INDIVIDUALS))
    grid = np.array(devices[: across_runs * across_individuals]).reshape(across_runs, across_individuals)
    return Mesh(grid, (RUNS, INDIVIDUALS))


def spread_individuals(parts: int, function: Callable[[PyTree], PyTree], population: PyTree) -> PyTree:
    """Each of `parts` devices holds the whole population, scores its own part, and is told the others' scores."""
    if parts == 1:
        return function(population)
    size = len(jax.tree.leaves(population)[0])
    share = math.ceil(size / parts)
    start = share * lax.axis_index(INDIVIDUALS)
    part = jax.tree.map(lambda x: lax.dynamic_slice_in_dim(pad_population(x, share * parts), start, share), population)
    return jax.tree.map(lambda x: lax.all_gather(x, INDIVIDUALS, tiled=True)[:size], function(part))
