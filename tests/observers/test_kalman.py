import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np

from evojax_sensory.observers import LinearWorld


def test_the_kalman_filter_equals_conditioning_on_everything_at_once():
    random = np.random.default_rng(0)
    start = random.uniform(1, 3, 3)
    motion = 0.6 * random.normal(size=(3, 3))
    kicks = 0.6 * random.normal(size=(3, 2))
    senses = 0.6 * random.normal(size=(5, 2, 3))
    world = jax.tree.map(jnp.asarray, LinearWorld(start, motion, kicks, senses, np.array([0.5, 2.0])))
    state = np.c_[np.diag(start), np.zeros((3, 10))]  # as sums of 13 unit noises
    rows = []
    for step in range(5):
        state = motion @ state
        state[:, 3 + 2 * step : 5 + 2 * step] += kicks
        rows.append(senses[step] @ state)
    seen = np.concatenate(rows)
    gain = state @ seen.T @ np.linalg.inv(seen @ seen.T + np.diag([0.25, 4] * 5))
    last, observed = world.simulate(20_000, jr.key(0))
    mean, covariance = world.posterior(observed[0])
    np.testing.assert_allclose(mean, gain @ observed[0].ravel(), atol=1e-4)
    np.testing.assert_allclose(covariance, (state - gain @ seen) @ state.T, atol=1e-4)
    np.testing.assert_allclose((last - observed.reshape(-1, 10) @ gain.T).var(0), covariance.diagonal(), rtol=0.05)
