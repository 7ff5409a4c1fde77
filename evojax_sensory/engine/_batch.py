"""Many runs of one group at once: the compiled programs, and the slots that runs take in them.

The programs depend on neither the number of generations nor which slots are in use, so one compilation
serves a whole sweep, and a resumed run meets the same program as an unbroken one.
"""

import functools
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, Literal, NamedTuple

import jax
import jax.numpy as jnp
import numpy as np
from jax import lax
from jax.sharding import NamedSharding, PartitionSpec
from jaxtyping import Array, Bool, Float, Int, PyTree
from numpy.typing import NDArray

from ..compiler import Target, compiler_options, usual_target
from ..errors import InputError
from ._cells import Group, static_arrays_refused
from ._devices import (
    INDIVIDUALS,
    RUNS,
    Layout,
    all_devices,
    in_turns,
    layout_on_accelerators,
    layout_on_cores,
    spread_individuals,
    without_empty_operands,
)
from ._evolution import RunState
from ._generations import SLOTS, alone, in_lockstep
from ._judging import Champion, judge
from ._keys import run_key
from ._run import Run
from ._scope import matmul_precision

LONGEST_STRIDE = 256
"""The most generations that one call advances, and so the most whose records a device holds."""


ProgramName = Literal["found", "advance", "judge"]
_LONGEST_TO_COMPILE_FIRST: tuple[ProgramName, ...] = ("advance", "found", "judge")


class _RunArguments(NamedTuple):
    """What tells one run of a group from another. Each array has a row for every run."""

    settings: dict[int, Any]  # by their place in the flattened `Evolution`
    seed: Any
    replicate: Any


class Slots(NamedTuple):
    """The runs now in a batch."""

    arguments: _RunArguments  # on the devices, with a row for every slot
    places: NDArray[np.intp]  # the slot of each run


class Batch:
    """Traces the programs for up to `size` runs of a group, which finds a task's faults. `compile` comes next.

    Args:
        inherits: the founders will be given, not drawn.
        target: by default, the usual one for the devices.
        devices: by default, all. Until a program is run, a description of them is enough.
        most_at_once: the most runs that are scored at the same time in one memory: on one accelerator, or on
            all the cores of a CPU. The others wait their turn.
    """

    def __init__(
        self,
        group: Group,
        size: int,
        inherits: bool = False,
        target: Target | None = None,
        devices: Sequence[Any] = (),
        most_at_once: int | None = None,
    ) -> None:
        self._devices = devices or all_devices()
        self._runs = size
        self.group = group
        self.inherits = inherits
        self.target = target or usual_target(self._devices[0])
        self._layout = self._laid_out(size, most_at_once)
        self.mesh, self.per_device, self.at_once = self._layout
        self.size = self.per_device * self.mesh.shape[RUNS]
        self.columns: list[str] = []
        """The names of what is recorded in each generation."""
        self._by_run = NamedSharding(self.mesh, PartitionSpec(RUNS))
        self._everywhere = NamedSharding(self.mesh, PartitionSpec())
        self._compiled: dict[ProgramName, Future[Any]] = {}

        first_cell = next(iter(group.cells))
        self._argument_shapes = self._shapes(self._rows([first_cell], [0], [0]))
        self.traced: dict[ProgramName, Any] = {}
        with static_arrays_refused():
            self.traced["found"] = self._trace(Run.found, self._inherited_shapes())
            self.state_shapes = self._shapes(self.traced["found"].out_info)
            a_number_each = self._shapes(np.zeros(self.size, np.int32))
            self.traced["advance"] = self._trace(self._advance, self.state_shapes, a_number_each)
            self.traced["judge"] = self._trace(_judge_if, self.state_shapes, a_number_each)

    def _inherited_shapes(self) -> dict[str, dict[str, jax.ShapeDtypeStruct]]:
        """Of the founders' arrays, by role, if they will be given."""
        if not self.inherits:
            return {}

        def for_everyone(array: Any) -> jax.ShapeDtypeStruct:
            shape = (self.size, self.group.first.population, *array.shape)
            return _described(shape, array.dtype, self._by_run)

        return {role: jax.tree.map(for_everyone, anatomy.arrays) for role, anatomy in self.group.anatomies.items()}

    def for_target(self, target: Target) -> "Batch":
        """The same runs in the same slots, by another path."""
        if target == self.target:
            return self
        return Batch(self.group, self._runs, self.inherits, target, self._devices, self.at_once)

    def resized(self, size: int, most_at_once: int | None) -> "Batch":
        if self._laid_out(size, most_at_once) == self._layout:
            return self
        return Batch(self.group, size, self.inherits, self.target, self._devices, most_at_once)

    def _laid_out(self, size: int, most_at_once: int | None) -> Layout:
        lay_out = layout_on_cores if self.takes_runs_in_turn else layout_on_accelerators
        return lay_out(size, self.group.first.population, self._devices, most_at_once)

    @property
    def device(self) -> Any:
        return self.mesh.devices.flat[0]

    @property
    def takes_runs_in_turn(self) -> bool:
        """A core takes its runs one by one, each in its cache. An accelerator needs them all to be kept busy."""
        return self.target.platform == "cpu"

    @functools.cached_property
    def _shared(self) -> PyTree:
        return jax.device_put(self.group.shared, self._everywhere)

    def compile(self, *names: ProgramName) -> None:
        """Start compiling these programs, or else all, in the background. Each is waited for when first called."""
        pool = ThreadPoolExecutor(2)
        for name in names or _LONGEST_TO_COMPILE_FIRST:
            if name in self._compiled:
                continue
            traced = self.traced[name]
            options = compiler_options(self.target, looping=name == "advance", program=traced.jaxpr)
            self._compiled[name] = pool.submit(traced.lower().compile, options)
        pool.shutdown(wait=False)

    def program(self, name: ProgramName) -> Any:
        if name not in self._compiled:
            self.compile(name)
        return self._compiled[name].result()

    def compiled(self, function: Callable[..., PyTree], *like: PyTree, looping: bool = True) -> Callable[..., PyTree]:
        """`function(run, *rows)` as a program, which takes the slots and then arrays that are `like` these."""
        traced = self._trace(function, *self._shapes(like))
        program = traced.lower().compile(compiler_options(self.target, looping, traced.jaxpr))
        return lambda slots, *per_run: program(self._shared, slots.arguments, *per_run)

    def apply(self, function: Callable[..., PyTree], slots: Slots, *per_run: PyTree) -> PyTree:
        """`function(run, *rows)` for every slot, where `per_run` have a row for each."""
        return self.compiled(function, *per_run)(slots, *per_run)

    def slots_for(self, cells: Sequence[int], seeds: Sequence[int], replicates: Sequence[int]) -> Slots:
        """Deal runs out to the devices in turn, so that a batch that is not full is still balanced."""
        turn, device = np.divmod(np.arange(len(cells)), self.mesh.shape[RUNS])
        places = device * self.per_device + turn
        return Slots(self.to_devices(self._rows(cells, seeds, replicates), places), places)

    def _rows(self, cells: Sequence[int], seeds: Sequence[int], replicates: Sequence[int]) -> _RunArguments:
        return _RunArguments(self.group.per_run(cells), np.asarray(seeds, np.uint32), np.asarray(replicates, np.uint32))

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
        """Of arrays like these, with a row for every slot."""
        return jax.tree.map(lambda leaf: _described((self.size, *leaf.shape[1:]), leaf.dtype, self._by_run), tree)

    def _trace(self, function: Callable[..., PyTree], *per_run: PyTree) -> Any:
        """The program that applies `function(run, *rows)` to every slot of every device."""
        spread = functools.partial(spread_individuals, self.mesh.shape[INDIVIDUALS])

        def on_one_device(shared: dict[int, Any], *rows: PyTree) -> PyTree:
            def one_run(row: PyTree) -> PyTree:
                arguments, *rest = row
                evolution = self.group.with_arguments(shared | arguments.settings)
                key = run_key(arguments.seed, arguments.replicate)
                run = Run(evolution, self.group.anatomies, key, self.target, spread)
                return function(run, *rest)

            if self.takes_runs_in_turn:
                return lax.map(one_run, rows)
            return in_turns(jax.vmap(one_run, axis_name=SLOTS), rows, self.at_once)

        shared = jax.tree.map(lambda leaf: _described(leaf.shape, leaf.dtype, self._everywhere), self.group.shared)
        rows = (self._argument_shapes, *per_run)
        row_specs = [self._by_run.spec] * len(rows)
        program = jax.shard_map(
            without_empty_operands(self.target.with_quick_kernels(on_one_device)),
            mesh=self.mesh,
            in_specs=(self._everywhere.spec, *row_specs),
            out_specs=self._by_run.spec,
            check_vma=False,
        )
        with jax.default_matmul_precision(matmul_precision()):
            return jax.jit(program, out_shardings=self._by_run).trace(shared, *rows)

    def _advance(self, run: Run, state: RunState, until: Int[Array, ""]) -> tuple[RunState, Array]:
        @jax.jit
        def step(now: RunState) -> tuple[RunState, Float[Array, " columns"]]:
            after, record = run.step(now)
            self.columns = list(record)
            return after, jnp.stack(list(record.values()))

        def is_going(now: RunState) -> Bool[Array, ""]:
            return (now.generation < until) & ~run.is_over(now)

        _, one_record = step.eval_shape(state)
        blank = jnp.full((LONGEST_STRIDE, *one_record.shape), jnp.nan)
        loop = alone if self.takes_runs_in_turn else in_lockstep
        return loop(step, is_going, state, blank)


def traced_batches(group: Group, size: Callable[[Group], int], **options: Any) -> list[Batch]:
    """One batch, or one for each value of the floats that a task cannot be traced without. `options` go to `Batch`."""
    try:
        return [Batch(group, size(group), **options)]
    except InputError:
        raise
    except Exception:
        parts = group.settled()
        if parts[0].compiled_in == group.compiled_in:
            raise
    # Another cell may take another branch, and need other values there.
    return [batch for part in parts for batch in traced_batches(part, size, **options)]


def _described(shape: tuple[int, ...], dtype: Any, sharding: NamedSharding) -> jax.ShapeDtypeStruct:
    return jax.ShapeDtypeStruct(shape, jax.dtypes.canonicalize_dtype(dtype), sharding=sharding)


def _judge_if(run: Run, state: RunState, wanted: Int[Array, ""]) -> dict[str, Champion]:
    judged = jax.jit(functools.partial(judge, run))
    blank = jax.tree.map(lambda leaf: jnp.zeros(leaf.shape, leaf.dtype), judged.eval_shape(state))
    champions: dict[str, Champion] = lax.cond(wanted > 0, judged, lambda _: blank, state)
    return champions
