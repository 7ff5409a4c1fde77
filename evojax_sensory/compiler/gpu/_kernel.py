"""A kernel's text, and the means to build and run it."""

import abc
import dataclasses
from typing import NamedTuple

import jax
from jax import Array


class NotFusable(Exception):
    """A loop cannot be one kernel. The message says why, and reads on from "it is left to XLA because"."""


class Kernel(NamedTuple):
    """C++ that defines `run_thread(thread, inputs…, outputs…)`. Each launcher gives it a prelude and an entry point."""

    source: str
    threads: int
    input_types: tuple[str, ...]
    output_types: tuple[str, ...]
    in_warps: bool  # whether groups of 32 threads exchange values

    def parameters(self) -> list[tuple[str, str]]:
        """The type and the name of each array, the outputs last."""
        inputs = [(f"Input<{ctype}>", f"in{number}") for number, ctype in enumerate(self.input_types)]
        outputs = [(f"Output<{ctype}>", f"out{number}") for number, ctype in enumerate(self.output_types)]
        return inputs + outputs


@dataclasses.dataclass(frozen=True)
class AbstractLauncher(abc.ABC):
    @abc.abstractmethod
    def launch(self, kernel: Kernel, inputs: list[Array], outputs: list[jax.ShapeDtypeStruct]) -> list[Array]:
        """Run every thread of a kernel, as one operation of the JAX program that is being traced."""
