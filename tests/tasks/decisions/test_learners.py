import jax.numpy as jnp
import jax.random as jr
import numpy as np
from scipy import special

from evojax_sensory.networks import FeedForward
from evojax_sensory_tasks.decisions._learners import Backprop, RescorlaWagner

TRIALS = 6


def test_rescorla_and_wagners_error_shrinks_by_the_sum_of_its_rates():
    rule = RescorlaWagner(rates=jnp.array([0.1, 0.2]), start=jnp.array(0.0))
    always = jnp.ones(TRIALS)
    np.testing.assert_allclose(rule(always, always), 1 - 0.7 ** np.arange(TRIALS), atol=1e-6)


def test_back_propagation_follows_its_equations():
    rate = 2
    newborn = FeedForward((1, 2, 1), key=jr.key(0))
    hidden_weights, output_weights = (np.array(layer.weight).ravel() for layer in newborn.layers)
    hidden_biases, output_bias = (np.array(layer.bias) for layer in newborn.layers)
    expected = []
    for _ in range(TRIALS):
        hidden = special.expit(hidden_weights + hidden_biases)
        output = special.expit(output_weights @ hidden + output_bias[0])
        expected.append(output)
        output_step = rate * (1 - output) * output * (1 - output)
        hidden_steps = output_step * output_weights * hidden * (1 - hidden)
        hidden_weights += hidden_steps
        hidden_biases += hidden_steps
        output_weights += output_step * hidden
        output_bias += output_step

    pace = jnp.array(np.log(rate / 0.01) / np.log(30 / 0.01))
    always = jnp.ones(TRIALS)
    np.testing.assert_allclose(Backprop(pace, inherited=None)(always, always, newborn), expected, rtol=1e-5)
