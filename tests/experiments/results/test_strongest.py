import jax
import jax.numpy as jnp
import jax.random as jr
import numpy as np
import pytest
from scipy import optimize

from evojax_sensory import InputError, StimulusRange, evolve, strongest_stimulus
from tests.toys import Template


def test_the_search_finds_known_optima_through_saturation_and_within_a_budget():
    weights = np.random.default_rng(0).normal(size=12)
    key = jr.key(0)
    found, _ = strongest_stimulus(
        lambda x: jax.nn.sigmoid(weights @ x - 25), StimulusRange(jnp.zeros(12), 0.0, 1.0), key
    )
    np.testing.assert_array_equal(found, weights > 0)
    found, _ = strongest_stimulus(
        lambda x: -jnp.sum((x - jnp.array([3, 40])) ** 2), StimulusRange(jnp.ones(2), 0.0, 20.0), key
    )
    np.testing.assert_allclose(found, [3, 20], atol=0.01)
    found, response = strongest_stimulus(
        lambda x: weights @ x, StimulusRange(jnp.full(12, 0.2), 0.0, 1.0), key, same_total=True
    )
    assert found.sum() <= 2.4001
    assert response == pytest.approx(-optimize.linprog(-weights, np.ones((1, 12)), [2.4], bounds=(0, 1)).fun, rel=0.03)


def test_a_strangers_task_is_searched_from_one_of_its_probes(tmp_path):
    np.savetxt(tmp_path / "wanted.txt", [1, -1, 1])
    np.savetxt(tmp_path / "probe.txt", [[0.5, 2, 1]])
    results = evolve(Template(tmp_path / "wanted.txt"), generations=30, replicates=1)
    np.testing.assert_allclose(results.strongest(like=tmp_path / "probe.txt")[0].stimulus, [2, 0, 2])
    with pytest.raises(InputError, match="--like FILE"):
        results.strongest()
