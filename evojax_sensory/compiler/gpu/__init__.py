"""The back end for GPUs: each loop of a life becomes one kernel, in which a thread lives one trial in its registers.

The files, in the order of the work:

1. `_fusion` finds the loops of a function, and `_loop_kernel` takes each through the steps below.
2. `_program` writes the loop out as a list of operations on arrays.
3. `_links` finds the axes along which the work is independent, and `_grid` shares them out among threads.
4. `_thread` asks for the elements that one thread holds. `_rules` has, for each primitive, the way to one element of
   its result, which is a formula (`_scalars`) of elements of its operands. `_warp` has sums across threads.
5. `_registers` decides whether the weights stay in registers, and `_printer` prints C++.
6. `_cuda` compiles that for a card. `_host` builds the same text for a CPU, to test it.
"""

from ._cuda import CudaLauncher as CudaLauncher
from ._fusion import LoopOutcome as LoopOutcome, loop_outcomes as loop_outcomes, with_fused_loops as with_fused_loops
from ._host import HostLauncher as HostLauncher
from ._kernel import AbstractLauncher as AbstractLauncher
