"""Builds a kernel's own text for the CPU, so that it can be checked without a card. It needs a C++ compiler."""

import ctypes
import dataclasses
import functools
import hashlib
import subprocess
import tempfile
from pathlib import Path

import jax
from jax import Array

from .._launcher import AbstractLauncher, Kernel

_COMPILER = ["c++", "-O1", "-w", "-fno-strict-aliasing", "-shared", "-fPIC", "-x", "c++"]


@dataclasses.dataclass(frozen=True)
class HostLauncher(AbstractLauncher):
    """Runs the threads one after another, and fails if any of them reads or writes outside its arrays."""

    def launch(self, kernel: Kernel, inputs: list[Array], outputs: list[jax.ShapeDtypeStruct]) -> list[Array]:
        input_sizes = [array.nbytes for array in inputs]
        output_sizes = [output.size * output.dtype.itemsize for output in outputs]
        name = _build_and_register(_source(kernel, input_sizes + output_sizes))
        call = jax.ffi.ffi_call(name, outputs)
        return list(call(*inputs))


def _source(kernel: Kernel, sizes: list[int]) -> str:
    """`sizes` are those of its arrays, in bytes."""
    header = Path(__file__).with_name("host.h").read_text()
    size_list = ", ".join(str(size) for size in sizes)
    arguments = ", ".join(
        f"{parameter.type}(arrays[{number}], {sizes[number]})" for number, parameter in enumerate(kernel.parameters())
    )
    return f"""\
#define THREADS {kernel.threads}u
#define IN_WARPS {int(kernel.in_warps)}
static const long long SIZES[] = {{{size_list}}};
{header}
{kernel.source}
static void run_one(unsigned thread) {{ run_thread(thread, {arguments}); }}
"""


@functools.cache
def _build_and_register(source: str) -> str:
    """Compile the source into a library, and return the name by which XLA can call it."""
    name = "fused_loop_" + hashlib.sha256(source.encode()).hexdigest()
    with tempfile.TemporaryDirectory() as folder:
        library = str(Path(folder) / f"{name}.so")
        command = [*_COMPILER, "-I", jax.ffi.include_dir(), "-o", library, "-"]
        subprocess.run(command, input=source, text=True, check=True)
        handler = ctypes.CDLL(library).handler
        jax.ffi.register_ffi_target(name, jax.ffi.pycapsule(handler), platform="cpu")
    return name
