"""What this machine can do at best, and how much of that a task needs."""

import time

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
from jax.sharding import Mesh, NamedSharding, PartitionSpec

from evojax_sensory.compiler import compiler_options, usual_target
from evojax_sensory.compiler._dependence import mapped_equations
from evojax_sensory.compiler.cpu._layout import measure_work


def seconds(function):
    began = time.perf_counter()
    jax.block_until_ready(function())
    return time.perf_counter() - began


def matrix_peak():
    """The float32 operations a second of a large matrix product."""
    matrix = jnp.ones((3072, 3072))
    product = jax.jit(lambda a: jnp.matmul(a, a, precision="highest"))
    return 2 * len(matrix) ** 3 / min(seconds(lambda: product(matrix)) for _ in range(8))


def logistic_peak():
    """The logistic functions a second of all devices, on values that stay in cache."""
    values_per_device = 4096
    steps = 20_000
    target = usual_target(jax.devices()[0])
    mesh = Mesh(np.array(jax.devices()), "all")
    spec = PartitionSpec("all")
    values = jax.device_put(jnp.ones(values_per_device * mesh.size), NamedSharding(mesh, spec))

    @target.with_quick_kernels
    def repeat(start):
        return jax.lax.fori_loop(0, steps, lambda _, x: jax.nn.sigmoid(x), start)

    program = jax.jit(jax.shard_map(repeat, mesh=mesh, in_specs=spec, out_specs=spec, check_vma=False)).lower(values)
    compiled = program.compile(compiler_options(target))
    return values.size * steps / min(seconds(lambda: compiled(values)) for _ in range(8))


def needs_of_a_life(task):
    """The operations in its matrix products, and its activations: logistic functions, and tanh, which is no cheaper."""
    stimuli = task.stimuli(jr.key(0))
    life = jax.make_jaxpr(lambda one: task.score(one, stimuli, jr.key(0)))(task.individual(jr.key(0)))
    activations = 0
    for equation, _, times in mapped_equations(life):
        if equation.primitive.name in ("logistic", "tanh"):
            activations += times * equation.outvars[0].aval.size
    return 2 * measure_work(life).multiply_adds, activations
