"""The options that we give XLA, for our own programs only."""

from typing import Any

from ._jaxprs import Jaxpr
from ._target import Target

_WIDE_VECTORS: dict[str, Any] = {"xla_cpu_prefer_vector_width": 512}
_CPU: dict[str, Any] = {
    "xla_backend_optimization_level": 1,  # higher ones compile for longer, and unroll short loops out of vectors
    # Kernels are sized for one core's cache, and splitting them over threads only makes them queue.
    "xla_disable_hlo_passes": "cpu-parallel-task-assigner",
    "xla_cpu_scheduler_type": "CPU_SCHEDULER_TYPE_MEMORY_OPTIMIZED",  # buffers are reused while still in cache
    "xla_cpu_copy_insertion_use_region_analysis": True,  # loops copy less of what they carry
    # The library's matrix products are fast, but its fused reductions can be twenty times slower than XLA's.
    "xla_cpu_experimental_ynn_fusion_type": "LIBRARY_FUSION_TYPE_INDIVIDUAL_DOT",
}
_SAME_BITS_EVERY_TIME: dict[str, Any] = {"xla_gpu_deterministic_ops": True}  # which resuming promises
_LOOPS_ON_THE_CARD: dict[str, Any] = {  # without a launch from the host for every step
    "xla_gpu_enable_command_buffer": "FUSION,CUBLAS,CUBLASLT,CUSTOM_CALL,WHILE,CONDITIONAL,DYNAMIC_SLICE_FUSION",
    "xla_gpu_graph_min_graph_size": 1,
    "xla_gpu_copy_insertion_use_region_analysis": True,  # loops copy less of what they carry
}


def compiler_options(target: Target, looping: bool = True, program: Jaxpr | None = None) -> dict[str, Any]:
    """`looping` is for a program that runs for many generations. Give the `program` if it has a user's code."""
    if target.plain:
        return {}
    if target.platform == "cpu":
        from .cpu import may_meet_the_fault

        if program is not None and may_meet_the_fault(program):
            return dict(_CPU)
        return _CPU | _WIDE_VECTORS
    if target.platform == "gpu":
        return _SAME_BITS_EVERY_TIME | (_LOOPS_ON_THE_CARD if looping else {})
    return {}


def options_for_one_call(target: Target) -> dict[str, Any]:
    """For a program that would take longer to optimise than to run."""
    return {} if target.plain else {"xla_backend_optimization_level": 0}
