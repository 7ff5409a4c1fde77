"""The peer: evosax's SimpleGA and `jax.vmap`, as their best user would write them.

It has the task's own network, stimuli and fitness, and its own real genes, crossover and Gaussian mutation. It
is spared the keeping of stages, and draws its calls from all of them.
"""

import dataclasses
import itertools
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import equinox as eqx
import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import optax
from evosax.algorithms import SimpleGA
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from evojax_sensory.compiler import Target, compiler_options

WIDE = {"xla_cpu_prefer_vector_width": 512}
UNTHREADED = WIDE | {"xla_disable_hlo_passes": "cpu-parallel-task-assigner"}


@dataclasses.dataclass(eq=False)
class Variant:
    name: str
    precision: str
    compiling: float  # seconds
    run: Callable


class Peer:
    def __init__(self, task, population, runs, std=0.1, elite_ratio=0.1, crossover_rate=0.1):
        self.task, self.population, self.runs = task, population, runs
        solution, self.static = eqx.partition(task.individual(jr.key(0)), eqx.is_array)
        self.ga = SimpleGA(population, solution, std_schedule=optax.constant_schedule(std))
        self.ga.elite_ratio = elite_ratio
        self.params = self.ga.default_params.replace(crossover_rate=crossover_rate)

    def scores(self, population, stimuli, keys):
        return jax.vmap(lambda genes, key: self.task.score(eqx.combine(genes, self.static), stimuli, key))(
            population, keys
        )

    def start(self, key):
        found_key, init_key, key = jr.split(key, 3)
        founders = jax.vmap(lambda key: eqx.filter(self.task.individual(key), eqx.is_array))
        population = founders(jr.split(found_key, self.population))
        scores = self.scores(population, self.task.stimuli(init_key), jr.split(init_key, self.population))
        return self.ga.init(init_key, population, -scores.fitness, self.params), key

    def generation(self, carry, _):
        state, key = carry
        key, ask_key, stimuli_key, life_key, tell_key = jr.split(key, 5)
        population, state = self.ga.ask(ask_key, state, self.params)
        scores = self.scores(population, self.task.stimuli(stimuli_key), jr.split(life_key, self.population))
        state, _ = self.ga.tell(tell_key, population, -scores.fitness, state, self.params)
        table = jnp.stack([scores.fitness, *scores.measures.values()])
        record = (table[:, scores.fitness.argmax()], table.mean(1), jnp.asarray(self.task.meets_criterion(scores)))
        return (state, key), record

    def variants(self, generations, seed=0, most=None):
        """Every sensible way to lay the runs over the machine, compiled."""
        on_cpu = jax.default_backend() == "cpu"
        start = jax.jit(jax.vmap(self.start))(jr.split(jr.key(seed), self.runs))

        def run(carry):
            return jax.lax.scan(self.generation, carry, length=generations)

        def compiled(name, loop, start, options, precision):
            began = time.perf_counter()
            with jax.default_matmul_precision(precision):
                program = jax.jit(loop).lower(start).compile(options)
            return Variant(name, precision, time.perf_counter() - began, partial(program, start))

        ways = list(_on_cores(run, start, self.runs) if on_cpu else _on_accelerators(run, start, self.runs))[:most]
        with ThreadPoolExecutor(1 if on_cpu else len(ways)) as pool:  # time on a card is dear, and its host has cores
            return list(pool.map(lambda way: compiled(*way), ways))


def _on_cores(run, start, runs):
    yield "vmapped", jax.vmap(run), start, WIDE, "highest"
    if np.gcd(runs, jax.device_count()) == 1:
        return
    inners = {"sharded, vmapped": jax.vmap(run), "sharded, in turn": lambda starts: jax.lax.map(run, starts)}
    options = {", our compiler options": compiler_options(Target("cpu")), ", unthreaded": UNTHREADED, "": WIDE}
    for (name, inner), (suffix, chosen) in itertools.product(inners.items(), options.items()):
        yield name + suffix, *_sharded(inner, start, runs), chosen, "highest"


def _on_accelerators(run, start, runs):
    """The peer is spared our promise of the same bits every time, and may round its products to TF32."""
    ours = compiler_options(Target(jax.default_backend()))
    ours.pop("xla_gpu_deterministic_ops", None)
    options = {"": {}, ", our compiler options": ours}
    precisions = {"float32": "highest", "TF32": "default"}
    for (name, precision), (suffix, chosen) in itertools.product(precisions.items(), options.items()):
        yield f"vmapped, {name}{suffix}", *_sharded(jax.vmap(run), start, runs), chosen, precision


def _sharded(loop, start, runs):
    mesh = Mesh(np.array(jax.devices()[: np.gcd(runs, jax.device_count())]), ("runs",))
    spec = PartitionSpec("runs")
    sharded = jax.shard_map(loop, mesh=mesh, in_specs=spec, out_specs=spec, check_vma=False)
    return sharded, jax.device_put(start, NamedSharding(mesh, spec))
