"""What passes between the GPU back end and its callers. It stands apart so that they need not import that back end."""

import abc
import dataclasses
from typing import NamedTuple

import jax
from jax import Array


class Parameter(NamedTuple):
    """One array of a kernel, as C++ declares it."""

    type: str
    name: str


class Kernel(NamedTuple):
    """C++ that defines `run_thread(thread, inputs…, outputs…)`. Each launcher gives it a prelude and an entry point."""

    source: str
    threads: int
    input_types: tuple[str, ...]
    output_types: tuple[str, ...]
    in_warps: bool  # whether groups of 32 threads exchange values

    def parameters(self) -> list[Parameter]:
        """The inputs, and then the outputs."""
        inputs = [Parameter(f"Input<{ctype}>", f"in{number}") for number, ctype in enumerate(self.input_types)]
        outputs = [Parameter(f"Output<{ctype}>", f"out{number}") for number, ctype in enumerate(self.output_types)]
        return inputs + outputs

    def declarations(self) -> str:
        """The parameters, as they stand in a function's header."""
        return ", ".join(f"{parameter.type} {parameter.name}" for parameter in self.parameters())


@dataclasses.dataclass(frozen=True)
class AbstractLauncher(abc.ABC):
    """Builds kernels for one kind of device, and runs them there."""

    @abc.abstractmethod
    def launch(self, kernel: Kernel, inputs: list[Array], outputs: list[jax.ShapeDtypeStruct]) -> list[Array]:
        """Run every thread of a kernel, as one operation of the JAX program that is being traced."""


class LoopOutcome(NamedTuple):
    """Whether one loop became a kernel."""

    steps: int | None  # None for a while loop
    threads: int = 0
    obstacle: str = ""  # why it was left to XLA, if it was
