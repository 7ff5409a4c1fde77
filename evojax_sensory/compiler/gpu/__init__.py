"""The back end for GPUs: each loop of a life becomes one kernel, in which a thread lives one trial in its registers.

A loop goes through these steps, and the files can be read in the same order:

1. `_fusion` waits until every `vmap` has been applied. `_rewriter` then finds the loops, and `_loop_kernel` takes
   each through the steps below.
2. `_program` writes the loop out as a list of operations on arrays.
3. `_links` finds the axes along which the work is independent, and `_grid` shares them out among threads.
4. `_thread` asks for the elements that one thread holds (`_arrays`). `_rules` has, for each primitive, the way to one
   element of its result, which is a formula (`_scalars`) of elements of its operands. `_warp` has sums across threads.
5. `_registers` decides whether the weights stay in registers, and `_printer` prints C++.
6. `_cuda` compiles that for a card. `_host` builds the same text for a CPU, to test it.

Steps 2 to 4 may raise `NotFusable`, and the loop is then left to XLA.
"""

from ._cuda import CudaLauncher as CudaLauncher
from ._fusion import loop_outcomes as loop_outcomes, with_fused_loops as with_fused_loops
from ._host import HostLauncher as HostLauncher
