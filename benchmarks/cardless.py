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
INSTRUCTION = re.compile(r"^\s+(?:ROOT )?%(\S+) = .*? ([a-z][a-z-]*)\((.*)$", re.MULTILINE)
COMPUTATION = re.compile(r"^(ENTRY )?(%\S+) .*\{\n((?:.+\n)*?)\}", re.MULTILINE)
THUNK = re.compile(r'profile_annotation: "([^"]*)".*?thunk_kind: "k(\w+)"', re.DOTALL)
CONTAINERS = {"While", "Conditional", "Sequential", "CommandBuffer", "AsyncStart", "AsyncDone", "Group"}


def h100s(count=1):
    if not {"jax-cuda13-plugin", "cuda-bindings"} <= {each.name.replace("_", "-") for each in metadata.distributions()}:
        raise InputError('Compiling for a card needs the extra "cuda": pip install ".[cuda]".')
    jax.devices()  # which loads the CUDA plug-in
    return topologies.get_topology_desc("", "cuda", target_config=H100, topology=f"1x1x{count}").devices


class Instruction(NamedTuple):
    name: str
    opcode: str
    rest: str

    def computations(self, *roles):
        return [name for role in roles for name in re.findall(rf"\b{role}=(%[\w.-]+)", self.rest)]


class Resources(NamedTuple):
    """What NVIDIA's assembler gives one thread of a kernel."""

    registers: int
    spilled_bytes: int


class Compilation:
    """A program compiled for a card. JAX's cache on disk must be off, since what comes from it leaves no dump.

    Its launches are read from XLA's own list of what it will put on the card (its "thunks"), copies included. Each
    pass of a loop is counted, and the dearest branch of a conditional.

    Attributes:
        open_loops: those whose length is unknown until they run. One pass of each is counted.
    """

    def __init__(self, traced, options):
        with tempfile.TemporaryDirectory() as folder:
            dumping = {"xla_dump_to": folder, "xla_dump_emitter_re": "ptx", "xla_syntax_sugar_async_ops": False}
            traced.lower().compile(options | dumping)
            (program_file,) = Path(folder).glob("*after_optimizations.txt")
            text = program_file.read_text()
            (thunk_file,) = Path(folder).glob("*.thunk_metadata.txt")
            thunks = THUNK.findall(thunk_file.read_text())
            self.xlas_ptx = [file.read_text() for file in sorted(Path(folder).glob("*.ptx"))]
        self.our_ptx = [json.loads(ptx) for ptx in re.findall(r'kernel_data = ("(?:[^"\\]|\\.)*")', text)]
        self.open_loops = set()
        self._computations = {
            "ENTRY" if entry else name: [Instruction(*found) for found in INSTRUCTION.findall(body)]
            for entry, name, body in COMPUTATION.findall(text)
        }
        self._launched = collections.defaultdict(list)
        for name, kind in thunks:
            if kind not in CONTAINERS:
                self._launched[name].append(kind)
        self._counted = set()
        self._launches("ENTRY")
        self.open_loops.clear()
        if uncounted := set(self._launched) - self._counted:
            raise RuntimeError(f"These launches could not be placed in the program: {sorted(uncounted)}")

    def launches(self):
        return self._launches("ENTRY")

    def launches_of_one_pass(self):
        """Of the program's one outermost loop, which is that over generations."""
        (loop,) = [each for each in self._computations["ENTRY"] if each.opcode == "while"]
        return self._launches(*loop.computations("condition", "body"))

    def _launches(self, *computations):
        instructions = [each for computation in computations for each in self._computations[computation]]
        return sum(map(self._launches_of, instructions), collections.Counter())

    def _launches_of(self, instruction):
        if instruction.opcode == "conditional":
            branches = re.findall(r"%[\w.-]+", re.search(r"branch_computations=\{(.*?)\}", instruction.rest)[1])
            return max(map(self._launches, branches), key=collections.Counter.total)
        if instruction.opcode == "while":
            known = re.search(r'"known_trip_count":\{"n":"(\d+)"', instruction.rest)
            if known is None:
                self.open_loops.add(instruction.name)
            passes = int(known[1]) if known else 1
            one_pass = self._launches(*instruction.computations("condition", "body"))
            return collections.Counter({kind: passes * count for kind, count in one_pass.items()})
        self._counted.add(instruction.name)
        if instruction.opcode in ("async-update", "async-done"):  # they name what their start has launched
            return collections.Counter()
        own = [_described(kind, instruction) for kind in self._launched.get(instruction.name, [])]
        return collections.Counter(own) + self._launches(*instruction.computations("calls", "to_apply"))


def _described(kind, instruction):
    if "__gpu$xla.gpu.ptx" in instruction.rest:
        return "our kernels"
    return "copies" if "Copy" in kind or "Mem" in kind else "XLA's kernels"


def assembled(ptx):
    """The resources of each kernel in some PTX."""
    (assembler,) = [file.locate() for file in metadata.files("nvidia-cuda-nvcc") if file.name == "ptxas"]
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "kernel.ptx").write_text(ptx)
        command = [assembler, "--verbose", "--gpu-name=sm_90a", "kernel.ptx"]
        report = subprocess.run(command, cwd=folder, capture_output=True, text=True, check=True).stderr
    found = re.findall(r"(\d+) bytes spill stores.*?Used (\d+) registers", report, re.DOTALL)
    return [Resources(int(registers), int(spilled)) for spilled, registers in found]
