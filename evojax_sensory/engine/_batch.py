"""Many runs of one group at once: the compiled programs, and the slots that runs take in them.

The programs depend on neither the number of generations nor which slots are in use, so one compilation
serves a whole sweep, and a resumed run meets the same program as an unbroken one.
"""

import functools
import math
import warnings
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import NamedSharding, PartitionSpec
from jaxtyping import Array, Float, Int, PyTree
from numpy.typing import NDArray

from ..compiler import Target, compiler_options, usual_target
from ._cells import STATIC_ARRAY_WARNING, Group
from ._devices import INDIVIDUALS, RUNS, device_mesh, spread_individuals
from ._evolution import Run, RunState, run_key
from ._judging import Champion, judge

LONGEST_STRIDE = 256
"""The most generations that one call advances, and so the most whose records a device holds."""


class Slots(NamedTuple):
    """The runs now in a batch."""

    arguments: PyTree  # on the devices, with a row for every slot
    places: NDArray[np.intp]  # the slot of each run


class Batch:
    """Traces the programs for up to `size` runs of a group, which finds a task's faults. `compile` comes next."""

    def __init__(
        self, group: Group, size: int, inherits: bool = False, target: Target | None = None, devices: Sequence[Any] = ()
    ) -> None:
        devices = devices or jax.devices()
        self.group = group
        self.inherits = inherits
        self.target = target or usual_target(devices[0])
        self.mesh = device_mesh(size, group.first.population, devices)
        self.per_device = math.ceil(size / self.mesh.shape[RUNS])
        self.size = self.per_device * self.mesh.shape[RUNS]
        self.columns: list[str] = []
        """The names of what is recorded in each generation."""
        self._by_run = NamedSharding(self.mesh, PartitionSpec(RUNS))
        self._shared = jax.device_put(group.shared, NamedSharding(self.mesh, PartitionSpec()))
        self._compiled: dict[str, Future[Any]] = {}

        arguments = self.seat([next(iter(group.cells))], [0], [0]).arguments
        founders = {
            role: {
                name: jax.ShapeDtypeStruct((self.size, group.first.population, *array.shape), array.dtype)
                for name, array in anatomy.arrays.items()
            }
            for role, anatomy in group.anatomies.items()
            if inherits
        }
        with warnings.catch_warnings():
            warnings.filterwarnings("error", message=STATIC_ARRAY_WARNING)
            self.traced = {"found": self._trace(Run.found, arguments, self._shapes(founders))}
            self.state_shapes = self._shapes(self.traced["found"].out_info)
            numbers = self._shapes(np.zeros(self.size, np.int32))
            self.traced["advance"] = self._trace(self._advance, arguments, self.state_shapes, numbers)
            self.traced["judge"] = self._trace(_judge_if, arguments, self.state_shapes, numbers)

    def compile(self) -> None:
        """Start compiling, in the background. Each program waits for its own compilation when first called."""
        if self._compiled:
            return
        pool = ThreadPoolExecutor(2)
        for name in ("advance", "found", "judge"):
            options = compiler_options(self.target, looping=name == "advance")
            self._compiled[name] = pool.submit(self.traced[name].lower().compile, options)
        pool.shutdown(wait=False)

    def program(self, name: str) -> Any:
        self.compile()
        return self._compiled[name].result()

    def seat(self, cells: Sequence[int], seeds: Sequence[int], replicates: Sequence[int]) -> Slots:
        """Deal runs out to the devices in turn, so that a batch that is not full is still balanced."""
        turn, device = np.divmod(np.arange(len(cells)), self.mesh.shape[RUNS])
        places = device * self.per_device + turn
        rows = self.group.per_run(cells), np.asarray(seeds, np.uint32), np.asarray(replicates, np.uint32)
        return Slots(self.to_devices(rows, places), places)

    def to_devices(self, rows: PyTree, places: NDArray[np.intp]) -> PyTree:
        """Put a row for each run in its slot. Idle slots hold copies of the first run."""
        source = np.zeros(self.size, int)
        source[places] = np.arange(len(places))
        return jax.device_put(jax.tree.map(lambda array: array[source], rows), self._by_run)

    @staticmethod
    def to_host(tree: PyTree, slots: Slots) -> PyTree:
        return jax.tree.map(lambda array: np.asarray(array)[slots.places], tree)

    def found(self, slots: Slots, inherited: PyTree | None = None) -> RunState:
        founders = self.to_devices(inherited or {}, slots.places)
        states: RunState = self.program("found")(self._shared, slots.arguments, founders)
        return states

    def advance(
        self, slots: Slots, states: RunState, until: NDArray[np.integer]
    ) -> tuple[RunState, Float[Array, "slots stride columns"]]:
        """Evolve each run to its generation in `until`, at most `LONGEST_STRIDE` on, unless it ends sooner."""
        states, records = self.program("advance")(self._shared, slots.arguments, states, self._numbers(until, slots))
        return states, records

    def judge(self, slots: Slots, states: RunState, wanted: NDArray[np.bool_]) -> dict[str, Champion]:
        return dict(self.program("judge")(self._shared, slots.arguments, states, self._numbers(wanted, slots)))

    def _numbers(self, values: NDArray[Any], slots: Slots) -> Int[Array, " slots"]:
        numbers = np.zeros(self.size, np.int32)
        numbers[slots.places] = values
        return jax.device_put(numbers, self._by_run)  # type: ignore[no-any-return]

    def _shapes(self, tree: PyTree) -> PyTree:
        return jax.tree.map(lambda leaf: jax.ShapeDtypeStruct(leaf.shape, leaf.dtype, sharding=self._by_run), tree)

    def _trace(self, function: Callable[..., PyTree], *per_run: PyTree) -> Any:
        spread = functools.partial(spread_individuals, self.mesh.shape[INDIVIDUALS])
        # A core takes its runs one by one, each in its cache. An accelerator needs them all to be kept busy.
        in_turn = self.target.platform == "cpu"

        def on_one_device(shared: dict[int, Any], *rows: PyTree) -> PyTree:
            def one_run(row: PyTree) -> PyTree:
                (arguments, seed, replicate), *rest = row
                evolution = self.group.with_arguments(shared | arguments)
                return function(
                    Run(evolution, self.group.anatomies, run_key(seed, replicate), self.target, spread), *rest
                )

            return lax.map(one_run, rows) if in_turn else jax.vmap(one_run)(rows)

        by_run = self._by_run.spec
        specs = PartitionSpec(), *[by_run] * len(per_run)
        program = jax.shard_map(
            self.target.with_quick_kernels(on_one_device),
            mesh=self.mesh,
            in_specs=specs,
            out_specs=by_run,
            check_vma=False,
        )
        with jax.default_matmul_precision("highest"):  # accelerators would otherwise round to 10 bits or fewer
            return jax.jit(program, out_shardings=self._by_run).trace(self._shared, *per_run)

    def _advance(self, run: Run, state: RunState, until: Int[Array, ""]) -> tuple[RunState, Array]:
        @jax.jit
        def step(now: RunState) -> tuple[RunState, Float[Array, " columns"]]:
            after, record = run.step(now)
            self.columns = list(record)
            return after, jnp.stack(list(record.values()))

        def record_step(carry: tuple[RunState, Array]) -> tuple[RunState, Array]:
            after, record = step(carry[0])
            return after, carry[1].at[carry[0].generation - state.generation].set(record)

        blank = jnp.full((LONGEST_STRIDE, *step.eval_shape(state)[1].shape), jnp.nan)
        return lax.while_loop(
            lambda carry: (carry[0].generation < until) & ~run.is_over(carry[0]), record_step, (state, blank)
        )


def _judge_if(run: Run, state: RunState, wanted: Int[Array, ""]) -> dict[str, Champion]:
    judged = jax.jit(functools.partial(judge, run))
    blank = jax.tree.map(lambda leaf: jnp.zeros(leaf.shape, leaf.dtype), judged.eval_shape(state))
    champions: dict[str, Champion] = lax.cond(wanted > 0, judged, lambda _: blank, state)
    return champions
