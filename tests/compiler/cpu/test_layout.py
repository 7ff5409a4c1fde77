import jax
import jax.numpy as jnp
import jax.random as jr

from evojax_sensory.compiler.cpu._layout import choose_layout, measure_work
from evojax_sensory.networks import Elman, FeedForward


def test_lanes_are_chosen_for_small_networks():
    def uses_lanes(network, stimuli):
        jaxpr = jax.make_jaxpr(lambda net: jax.vmap(net)(stimuli))(network)
        return choose_layout(measure_work(jaxpr), 128).lanes

    key = jr.key(0)
    sounds = jnp.zeros((12, 70, 15))
    assert uses_lanes(Elman(15, 12, 12, 1, key=key), sounds)
    assert not uses_lanes(Elman(15, 128, 128, 1, key=key), sounds)
    assert uses_lanes(FeedForward((36, 10, 1), key=key), jnp.zeros((64, 36)))
    assert not uses_lanes(FeedForward((144, 10, 1), key=key), jnp.zeros((64, 144)))
    assert not uses_lanes(FeedForward((16, 32, 32, 1), key=key), jnp.zeros((64, 16)))
