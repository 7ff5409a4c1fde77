"""Running kernels in tests: on the card if there is one, and otherwise built for the host."""

from importlib import metadata

import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np

from evojax_sensory.compiler import Target, compiler_options, fused_target, population_map
from evojax_sensory.compiler.gpu import HostLauncher, _cuda

HAS_CARD = jax.default_backend() == "gpu"
HAS_NVRTC = "cuda-bindings" in {package.name for package in metadata.distributions()}


class HostAndNvrtc(HostLauncher):
    """Where NVRTC is installed, the text must be valid CUDA too."""

    def launch(self, kernel, inputs, outputs):
        assert ".entry fused_loop" in _cuda._ptx(kernel, 90)
        return super().launch(kernel, inputs, outputs)


if HAS_CARD:
    FUSED = fused_target(jax.devices()[0])
else:
    FUSED = Target("gpu", launcher=HostAndNvrtc() if HAS_NVRTC else HostLauncher())


def as_numpy(leaf):
    return np.asarray(jr.key_data(leaf) if jnp.issubdtype(leaf.dtype, jax.dtypes.prng_key) else leaf)


def assert_equals_vmap(function, population, shared, tolerance=2e-4, around=lambda mapped: mapped, obstacles=()):
    """Integers must be equal, floats near, and NaN and infinities in the same places. Returns the loops' outcomes.

    Every loop must be fused, but for those that `obstacles` have a word for.
    """
    traced = jax.jit(around(population_map(function, FUSED))).trace(population, shared)
    outcomes = FUSED.loop_outcomes(traced.jaxpr)
    left = [outcome.obstacle for outcome in outcomes if outcome.obstacle]
    assert outcomes
    assert len(left) == len(obstacles), left
    assert all(word in obstacle for word, obstacle in zip(obstacles, left, strict=True)), left

    ours = traced.lower().compile()(population, shared)
    # With its default options, the CPU back end of JAX 0.10 can drop a NaN from a large maximum.
    plain = jax.jit(around(jax.vmap(function, (0, None)))).trace(population, shared)
    options = compiler_options(Target(jax.default_backend()), looping=False, program=plain.jaxpr)
    theirs = plain.lower().compile(options)(population, shared)
    assert jax.tree.structure(ours) == jax.tree.structure(theirs)
    for (path, one), other in zip(jax.tree.leaves_with_path(ours), jax.tree.leaves(theirs), strict=True):
        assert (one.shape, one.dtype) == (other.shape, other.dtype)
        name = jax.tree_util.keystr(path)
        if jnp.issubdtype(one.dtype, jnp.floating):
            np.testing.assert_allclose(one, other, rtol=tolerance, atol=tolerance, err_msg=name)
        else:
            np.testing.assert_array_equal(as_numpy(one), as_numpy(other), err_msg=name)
    return outcomes
