"""What a program is compiled for, and so which of our rewrites it gets."""

import dataclasses
from collections.abc import Callable
from typing import Literal

from jax import Array
from jaxtyping import PyTree

from ._jaxprs import Jaxpr
from ._launcher import AbstractLauncher, LoopOutcome

Path = Literal["plain", "lanes", "vmap", "fused"]


@dataclasses.dataclass(frozen=True)
class Target:
    """A kind of device, and the rewrites that programs get on it.

    The back ends are imported only when a target uses them, so that a plain one works on any JAX.

    Attributes:
        platform: "cpu", "gpu" or "tpu".
        plain: rewrite nothing.
        launcher: on a GPU, what builds and runs the kernels that loops become. Without one, loops are left to XLA.
    """

    platform: str
    plain: bool = False
    launcher: AbstractLauncher | None = None

    @property
    def path(self) -> Path:
        """The name under which this way of computing is reported and recorded."""
        if self.plain:
            return "plain"
        if self.platform == "cpu":
            return "lanes"
        return "vmap" if self.launcher is None else "fused"

    def with_quick_kernels(self, function: Callable[..., PyTree]) -> Callable[..., PyTree]:
        """The same program, to rounding. On a CPU, it gets shorter elementary functions and random draws."""
        if self.path != "lanes":
            return function
        from . import cpu

        return cpu.with_quick_kernels(function)

    def computed_once(self, function: Callable[..., Array], *arrays: Array) -> Array:
        """Apply a function, and keep a CPU from working its result out again wherever that is used."""
        if self.path != "lanes":
            return function(*arrays)
        from . import cpu

        return cpu.as_one_kernel(function, *arrays)

    def with_fused_loops(self, function: Callable[..., PyTree]) -> Callable[..., PyTree]:
        """The same function, to rounding. On the fused path, each of its loops that can be one kernel is."""
        if self.plain or self.launcher is None:
            return function
        from . import gpu

        return gpu.with_fused_loops(function, self.launcher)

    def loop_outcomes(self, program: Jaxpr) -> list[LoopOutcome]:
        """What becomes of each loop that the jaxpr of a program has inside `with_fused_loops`."""
        if self.path != "fused":
            return []
        from . import gpu

        return list(gpu.loop_outcomes(program))
