"""The back end for CPUs. It makes two rewrites, which can be read apart.

**The population goes into lanes.** `jax.vmap` puts the population on the first axis, but XLA vectorises the last,
which in a small network is too short to fill a vector register. So we put the population on the last axis. Each
individual then sits in one *lane* of a register, and one instruction serves many individuals. Read, in this order:

1. `_mapping`, the way in, which takes the population a *tile* of individuals at a time;
2. `_values`, for what an array in lanes is;
3. `_interpreter`, which walks through a jaxpr and its control flow;
4. `_rules`, for each single primitive, and `_product`, for matrix products;
5. `_layout`, which decides whether lanes will pay, and how large a tile is.

**Slow kernels are replaced.** Start at `_quick_kernels`, which swaps equations of a finished program for stand-ins.
Those for tanh and its like are in `_elementary`, and those for random numbers are in `_random`. `_arctangent`
has one for a function that XLA gets wrong.

Both rewrites use `_fusion` to tell XLA where a kernel must begin and end.
"""

from ._arctangent import may_meet_the_fault as may_meet_the_fault
from ._fusion import as_one_kernel as as_one_kernel
from ._mapping import map_population as map_population
from ._quick_kernels import with_quick_kernels as with_quick_kernels
