"""The back end for CPUs: the population in the lanes of vector registers, and quicker elementary kernels."""

from ._kernels import as_one_kernel, with_quick_kernels
from ._mapping import map_population

__all__ = ["as_one_kernel", "map_population", "with_quick_kernels"]
