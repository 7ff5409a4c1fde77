"""Builds a kernel's own text for the CPU, so that it can be checked without a card. It needs a C++ compiler."""

import ctypes
import dataclasses
import functools
import subprocess
import tempfile
from pathlib import Path
from typing import Any

import jax
import numpy as np
from jax import Array
from numpy.typing import NDArray

from ._kernel import AbstractLauncher, Kernel

_PRELUDE = """\
#include <math.h>
#include <string.h>
#define INLINE static inline
#define NOT_UNROLLED
#define MAY_CHANGE(pointer)
#define READ_ONLY(pointer, place) pointer[place]
#define ones __builtin_popcountll
struct Quad { float x, y, z, w; };

// On a card, a read or a write past an array's end would go unnoticed, or end the process.
static thread_local long long strays;
template <class T> struct Checked {
  T *data;
  long long size, start;
  Checked(void *data, long long bytes, long long start = 0) : data((T *)data), size(bytes / sizeof(T)), start(start) {}
  Checked operator+(long long places) const { return Checked((void *)data, size * sizeof(T), start + places); }
  T &operator[](long long place) const {
    bool inside = start + place >= 0 && start + place < size;
    strays += !inside;
    return data[inside ? start + place : 0];
  }
};
template <class T> using Input = Checked<const T>;
template <class T> using Output = Checked<T>;

// CUDA has these two built in.
INLINE int leading_zeros(unsigned long long bits) { return bits ? __builtin_clzll(bits) : 64; }
INLINE double erfinv(double y) {
  if (y == 0 || !(fabs(y) < 1)) return y == 0 ? y : fabs(y) == 1 ? y * INFINITY : NAN;
  double x = sqrt(-log1p(-y * y));  // an upper bound, from which Newton's method on log erfc comes down
  for (int turn = 0; turn < 6; turn++) {
    double log_tail = x < 1 ? log1p(-erf(x)) : log(erfc(x));
    x += (log_tail - log1p(-fabs(y))) * exp(log_tail + x * x) * sqrt(M_PI) / 2;
  }
  return copysign(x, y);
}
"""
_UNWRITTEN = 0x7F  # in every byte, so that an element that no thread writes stands out


@dataclasses.dataclass(frozen=True)
class HostLauncher(AbstractLauncher):
    """Runs the threads one after another, and fails if any of them reads or writes outside its arrays."""

    def launch(self, kernel: Kernel, inputs: list[Array], outputs: list[jax.ShapeDtypeStruct]) -> list[Array]:
        run_threads = _built(kernel)

        def call(*arguments: Any) -> list[NDArray[Any]]:
            results = [np.empty(output.shape, output.dtype) for output in outputs]
            for result in results:
                result.reshape(-1).view(np.uint8).fill(_UNWRITTEN)
            arrays = [*map(np.ascontiguousarray, arguments), *results]
            addresses = np.array([array.ctypes.data for array in arrays], np.uintp)
            sizes = np.array([array.nbytes for array in arrays], np.int64)
            if not run_threads(addresses.ctypes, sizes.ctypes):
                raise IndexError("A kernel went outside its arrays.")
            return results

        return list(jax.pure_callback(call, outputs, *inputs))


@functools.lru_cache(64)
def _built(kernel: Kernel) -> Any:
    arguments = [f"{ctype}(arrays[{place}], bytes[{place}])" for place, (ctype, _) in enumerate(kernel.parameters())]
    source = f"""{_PRELUDE}{kernel.source}
extern "C" int run_threads(void **arrays, long long *bytes) {{
  strays = 0;
  for (u32 thread = 0; thread < {kernel.threads}u; thread++) run_thread(thread, {", ".join(arguments)});
  return strays == 0;
}}
"""
    with tempfile.TemporaryDirectory() as folder:
        library = Path(folder) / "kernel.so"
        command = ["c++", "-O1", "-w", "-fno-strict-aliasing", "-shared", "-fPIC", "-x", "c++", "-", "-o", str(library)]
        subprocess.run(command, input=source, text=True, check=True)
        return ctypes.CDLL(str(library)).run_threads
