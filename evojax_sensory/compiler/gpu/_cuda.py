"""Compiles kernels with NVRTC, which comes with JAX's CUDA packages, and has XLA launch them."""

import dataclasses
import functools
import json
import math
import re
from collections.abc import Callable
from typing import Any, Self

import jax
from jax import Array

from .._launcher import AbstractLauncher, Kernel

_BLOCK = 128  # threads
_NEWEST_ARCHITECTURE = 90  # that the kernels could gain from. The driver compiles their PTX for any later card
_PRELUDE = """\
#define INLINE __device__ __forceinline__
#define NOT_UNROLLED _Pragma("unroll 1")
#define MAY_CHANGE(pointer) asm volatile("" : "+l"(pointer))
#define READ_ONLY(pointer, place) __ldg(pointer + place)
#define exchanged(value, distance) __shfl_xor_sync(0xffffffffu, value, distance)
#define ones __popcll
#define leading_zeros __clzll
typedef float4 Quad;
template <class T> using Input = const T *__restrict__;
template <class T> using Output = T *__restrict__;
"""


@dataclasses.dataclass(frozen=True)
class CudaLauncher(AbstractLauncher):
    """Runs kernels on an NVIDIA card."""

    architecture: int  # the card's compute capability, such as 90 for 9.0

    @classmethod
    def for_card(cls, device: Any) -> Self:
        capability = re.fullmatch(r"(\d+)\.(\d)a?", str(getattr(device, "compute_capability", "")))
        if capability is None:
            raise RuntimeError(f"{device.device_kind} is not an NVIDIA card")
        major, minor = capability.groups()
        architecture = 10 * int(major) + int(minor)
        return cls(min(architecture, _NEWEST_ARCHITECTURE))

    def launch(self, kernel: Kernel, inputs: list[Array], outputs: list[jax.ShapeDtypeStruct]) -> list[Array]:
        settings = {
            "name": "fused_loop",
            "kernel_type": "ptx",
            "kernel_data": _ptx(kernel, self.architecture),
            "output_indices": list(range(len(inputs), len(inputs) + len(outputs))),
            "grid_x": math.ceil(kernel.threads / _BLOCK),
            "grid_y": 1,
            "grid_z": 1,
            "block_x": _BLOCK,
            "block_y": 1,
            "block_z": 1,
            "shared_mem_bytes": 0,
        }
        entries = ", ".join(f"{name} = {json.dumps(value)}" for name, value in settings.items())
        call = jax.ffi.ffi_call(
            "__gpu$xla.gpu.ptx", outputs, custom_call_api_version=2, legacy_backend_config=f"{{{entries}}}"
        )
        return list(call(*inputs))


def _source(kernel: Kernel) -> str:
    arguments = ", ".join(parameter.name for parameter in kernel.parameters())
    return f"""{_PRELUDE}{kernel.source}
extern "C" __global__ void __launch_bounds__({_BLOCK}, 1) fused_loop({kernel.declarations()}) {{
  u32 thread = blockIdx.x * {_BLOCK} + threadIdx.x;
  if (thread < {kernel.threads}u) run_thread(thread, {arguments});
}}
"""


@functools.lru_cache(64)
def _ptx(kernel: Kernel, architecture: int) -> str:
    """Compile a kernel to PTX, the assembly language that a card's driver takes."""
    try:
        from cuda.bindings import nvrtc
    except ImportError:
        raise RuntimeError('cuda-bindings is missing: install this package with the extra "cuda"') from None

    _, program = nvrtc.nvrtcCreateProgram(_source(kernel).encode(), b"fused_loop.cu", 0, [], [])
    try:
        # XLA too divides to within two roundings, which needs no branch.
        options = [f"--gpu-architecture=compute_{architecture}".encode(), b"--prec-div=false"]
        (status,) = nvrtc.nvrtcCompileProgram(program, len(options), options)
        if status != nvrtc.nvrtcResult.NVRTC_SUCCESS:
            log = _text(nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, program)
            raise RuntimeError(f"NVRTC gave {status.name}: {log}")
        ptx = _text(nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, program)
    finally:
        nvrtc.nvrtcDestroyProgram(program)
    # A driver refuses PTX that is marked as newer than itself, and pip installs the newest NVRTC. The kernels use
    # nothing that came after PTX 9.0, which every driver for CUDA 13 takes.
    return re.sub(r"^\.version 9\.\d+", ".version 9.0", ptx, flags=re.MULTILINE)


def _text(get_size: Callable[..., Any], fill: Callable[..., Any], program: Any) -> str:
    """NVRTC gives a text in two calls: one for its size, and one that fills a buffer of that size."""
    _, size = get_size(program)
    buffer: bytes = b" " * size
    fill(program, buffer)
    return buffer.rstrip(b"\0").decode()
