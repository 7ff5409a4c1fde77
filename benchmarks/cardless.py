"""Compiling for an H100 on a machine that has none, and reading what came out. It needs the extra "cuda"."""

import collections
import json
import re
import subprocess
import tempfile
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

import jax
from jax.experimental import topologies

from evojax_sensory import InputError

# NVIDIA's published figures for the H100 SXM.
H100 = """
platform_name: "CUDA"
device_description_str: "NVIDIA H100 80GB HBM3"
dnn_version_info { major: 9 minor: 10 }
gpu_device_info {
  cuda_compute_capability { major: 9 }
  core_count: 132
  fpus_per_core: 128
  clock_rate_ghz: 1.98
  threads_per_warp: 32
  threads_per_block_limit: 1024
  threads_per_core_limit: 2048
  block_dim_limit_x: 2147483647
  block_dim_limit_y: 65535
  block_dim_limit_z: 65535
  registers_per_block_limit: 65536
  registers_per_core_limit: 65536
  shared_memory_per_block: 49152
  shared_memory_per_block_optin: 232448
  shared_memory_per_core: 233472
  l2_cache_size: 52428800
  device_memory_size: 84942979072
  memory_bandwidth: 3352320000000
}
"""
# These only name or regroup arrays, or wait. Every other instruction counts, a copy too.
FREE = {"parameter", "constant", "tuple", "get-tuple-element", "bitcast", "opt-barrier", "after-all", "add-dependency"}
INSTRUCTION = re.compile(r"^\s+(?:ROOT )?%\S+ = .*? ([a-z][a-z-]*)\((.*)$", re.MULTILINE)
COMPUTATION = re.compile(r"^(ENTRY )?(%\S+) .*\{\n((?:.+\n)*?)\}", re.MULTILINE)


def h100s(count=1):
    if not {"jax-cuda13-plugin", "cuda-bindings"} <= {each.name.replace("_", "-") for each in metadata.distributions()}:
        raise InputError('Compiling for a card needs the extra "cuda": pip install ".[cuda]".')
    jax.devices()  # which loads the CUDA plug-in
    return topologies.get_topology_desc("", "cuda", target_config=H100, topology=f"1x1x{count}").devices


class Instruction(NamedTuple):
    opcode: str
    rest: str

    def computation(self, role):
        return re.search(rf"\b{role}=(%[\w.-]+)", self.rest)[1]


class Launches:
    """What a compiled program puts on the card, with each pass of a loop counted.

    Attributes:
        open_loops: how many loops of unknown length have been met. One pass of each is counted.
    """

    def __init__(self, compiled):
        self.open_loops = 0
        self.computations = {
            "ENTRY" if entry else name: [Instruction(*found) for found in INSTRUCTION.findall(body)]
            for entry, name, body in COMPUTATION.findall(compiled.as_text())
        }

    def of_whole(self):
        return self._of("ENTRY")

    def of_one_pass(self):
        """Of the program's one outermost loop, which is that over generations."""
        (loop,) = [each for each in self.computations["ENTRY"] if each.opcode == "while"]
        return self._of_pass(loop)

    def _of_pass(self, loop):
        return self._of(loop.computation("body")) + self._of(loop.computation("condition"))

    def _of(self, computation):
        return sum(map(self._of_instruction, self.computations[computation]), collections.Counter())

    def _of_instruction(self, instruction):
        if instruction.opcode in FREE or instruction.opcode.endswith("-done"):
            return collections.Counter()
        if instruction.opcode == "call":
            return self._of(instruction.computation("to_apply"))
        if instruction.opcode == "conditional":
            branches = re.findall(r"%[\w.-]+", re.search(r"branch_computations=\{(.*?)\}", instruction.rest)[1])
            return max(map(self._of, branches), key=collections.Counter.total)
        if instruction.opcode == "while":
            known = re.search(r'"known_trip_count":\{"n":"(\d+)"', instruction.rest)
            self.open_loops += known is None
            passes = int(known[1]) if known else 1
            return collections.Counter({kind: passes * count for kind, count in self._of_pass(instruction).items()})
        is_ours = "__gpu$xla.gpu.ptx" in instruction.rest
        return collections.Counter(["our kernel" if is_ours else instruction.opcode])


class Resources(NamedTuple):
    """What NVIDIA's assembler gives one thread of a kernel."""

    registers: int
    spilled_bytes: int


def our_kernels(compiled):
    """The PTX of each."""
    return [json.loads(text) for text in re.findall(r'kernel_data = ("(?:[^"\\]|\\.)*")', compiled.as_text())]


def assembled(ptx):
    """The resources of each kernel in some PTX."""
    (assembler,) = [file.locate() for file in metadata.files("nvidia-cuda-nvcc") if file.name == "ptxas"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = [assembler, "--verbose", "--gpu-name=sm_90a", "kernel.ptx"]
        report = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    found = re.findall(r"(\d+) bytes spill stores.*?Used (\d+) registers", report, re.DOTALL)
    return [Resources(int(registers), int(spilled)) for spilled, registers in found]
